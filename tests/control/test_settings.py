import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazefinder.control.settings import RANGES, WORDS, Settings, load_settings, save_settings
from gazefinder.errors import InputError

ANY_SETTINGS = st.builds(
    Settings,
    **{name: st.floats(*limits) for name, limits in RANGES.items()},
    **{name: st.sampled_from(words) for name, words in WORDS.items()},
    head_tuning=st.booleans(),
)
ANY_JSON = st.recursive(st.none() | st.booleans() | st.floats() | st.integers() | st.text(), st.lists, max_leaves=3)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("settings") / "control.json"


@given(ANY_SETTINGS)
def test_settings_come_back_as_saved(path, settings):
    save_settings(settings, path)
    assert load_settings(path) == settings


@given(st.binary() | st.dictionaries(st.sampled_from([*RANGES, *WORDS, "version"]), ANY_JSON).map(json.dumps))
def test_any_file_gives_usable_settings_or_a_message(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    with suppress(InputError):
        assert 0.4 <= load_settings(path).dwell_seconds <= 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_a_carer_types_it(path, encoding):
    path.write_text('\r\n{ "Dwell_Seconds": "1.5",\r\n "select_by": " Blink", "head_tuning": "True" }\r\n', encoding)
    assert load_settings(path) == Settings(dwell_seconds=1.5, select_by="blink", head_tuning=True)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('{"dwell_seconds": 0}', "from 0.4 to 3"),
        ('{"dwell_seconds": NaN}', "from 0.4 to 3"),
        ('{"dwell_seconds": "1,5"}', "'1,5'; it must be a number"),
        ('{"dwell": 1}', "no setting 'dwell'"),
        ('{"bar_edge": "top", "Bar_Edge": "bottom"}', "twice"),
        ('{"version": 2}', "version is 2"),
        ('{\n"dwell_seconds": 1,5}', "line 2"),
        ("[" * 5000, "not valid JSON"),
        (" " * 20_000, "at most 10000 bytes"),
    ],
    ids=lambda text: text[:24],
)
def test_a_bad_file_names_its_fault_and_is_never_overwritten(tmp_path, content, words):
    path = tmp_path / "control.json"
    path.write_text(content)
    with pytest.raises(InputError, match=words):
        load_settings(path)
    save_settings(Settings(), path)
    assert (tmp_path / "control.json.unreadable").read_text() == content

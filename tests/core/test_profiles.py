import io
import os
import stat
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gazefinder import GazefinderError, Tracker, archive, load_profile, save_profile
from gazefinder.calibration.fitting import fit_profile
from gazefinder.calibration.store import previous_path
from gazefinder.errors import InputError, ProfileError
from gazefinder.simulation.user import SimulatedUser
from gazefinder.sources.simulated import DEFAULT_SCREEN

VERSION_1 = Path(__file__).with_name("version_1.profile")
"""Of the simulated user. Every release must open it."""
TARGET = (0.3, 0.6)
PICTURE = SimulatedUser(DEFAULT_SCREEN).frame(0, TARGET)
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=5,
)


def works_or_says_why(packed, folder):
    path = folder / "damaged.profile"
    path.write_bytes(packed)
    with suppress(GazefinderError):
        profile = load_profile(path)
        assert profile.quality.summary()
        sample = Tracker(profile).process(PICTURE)
        assert sample.point is None or np.isfinite([*sample.point, sample.confidence]).all()
        fit_profile([], profile.screen, profile.method, profile)


def test_a_profile_of_format_1_still_tracks_and_refits():
    stored = load_profile(VERSION_1)
    for profile in (stored, fit_profile([], stored.screen, stored.method, stored)):
        assert Tracker(profile).process(PICTURE).point == pytest.approx(TARGET, abs=0.1)


def test_saving_keeps_everything_privately_and_the_one_before(simulated_profile):
    path = save_profile(simulated_profile, "me")
    changed = replace(simulated_profile, offsets=simulated_profile.offsets.with_pairs((0.5, 0.5), (0.6, 0.5)))
    save_profile(changed, "me")
    assert load_profile("me").identity == changed.identity != simulated_profile.identity
    assert load_profile(previous_path(path)).identity == simulated_profile.identity
    assert Tracker("me").process(PICTURE).point == Tracker(changed).process(PICTURE).point
    if os.name == "posix":
        assert {stat.S_IMODE(file.stat().st_mode) for file in path.parent.iterdir()} == {0o600}


def test_a_full_disk_leaves_the_profile_as_it_was(simulated_profile, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path = save_profile(load_profile(VERSION_1), "me")
    before = path.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        save_profile(simulated_profile, "me")
    assert [file.read_bytes() for file in path.parent.iterdir()] == [before]


def test_another_file_is_never_replaced(simulated_profile, tmp_path):
    (tmp_path / "frames.csv").write_text("file,x,y\n")
    with pytest.raises(ProfileError, match="is not a profile"):
        save_profile(simulated_profile, tmp_path / "frames.csv")
    with pytest.raises(InputError, match="cannot name a profile"):
        save_profile(simulated_profile, "a:b")


def test_newer_foreign_and_swollen_files_are_refused(tmp_path):
    def refused(packed, words):
        (tmp_path / "odd.profile").write_bytes(packed)
        with pytest.raises(ProfileError, match=words):
            load_profile(tmp_path / "odd.profile")

    def with_member(name, write):
        buffer = io.BytesIO(VERSION_1.read_bytes())
        with (
            zipfile.ZipFile(buffer, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as file,
            file.open(name, "w") as member,
        ):
            write(member)
        return buffer.getvalue()

    header, arrays = archive.unpack(VERSION_1.read_bytes())
    refused(archive.pack({**header, "version": 2}, arrays), "newer gazefinder")
    refused(b"", "damaged or is not a profile")
    refused(with_member("objects.npy", lambda member: np.save(member, np.array([{}]))), "damaged")
    refused(with_member("zeros.npy", lambda member: member.write(bytes(2**28))), "more than 256 MB")


@given(st.data())
def test_damaged_bytes(tmp_path_factory, data):
    packed = bytearray(VERSION_1.read_bytes())
    places = st.integers(0, 1500) | st.integers(len(packed) - 2000, len(packed) - 1) | st.integers(0, len(packed) - 1)
    for place, value in data.draw(st.lists(st.tuples(places, st.integers(0, 255)), max_size=4)):
        packed[place] = value
    works_or_says_why(packed[: data.draw(st.none() | places)], tmp_path_factory.getbasetemp())


@given(st.data())
def test_odd_headers(tmp_path_factory, data):
    header, arrays = archive.unpack(VERSION_1.read_bytes())
    section = data.draw(st.sampled_from([header, header["screen"], header["method"], header["quality"]]))
    section[data.draw(st.sampled_from(sorted(section)))] = data.draw(JSON_VALUES)
    works_or_says_why(archive.pack(header, arrays), tmp_path_factory.getbasetemp())


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@settings(max_examples=120)
@given(st.data())
def test_odd_arrays(tmp_path_factory, data):
    header, arrays = archive.unpack(VERSION_1.read_bytes())
    _, evidence = archive.unpack(arrays["evidence"].tobytes())
    group = evidence if data.draw(st.booleans()) else arrays
    name = data.draw(st.sampled_from(sorted(group)))
    array = group.pop(name)
    odd = [
        array[:0],
        array[..., :1],
        1.0,
        array[None],
        array * 0,
        array > 0,
        array * -1e300,
        array * np.nan,
    ]
    if (choice := data.draw(st.integers(0, len(odd)))) < len(odd):
        group[name] = np.asarray(odd[choice])
    if group is evidence:
        arrays["evidence"] = np.frombuffer(archive.pack({}, evidence), np.uint8)
    works_or_says_why(archive.pack(header, arrays), tmp_path_factory.getbasetemp())

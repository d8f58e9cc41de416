import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazefinder.errors import InputError
from gazefinder.events.attention import Attention
from gazefinder.events.region_file import read_regions
from gazefinder.events.regions import Region, RegionIndex
from gazefinder.events.visits import RegionWatcher, detect_visits
from gazefinder.outputs.event_table import event_table
from gazefinder.outputs.gaze_file import GazeWriter, read_gaze
from gazefinder.outputs.recorded import Presentation, Recording
from gazefinder.values import GazeSample, Screen, Status

LEFT, RIGHT = Region("left", 0, 0, 0.5, 1), Region("right", 0.5, 0, 1, 1)
POINTS = {"l": (0.2, 0.5), "r": (0.8, 0.5), "o": (1.2, 0.5)}
HEADER = "name,left,top,right,bottom"


def gaze(letters):
    """A sample a letter, 30 a second: left, right, off the screen, or a blink."""
    return [
        GazeSample(i / 30, Status.BLINK) if letter == "b" else GazeSample(i / 30, Status.OK, *POINTS[letter])
        for i, letter in enumerate(letters)
    ]


def visits(letters):
    return [f"{event.kind} {event.region.name}" for event in detect_visits(gaze(letters), [LEFT, RIGHT])]


def attended(letters):
    attention = Attention([LEFT, RIGHT])
    return "".join(region.name[0] if (region := attention.update(sample)) else "-" for sample in gaze(letters))


def test_a_long_look_dwells_once_and_a_short_one_not_at_all():
    assert visits("l" * 90 + "r" * 12) == ["enter left", "dwell left", "enter right", "leave left", "leave right"]


def test_strays_and_blinks_neither_end_a_visit_nor_start_one():
    assert visits("l" * 10 + "rr" + "l" * 10 + "b" * 8 + "l" * 10) == ["enter left", "dwell left", "leave left"]


def test_closed_eyes_never_dwell():
    assert visits("l" * 10 + "b" * 12 + "l" * 10 + "b" * 60 + "l" * 10) == ["enter left", "leave left"] * 2


def test_progress_grows_with_the_look():
    watcher = RegionWatcher([LEFT, RIGHT], dwell_seconds=1)
    for sample in gaze("l" * 16):
        watcher.update(sample)
    assert (watcher.dwell_progress(LEFT), watcher.dwell_progress(RIGHT)) == pytest.approx((0.5, 0))


@given(st.lists(st.tuples(st.sampled_from("lrob"), st.integers(1, 40)), max_size=12))
def test_every_visit_is_entered_then_left(parts):
    events = visits("".join(letter * count for letter, count in parts))
    for name in ("left", "right"):
        kinds = "".join(event[0] for event in events if event.endswith(name))
        assert not kinds.replace("edl", "").replace("el", "")


def test_attention_moves_after_half_a_second():
    assert attended("l" * 60 + "r" * 30).index("r") == pytest.approx(60 + 15, abs=1)


def test_attention_holds_through_glances_blinks_and_a_border():
    assert set(attended("l" * 30 + "r" * 8 + "l" * 20 + "b" * 10 + "lr" * 60)[20:]) == {"l"}


@pytest.mark.parametrize("away", ["o" * 30, "b" * 70])
def test_attention_lapses(away):
    assert attended("l" * 30 + away)[-1] == "-"


def test_attention_follows_a_region_that_moves():
    attention = Attention([LEFT, RIGHT])
    for sample in gaze("l" * 30):
        attention.update(sample)
    attention.move_regions([wider := Region("left", 0, 0, 0.9, 1)])
    assert attention.update(GazeSample(1, Status.OK, 0.8, 0.5)) == wider


def test_a_region_finds_its_picture_however_the_system_spells_an_accent():
    region = Region("face", 0, 0, 1, 1, "Zo\u00e9")
    assert region.applies_to("zoe\u0301.png")
    assert not region.applies_to("zoe.png")


EDGE, SIDE = st.floats(-0.5, 1.5), st.floats(0.01, 1)


@given(st.lists(st.tuples(EDGE, EDGE, SIDE, SIDE), max_size=20), EDGE, EDGE)
def test_the_index_agrees_with_looking_at_each_region(boxes, x, y):
    regions = [Region(str(i), left, top, left + w, top + h) for i, (left, top, w, h) in enumerate(boxes)]
    assert RegionIndex(regions).at(x, y) == [region for region in regions if region.contains(x, y)]


@pytest.mark.parametrize(
    "text",
    [
        f"{HEADER}\nleft,0,0,0.5,1\n",
        "My regions\n\nName;Left;Top;Right;Bottom\r\nleft;0;0;0,5;1\r\n;;;;\r\n",
        f"{HEADER},unit\nleft,0,0,960,1080,PX\n",
    ],
)
def test_reads_regions_as_people_save_them(tmp_path, text):
    (tmp_path / "regions.csv").write_text(text)
    assert read_regions(tmp_path / "regions.csv", Screen(1920, 1080)) == [LEFT]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("", "no regions"),
        ("a,0,0,960,1080", "line 2.*px as the unit"),
        ("a,0,0,960,1080,px", "--screen"),
        ("a,0,0,1,1,cm", "unit is 'cm'"),
        ("a,0.5,0,0.2,1", "line 2.*left must be less"),
        ("a,0,0,1,1\na,0,0,1,1", "line 3.*already"),
        ("a,0,0,1", "bottom is empty"),
    ],
)
def test_names_what_is_wrong_with_a_region(tmp_path, rows, cause):
    (tmp_path / "regions.csv").write_text(f"{HEADER},unit\n{rows}\n")
    with pytest.raises(InputError, match=cause):
        read_regions(tmp_path / "regions.csv")


@pytest.mark.parametrize(
    ("row", "cause"),
    [("a,0,0,960,1.080", "two numbers"), ("a,0,0,0.5,1", "look like fractions"), ("a\x1b[0m,0,0,99,99", "control")],
)
def test_a_region_that_could_be_misread_is_refused(tmp_path, row, cause):
    (tmp_path / "regions.csv").write_text(f"{HEADER},unit\n{row},px\n")
    with pytest.raises(InputError, match=cause):
        read_regions(tmp_path / "regions.csv", Screen(1920, 1080))


@pytest.fixture
def gaze_file(tmp_path):
    with GazeWriter(tmp_path / "gaze.csv") as writer:
        for sample in gaze("l" * 30 + "r" * 30 + "b" * 6 + "l" * 15):
            writer.write(sample)
    return tmp_path / "gaze.csv"


def test_the_command_lists_events_in_order_and_keeps_names_as_text(run_cli, gaze_file, tmp_path):
    (tmp_path / "regions.csv").write_text(f"{HEADER}\n=right,0.5,0,1,1\n")
    rows = list(csv.DictReader(io.StringIO(run_cli("events", gaze_file, "--regions", tmp_path / "regions.csv").stdout)))
    expected = ["fixation", "saccade", "enter", "fixation", "dwell", "leave", "blink", "fixation"]
    assert [row["type"] for row in rows] == expected
    assert (rows[2]["region"], rows[2]["t"], rows[3]["x"]) == ("'=right", "1.0", "0.8")


def test_the_command_does_not_write_over_its_input(run_cli, gaze_file):
    before = gaze_file.read_bytes()
    assert "is an input" in run_cli("events", gaze_file, "--out", gaze_file).stderr
    assert gaze_file.read_bytes() == before


def test_a_region_of_a_stimulus_counts_only_while_that_is_shown(gaze_file):
    shown = (Presentation("a.png", 0, 2, (0, 0, 1, 1)), Presentation("b.png", 2, 3, (0, 0, 1, 1)))
    regions = [Region("left", 0, 0, 0.5, 1, "B")]
    table = event_table(Recording(gaze_file, read_gaze(gaze_file), presentations=shown), None, regions)
    assert [line.split(",")[1] for line in table.splitlines() if line.startswith("enter")] == ["2.2"]
    with pytest.raises(InputError, match="shows none"):
        event_table(Recording(gaze_file, read_gaze(gaze_file)), None, regions)

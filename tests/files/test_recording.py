import json
import math
import os
import subprocess
import sys
from pathlib import Path

import pytest
from killed_writers import WRITERS, check_recording, kill_once
from study_data import PROFILE, SCREEN, draw_picture

from gazefinder import __version__
from gazefinder.errors import InputError
from gazefinder.outputs.bids import export_bids
from gazefinder.outputs.recorded import read_recording
from gazefinder.outputs.recording import RecordingWriter
from gazefinder.report.page import write_report
from gazefinder.sources.opening import open_source
from gazefinder.values import Frame, GazeSample, Status


@pytest.fixture
def folder(tmp_path):
    picture = draw_picture(tmp_path / "cat.png", 0, (64, 48))
    with RecordingWriter(tmp_path / "r", SCREEN, PROFILE, details={"seed": 4}) as writer:
        writer.add_validation_target("before", (0.1, 0.9), 500, 501)
        writer.show_stimulus(501, writer.add_stimulus(picture), (0.2, 0, 0.8, 1))
        writer.show_stimulus(502, "text")
        writer.hide_stimulus(502.5)
        writer.mark(502.25, ' two\nlines, "é" ')
        writer.show_stimulus(503, "last")
        writer.write_frame(Frame(None, 500))
        for t_seconds in (500, 502, 504):
            writer.write(GazeSample(t_seconds, Status.OK, 0.5, 0.25, 1.0))
    return tmp_path / "r"


def test_everything_comes_back_on_one_clock(folder):
    recording = read_recording(folder)
    assert recording.gaze.t_seconds.tolist() == [0, 2, 4]
    assert recording.markers == ((2.25, ' two\nlines, "é" '),)
    assert recording.validation_targets == (("before", (0.1, 0.9), 0, 1),)
    assert [shown[:3] for shown in recording.presentations] == [("cat.png", 1, 2), ("text", 2, 2.5), ("last", 3, 4)]
    assert recording.presentations[0].box == (0.2, 0, 0.8, 1)
    assert recording.picture_of("cat.png").read_bytes() == (folder.parent / "cat.png").read_bytes()
    assert (recording.screen, recording.software_version, recording.details) == (SCREEN, __version__, {"seed": 4})
    assert (recording.profile_identity, recording.lag_seconds) == (PROFILE.identity, PROFILE.lag_seconds)
    assert recording.finished and not (folder / "camera").exists()


def test_a_recording_of_format_1_still_opens(tmp_path):
    """Every later release must pass this with the folder as it is: add another folder for another format."""
    folder = Path(__file__).with_name("recording_v1")
    recording = read_recording(folder)
    assert (recording.screen, recording.software_version, recording.finished) == (SCREEN, "0.1.0", True)
    assert (recording.profile_identity, recording.lag_seconds, recording.smoothed) == ("32e59034493b28c8", 0, False)
    assert [*recording.gaze][38] == GazeSample(
        2.533333, Status.OK, 0.274251, 0.290115, 0.921, (0.45, 3.39, -0.39, 1.42, -18.88, 604.08)
    )
    assert [sum(recording.gaze.status == status) for status in ("ok", "blink", "no_face")] == [87, 3, 3]
    assert recording.markers == ((3, 'key "é"'),)
    assert recording.presentations == (("spots.jpg", 2, 4, (0.125, 0, 0.875, 1)),)
    assert recording.validation_targets[1:3] == (("before", (0.8, 0.8), 1.4, 2), ("after", (0.2, 0.2), 5.4, 6))
    assert [frame.t_seconds for frame in open_source(folder / "camera/frames.csv")] == [3, 3.066667, 3.133333]
    assert "The simulated user, not a person: recording_v1." in write_report(folder, tmp_path / "r.html").cautions
    export_bids(recording, tmp_path, "01", "view")
    assert (tmp_path / "stimuli/spots.jpg").is_file()


def test_only_its_own_pictures_belong_to_a_recording(folder):
    recording = read_recording(folder)
    for name in ("../../cat.png", str(folder.parent / "cat.png"), "text", "", "\0"):
        assert recording.picture_of(name) is None


def test_a_recording_is_never_overwritten(folder):
    with pytest.raises(InputError, match="already exists"):
        RecordingWriter(folder, SCREEN)
    assert len(read_recording(folder).gaze) == 3


def test_stills_cannot_be_recorded(tmp_path):
    with pytest.raises(InputError, match="needs a time"), RecordingWriter(tmp_path, SCREEN) as writer:
        writer.write(GazeSample(math.nan, Status.BLINK))


def test_a_newer_format_is_refused_by_name(folder):
    (folder / "recording.json").write_text(json.dumps({"format": "gazefinder recording", "format_version": 2}))
    with pytest.raises(InputError, match="format 2"):
        read_recording(folder)


def test_lines_torn_by_a_power_cut_are_dropped(folder):
    for name in ("gaze.csv", "events.jsonl"):
        (folder / name).write_bytes((folder / name).read_bytes()[:-9] + b"\0" * 40)
    recording = read_recording(folder)
    assert len(recording.gaze) == 2 and len(recording.markers) == 1 and not recording.finished


@pytest.mark.skipif(os.name != "posix", reason="limits the size of files")
@pytest.mark.parametrize("kind", ["recording", "video"])
def test_a_full_disk_keeps_what_was_written(tmp_path, kind):
    import resource

    result = subprocess.run(
        [sys.executable, "-B", WRITERS, kind, tmp_path / "r"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (30011, 30011)),
    )
    assert f"File too large: '{tmp_path}" in result.stderr.splitlines()[-1]
    written = len(result.stdout.split())
    assert written > 30
    check_recording(tmp_path / "r", written)
    assert (tmp_path / "r/gaze.csv").read_bytes().endswith(b"\n")


@pytest.mark.parametrize("kind", ["recording", "video", "profile"])
def test_a_kill_loses_nothing_earlier(tmp_path, kind, simulated_profile):
    for number, delay_seconds in enumerate((0.01, 0.13)):
        assert kill_once(kind, tmp_path / str(number), delay_seconds, simulated_profile) > 0

"""`calibrate`, `preview` and `record`, as far as they go without a window."""

import json
import signal
import subprocess
import sys
import time
from importlib.util import find_spec

import pytest
from virtual_desktop import wait_until

from gazefinder import __version__
from gazefinder.calibration.store import save_profile
from gazefinder.outputs.recorded import read_recording

RECORD = ("record", "--from", "simulated", "--out", "out")
needs_qt = pytest.mark.skipif(not find_spec("PySide6"), reason="needs the desktop extra")
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


@pytest.fixture(autouse=True)
def profile_file(simulated_profile, private_home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    return save_profile(simulated_profile, "default")


def with_qt(*case):
    return pytest.param(*case, marks=[needs_qt, needs_linux])


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("calibrate --from simulated --profile notes.txt", "is not a profile"),
        ("calibrate --from simulated --profile notes.txt/mine", "cannot be saved"),
        ("calibrate --from frames.csv --touch-up", "need a live source"),
        with_qt("calibrate --from simulated", "would replace the profile 'default'"),
        with_qt("calibrate --from simulated --profile new --routine 7", "choose from zigzag"),
        with_qt("calibrate --from simulated --profile new --touch-up", "no profile 'new'"),
        with_qt("calibrate --from simulated --profile new --record .", "new or empty folder"),
        with_qt("calibrate --from simulated --profile new", "DISPLAY is not set"),
        with_qt("preview --from simulated --duration nan", "--duration is nan"),
        with_qt("record --from simulated --out out", "--no-validation records with no window"),
        ("record --from simulated --out .", "new or empty folder"),
        ("record --from simulated --out out --shuffle", "need --pictures"),
        ("record --from simulated --out out --pictures .", "broken.png is not a picture"),
        ("record --from gone.mp4 --out out", "gone.mp4 does not exist"),
    ],
)
def test_bad_input_is_one_line_and_costs_nothing(run_cli, tmp_path, profile_file, command, words):
    for name in ("notes.txt", "broken.png"):
        (tmp_path / name).write_text("keep me")
    before = profile_file.read_bytes()
    result = run_cli(*command.split())
    assert result.returncode == 1
    assert words in result.stderr and len(result.stderr.splitlines()) == 1
    assert [path.read_text() for path in tmp_path.iterdir()] == ["keep me"] * 2
    assert profile_file.read_bytes() == before


def test_a_recording_says_what_made_it_and_keeps_video_only_on_request(run_cli, tmp_path, simulated_profile):
    assert run_cli(*RECORD, "--no-validation", "--duration", 1, "--video").returncode == 0
    live = read_recording("out")
    assert (live.software_version, live.profile_identity) == (__version__, simulated_profile.identity)
    assert live.lag_seconds == simulated_profile.lag_seconds
    assert live.finished and live.details["simulated"]

    assert run_cli("record", "--from", "out/camera/frames.csv", "--out", "again").returncode == 0
    assert read_recording("again").gaze.t_seconds == pytest.approx(live.gaze.t_seconds, abs=1e-5)
    assert sorted(path.name for path in (tmp_path / "again").iterdir()) == [
        "events.jsonl",
        "gaze.csv",
        "recording.json",
    ]


@needs_linux
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_markers_and_samples_outlive_any_ending(tmp_path, ending):
    def holds(name, text):
        return (path := tmp_path / "out" / name).exists() and text in path.read_text()

    command = [sys.executable, "-m", "gazefinder", *RECORD, "--no-validation", "--markers"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, text=True) as process:
        try:
            wait_until(lambda: holds("gaze.csv", ",ok"), "a sample")
            sent_seconds = time.perf_counter()
            print("trial 1", file=process.stdin, flush=True)
            wait_until(lambda: holds("events.jsonl", "trial 1"), "the marker")
            seen_seconds = time.perf_counter()
        finally:
            process.send_signal(getattr(signal, ending))
    recording = read_recording("out")
    (marker,) = recording.markers
    assert sent_seconds <= clock_zero_seconds(tmp_path / "out") + marker.t_seconds <= seen_seconds
    assert len(recording.gaze.t_seconds)
    assert recording.finished == (process.returncode == 0) == (ending != "SIGKILL")


def clock_zero_seconds(folder):
    return json.loads((folder / "events.jsonl").read_text().splitlines()[0])["clock"]


@needs_linux
def test_a_full_disk_is_reported_and_leaves_a_readable_recording(run_cli):
    import resource

    result = run_cli(
        *RECORD, "--no-validation", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))
    )
    assert result.returncode == 1 and "gaze.csv" in result.stderr
    recording = read_recording("out")
    assert not recording.finished and len(recording.gaze.t_seconds) > 20

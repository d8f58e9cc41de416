"""Writers that run until they are killed, and checks of what they leave. Each prints a line for each finished write."""

import subprocess
import sys
import time
from dataclasses import replace
from itertools import count
from pathlib import Path

from numbered_videos import number_in, numbered_image

from gazefinder.calibration.store import load_profile, previous_path, save_profile
from gazefinder.outputs.recorded import read_recording
from gazefinder.outputs.recording import RecordingWriter
from gazefinder.sources.opening import open_source
from gazefinder.values import Frame, GazeSample, Screen, Status

WRITERS = Path(__file__)
FPS = 30


def keep_recording(folder, keep_video):
    with RecordingWriter(folder, Screen(1920, 1080), keep_video=keep_video) as writer:
        for number in count():
            writer.write_frame(Frame(numbered_image(number), number / FPS))
            writer.write(GazeSample(number / FPS, Status.OK, number % 100 / 100, 0.5))
            if number % 5 == 0:
                writer.mark(number / FPS, str(number))
            print(number, flush=True)


def keep_saving(path):
    profile = load_profile(path)
    for number in count(1):
        save_profile(replace(profile, lag_seconds=number), path)
        print(number, flush=True)


def check_recording(folder, written):
    """Every sample and marker whose write had returned is there, and all but the last second of video."""
    recording = read_recording(folder)
    assert not recording.finished and len(recording.gaze) >= written
    assert [sample.x for sample in recording.gaze] == [number % 100 / 100 for number in range(len(recording.gaze))]
    assert [int(marker.text) for marker in recording.markers if int(marker.text) < written] == [*range(0, written, 5)]
    if (folder / "camera").exists():
        numbers = [number_in(frame.image) for frame in open_source(folder / "camera/frames.csv")]
        assert len(numbers) >= written - FPS
        assert numbers == [number % 1024 for number in range(len(numbers))]


def check_profile(path, written):
    """The last finished save, or the one under way, is whole; and so is the one kept before it."""
    latest = load_profile(path).lag_seconds
    assert latest in (written, written + 1)
    assert load_profile(previous_path(path)).lag_seconds in (latest - 1, latest)


def kill_once(kind, path, delay_seconds, profile):
    """Kills a writer some time after it is under way, checks its files, and returns how many writes it had finished."""
    if kind == "profile":
        save_profile(replace(profile, lag_seconds=0), path)
    warm_up = 1 if kind == "profile" else FPS
    with subprocess.Popen([sys.executable, WRITERS, kind, path], stdout=subprocess.PIPE) as process:
        assert all(process.stdout.readline() for _ in range(warm_up)), "the writer ended by itself"
        time.sleep(delay_seconds)
        process.kill()
        written = warm_up + process.stdout.read().count(b"\n")
    (check_profile if kind == "profile" else check_recording)(path, written)
    return written


if __name__ == "__main__":
    kind, path = sys.argv[1], Path(sys.argv[2])
    keep_saving(path) if kind == "profile" else keep_recording(path, kind == "video")

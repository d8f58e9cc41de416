import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import cv2
import pytest

import gazefinder
from gazefinder.face.observer import FaceObserver
from gazefinder.sources.opening import open_source


def calibrated(shared_data, case):
    about = json.loads((shared_data / "gaze" / case / "case.json").read_text())
    return gazefinder.calibrate(shared_data / "gaze" / case / "calibrate.csv", gazefinder.Screen(*about["screen_px"]))


def run_script(path, *words):
    result = subprocess.run([sys.executable, path, *words], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_half_the_error_of_the_best_peer(shared_data):
    command = f'"{sys.executable}" -m gazefinder'
    printed = run_script(shared_data.parent / "bench" / "accuracy.py", "--need", "2", "--command", command)
    assert float(printed.partition("worst case ")[2][:4]) >= 1


def test_blinks(shared_data):
    assert "56 clips" in run_script(Path(__file__).parents[2] / "benchmarks" / "blinks.py")


@pytest.mark.parametrize(("case", "verdict"), [("bad-calibration", "poor"), ("tablet-15", "good")])
def test_verdicts(shared_data, case, verdict):
    assert calibrated(shared_data, case).quality.verdict == verdict


def test_video_is_nearly_as_exact_as_stills_and_a_mirror_is_refused(shared_data):
    profile = calibrated(shared_data, "tablet-15")
    with open_source(shared_data / "gaze" / "tablet-15" / "test.csv") as source:
        frames = list(source)
    video = [replace(frame, t_seconds=row / 30, starts_run=False) for row, frame in enumerate(frames)]
    as_stills, as_video = (gazefinder.evaluate(each, profile).quality.error_px for each in (frames, video))
    assert as_video < 1.3 * as_stills
    mirrored = [replace(frame, image=cv2.flip(frame.image, 1)) for frame in frames[::5]]
    assert {sample.status for sample in gazefinder.track(mirrored, profile)} == {"no_eyes"}


def test_a_face_that_leaves_is_reported(shared_data):
    def has_face(name):
        observer = FaceObserver()
        with open_source(next((shared_data / "clips").glob(f"{name}.*"))) as frames:
            return [observer.observe(frame.image, frame.t_seconds).status != "no_face" for frame in frames]

    assert not any(has_face("no-face"))
    leaving = has_face("face-then-none")
    assert leaving[0]
    assert not leaving[-1]

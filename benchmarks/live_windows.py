"""Runs `calibrate`, `preview` and `record` on a private X desktop with the simulated user, and sends no input.

python benchmarks/live_windows.py [SCALE_FACTOR ...]
"""

import os
import sys
import tempfile
import time
from pathlib import Path
from subprocess import PIPE

import cv2
import numpy as np

from gazefinder.calibration.store import load_profile
from gazefinder.outputs.recorded import read_recording

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from live_driver import true_error_deg
from virtual_desktop import VirtualDesktop

PICTURES, PICTURE_SECONDS = 30, 0.5


def run(desktop, profile, command, *words):
    """What the command printed first, and its cost, which includes drawing the simulated user."""
    before, start_seconds = os.times(), time.perf_counter()
    process = desktop.start_gazefinder(
        command, "--from", "simulated", "--profile", profile, "--mute", *words, stdout=PIPE
    )
    printed = process.communicate()[0]
    if process.returncode:
        sys.exit(f"{command} failed")
    seconds, after = time.perf_counter() - start_seconds, os.times()
    cpu_seconds = after.children_user + after.children_system - before.children_user - before.children_system
    print(f"  {command}: {seconds:.0f} s, {cpu_seconds / seconds:.0%} of a core. {printed.splitlines()[0]}")


def measure(scale, folder):
    print(f"1920x1080 at scale factor {scale}")
    profile, recording = folder / "simulated.profile", folder / "recording"
    for number in range(PICTURES):
        colours = np.random.default_rng(number).integers(0, 255, (30, 40, 3), np.uint8)
        cv2.imwrite(str(folder / f"{number}.jpg"), cv2.resize(colours, (4000, 3000)))
    with VirtualDesktop(scale=scale) as desktop:
        run(desktop, profile, "calibrate", "--screen", "1920x1080")
        print(f"    median error at points that no window drew: {true_error_deg(load_profile(profile)):.1f} degrees")
        run(desktop, profile, "preview", "--duration", 8)
        timing = ("--seconds", PICTURE_SECONDS, "--gap", 0, "--no-validation")
        run(desktop, profile, "record", "--pictures", folder, *timing, "--out", recording)
    recorded = read_recording(recording)
    off_ms = [1000 * abs(one.end_seconds - one.start_seconds - PICTURE_SECONDS) for one in recorded.presentations]
    rate_hz = 1 / np.diff(recorded.gaze.t_seconds).mean()
    print(f"    time shown, off by: median {np.median(off_ms):.0f} ms, most {max(off_ms):.0f} ms; {rate_hz:.1f} Hz")


if __name__ == "__main__":
    for scale in sys.argv[1:] or ("1", "2"):
        with tempfile.TemporaryDirectory() as folder:
            measure(scale, Path(folder))

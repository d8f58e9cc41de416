"""What tracking, fitting and starting cost, at the usual size and well beyond it.

python benchmarks/timings.py
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from endurance import CLIP, clip_images, clip_profile

from gazefinder import Tracker, save_profile
from gazefinder.calibration.fitting import fit_profile
from gazefinder.calibration.from_frames import observe_examples
from gazefinder.calibration.paths import TargetPath, zigzag
from gazefinder.face.observer import FaceObserver
from gazefinder.simulation.user import SimulatedUser
from gazefinder.sources.opening import open_source
from gazefinder.sources.simulated import DEFAULT_SCREEN, SimulatedSource

SIZES_PX = {"480p": (853, 480), "1080p": (1920, 1080), "4K": (3840, 2160)}
COMMAND = [sys.executable, "-m", "gazefinder"]


def frame_ms(tracker, images, fps=25):
    """Mean CPU time over all threads, and the 99th percentile of wall time."""
    tracker.reset()
    walls, start = [], time.process_time()
    for row, image in enumerate(images):
        before = time.perf_counter()
        tracker.process(image, row / fps if fps else None)
        walls.append(time.perf_counter() - before)
    return f"{1e3 * (time.process_time() - start) / len(images):6.2f} ms (p99 {1e3 * np.quantile(walls, 0.99):.1f})"


def time_frames():
    wide = [cv2.copyMakeBorder(image, 0, 0, 106, 107, cv2.BORDER_REPLICATE) for image in clip_images(150)]
    tracker = Tracker(clip_profile(wide))
    with open_source(next(CLIP.parent.glob("no-face.*"))) as frames:
        empty = next(iter(frames)).image
    for name, size_px in SIZES_PX.items():
        face, none = [cv2.resize(image, size_px) for image in wide], [cv2.resize(empty, size_px)] * len(wide)
        print(f"{name:6} video: face {frame_ms(tracker, face)}, none {frame_ms(tracker, none)};", end=" ")
        print(f"stills: face {frame_ms(tracker, face[:20], None)}, none {frame_ms(tracker, none[:3], None)}")


def time_fits():
    path = TargetPath.joined([zigzag(35, 7), zigzag(32, 7, vertical=True)])
    frames = SimulatedSource(SimulatedUser(DEFAULT_SCREEN), path.at, duration_seconds=2000 / 30)
    examples = list(observe_examples(frames, FaceObserver()))
    images = [frames.user.frame(100 + row / 25, path.at(row / 25)) for row in range(300)]
    for chosen in (examples[::20], examples, examples * 10):
        start = time.perf_counter()
        profile = fit_profile(chosen, DEFAULT_SCREEN)
        seconds = time.perf_counter() - start
        print(f"fit of {len(chosen):5}: {seconds:.2f} s; then a frame {frame_ms(Tracker(profile), images)}")
    return profile


def run(*words):
    """Seconds to the second line of output, seconds in all, and the peak memory in MB."""
    start = time.perf_counter()
    with subprocess.Popen([*COMMAND, *map(str, words)], stdout=subprocess.PIPE) as process:
        process.stdout.readline(), process.stdout.readline()
        first_seconds, peak_mb = time.perf_counter() - start, 0.0
        status = Path(f"/proc/{process.pid}/status")
        while os.read(process.stdout.fileno(), 1 << 16):
            peaks = [line.split()[1] for line in status.read_text().splitlines() if line.startswith("VmHWM")]
            peak_mb = int(peaks[0]) / 1e3 if peaks else peak_mb
    if process.returncode:
        sys.exit(f"{words[0]} failed")
    return first_seconds, time.perf_counter() - start, peak_mb


def time_commands(profile):
    print(f"--help: {statistics.median(run('--help')[1] for _ in range(9)):.2f} s")
    with tempfile.TemporaryDirectory() as folder:
        path = save_profile(profile, Path(folder, "timed.profile"))
        print(f"profile: {path.stat().st_size / 1e6:.1f} MB; profiles show: {run('profiles', 'show', path)[1]:.2f} s")
        for repeats in (1, 10):
            frame_list = Path(folder, "frames.csv")
            rows = (f"{CLIP},{row % 700},{row / 25}\n" for row in range(700 * repeats))
            frame_list.write_text("file,frame,t\n" + "".join(rows))
            first_seconds, seconds, peak_mb = run("track", "--from", frame_list, "--profile", path)
            print(f"track, {700 * repeats} frames: first {first_seconds:.2f} s, all {seconds:.1f} s, {peak_mb:.0f} MB")
        print(f"demo: {run('demo', '--out', Path(folder, 'demo.png'))[1]:.1f} s")


if __name__ == "__main__":
    time_frames()
    time_commands(time_fits())

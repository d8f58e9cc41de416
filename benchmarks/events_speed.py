"""The time of finding events in one hour and in ten hours of 30 Hz gaze, and the false saccades in noise alone.

python benchmarks/events_speed.py
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from gazefinder.events.analysis import detect_events
from gazefinder.events.movements import Saccade
from gazefinder.events.regions import Region
from gazefinder.values import GazeSample, Screen, Status

SCREEN, RATE_HZ, LIMIT_SECONDS_AN_HOUR = Screen(1920, 1080, 527, 296, 600), 30, 5


def gaze(hours, noise_deg, saccades_per_second):
    random, count = np.random.default_rng(0), round(hours * 3600 * RATE_HZ)
    places = random.random((count, 2))[np.cumsum(random.random(count) < saccades_per_second / RATE_HZ)]
    points = places + random.normal(0, noise_deg, (count, 2)) * SCREEN.fractions_per_degree()
    return (GazeSample(i / RATE_HZ, Status.OK, x, y) for i, (x, y) in enumerate(points.tolist()))


def grid(side):
    return [Region(f"{i},{j}", i / side, j / side, (i + 1) / side, (j + 1) / side) for i, j in np.ndindex(side, side)]


def command_seconds(hours):
    with tempfile.TemporaryDirectory() as folder:
        rows = (f"{sample.t_seconds:.4f},{sample.x:.4f},{sample.y:.4f},ok\n" for sample in gaze(hours, 1, 3))
        Path(folder, "gaze.csv").write_text("t,x,y,status\n" + "".join(rows))
        command = [sys.executable, "-m", "gazefinder", "events", "gaze.csv", "--out", "events.csv"]
        start_seconds = time.perf_counter()
        subprocess.run(command, cwd=folder, check=True)
        return time.perf_counter() - start_seconds


def main():
    for noise_deg in (0.5, 1, 2, 3):
        false_count = sum(isinstance(event, Saccade) for event in detect_events(gaze(0.1, noise_deg, 0), SCREEN))
        print(f"a still eye with {noise_deg}° of noise: {false_count / 6:.1f} false saccades a minute")
    missed = False
    for hours, side in ((1, 0), (1, 3), (1, 32), (10, 3)):
        samples, start_seconds = gaze(hours, 1, 3), time.process_time()
        count = sum(1 for _ in detect_events(samples, SCREEN, grid(side)))
        seconds = time.process_time() - start_seconds
        print(f"{hours} h, {side * side} regions: {seconds:.1f} s for {count} events")
        missed |= seconds > hours * LIMIT_SECONDS_AN_HOUR
    for hours in (1, 10):
        print(f"{hours} h through the command: {command_seconds(hours):.1f} s")
    sys.exit(int(missed))


if __name__ == "__main__":
    main()

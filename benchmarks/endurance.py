"""Eight hours of frames through one tracker: memory must stay flat, and the points must not drift.

    python benchmarks/endurance.py [--frames 860000]

A real clip plays to and fro, so the same pictures come back on every lap and should give the same points. The profile
is of that clip's face, with targets made from its own measures, since the clip has none.
"""

import argparse
import sys
import time
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from gazefinder import Frame, Screen, Tracker, calibrate
from gazefinder.face.eyes import Geometry
from gazefinder.face.observer import FaceObserver
from gazefinder.sources.opening import open_source

CLIP = Path(__file__).resolve().parents[2] / "shared" / "data" / "clips" / "webcam.mp4"
FPS, LAPS_COMPARED = 30, 10
MAX_GROWTH_MB, MAX_DRIFT = 5, 0.005


def clip_images(count=300, size_px=(640, 480)):
    with open_source(CLIP) as frames:
        return [cv2.resize(frame.image, size_px) for frame in islice(frames, 400, 400 + count)]


def clip_profile(images):
    observer, columns = FaceObserver(), [Geometry.IRIS_FROM_CORNERS_X, Geometry.IRIS_FROM_CORNERS_Y]
    irises_mm = np.array([observer.observe(image, np.nan).eye_geometry_mm[:, columns].mean(axis=0) for image in images])
    targets = 0.5 + 0.2 * (irises_mm - irises_mm.mean(axis=0)) / irises_mm.std(axis=0)
    frames = [Frame(image, target=(x, y)) for image, (x, y) in zip(images, targets.tolist(), strict=True)]
    return calibrate(frames, Screen(1920, 1080))


def resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--frames", type=int, default=860_000)
    images = clip_images()
    lap, tracker = images + images[::-1], Tracker(clip_profile(images), smoothing=False)
    laps = -(-parser.parse_args().frames // len(lap))
    rows = np.zeros((laps, 5))
    for number in range(laps):
        start = time.process_time()
        samples = (tracker.process(image, (number * len(lap) + row) / FPS) for row, image in enumerate(lap))
        points = np.array([sample.point for sample in samples if sample.point])
        cpu_ms = 1e3 * (time.process_time() - start) / len(lap)
        rows[number] = *np.median(points, axis=0), len(points) / len(lap), resident_mb(), cpu_ms
    first, last = rows[1 : 1 + LAPS_COMPARED].mean(axis=0), rows[-LAPS_COMPARED:].mean(axis=0)
    print(f"{laps * len(lap)} frames")
    for name, (x, y, answered, memory_mb, cpu_ms) in (("first laps", first), ("last laps", last)):
        print(f"{name:11} middle point {x:.4f}, {y:.4f}; {answered:.1%} answered; {memory_mb:.1f} MB; {cpu_ms:.2f} ms")
    sys.exit(bool(last[3] - first[3] > MAX_GROWTH_MB or np.abs(last - first)[:2].max() > MAX_DRIFT))


if __name__ == "__main__":
    main()

"""Made-up recordings whose truth is known, for the tests and benchmarks of reports and exports."""

from types import SimpleNamespace

import cv2
import numpy as np

from gazefinder.outputs.recording import RecordingWriter
from gazefinder.values import GazeSample, HeadPose, Screen, Status

SCREEN = Screen(1920, 1080, 527, 296, 600)
PROFILE = SimpleNamespace(identity="3f9a1c7e", lag_seconds=0.12)
TARGETS = [(0.15, 0.15), (0.85, 0.15), (0.5, 0.5), (0.15, 0.85), (0.85, 0.85)]
SPOTS = [(0.3, 0.35), (0.68, 0.4), (0.5, 0.75), (0.8, 0.8)]
"""Where the pictures have something to look at, most interesting first."""
HEAD = HeadPose(1.5, -2.25, 0.5, 10.0, -20.0, 600.0)


def draw_picture(path, seed, size_px=(1440, 1080)):
    rng = np.random.default_rng(seed)
    picture = cv2.resize(rng.integers(110, 240, (3, 4, 3), np.uint8), size_px, interpolation=cv2.INTER_CUBIC)
    for (x, y), radius in zip(SPOTS, (0.13, 0.1, 0.08, 0.03), strict=True):
        centre = round((x - 0.125) / 0.75 * size_px[0]), round(y * size_px[1])
        cv2.circle(picture, centre, round(radius * size_px[1]), rng.integers(0, 160, 3).tolist(), -1, cv2.LINE_AA)
    cv2.imwrite(str(path), picture)
    return path


class Viewer:
    """Gives samples at a webcam's uneven pace, with an offset, noise and blinks."""

    def __init__(self, seed=0, fps=30, noise=0.006, blinks=True):
        self.rng, self.fps, self.noise, self.blinks = np.random.default_rng(seed), fps, noise, blinks
        self.t_seconds = 1000.0
        self.offset = (0.0, 0.0)

    def look(self, point, seconds):
        count = round(seconds * self.fps)
        blink = range(count // 2, count // 2 + 4) if self.blinks and self.rng.random() < 0.1 else ()
        points = self.rng.normal(np.add(point, self.offset), self.noise, (count, 2)).tolist()
        for number, step in enumerate(self.rng.uniform(0.9, 1.1, count).tolist()):
            if number in blink:
                yield GazeSample(self.t_seconds, Status.BLINK, head=HEAD)
            else:
                yield GazeSample(self.t_seconds, Status.OK, *points[number], 0.9, HEAD)
            self.t_seconds += step / self.fps

    def browse(self, seconds):
        end_seconds = self.t_seconds + seconds
        while self.t_seconds < end_seconds:
            spot = SPOTS[self.rng.choice(4, p=(0.45, 0.3, 0.2, 0.05))]
            yield from self.look(self.rng.normal(spot, 0.035), self.rng.uniform(0.2, 0.6))


def write_study(folder, pictures, *, seed=0, seconds_each=6, fps=30, screen=SCREEN):
    """A validation, each picture with a marker, and a validation that has drifted."""
    viewer = Viewer(seed, fps)

    def validate(phase, offset):
        viewer.offset = offset
        for target in TARGETS:
            start_seconds = viewer.t_seconds
            for sample in viewer.look(np.add(target, viewer.rng.normal(0, 0.005, 2)), 1.5):
                writer.write(sample)
            writer.add_validation_target(phase, target, start_seconds + 0.3, viewer.t_seconds)

    with RecordingWriter(folder, screen, PROFILE) as writer:
        validate("before", (0.015, -0.01))
        for number, picture in enumerate(pictures, 1):
            writer.show_stimulus(viewer.t_seconds, writer.add_stimulus(picture), (0.125, 0, 0.875, 1))
            writer.mark(viewer.t_seconds + 1, f"question {number}")
            for sample in viewer.browse(seconds_each):
                writer.write(sample)
        writer.hide_stimulus(viewer.t_seconds)
        validate("after", (0.02, 0.025))
    return folder

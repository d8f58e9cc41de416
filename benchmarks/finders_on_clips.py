"""The blink, box and laser finders and the eye follower on the ZJU Eyeblink clips in ../shared/data/blinks.

    python benchmarks/finders_on_clips.py

Exits non-zero unless blink and box each succeed on 96% of the clips, in under 50 ms.
"""

import sys
import time
from pathlib import Path

import cv2
import numpy as np

from gazefinder.finders.box import eyes_in_box, guide_box
from gazefinder.finders.catalogue import find_eyes, open_finder
from gazefinder.finders.comparison import eye_error
from gazefinder.finders.follower import EyeFollower, Template
from gazefinder.finders.protocol import eye_distance
from gazefinder.rectangles import Box
from gazefinder.sources.opening import open_source
from gazefinder.values import Status

CLIPS = Path(__file__).resolve().parents[2] / "shared" / "data" / "blinks"
LIMIT, NEEDED_SHARE, MAX_MS = 0.25, 0.96, 50
BLINK_FRAMES = 6
"""On each side of the shut frame that the follower starts from. They are not scored."""


class Clip:
    def __init__(self, path):
        with open_source(path) as source:
            self.images = [frame.image for frame in source]
        lines = path.with_suffix(".tag").read_text().splitlines()
        rows = [line.split(":") for line in lines if line.count(":") >= 18]
        rows = [row for row in rows if int(row[0]) < len(self.images)]
        self.labelled = np.array([int(row[0]) for row in rows])
        self.eyes = np.array([row[11:19] for row in rows], float).reshape(-1, 2, 2, 2).mean(axis=2)
        self.open = [int(row[0]) for row in rows if row[1] == "-1"]
        self.closed = [int(row[0]) for row in rows if row[3] == row[5] == "C"]

    def eyes_at(self, frame):
        return self.eyes[np.abs(self.labelled - frame).argmin()]

    def box(self, rng):
        """The paper's box, anywhere that leaves both eyes inside it with a quarter of its height to spare."""
        eyes, size = np.median(self.eyes, axis=0), np.array(guide_box(self.images[0].shape)[2:])
        room = np.maximum((size - np.abs(eyes[1] - eyes[0])) / 2 - size[1] / 4, 0)
        return Box.around(eyes.mean(axis=0) + rng.uniform(-room, room), *size)


def with_laser_line(image, eyes, rng):
    """A red line that bends over the face between the nose and the chin, and is a third as bright behind it."""
    distance, (centre_x, eye_y) = eye_distance(eyes), eyes.mean(axis=0)
    across = (np.arange(image.shape[1]) - centre_x) / (distance * rng.uniform(0.9, 1.1))
    facing = np.sqrt(np.maximum(1 - across**2, 0))
    row = eye_y + distance * rng.uniform(0.7, 1.3) + np.where(facing > 0, 4 * facing, -12)
    strength = rng.uniform(110, 200) * np.where(facing > 0, 0.3 + 0.7 * facing, 0.3)
    light = strength * np.exp(-((np.arange(image.shape[0])[:, None] - row) ** 2) / 3)
    return cv2.add(image, (light[..., None] * (0.1, 0.1, 1)).astype(np.uint8))


def timed(call, *arguments):
    """The result, and the least of three times in milliseconds."""
    times = []
    for _ in range(3):
        started = time.perf_counter()
        result = call(*arguments)
        times.append(1000 * (time.perf_counter() - started))
    return result, min(times)


def main():
    rng = np.random.default_rng(0)
    results = {name: [] for name in ("blink", "box", "box, frames 2 s apart", "laser (synthetic)")}
    faces, unlit, when_open, when_closed = [], [], [], []
    for path in sorted(CLIPS.glob("*.mp4")):
        clip = Clip(path)
        box = clip.box(rng)
        for name, finder in (("box", open_finder("box", box=box)), ("blink", open_finder("blink"))):
            finding, ms = timed(find_eyes, finder, clip.images)
            results[name].append((eye_error(finding.eyes_px, clip.eyes_at(finding.details.get("open_frame", 0))), ms))
        if finding.eyes_px is not None:
            follower = EyeFollower(Template.cut(finding.image, finding.eyes_px, finding.closed_image))
            statuses = [follower.observe(image, index / 30).status for index, image in enumerate(clip.images)]
            unseen = [index for index in clip.closed if abs(index - finding.details["closed_frame"]) > BLINK_FRAMES]
            when_open += [statuses[index] is Status.OK for index in clip.open]
            when_closed += [statuses[index] is Status.OK for index in unseen]
        if clip.closed:
            longest = max(np.split(clip.closed, np.flatnonzero(np.diff(clip.closed) > 1) + 1), key=len)
            closed = longest[len(longest) // 2]
            opened = min(clip.open, key=lambda index: abs(abs(index - closed) - 60))
            finding, ms = timed(eyes_in_box, clip.images[opened], clip.images[closed], box)
            results["box, frames 2 s apart"].append((eye_error(finding.eyes_px, clip.eyes_at(opened)), ms))
        frame = clip.open[len(clip.open) // 2]
        image, eyes, laser = clip.images[frame], clip.eyes_at(frame), open_finder("laser")
        finding, ms = timed(laser.look, with_laser_line(image, eyes, rng))
        results["laser (synthetic)"].append((eye_error(finding.eyes_px, eyes), ms))
        face = finding.face_box
        faces.append(bool(face) and (np.abs(eyes - face.centre) < np.divide(face[2:], 2)).all())
        unlit.append(laser.look(image).face_box is not None)

    missed = False
    for name, rows in results.items():
        errors, ms = np.transpose(rows)
        found = errors <= LIMIT
        print(
            f"{name:22} {found.sum()} of {len(found)} within {LIMIT}, {np.isinf(errors).sum()} unanswered, "
            f"median error {np.median(errors):.3f}, median {np.median(ms):.1f} ms, slowest {ms.max():.1f} ms"
        )
        missed |= name in ("blink", "box") and bool(found.mean() < NEEDED_SHARE or ms.max() >= MAX_MS)
    print(f"laser: the face box holds both eyes in {sum(faces)}; with no line drawn, one is seen in {sum(unlit)}")
    print(f"follower: ok on {np.mean(when_open):.1%} of open-eyed frames and {np.mean(when_closed):.1%} of closed ones")
    sys.exit(missed)


if __name__ == "__main__":
    main()

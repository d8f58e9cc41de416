"""Puts people in the room and takes the picture."""

from typing import NamedTuple

import cv2
import numpy as np

from gazefinder.simulation import painting
from gazefinder.simulation.eyes import Eyes
from gazefinder.simulation.geometry import NECK_MM, Camera, Pose
from gazefinder.simulation.settings import Looks, Scene
from gazefinder.values import Floats, Image, Point

FINEST_PAINT_PX_PER_MM = 3.0
GLARE_MM_PER_RADIAN = 18.0
NOISE_OFFSETS = 1 << 16
NOISE_REPEATS_AFTER = 300_007
SHIRT = (112, 84, 62)


def _mirrored(half_mm: list[Point]) -> Floats:
    return np.array([(x, y, 0) for x, y in half_mm] + [(-x, y, 0) for x, y in reversed(half_mm)])


# Both start at the point about which the head turns.
SHOULDERS_MM = _mirrored([(50, 82), (150, 112), (185, 135), (205, 180), (230, 700)])
NECK_OUTLINE_MM = _mirrored([(48, -20), (50, 82), (38, 104), (15, 116)])


class Posture(NamedTuple):
    head: Pose
    eyes: Eyes


class Figure:
    """One person, painted once at about the scale at which the camera sees them."""

    def __init__(self, looks: Looks, scene: Scene, px_per_mm: float) -> None:
        self._looks, self._scene = looks, scene
        paint_px_per_mm = float(np.clip(1.3 * px_per_mm, 0.3, FINEST_PAINT_PX_PER_MM))
        self._head = painting.paint_head(looks, scene, paint_px_per_mm)
        self._body = [(SHOULDERS_MM, np.array(SHIRT)), (NECK_OUTLINE_MM, 0.68 * painting.skin_colour(looks))]
        self._worn = painting.paint_worn(looks, scene, paint_px_per_mm)
        self._glare = painting.paint_glare(looks, paint_px_per_mm) if looks.glasses and looks.glare else None

    def draw(self, frame: Image, camera: Camera, posture: Posture) -> None:
        head = posture.head
        for outline_mm, colour in self._body:
            sixteenths_px = (16 * camera.project(head.origin_mm + head.turn @ NECK_MM + outline_mm)).astype(np.int32)
            cv2.fillConvexPoly(frame, sixteenths_px, (colour * self._scene.light_level).tolist(), cv2.LINE_AA, shift=4)
        facing = camera.seen_by(head)
        self._head.draw(frame, facing)
        posture.eyes.draw(frame, facing, self._looks, self._scene)
        if self._glare:  # A reflection slides over the lens against the head's turn.
            slide_mm = -GLARE_MM_PER_RADIAN * head.turn[2] * (1, 1, 0)
            self._glare.draw(frame, facing.seen_by(Pose(np.eye(3), slide_mm)))
        for layer in self._worn:
            layer.draw(frame, facing)


class Sensor:
    """Adds noise. Drawing fresh random numbers would take longer than all the rest, so it slides over one store."""

    def __init__(self, rng: np.random.Generator, value_count: int, deviation: float) -> None:
        self._rng = rng
        grain = (rng.standard_normal(min(value_count, NOISE_REPEATS_AFTER), np.float32) * deviation).round()
        # OpenCV adds and subtracts unsigned bytes several times faster than it adds signed ones to them.
        self._stores = [
            np.resize(part.clip(0, 255).astype(np.uint8), value_count + NOISE_OFFSETS) for part in (grain, -grain)
        ]

    def add_noise(self, frame: Image) -> None:
        start = self._rng.integers(NOISE_OFFSETS)
        up, down = (store[start : start + frame.size].reshape(frame.shape) for store in self._stores)
        cv2.subtract(cv2.add(frame, up, dst=frame), down, dst=frame)

"""Finds faces anywhere in a picture, with Google's short-range BlazeFace network."""

import math

import cv2
import numpy as np

from gazefinder.face.images import Window, to_bgr
from gazefinder.face.runtime import Network
from gazefinder.values import Floats, Image

SIDE = 128
MIN_LOGIT = -0.4
SMALLEST_FACE_PX = 60
SMALLEST_FACE_OF_VIEW = 1 / 6
MAX_ZOOMS = 4
TILT_RAD = math.radians(40)


def _anchors() -> Floats:
    levels = []
    for cells, repeats in ((16, 2), (8, 6)):
        centres = (np.arange(cells) + 0.5) * SIDE / cells - 0.5
        levels.append(np.repeat(np.stack(np.meshgrid(centres, centres), axis=-1).reshape(-1, 2), repeats, axis=0))
    return np.concatenate(levels)


def views(width_px: int, height_px: int) -> list[Window]:
    """Where to look, likeliest first. The network sees only upright faces of a sixth to two thirds of its view."""
    x, y, side = (width_px - 1) / 2, (height_px - 1) / 2, float(max(width_px, height_px))
    windows = [Window(x, y, side), Window(x, y, side / 2), Window(x, y, 1.8 * side)]
    windows += [Window(x, y, zoom * side, angle) for zoom in (1, 0.5, 1.8) for angle in (TILT_RAD, -TILT_RAD)]
    for _ in range(MAX_ZOOMS):
        if side * SMALLEST_FACE_OF_VIEW <= SMALLEST_FACE_PX:
            break
        side /= 2
        # Tiles overlap by a third, which is the largest face that the level above can miss.
        xs, ys = (
            length / 2 + np.linspace(-1, 1, 1 + math.ceil(spare / (side * 2 / 3))) * spare / 2
            for length in (width_px, height_px)
            for spare in [max(length - side, 0)]
        )
        tiles = [Window(float(column), float(row), side) for row in ys for column in xs]
        windows += sorted(tiles, key=lambda tile: math.hypot(tile.x_px - x, tile.y_px - y))
    return windows


class Detector:
    def __init__(self) -> None:
        self._network = Network("face_detection_short_range")
        self._anchors = _anchors()

    def find(self, image: Image, view: Window) -> list[Window]:
        """The faces within a view, each as a window levelled by its eyes."""
        cut = to_bgr(view.cut(image, SIDE, SIDE, cv2.BORDER_CONSTANT))
        gain = 2 / max(int(cut.max()), 32)
        boxes, logits = self._network.run(cv2.cvtColor(cut, cv2.COLOR_BGR2RGB), gain, -1.0)
        (likely,) = np.nonzero(logits[:, 0] > MIN_LOGIT)
        likely = likely[np.argsort(-logits[likely, 0])]
        boxes, centres = boxes[likely], boxes[likely, :2] + self._anchors[likely]
        faces = []
        while len(boxes):
            same = np.linalg.norm(centres - centres[0], axis=1) <= abs(boxes[0, 2]) / 2
            same[0] = True
            box = boxes[same].mean(axis=0).tolist()
            x, y = view.to_picture(centres[same].mean(axis=0), SIDE, SIDE).tolist()
            angle_rad = view.angle_rad + math.atan2(box[7] - box[5], box[6] - box[4])
            faces.append(Window(x, y, box[2] * view.width_px / SIDE, angle_rad))
            boxes, centres = boxes[~same], centres[~same]
        return faces

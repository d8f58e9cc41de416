"""Carries a mesh to later frames by aligning small tiles of the face, at a tenth of the network's cost.

OpenCV's own optical flow would do, but it wakes a thread pool that costs more than the work.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from gazefinder.face.images import log_brightness, to_grey
from gazefinder.face.mesh import face_window
from gazefinder.face.pose import mm_per_px
from gazefinder.values import Floats, Image

SIDE = 80
"""The face is followed in a square of this many steps."""
MARGIN = 1.15
# Textured places at many depths, clear of the lids and the jaw: bridge, nose, nostrils, cheeks, brows and temples.
ANCHORS = np.array([168, 197, 4, 2, 129, 358, 205, 425, 116, 345, 107, 336, 105, 334, 70, 300])
TILE_STEPS = np.stack(np.meshgrid(*2 * [np.linspace(-3.6, 3.6, 7)]), axis=-1).reshape(-1, 2)
NOISE = len(TILE_STEPS) * 0.01**2
"""A tile's squared mismatch in log brightness, from the sensor alone."""
MAX_MISMATCH_OF_CONTRAST = 0.35
STIFFNESS = np.diag([1e-6, 1e-6, 0.05, 0.05, 0.15, 0.15]).astype(np.float32)
"""Holds turns and scale still where the tiles say little about them."""
MAX_ROUNDS, SETTLED_STEPS = 8, 0.2
_CENTRING = (np.eye(len(TILE_STEPS)) - 1 / len(TILE_STEPS)).astype(np.float32)
_SLOPE_STEPS = np.array([[0, 0], [0.5, 0], [-0.5, 0], [0, 0.5], [0, -0.5]], np.float32)


class Followed(NamedTuple):
    mesh_px: Floats
    moved_mm: float
    """About how far the face has moved since the key frame."""


def _tiles(square: Floats, points: Floats) -> Floats:
    """Rows of brightness less their means, which a change of exposure leaves as they were."""
    in_one_row = points.reshape(1, -1, 2)  # More rows would wake the threads.
    tiles = cv2.remap(square, in_one_row, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(tiles.reshape(-1, len(TILE_STEPS)) @ _CENTRING)


class MeshFlow:
    """Finds the head's rigid move since one key frame. Each frame is compared with that one, so nothing builds up."""

    def __init__(self, image: Image, mesh_px: Floats) -> None:
        face = face_window(mesh_px)
        # An upright square of whole pixels inside the picture, which is the cheapest thing to scale.
        side_px = max(min(round(face.width_px * MARGIN), *image.shape[:2]), 1)
        left, top = (
            min(max(round(centre_px - side_px / 2), 0), length_px - side_px)
            for centre_px, length_px in zip(face[:2], image.shape[1::-1], strict=True)
        )
        self._square = np.s_[top : top + side_px, left : left + side_px]
        self._step_px, self._radius_px = side_px / SIDE, face.width_px / 2
        self._step_mm = self._step_px * mm_per_px(mesh_px)
        anchors_px = mesh_px[ANCHORS]
        self._centre_px = anchors_px.mean(axis=0).tolist()
        self._shape_px = np.column_stack([mesh_px - self._centre_px, np.ones(len(mesh_px))])
        anchors = (anchors_px[:, :2] - (left, top) + 0.5) / self._step_px - 0.5
        self._points = (anchors[:, None] + TILE_STEPS).astype(np.float32)

        # How each tile moves with shift x and y, scale, roll, yaw and pitch, while these are small.
        x, y, z = (self._shape_px[ANCHORS, :3] / self._radius_px).T
        one, nil = np.ones_like(x), np.zeros_like(x)
        self._moves = np.array([[one, nil, x, -y, z, nil], [nil, one, y, x, nil, z]], np.float32).transpose(2, 0, 1)
        sampled = _tiles(self._cut(image), self._points + _SLOPE_STEPS[:, None, None])
        self._key, right, left_of, below, above = sampled.reshape(len(_SLOPE_STEPS), len(ANCHORS), -1)
        slopes = np.stack([right - left_of, below - above], axis=-1) @ self._moves
        self._slopes, self._curvatures = slopes.reshape(-1, 6), (slopes.mT @ slopes).reshape(len(ANCHORS), -1)
        self._max_mismatch = MAX_MISMATCH_OF_CONTRAST * float(np.sum(self._key**2))
        self._motion = np.zeros(6, np.float32)

    def _cut(self, image: Image) -> Floats:
        return cv2.blur(log_brightness(to_grey(cv2.resize(image[self._square], (SIDE, SIDE)))), (3, 3))

    def follow(self, image: Image) -> Followed | None:
        """The mesh in this picture, or None where the picture no longer matches the key frame."""
        square, motion = self._cut(image), self._motion
        for _ in range(MAX_ROUNDS):
            misses = _tiles(square, self._points + (self._moves @ motion)[:, None]) - self._key
            mismatches = np.vecdot(misses, misses)
            # A tile that matches badly, as a raised brow does, counts for little.
            weights = 1 / (mismatches + NOISE)
            pull = (misses * weights[:, None]).ravel() @ self._slopes + STIFFNESS @ motion
            curvature = (weights @ self._curvatures).reshape(6, 6) + STIFFNESS
            step = cv2.solve(curvature, pull[:, None], flags=cv2.DECOMP_CHOLESKY)[1][:, 0]
            motion = motion - step
            if math.hypot(*step[:2].tolist()) < SETTLED_STEPS:
                break
        if not mismatches.sum() < self._max_mismatch:
            return None
        self._motion = motion
        shift_x_px, shift_y_px, *turns_px = (value * self._step_px for value in motion.tolist())
        grow, roll, yaw, pitch = (turn_px / self._radius_px for turn_px in turns_px)
        x_px, y_px, z_px = self._centre_px
        move = [[1 + grow, roll, -yaw], [-roll, 1 + grow, -pitch], [yaw, pitch, 1 + grow]]
        mesh_px = self._shape_px @ [*move, [x_px + shift_x_px, y_px + shift_y_px, z_px]]
        moved_px = math.hypot(shift_x_px, shift_y_px, *(turn_px / 2 for turn_px in turns_px))
        return Followed(mesh_px, moved_px / self._step_px * self._step_mm)

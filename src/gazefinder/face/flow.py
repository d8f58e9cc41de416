"""Carries a mesh to later frames by optical flow, at a tenth of the network's cost."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from gazefinder.face.images import to_grey
from gazefinder.face.mesh import face_window
from gazefinder.face.pose import mm_per_px
from gazefinder.values import Floats, Image

SIDE = 96
MARGIN = 1.15
# Textured places at many depths, clear of the lids and the jaw: bridge, nose, nostrils, cheeks, brows and temples.
ANCHORS = np.array([168, 197, 4, 2, 129, 358, 205, 425, 116, 345, 107, 336, 105, 334, 70, 300])
MIN_MATCHES = 11
MAX_MISMATCH_OF_CONTRAST = 0.45
USUAL_SLIP_STEPS = 0.15
STIFFNESS = np.diag([0, 0, 1e-3, 1e-3, 3e-3, 3e-3])
"""Holds turns and scale still where the anchors say little about them."""
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 6, 0.02)


class Followed(NamedTuple):
    mesh_px: Floats
    moved_mm: float
    """The anchors' root mean square move since the key frame."""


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
        self._key = self._cut(image)
        self._max_mismatch = MAX_MISMATCH_OF_CONTRAST * cv2.meanStdDev(self._key[20:-20, 20:-20])[1].item()
        self._step_px = side_px / SIDE
        self._step_mm = self._step_px * mm_per_px(mesh_px)
        anchors_px = mesh_px[ANCHORS]
        self._anchors = ((anchors_px[:, :2] - (left, top) + 0.5) / self._step_px - 0.5).astype(np.float32)
        self._latest = self._anchors.copy()
        self._centre_px = anchors_px.mean(axis=0).tolist()
        self._shape_px = np.column_stack([mesh_px - self._centre_px, np.ones(len(mesh_px))])
        self._radius_px = face.width_px / 2
        # How each anchor moves with shift x and y, scale, roll, yaw and pitch, while these are small.
        x, y, z = (self._shape_px[ANCHORS, :3] / self._radius_px).T
        one, nil = np.ones_like(x), np.zeros_like(x)
        self._jacobian = np.array([[one, nil, x, -y, z, nil], [nil, one, y, x, nil, z]]).T.swapaxes(1, 2).reshape(-1, 6)

    def _cut(self, image: Image) -> Image:
        return to_grey(cv2.resize(image[self._square], (SIDE, SIDE)))

    def follow(self, image: Image) -> Followed | None:
        """The mesh in this picture, or None where the picture no longer matches the key frame."""
        found, is_found, mismatch = cv2.calcOpticalFlowPyrLK(
            self._key, self._cut(image), self._anchors, self._latest, winSize=(12, 12), maxLevel=1, criteria=_STOP,
            flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        )  # fmt: skip
        matches = is_found & (mismatch <= self._max_mismatch)
        if np.count_nonzero(matches) < MIN_MATCHES:
            return None
        moves, weights = (found - self._anchors).reshape(-1, 1).astype(float), matches.repeat(2, axis=0)
        motion = self._solve(moves, weights)
        motion = self._solve(moves, weights / (1 + ((moves - self._jacobian @ motion) / USUAL_SLIP_STEPS) ** 2))
        rigid_moves = (self._jacobian @ motion).reshape(-1, 2).astype(np.float32)
        self._latest = self._anchors + rigid_moves
        shift_x_px, shift_y_px, *turns_px = (motion[:, 0] * self._step_px).tolist()
        grow, roll, yaw, pitch = (turn_px / self._radius_px for turn_px in turns_px)
        x_px, y_px, z_px = self._centre_px
        move = [[1 + grow, roll, -yaw], [-roll, 1 + grow, -pitch], [yaw, pitch, 1 + grow]]
        mesh_px = self._shape_px @ [*move, [x_px + shift_x_px, y_px + shift_y_px, z_px]]
        return Followed(mesh_px, self._step_mm * cv2.norm(rigid_moves) / math.sqrt(len(ANCHORS)))

    def _solve(self, moves: Floats, weights: Floats) -> Floats:
        weighted = (self._jacobian * weights).T
        return cv2.solve(weighted @ self._jacobian + STIFFNESS, weighted @ moves, flags=cv2.DECOMP_CHOLESKY)[1]

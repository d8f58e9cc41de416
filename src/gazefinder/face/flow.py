"""Carries a mesh to later frames by optical flow, at a twentieth of the network's cost."""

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
MAX_MISMATCH_OF_CONTRAST = 0.45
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
        self._window = face._replace(width_px=face.width_px * MARGIN, angle_rad=0.0)
        self._key = to_grey(self._window.cut(image, SIDE, SIDE))
        self._max_mismatch = MAX_MISMATCH_OF_CONTRAST * cv2.meanStdDev(self._key[20:-20, 20:-20])[1].item()
        self._step_px = self._window.width_px / SIDE
        self._step_mm = self._step_px * mm_per_px(mesh_px)
        anchors_px = mesh_px[ANCHORS]
        self._anchors = ((anchors_px[:, :2] - self._window[:2]) / self._step_px + (SIDE - 1) / 2).astype(np.float32)
        self._latest = self._anchors.copy()
        self._centre_px = anchors_px.mean(axis=0)
        self._shape_px = mesh_px - self._centre_px
        self._radius_px = face.width_px / 2
        # How each anchor moves with shift x and y, scale, roll, yaw and pitch, while these are small.
        x, y, z = (self._shape_px[ANCHORS] / self._radius_px).T
        one, nil = np.ones_like(x), np.zeros_like(x)
        self._jacobian = np.array([[one, nil, x, -y, z, nil], [nil, one, y, x, nil, z]]).T.swapaxes(1, 2).reshape(-1, 6)

    def follow(self, image: Image) -> Followed | None:
        """The mesh in this picture, or None where the picture no longer matches the key frame."""
        cut = to_grey(self._window.cut(image, SIDE, SIDE))
        found, is_found, mismatch = cv2.calcOpticalFlowPyrLK(
            self._key, cut, self._anchors, self._latest, winSize=(12, 12), maxLevel=1, criteria=_STOP,
            flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        )  # fmt: skip
        matches = (is_found.ravel() > 0) & (mismatch.ravel() <= self._max_mismatch)
        if np.count_nonzero(matches) < len(ANCHORS) * 2 / 3:
            return None
        moves, weights = (found - self._anchors).ravel(), matches.repeat(2).astype(float)
        for _ in range(2):
            weighted = self._jacobian.T * weights
            motion = np.linalg.solve(weighted @ self._jacobian + STIFFNESS, weighted @ moves)
            rigid_moves = self._jacobian @ motion
            weights = weights / (1 + ((moves - rigid_moves) / 0.15) ** 2)
        self._latest = (self._anchors + rigid_moves.reshape(-1, 2)).astype(np.float32)
        grow, roll, yaw, pitch = (motion[2:] * (self._step_px / self._radius_px)).tolist()
        turn = np.array([[1 + grow, roll, -yaw], [-roll, 1 + grow, -pitch], [yaw, pitch, 1 + grow]])
        centre_px = self._centre_px.copy()
        centre_px[:2] += motion[:2] * self._step_px
        moved_mm = self._step_mm * math.sqrt(rigid_moves @ rigid_moves / len(ANCHORS))
        return Followed(self._shape_px @ turn + centre_px, moved_mm)

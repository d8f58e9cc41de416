"""Appearance is exact within the area that the calibration's targets covered, and geometry takes over outside it."""

import cv2
import numpy as np

from gazefinder.values import Floats, Point

INSIDE_SHARE = 0.2
HANDOVER_DIAGONALS = 0.02
"""This far outside the area, geometry has taken over half of appearance's share."""
MARGIN_DIAGONALS = 0.04


def hull_of(targets: Floats) -> Floats:
    return cv2.convexHull(targets.astype(np.float32))[:, 0].astype(float)


class Reach:
    """Joins the two estimates. An empty hull means that there is no geometry."""

    def __init__(self, hull: Floats, screen_size: Floats) -> None:
        self._outline = hull.astype(np.float32)
        self._corners = hull @ (1, 1j)
        self._edges = np.roll(self._corners, -1) - self._corners + 1e-12
        self._right, self._bottom = (screen_size + MARGIN_DIAGONALS).tolist()

    def blend(self, looks_x: float, looks_y: float, geometry_x: float, geometry_y: float) -> Point:
        if not len(self._corners):
            return looks_x, looks_y
        x, y = (
            min(max(geometry_x, -MARGIN_DIAGONALS), self._right),
            min(max(geometry_y, -MARGIN_DIAGONALS), self._bottom),
        )
        beyond = 0j
        if cv2.pointPolygonTest(self._outline, (x, y), False) < 0:
            from_corners = complex(x, y) - self._corners
            from_edges = from_corners - (from_corners / self._edges).real.clip(0, 1) * self._edges
            beyond = complex(from_edges[np.abs(from_edges).argmin()])
        share_x, share_y = (
            (1 - INSIDE_SHARE) / (1 + (way / HANDOVER_DIAGONALS) ** 2) for way in (beyond.real, beyond.imag)
        )
        return geometry_x + share_x * (looks_x - geometry_x), geometry_y + share_y * (looks_y - geometry_y)

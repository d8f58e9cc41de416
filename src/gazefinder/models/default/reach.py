"""Appearance is exact within the area that the calibration's targets covered, and geometry takes over outside it."""

import cv2
import numpy as np

from gazefinder.values import Floats

INSIDE_SHARE = 0.2
HANDOVER_DIAGONALS = 0.02
"""This far outside the area, geometry has taken over half of appearance's share."""
MARGIN_DIAGONALS = 0.04


def hull_of(targets: Floats) -> Floats:
    return cv2.convexHull(targets.astype(np.float32))[:, 0].astype(float)


def _geometry_shares(points: Floats, hull: Floats) -> Floats:
    """For each axis of points (n, 2), how much of the estimate should come from geometry."""
    shares = np.full(points.shape, INSIDE_SHARE)
    outline = hull.astype(np.float32)
    outside = [row for row, point in enumerate(points.tolist()) if cv2.pointPolygonTest(outline, point, False) < 0]
    if outside:
        edges, from_corners = np.roll(hull, -1, axis=0) - hull, points[outside, None] - hull
        along = (np.vecdot(from_corners, edges) / (np.vecdot(edges, edges) + 1e-12)).clip(0, 1)
        from_edges = from_corners - along[..., None] * edges
        nearest = from_edges[range(len(outside)), np.vecdot(from_edges, from_edges).argmin(axis=1)]
        odds = (nearest / HANDOVER_DIAGONALS) ** 2
        shares[outside] += (1 - INSIDE_SHARE) * odds / (1 + odds)
    return shares


def blend(by_appearance: Floats, by_geometry: Floats, hull: Floats, screen_size: Floats) -> Floats:
    """Joins estimates (n, 2). With no hull there is no geometry."""
    if not len(hull):
        return by_appearance
    near_screen = by_geometry.clip(-MARGIN_DIAGONALS, screen_size + MARGIN_DIAGONALS)
    return np.asarray(by_appearance + _geometry_shares(near_screen, hull) * (by_geometry - by_appearance))

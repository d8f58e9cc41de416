"""How far the eyes trail a moving target."""

import cv2
import numpy as np
from numpy.typing import NDArray

from gazefinder.calibration.selection import Timeline, spread_evenly
from gazefinder.values import Floats, Observation

LAGS_SECONDS = np.arange(0, 0.51, 0.01)
USUAL_LAG_SECONDS, DOUBT_PER_SQUARE_SECOND = 0.1, 1.5
"""A slow target says little about the lag, which then stays near the usual."""
MIN_MOVING_FRAMES, MAX_FRAMES = 60, 1000
COMPONENTS = 24
SMALL_PATCH = (20, 10)


def _small(observation: Observation) -> Floats:
    """The eyes in a few pixels, whichever observer cut them."""
    assert observation.eye_patches is not None
    _, height, width = observation.eye_patches.shape
    rows = slice(height // 3, -height // 3) if height == width else slice(None)
    small = [cv2.resize(patch[rows], SMALL_PATCH, interpolation=cv2.INTER_AREA) for patch in observation.eye_patches]
    pixels = np.log(np.ravel(small) + 8.0)
    return np.asarray(pixels - pixels.mean())


def estimate_lag_seconds(timeline: Timeline, rows: NDArray[np.int64]) -> float:
    """The delay at which a few components of the eyes' look explain the target best; 0 if the target did not glide.

    A richer model would learn the lag itself, along with each sweep's direction.
    """
    moved = timeline.targets_before(rows, LAGS_SECONDS[-1]) - timeline.targets[rows]
    rows = rows[np.abs(moved).max(axis=1) > 1e-6]
    if len(rows) < MIN_MOVING_FRAMES:
        return 0.0
    rows = rows[spread_evenly(len(rows), MAX_FRAMES)]
    pixels = np.array([_small(timeline.observations[row]) for row in rows.tolist()])
    pixels -= pixels.mean(axis=0)
    components = pixels @ np.linalg.eigh(pixels.T @ pixels)[1][:, -min(COMPONENTS, len(rows) // 8) :]
    basis, _ = np.linalg.qr(np.column_stack([components, np.ones(len(rows))]))
    candidates = np.array([timeline.targets_before(rows, lag_seconds) for lag_seconds in LAGS_SECONDS])
    misses = np.linalg.norm(candidates - basis @ (basis.T @ candidates), axis=2).mean(axis=1)
    doubts = 1 + DOUBT_PER_SQUARE_SECOND * (LAGS_SECONDS - USUAL_LAG_SECONDS) ** 2
    return float(LAGS_SECONDS[(misses * doubts).argmin()].round(2))

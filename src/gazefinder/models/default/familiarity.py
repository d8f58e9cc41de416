"""Whether a patch shows the eye that the calibration saw, or a hand, a patch, or the other eye in a mirror."""

import numpy as np

from gazefinder.values import Floats

DIRECTIONS, CHANGE_DIRECTIONS = 12, 24
MAX_ROWS = 200
MIN_DIFFERENCE = 0.1
"""Eyes whose unit looks differ by much less than this are too alike to tell a mirror by."""


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.sqrt(np.vecdot(vectors, vectors) + np.float32(1e-9))[..., None])


def _main_directions(rows: Floats, count: int) -> Floats:
    strengths, mixes = np.linalg.eigh((rows @ rows.T).astype(float))
    return np.asarray(mixes[:, -count:].T @ rows / np.sqrt(np.abs(strengths[-count:, None]) + 1e-3))


def usual_directions(looks: Floats) -> Floats:
    """Columns, from looks (n, eyes, features): each eye's main directions, then the one that tells the eyes apart."""
    sample = _unit(looks[np.linspace(0, len(looks) - 1, MAX_ROWS).astype(int)])
    first, second = means = sample.mean(axis=0)
    # Gaze and light make the eyes differ too, so the directions in which each eye changes do not count.
    changes = _main_directions((sample - means).reshape(2 * MAX_ROWS, -1), CHANGE_DIRECTIONS)
    apart = first - second - changes @ (first - second) @ changes
    apart /= max(apart @ (first - second), MIN_DIFFERENCE**2)
    rows = np.vstack([*(_main_directions(sample[:, eye], DIRECTIONS) for eye in (0, 1)), apart])
    return np.ascontiguousarray(rows.T, np.float32)


def familiarities(looks: Floats, directions: Floats) -> tuple[list[float], float]:
    """How familiar each eye's looks are, from 0 to 1; and 1 if the eyes are on their usual sides, -1 if swapped."""
    along = _unit(looks) @ directions
    first, second = along[0, :DIRECTIONS], along[1, DIRECTIONS:-1]
    return [float(first @ first), float(second @ second)], float(along[0, -1] - along[1, -1])

"""Whether a patch shows the eye that the calibration saw, or a hand, a patch, or the other eye in a mirror."""

import numpy as np

from gazefinder.values import Floats

DIRECTIONS = 12
MAX_ROWS = 200


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.sqrt(np.vecdot(vectors, vectors) + np.float32(1e-9))[..., None])


def usual_directions(looks: Floats) -> Floats:
    """The main directions (features, eyes × DIRECTIONS) of each eye's looks (n, eyes, features)."""
    sample = _unit(looks[np.linspace(0, len(looks) - 1, MAX_ROWS).astype(int)]).swapaxes(0, 1)
    strengths, mixes = np.linalg.eigh((sample @ sample.mT).astype(float))
    directions = mixes[..., -DIRECTIONS:].mT @ sample / np.sqrt(np.abs(strengths[:, -DIRECTIONS:, None]) + 1e-3)
    return np.ascontiguousarray(directions.reshape(2 * DIRECTIONS, -1).T, np.float32)


def familiarities(looks: Floats, directions: Floats) -> Floats:
    """For looks (eyes, features): how much each eye (row) is like each calibrated eye (column), from 0 to 1."""
    along = (_unit(looks) @ directions).reshape(2, 2, DIRECTIONS)
    return np.asarray(np.vecdot(along, along))

"""Whether the patches show the eyes that the calibration saw, or a hand, an eye patch, or a mirror image."""

import numpy as np

from gazefinder.face.patches import fine_detail, unit_vectors
from gazefinder.models.default.measures import resample
from gazefinder.values import Floats, Image

DIRECTIONS, CHANGE_DIRECTIONS = 12, 16
MAX_ROWS = 200
MIRRORED_BELOW = -0.04
"""A lamp that moves to the other side of the face stays above this."""


def _main_directions(rows: Floats, count: int) -> Floats:
    strengths, mixes = np.linalg.eigh((rows @ rows.T).astype(float))
    return np.asarray(mixes[:, -count:].T @ rows / np.sqrt(np.abs(strengths[-count:, None]) + 1e-3), np.float32)


def usual_directions(looks: Floats) -> Floats:
    """The main directions (eyes, DIRECTIONS, features) of looks (n, eyes, features)."""
    by_eye = unit_vectors(resample(looks, MAX_ROWS)).swapaxes(0, 1)
    return np.array([_main_directions(rows, DIRECTIONS) for rows in by_eye])


def familiarities(looks: Floats, directions: Floats) -> list[float]:
    """For each eye, the share of its looks that lies in its usual directions."""
    along = np.vecdot(directions, unit_vectors(looks)[:, None])
    return list(np.vecdot(along, along).tolist())


def usual_asymmetry(patches: Image) -> Floats:
    """How the two sides differ in pairs of patches, less the ways in which gaze and pose change that."""
    detail = fine_detail(resample(patches, MAX_ROWS))
    differences = detail[:, 0] - detail[:, 1]
    usual = differences.mean(axis=0)
    changes = _main_directions(differences - usual, CHANGE_DIRECTIONS)
    return np.asarray(usual - changes @ usual @ changes)


def is_mirrored(detail: Floats, asymmetry: Floats) -> bool:
    first, second = (detail @ asymmetry).tolist()
    return bool(first - second < MIRRORED_BELOW)

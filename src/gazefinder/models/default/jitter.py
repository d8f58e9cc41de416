"""Discounts the changes of texture that a slightly misplaced patch would cause too."""

import cv2
import numpy as np

from gazefinder.face.patches import PATCH_SIDE, TEXTURE_SIZE, textures
from gazefinder.models.default.measures import resample
from gazefinder.values import Floats, Image

COPIES = 100
SHIFT_PX, TURN_DEG, GROWTH = 0.8, 1.0, 0.015
STRENGTH = 1000


def _misplaced(patch: Image, rng: np.random.Generator) -> Image:
    middle = (PATCH_SIDE - 1) / 2
    move: Floats = cv2.getRotationMatrix2D((middle, middle), rng.normal(0, TURN_DEG), rng.normal(1, GROWTH))
    move[:, 2] += rng.normal(0, SHIFT_PX, 2)
    return cv2.warpAffine(patch, move, patch.shape, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def jitter_filter(patches: Image) -> Floats:
    """A symmetric matrix for textures, learnt from copies of these pairs of patches (n, 2, side, side)."""
    rng = np.random.default_rng(0)
    pairs = resample(patches, COPIES)
    placed = textures(pairs)
    changes = (textures(np.array([[_misplaced(patch, rng) for patch in pair] for pair in pairs])) - placed).astype(
        float
    )
    changes = changes.reshape(-1, TEXTURE_SIZE) * np.sqrt(STRENGTH / COPIES / (placed.var(axis=0).sum() + 1e-9))
    variances, mixes = np.linalg.eigh(changes @ changes.T)
    directions, roots = mixes.T @ changes, np.sqrt(1 + variances.clip(0))
    return np.asarray(np.eye(TEXTURE_SIZE) - directions.T / (roots * (1 + roots)) @ directions, np.float32)

"""Whether the eyes are as sharp as in the calibration. Blur narrows the lids, which reads as a look downwards."""

import cv2
import numpy as np

from gazefinder.face.patches import textures
from gazefinder.models.default.measures import resample
from gazefinder.values import Floats, Image

MAX_BLUR_PX = 1.8
"""Of a patch, so about 2 mm on the face. Half the camera's resolution stays under it."""
STEP = 2
"""Between the pixels compared. Neighbours differ by the sensor's noise, which a lens out of focus leaves as it was."""
COPIES = 100
SOFTEST_QUANTILE = 0.03


def sharpness(eye_textures: Floats) -> Floats:
    """For each of some textures (..., TEXTURE_SIZE)."""
    grid = eye_textures.reshape(*eye_textures.shape[:-1], *textures.shape)
    down, across = grid[..., STEP:, :] - grid[..., :-STEP, :], grid[..., STEP:] - grid[..., :-STEP]
    return np.asarray(np.vecdot(down, down).sum(axis=-1) + np.vecdot(across, across).sum(axis=-1))


def least_sharpness(patches: Image) -> Floats:
    """For each eye of these pairs of patches (n, 2, side, side): blurred, or at its softest if that is less."""
    pairs = resample(patches, COPIES)
    blurred = np.array([[cv2.GaussianBlur(patch, (0, 0), MAX_BLUR_PX) for patch in pair] for pair in pairs])
    softest = np.quantile(sharpness(textures(pairs)), SOFTEST_QUANTILE, axis=0)
    return np.asarray(np.minimum(np.median(sharpness(textures(blurred)), axis=0), softest))

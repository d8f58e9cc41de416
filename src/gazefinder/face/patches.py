"""Level, grey cuts of both eyes, and their texture."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from gazefinder.face.images import Window, to_grey
from gazefinder.values import Floats, Image

PATCH_SIDE = 64
WIDTH_OF_EYE_DISTANCE = 1.05
"""The iris network expects 2.3 eye widths, which is about this."""
EYE_ROWS, EYE_COLUMNS = slice(20, 44), slice(11, 53)
TEXTURE_SIZE = (EYE_ROWS.stop - EYE_ROWS.start) * (EYE_COLUMNS.stop - EYE_COLUMNS.start)

_LOG_BRIGHTNESS = np.log(np.arange(256, dtype=np.float32) + 8)


def _blur_matrix(sigma_px: float, kept: slice) -> Floats:
    pixels = np.arange(PATCH_SIDE)
    weights = np.exp(-0.5 * ((pixels[kept, None] - pixels) / sigma_px) ** 2).round(6)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


# As matrices, blurring and cropping are one small product on each side.
_FINE, _COARSE = (
    (_blur_matrix(sigma_px, EYE_ROWS), _blur_matrix(sigma_px, EYE_COLUMNS).T.copy()) for sigma_px in (0.7, 4)
)


def patch_windows(eyes_px: Floats) -> list[Window]:
    """A window around each eye centre. With depth as a third column, a turned head does not shrink them."""
    first, second = eyes_px.tolist()
    width_px = WIDTH_OF_EYE_DISTANCE * math.dist(first, second)
    angle_rad = math.atan2(second[1] - first[1], second[0] - first[0])
    return [Window(eye[0], eye[1], width_px, angle_rad) for eye in (first, second)]


def cut_patches(image: Image, eyes_px: Floats) -> NDArray[np.uint8]:
    """Patches (2, side, side) around two eye centres, scaled and levelled by the line between them."""
    return np.array([to_grey(window.cut(image, PATCH_SIDE, PATCH_SIDE)) for window in patch_windows(eyes_px)])


def textures(patches: NDArray[np.uint8]) -> Floats:
    """Unit vectors (..., 2, TEXTURE_SIZE) of each eye's band-passed log brightness, which light barely changes.

    The second eye is mirrored, so that both look like the first.
    """
    light = cv2.LUT(patches.reshape(-1, PATCH_SIDE), _LOG_BRIGHTNESS).reshape(patches.shape)
    detail = _FINE[0] @ light @ _FINE[1] - _COARSE[0] @ light @ _COARSE[1]
    detail[..., 1, :, :] = detail[..., 1, :, ::-1]
    detail = detail.reshape(*patches.shape[:-2], TEXTURE_SIZE)
    return np.asarray(detail / np.sqrt(np.vecdot(detail, detail) + np.float32(1e-2))[..., None])

"""Level, grey cuts of both eyes, and their texture."""

import math

import numpy as np
from numpy.typing import NDArray

from gazefinder.face.images import Window, log_brightness, to_grey
from gazefinder.values import Floats, Image

PATCH_SIDE = 64
WIDTH_OF_EYE_DISTANCE = 1.05
"""The iris network expects 2.3 eye widths, which is about this."""


def patch_windows(eyes_px: Floats) -> list[Window]:
    """A window around each eye centre. With depth as a third column, a turned head does not shrink them."""
    first, second = eyes_px.tolist()
    width_px = WIDTH_OF_EYE_DISTANCE * math.dist(first, second)
    angle_rad = math.atan2(second[1] - first[1], second[0] - first[0])
    return [Window(eye[0], eye[1], width_px, angle_rad) for eye in (first, second)]


def cut_patches(image: Image, eyes_px: Floats) -> NDArray[np.uint8]:
    """Patches (2, side, side) around two eye centres, scaled and levelled by the line between them."""
    return np.array([to_grey(window.cut(image, PATCH_SIDE, PATCH_SIDE)) for window in patch_windows(eyes_px)])


def _blur_matrix(sigma_px: float, kept: range) -> Floats:
    weights = np.exp(-0.5 * (np.subtract.outer(kept, range(PATCH_SIDE)) / sigma_px) ** 2).round(6)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


class BandPass:
    """Part of each patch's log brightness between two blurs, which light barely changes."""

    def __init__(self, fine_px: float, coarse_px: float, rows: range, columns: range) -> None:
        self.shape, self.size = (len(rows), len(columns)), len(rows) * len(columns)
        # As matrices, blurring, cropping and mirroring are one small product on each side.
        self._down = [_blur_matrix(sigma_px, rows) for sigma_px in (fine_px, coarse_px)]
        across = [_blur_matrix(sigma_px, columns).T for sigma_px in (fine_px, coarse_px)]
        self._across = [np.array([blur, blur[::-1]]) for blur in across]

    def __call__(self, patches: NDArray[np.uint8]) -> Floats:
        """Unit vectors (..., 2, size). The second eye is mirrored, so that both look like the first."""
        light = log_brightness(patches.reshape(-1, PATCH_SIDE)).reshape(patches.shape)
        detail = self._down[0] @ light @ self._across[0] - self._down[1] @ light @ self._across[1]
        return unit_vectors(detail.reshape(*patches.shape[:-2], self.size))


def unit_vectors(vectors: Floats) -> Floats:
    """Along the last axis. One that is almost nothing stays so."""
    return np.asarray(vectors / np.sqrt(np.vecdot(vectors, vectors) + np.float32(1e-2))[..., None])


textures = BandPass(0.7, 4, range(20, 44), range(11, 53))
"""Of the eyes themselves."""
TEXTURE_SIZE = textures.size
fine_detail = BandPass(1, 2, range(4, 50, 2), range(7, 58, 2))
"""Of the eyes and the brows: a face's two sides differ in it, whichever of them is lit."""

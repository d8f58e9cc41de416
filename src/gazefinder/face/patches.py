"""Level, grey cuts of both eyes."""

import math

import numpy as np
from numpy.typing import NDArray

from gazefinder.face.images import Window, to_grey
from gazefinder.values import Floats, Image

PATCH_WIDTH, PATCH_HEIGHT = 64, 64
WIDTH_OF_EYE_DISTANCE = 1.0


def patch_windows(eyes_px: Floats) -> list[Window]:
    (left_x, left_y), (right_x, right_y) = eyes_px.tolist()
    width_px = WIDTH_OF_EYE_DISTANCE * math.hypot(right_x - left_x, right_y - left_y)
    angle_rad = math.atan2(right_y - left_y, right_x - left_x)
    return [Window(left_x, left_y, width_px, angle_rad), Window(right_x, right_y, width_px, angle_rad)]


def cut_patches(image: Image, eyes_px: Floats) -> NDArray[np.uint8]:
    """Patches (2, height, width) around two eye centres, scaled and levelled by the line between them."""
    return np.stack([to_grey(window.cut(image, PATCH_WIDTH, PATCH_HEIGHT)) for window in patch_windows(eyes_px)])

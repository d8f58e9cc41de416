"""Pictures of any depth and channel count, and upright cuts from them."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from gazefinder.errors import InputError
from gazefinder.values import Floats, Image

MAX_SIDE_PX = 16_384
SERIAL_WARP_PX = 128 * 128
"""For more than this, OpenCV wakes its threads, which then spin for longer than the warp takes."""
_LOG_BRIGHTNESS = np.log(np.arange(256, dtype=np.float32) + 8)


def check_image(image: object) -> None:
    if not isinstance(image, np.ndarray):
        raise InputError(f"a picture must be a NumPy array, not {type(image).__name__}")
    if image.dtype not in (np.uint8, np.uint16):
        raise InputError(f"a picture must hold uint8 or uint16 values, not {image.dtype}")
    if image.ndim < 2 or image.shape[2:] not in ((), (1,), (3,), (4,)):
        raise InputError(f"a picture must be grey, BGR or BGRA, not of shape {image.shape}")
    if not all(1 <= side <= MAX_SIDE_PX for side in image.shape[:2]):
        raise InputError(f"a picture's sides must be from 1 to {MAX_SIDE_PX} pixels, not {image.shape[:2]}")


def _to_8_bits(image: Image) -> Image:
    return image if image.dtype == np.uint8 else cv2.convertScaleAbs(image, alpha=1 / 257)


def _channels(image: Image) -> int:
    return int(image.shape[2]) if image.ndim == 3 else 1


def to_grey(image: Image) -> Image:
    image = _to_8_bits(image)
    return image.reshape(image.shape[:2]) if _channels(image) == 1 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def log_brightness(grey: Image) -> Floats:
    """A change of light adds to this, where it multiplies the picture."""
    return cv2.LUT(grey, _LOG_BRIGHTNESS)


def to_bgr(image: Image) -> Image:
    image, channels = _to_8_bits(image), _channels(image)
    return image if channels == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2BGR if channels == 1 else cv2.COLOR_BGRA2BGR)


class Window(NamedTuple):
    """A turned rectangle of a picture: its centre, its width, and its clockwise angle."""

    x_px: float
    y_px: float
    width_px: float
    angle_rad: float = 0.0

    def transform(self, width: int, height: int) -> Floats:
        """The 2×3 map from the pixels of a cut of this size to the picture's."""
        step = self.width_px / width
        cos, sin = step * math.cos(self.angle_rad), step * math.sin(self.angle_rad)
        x, y = (width - 1) / 2, (height - 1) / 2
        return np.array([[cos, -sin, self.x_px - cos * x + sin * y], [sin, cos, self.y_px - sin * x - cos * y]])

    def to_picture(self, points: Floats, width: int, height: int) -> Floats:
        """Points (n, 2) of a cut of this size, in the picture's pixels."""
        transform = self.transform(width, height)
        return np.asarray(points @ transform[:, :2].T + transform[:, 2])

    def cut(self, image: Image, width: int, height: int, border: int = cv2.BORDER_REPLICATE) -> Image:
        """The window's content at this size. The cost does not depend on the picture's size."""
        # Sampling a much larger window once a pixel keeps all of the sensor's noise.
        if self.width_px > 1.8 * width:
            finer = self.sample(image, 2 * width, 2 * height, border)
            return cv2.resize(finer, (width, height), interpolation=cv2.INTER_AREA)
        return self.sample(image, width, height, border)

    def sample(self, image: Image, width: int, height: int, border: int = cv2.BORDER_REPLICATE) -> Image:
        """A quicker cut, for a network that does not mind noise."""
        transform, rows = self.transform(width, height), max(SERIAL_WARP_PX // width, 1)
        flags, bands = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, []
        for top in range(0, height, rows):
            if top:
                transform[:, 2] += rows * transform[:, 1]
            size = (width, min(rows, height - top))
            bands.append(cv2.warpAffine(image, transform, size, flags=flags, borderMode=border))
        return bands[0] if len(bands) == 1 else np.concatenate(bands)

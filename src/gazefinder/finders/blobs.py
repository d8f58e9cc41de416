"""Dark blobs that could be pupils, by a rising threshold (Xu, Machin and Sheppard, section 2.1).

Sizes are in the paper's pixels, in which the eyes are about 60 apart.
"""

from collections.abc import Iterator
from typing import NamedTuple, Self

import cv2
import numpy as np

from gazefinder.values import Image

PAPER_FRAME_PX, WINDOW_PX = (192, 144), (100, 60)
PAPER_EYE_DISTANCE_PX = 60
PUPIL_PIXELS = (15, 100)
HEIGHT_TO_WIDTH = (0.33, 1.05)
MAX_DARKEST_SHARE = 0.85
"""A pupil's darkest pixel has at most this share of the mean brightness around it."""
THRESHOLDS = 20
MERGE_GAP_PX = 1
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


class Blob(NamedTuple):
    """A cluster of dark pixels: its rectangle, whose right and bottom are exclusive, its size and its centroid."""

    left: int
    top: int
    right: int
    bottom: int
    pixels: int
    x: float
    y: float

    def is_next_to(self, other: Self) -> bool:
        """Side by side, as the parts of a pupil that a reflection has split."""
        gap = max(self.left, other.left) - min(self.right, other.right)
        return gap <= MERGE_GAP_PX and max(self.top, other.top) < min(self.bottom, other.bottom)

    def merged_with(self, other: Self) -> Self:
        pixels = self.pixels + other.pixels
        return type(self)(
            min(self.left, other.left),
            min(self.top, other.top),
            max(self.right, other.right),
            max(self.bottom, other.bottom),
            pixels,
            (self.x * self.pixels + other.x * other.pixels) / pixels,
            (self.y * self.pixels + other.y * other.pixels) / pixels,
        )

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x < self.right and self.top <= y < self.bottom


def find_blobs(grey: Image, threshold: float) -> list[Blob]:
    """The 4-connected clusters at or below a threshold, with gaps filled, specks removed and neighbours merged."""
    dark = cv2.threshold(grey, threshold, 1, cv2.THRESH_BINARY_INV)[1]
    dark = cv2.morphologyEx(cv2.morphologyEx(dark, cv2.MORPH_CLOSE, _CROSS), cv2.MORPH_OPEN, _CROSS)
    _, _, stats, centroids = cv2.connectedComponentsWithStats(dark, connectivity=4)
    blobs: list[Blob] = []
    for (left, top, width, height, pixels), (x, y) in zip(stats[1:].tolist(), centroids[1:].tolist(), strict=True):
        if pixels > PUPIL_PIXELS[1]:  # Hair or a spectacle frame, whose rectangle would swallow the pupil.
            continue
        blob = Blob(left, top, left + width, top + height, pixels, x, y)
        for other in [other for other in blobs if blob.is_next_to(other)]:
            blobs.remove(other)
            blob = blob.merged_with(other)
        blobs.append(blob)
    return blobs


def is_like_a_pupil(blob: Blob, grey: Image) -> bool:
    """The first three heuristics: size, darkest pixel and shape. Closed lids and most brows are too flat."""
    width, height = blob.right - blob.left, blob.bottom - blob.top
    if not (
        PUPIL_PIXELS[0] <= blob.pixels <= PUPIL_PIXELS[1] and HEIGHT_TO_WIDTH[0] <= height / width <= HEIGHT_TO_WIDTH[1]
    ):
        return False
    if blob.left == 0 or blob.top == 0 or blob.right == grey.shape[1] or blob.bottom == grey.shape[0]:
        return False
    darkest, _, (column, _), _ = cv2.minMaxLoc(grey[blob.top : blob.bottom, blob.left : blob.right])
    around = grey[max(blob.top - 4, 0) : blob.bottom + 4, max(blob.left - 8, 0) : blob.right + 8]
    return abs(blob.left + column - blob.x) <= 5 and darkest <= MAX_DARKEST_SHARE * cv2.mean(around)[0]


def pupil_candidates(grey: Image) -> Iterator[Blob]:
    """Each pupil-like blob once, darkest first. The threshold rises only for as long as more are asked for."""
    darkest, bright = int(grey.min()), int(np.partition(grey, grey.size * 3 // 4, axis=None)[grey.size * 3 // 4])
    seen: list[Blob] = []
    for threshold in sorted({darkest + (bright - darkest) * step // THRESHOLDS for step in range(1, THRESHOLDS)}):
        for blob in find_blobs(grey, threshold):
            if not any(blob.holds(earlier.x, earlier.y) for earlier in seen) and is_like_a_pupil(blob, grey):
                seen.append(blob)
                yield blob

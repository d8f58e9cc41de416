"""Pictures whose eyes are known, for training and for judging finders."""

from typing import NamedTuple, Self

import cv2
import numpy as np

from gazefinder.face.images import to_grey
from gazefinder.finders.views import paper_scale
from gazefinder.values import Floats, Image

WORKING_SIZE_PX = (400, 300)


def shrunk_grey(image: Image) -> tuple[Image, Floats]:
    """A grey picture no larger than the trained finders need, and the frame's pixels to one of its own, in x and y."""
    shrink = max(paper_scale(image.shape, WORKING_SIZE_PX), 1)
    size = [max(round(side / shrink), 1) for side in image.shape[1::-1]]
    return cv2.resize(to_grey(image), size, interpolation=cv2.INTER_AREA), np.divide(image.shape[1::-1], size)


class Labelled(NamedTuple):
    """A small grey picture, and its eyes (2, 2) in picture order."""

    grey: Image
    eyes_px: Floats

    @classmethod
    def of(cls, image: Image, eyes_px: Floats) -> Self:
        grey, shrink = shrunk_grey(image)
        return cls(grey, (eyes_px + 0.5) / shrink - 0.5)

    def mirrored(self) -> Self:
        return type(self)(cv2.flip(self.grey, 1), self.eyes_px[::-1] * (-1, 1) + (self.grey.shape[1] - 1, 0))

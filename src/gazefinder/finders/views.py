"""A part of a frame at a working scale, and the way back to the frame's pixels."""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from gazefinder.face.images import Window, to_grey
from gazefinder.rectangles import Box
from gazefinder.values import Floats, Image


def paper_scale(image_shape: tuple[int, ...], paper_size_px: tuple[int, int]) -> float:
    """This frame's pixels to one of a paper's frame. Going by area serves wide and upright frames alike."""
    return math.sqrt(image_shape[0] * image_shape[1] / math.prod(paper_size_px))


def centred_box(image_shape: tuple[int, ...], size_px: tuple[int, int], paper_size_px: tuple[int, int]) -> Box:
    """A box that has this size in a paper's frame, scaled to the middle of this frame."""
    scale = paper_scale(image_shape, paper_size_px)
    return Box.around((image_shape[1] / 2, image_shape[0] / 2), size_px[0] * scale, size_px[1] * scale)


class View(NamedTuple):
    """A grey picture, and the window of the frame that it shows."""

    grey: Image
    window: Window

    @classmethod
    def of_window(cls, image: Image, window: Window, width: int, height: int) -> Self:
        return cls(to_grey(window.cut(image, width, height)), window)

    @classmethod
    def of_box(cls, image: Image, box: Box, frame_px_per_px: float) -> Self:
        width, height = (max(round(side / frame_px_per_px), 1) for side in (box.width, box.height))
        x_px, y_px = (from_edge_px - 0.5 for from_edge_px in box.centre)
        return cls.of_window(image, Window(x_px, y_px, width * frame_px_per_px), width, height)

    def to_frame(self, points: ArrayLike) -> Floats:
        height, width = self.grey.shape
        return self.window.to_picture(np.asarray(points, float), width, height)

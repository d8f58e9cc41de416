"""AlKassim and Memon's first method: the eyes are where a blink changes the picture."""

from collections import deque

from gazefinder.face.images import to_grey
from gazefinder.finders.difference import find_blink, log_brightness
from gazefinder.finders.protocol import Finding
from gazefinder.finders.views import View, paper_scale
from gazefinder.rectangles import Box
from gazefinder.values import Image

FRAMES = 15
STRIDES = (1, 3)
"""A second series takes every third frame, for lids that stay shut for longer than 15 frames."""
WORKING_SIZE_PX = (320, 240)


class BlinkFinder:
    """Watches the latest 15 frames for a blink."""

    no_blink = "no blink was seen; face the camera, keep the head still and blink"

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._series: dict[int, deque[tuple[Image, Image]]] = {stride: deque(maxlen=FRAMES) for stride in STRIDES}
        self._shape: tuple[int, ...] = ()
        self._count = 0

    def look(self, image: Image) -> Finding:
        if image.shape != self._shape:
            self.reset()
        index, self._count, self._shape = self._count, self._count + 1, image.shape
        view = self._view(image)
        entry = log_brightness(view.grey), image
        for stride, series in self._series.items():
            if index % stride:
                continue
            series.append(entry)
            # A blink lies inside several successive series, so not each is searched, and still fewer for the whites.
            if len(series) < FRAMES or index % 2:
                continue
            small, images = zip(*series, strict=True)
            if blink := find_blink(small) or (index % 4 == 2 and find_blink(small, by_whites=True)):
                first = index - stride * (FRAMES - 1)
                return Finding.of_eyes(
                    view.to_frame(blink.eyes),
                    images[blink.open_index],
                    images[blink.closed_index],
                    open_frame=first + stride * blink.open_index,
                    closed_frame=first + stride * blink.closed_index,
                )
        too_few = f"this method needs a video of at least {FRAMES} frames, with a blink"
        return Finding(reason=too_few if self._count < FRAMES else self.no_blink)

    def _view(self, image: Image) -> View:
        whole = Box(0, 0, image.shape[1], image.shape[0])
        return View.of_box(to_grey(image), whole, paper_scale(image.shape, WORKING_SIZE_PX))

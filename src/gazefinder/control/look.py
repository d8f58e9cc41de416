"""The present look: where the gaze rests and for how long, through jitter and blinks."""

import math
from collections import deque
from statistics import fmean, median

from gazefinder.values import Point

RECENT = 4
"""Samples whose mean shows a move. Fewer would take jitter for one; more would notice it late."""
MAX_SAMPLES = 60
MAX_STEP_SECONDS = 0.25
"""No one frame counts for longer, so a stalled camera cannot finish a dwell."""


class Look:
    def __init__(self, radius_px: float) -> None:
        self.radius_px = radius_px
        self.end()

    def end(self) -> None:
        self.centre: Point | None = None
        self.seconds = 0.0
        self.is_steady = False
        """Whether there are enough samples to trust the centre, and the newest is still near it."""
        self._points: deque[Point] = deque(maxlen=MAX_SAMPLES)

    def add(self, point: Point, step_seconds: float) -> None:
        points = self._points
        points.append(point)
        if len(points) >= RECENT and self.centre:
            recent = _mean(list(points)[-RECENT:])
            # A centre made of few samples is itself uncertain.
            allowed_px = self.radius_px * math.sqrt(1 + RECENT / len(points))
            if math.dist(recent, self.centre) > allowed_px:
                self.end()
                points = self._points
                points.append(point)
        if len(points) > 1:
            self.seconds += min(step_seconds, MAX_STEP_SECONDS)
        self._locate()

    def forget_newest(self, count: int) -> None:
        """Drop the samples taken while the lids were already falling."""
        if len(self._points) >= count + RECENT:
            for _ in range(count):
                self._points.pop()
            self._locate()

    def _locate(self) -> None:
        points = self._points
        middle = median(x for x, _ in points), median(y for _, y in points)
        self.centre = _mean([one for one in points if math.dist(one, middle) <= 2 * self.radius_px] or [middle])
        self.is_steady = len(points) >= RECENT and math.dist(points[-1], self.centre) <= 2 * self.radius_px


def _mean(points: list[Point]) -> Point:
    return fmean([x for x, _ in points]), fmean([y for _, y in points])

"""Telling a real mouse from our own moves, by where the pointer turns up."""

import math
from collections import deque

from gazefinder.values import Point

TOLERANCE_PX = 3.0


class MouseWatch:
    def __init__(self) -> None:
        # Some desktops move the pointer a moment after they are asked, so it may be at any of our latest points.
        self._expected: deque[Point] = deque(maxlen=16)

    def expect(self, point: Point) -> None:
        self._expected.append(point)

    def moved_by_hand_px(self, point: Point) -> float:
        """How far the pointer is from where it was left, or 0 where our own moves explain its place."""
        left_at = self._expected[-1] if self._expected else point
        while self._expected and math.dist(self._expected[0], point) > TOLERANCE_PX:
            self._expected.popleft()
        if self._expected:
            return 0.0
        self.expect(point)
        return math.dist(left_at, point)

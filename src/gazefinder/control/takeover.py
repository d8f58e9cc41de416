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

    def was_moved_by_hand(self, point: Point) -> bool:
        if not self._expected:
            self.expect(point)
        while self._expected and math.dist(self._expected[0], point) > TOLERANCE_PX:
            self._expected.popleft()
        if self._expected:
            return False
        self.expect(point)
        return True

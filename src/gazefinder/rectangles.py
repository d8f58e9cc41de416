"""Upright rectangles of a picture or a screen, in pixels."""

from typing import NamedTuple, Self

from gazefinder.values import Point


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @classmethod
    def around(cls, centre: Point, width: float, height: float) -> Self:
        return cls(centre[0] - width / 2, centre[1] - height / 2, width, height)

    @classmethod
    def between(cls, left: float, top: float, right: float, bottom: float) -> Self:
        return cls(left, top, right - left, bottom - top)

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def centre(self) -> Point:
        return self.left + self.width / 2, self.top + self.height / 2

    def contains(self, point: Point) -> bool:
        return self.left <= point[0] < self.right and self.top <= point[1] < self.bottom

    def grown(self, margin: float) -> Self:
        return self.around(self.centre, self.width + 2 * margin, self.height + 2 * margin)

    def nearest(self, point: Point) -> Point:
        """The point itself, or the closest pixel inside."""
        return min(max(point[0], self.left), self.right - 1), min(max(point[1], self.top), self.bottom - 1)

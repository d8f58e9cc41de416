"""Something for the simulated user to look at: three pictures above a few lines of text, in screen fractions."""

import re
from typing import NamedTuple

from gazefinder.values import Point

LINES = ("First it looks at three pictures,", "then it reads these lines of text,", "one word after another.")
FIRST_LETTER: Point = (0.14, 0.64)
LETTER_WIDTH, LINE_HEIGHT = 0.021, 0.12
SECONDS_ON_DETAIL, SECONDS_ON_WORD = 0.7, 0.35


class Shape(NamedTuple):
    colour: str
    corners: tuple[Point, ...]
    is_looked_at: bool = True

    @property
    def centre(self) -> Point:
        x, y = (sum(axis) / len(axis) for axis in zip(*self.corners, strict=True))
        return x, y


def _box(left: float, top: float, right: float, bottom: float) -> tuple[Point, ...]:
    return (left, top), (right, top), (right, bottom), (left, bottom)


SHAPES = (
    *(Shape("#e3f0fa", _box(left, 0.08, left + 0.26, 0.5), is_looked_at=False) for left in (0.06, 0.37, 0.68)),
    # A house, mountains and a boat.
    Shape("#e8b4a6", ((0.09, 0.29), (0.19, 0.12), (0.29, 0.29))),
    Shape("#f3e3bf", _box(0.11, 0.29, 0.27, 0.5), is_looked_at=False),
    Shape("#c9ab8b", _box(0.13, 0.36, 0.17, 0.5)),
    Shape("#ffffff", _box(0.21, 0.33, 0.25, 0.41)),
    Shape("#b9c6cf", ((0.37, 0.5), (0.46, 0.13), (0.56, 0.5))),
    Shape("#b5d6b2", ((0.49, 0.5), (0.57, 0.28), (0.63, 0.5))),
    Shape("#ffffff", ((0.79, 0.11), (0.89, 0.36), (0.79, 0.36))),
    Shape("#f6dc9a", ((0.78, 0.17), (0.78, 0.36), (0.71, 0.36))),
    Shape("#c9ab8b", ((0.71, 0.39), (0.92, 0.39), (0.88, 0.47), (0.75, 0.47))),
)


def words() -> list[tuple[str, Point]]:
    """Each word with its centre, in reading order."""
    left, top = FIRST_LETTER
    return [
        (word[0], (left + LETTER_WIDTH * sum(word.span()) / 2, top + LINE_HEIGHT * row))
        for row, line in enumerate(LINES)
        for word in re.finditer(r"\S+", line)
    ]

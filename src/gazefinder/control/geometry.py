"""Sizes that follow the tracker's measured error. All lengths are logical pixels of the monitor under control."""

from dataclasses import dataclass
from typing import Self

from gazefinder.rectangles import Box
from gazefinder.values import Point, Screen

MIN_ERROR_DEG = 1.5
"""A fresh calibration flatters: posture and light soon add this much."""
CELL_IN_ERRORS = 2.8
MIN_CELL_PX = 110
LONE_BUTTON_DEG = 7.0
MIN_COLUMNS, MIN_ROWS = 4, 3


@dataclass(frozen=True, slots=True)
class Sizes:
    screen: Box
    degree_px: float
    error_px: float
    button_scale: float = 1.0

    @classmethod
    def of(cls, screen: Screen, error_px: float, scale_factor: float = 1.0) -> Self:
        """From a screen and a mean gaze error, both in device pixels."""
        whole = Box(0, 0, screen.width_px / scale_factor, screen.height_px / scale_factor)
        degree_px = screen.or_typical().fractions_per_degree()[0] * whole.width
        return cls(whole, degree_px, max(error_px / scale_factor, MIN_ERROR_DEG * degree_px))

    @property
    def cell_px(self) -> float:
        """The side of a button. However bad the calibration, enough of them fit to make a menu."""
        return min(self._wanted_px, self.screen.width / MIN_COLUMNS, self.screen.height / MIN_ROWS)

    @property
    def _wanted_px(self) -> float:
        return max(CELL_IN_ERRORS * self.error_px, MIN_CELL_PX) * self.button_scale

    @property
    def bar_height_px(self) -> float:
        """A row against an edge can be drawn low: a look past the edge still counts for it."""
        return max(self.cell_px / 2, self.screen.height / 9)

    @property
    def columns(self) -> int:
        return max(int(self.screen.width / self.cell_px), MIN_COLUMNS)

    @property
    def steady_px(self) -> float:
        """How far the gaze may wander and still be one look."""
        return min(max(MIN_ERROR_DEG * self.degree_px, 0.7 * self.error_px), 0.45 * self.cell_px)

    @property
    def in_sight(self) -> Box:
        """Where an estimate can lie while the eyes are on the screen."""
        return self.screen.grown(max(1.5 * self.error_px, self.cell_px / 2))

    def to_px(self, point: Point) -> Point:
        return point[0] * self.screen.width, point[1] * self.screen.height

    def to_fractions(self, point: Point) -> Point:
        return point[0] / self.screen.width, point[1] / self.screen.height

    def at_edge(self, edge: str, x: float, width: float, height: float) -> Box:
        """A box against the top or the bottom of the screen, with its middle at `x`."""
        return Box(x - width / 2, 0 if edge == "top" else self.screen.height - height, width, height)

    def cells(self, edge: str, columns: int, rows: int, height_px: float) -> list[Box]:
        """A grid against an edge, row by row. It spans the screen unless that would stretch its cells."""
        width_px = min(self.screen.width / columns, 1.6 * self.cell_px)
        area = self.at_edge(edge, self.screen.centre[0], columns * width_px, rows * height_px)
        return [
            Box(area.left + column * width_px, area.top + row * height_px, width_px, height_px)
            for row in range(rows)
            for column in range(columns)
        ]

    def reach(self, box: Box, stands_apart: bool) -> Box:
        """Where a look counts for a button: as far as the error calls for, and on past any edge of the screen."""
        side_px = self._wanted_px
        if stands_apart:  # With no close neighbour, a button can forgive more error than was measured.
            side_px = max(1.1 * side_px, LONE_BUTTON_DEG * self.degree_px)
        side_px = min(side_px, self.screen.height / 2, self.screen.width / 3)
        reach = Box.around(box.centre, max(box.width, side_px), max(box.height, side_px))
        outer = self.screen.grown(max(1.5 * self.error_px, side_px / 2))
        return Box.between(
            outer.left if box.left < 1 else reach.left,
            outer.top if box.top < 1 else reach.top,
            outer.right if box.right > self.screen.right - 1 else reach.right,
            outer.bottom if box.bottom > self.screen.bottom - 1 else reach.bottom,
        )

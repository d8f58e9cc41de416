"""Correcting drift while in use, from looks at things whose place is certain.

The tracker's own estimate never teaches: it would only confirm its error. A look at a button does, once the user has
gone on from it without undoing it.
"""

import math

import numpy as np

from gazefinder.calibration.offsets import OffsetTable
from gazefinder.values import Point

MAX_PAIRS = 12
"""Few, so that a new posture soon outweighs the last."""
ANCHORS = [(x, y) for x in (0.1, 0.5, 0.9) for y in (0.1, 0.5, 0.9)]
ANCHOR_CLEARANCE = 0.45


class DriftCorrector:
    """Works in fractions of the screen, on estimates that it has not corrected."""

    def __init__(self) -> None:
        self.pairs: list[tuple[Point, Point]] = []
        """The confirmed estimates and targets, oldest first."""
        self._unconfirmed: list[tuple[Point, Point]] = []
        self._table = self._confirmed_table = OffsetTable()

    def correct(self, estimate: Point) -> Point:
        return self._table.correct(*estimate)

    def suppose(self, estimate: Point, target: Point, *, stood_alone: bool = False) -> None:
        """Note a likely look at `target`. Until it is confirmed, it counts only if no other button was near."""
        self._unconfirmed = [(estimate, target)]
        self._table = _fit(self.pairs + self._unconfirmed) if stood_alone else self._confirmed_table

    def withdraw(self) -> None:
        self._unconfirmed, self._table = [], self._confirmed_table

    def confirm(self) -> None:
        if self._unconfirmed:
            self.pairs = (self.pairs + self._unconfirmed)[-MAX_PAIRS:]
            self._confirmed_table = _fit(self.pairs)
            self.withdraw()


def _fit(pairs: list[tuple[Point, Point]]) -> OffsetTable:
    # Far from all evidence the calibration stands: an error at the top may well be the opposite at the bottom.
    anchors = [one for one in ANCHORS if all(math.dist(one, target) > ANCHOR_CLEARANCE for _, target in pairs)]
    estimates, targets = np.swapaxes([*zip(anchors, anchors, strict=True), *pairs], 0, 1)
    return OffsetTable().with_pairs(estimates, targets)

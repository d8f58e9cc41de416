"""Correcting drift while in use, from looks at things whose place is certain.

The tracker's own estimate never teaches: it would only confirm its error. A look at a button does, once it has led
to a click or a key that the user did not undo.
"""

import math
from typing import TypeAlias

import numpy as np

from gazefinder.calibration.offsets import OffsetTable
from gazefinder.values import Point

Pair: TypeAlias = tuple[Point, Point]

MAX_UNCONFIRMED = 4
MAX_PAIRS = 12
"""Few, so that a new posture soon outweighs the last."""
ANCHORS = [(x, y) for x in (0.1, 0.5, 0.9) for y in (0.1, 0.5, 0.9)]
ANCHOR_CLEARANCE = 0.45


class DriftCorrector:
    """Works in fractions of the screen, on estimates that it has not corrected."""

    def __init__(self) -> None:
        self._confirmed: list[Pair] = []
        self._unconfirmed: list[tuple[Pair, bool]] = []
        self._table = OffsetTable()

    @property
    def trusted(self) -> list[Pair]:
        """The estimates and targets that the correction rests on, oldest first."""
        return self._confirmed + [pair for pair, stood_alone in self._unconfirmed if stood_alone]

    def correct(self, estimate: Point) -> Point:
        return self._table.correct(*estimate)

    def suppose(self, estimate: Point, target: Point, *, stood_alone: bool = False) -> None:
        """Note a likely look at `target`. Until it is confirmed, it counts only if no other button was near."""
        self._change(self._confirmed, [*self._unconfirmed, ((estimate, target), stood_alone)])

    def undo(self) -> None:
        """The user took a wrong button, which a lone one cannot have been."""
        self._change(self._confirmed, [one for one in self._unconfirmed if one[1]])

    def withdraw(self) -> None:
        """The looks led to nothing, and may have been chance."""
        self._change(self._confirmed, [])

    def confirm(self) -> None:
        self._change(self._confirmed + [pair for pair, _ in self._unconfirmed], [])

    def _change(self, confirmed: list[Pair], unconfirmed: list[tuple[Pair, bool]]) -> None:
        before = self.trusted
        self._confirmed, self._unconfirmed = confirmed[-MAX_PAIRS:], unconfirmed[-MAX_UNCONFIRMED:]
        if self.trusted != before:
            self._table = _fit(self.trusted) if self.trusted else OffsetTable()


def _fit(pairs: list[Pair]) -> OffsetTable:
    # Far from all evidence the calibration stands: an error at the top may well be the opposite at the bottom.
    anchors = [one for one in ANCHORS if all(math.dist(one, target) > ANCHOR_CLEARANCE for _, target in pairs)]
    estimates, targets = np.swapaxes([*zip(anchors, anchors, strict=True), *pairs], 0, 1)
    return OffsetTable().with_pairs(estimates, targets)

"""The offset table of Xu, Machin and Sheppard (section 4): corrections for areas where a model is steadily wrong."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from gazefinder.values import Floats, Point

MAX_PAIRS = 200
CELLS = 64
# Of the variance in one measured miss: the part shared by the whole screen, by its neighbourhood, and by nothing.
SHARED_VARIANCE, LOCAL_VARIANCE, NOISE_VARIANCE = 1.0, 0.5, 0.25
NEIGHBOURHOOD = 0.25


def miss_covariance(first: Floats, second: Floats) -> Floats:
    squared_distances = np.sum((first[:, None] - second[None]) ** 2, axis=-1)
    return np.asarray(SHARED_VARIANCE + LOCAL_VARIANCE * np.exp(-squared_distances / (2 * NEIGHBOURHOOD**2)))


@dataclass(frozen=True, eq=False)
class OffsetTable:
    """Offsets on a grid, smoothed from pairs of a model's estimate and the point that the user really looked at."""

    pairs: Floats = field(default_factory=lambda: np.empty((0, 4)))
    """Rows of estimate x, y and target x, y, oldest first."""

    def with_pairs(self, estimates: ArrayLike, targets: ArrayLike) -> Self:
        """A table that also knows these pairs. The estimates are the model's own, without this table's offsets."""
        new_pairs = np.hstack([np.reshape(estimates, (-1, 2)), np.reshape(targets, (-1, 2))])
        return type(self)(np.vstack([self.pairs, new_pairs])[-MAX_PAIRS:])

    def correct(self, x: float, y: float) -> Point:
        if not len(self.pairs):
            return x, y
        column, row = (min(max(int(value * CELLS), 0), CELLS - 1) for value in (x, y))
        offset_x, offset_y = self._offsets[row, column].tolist()
        return x + offset_x, y + offset_y

    @cached_property
    def _offsets(self) -> Floats:
        estimates, misses = self.pairs[:, :2], self.pairs[:, 2:] - self.pairs[:, :2]
        weights = np.linalg.solve(miss_covariance(estimates, estimates) + NOISE_VARIANCE * np.eye(len(misses)), misses)
        centres = (np.arange(CELLS) + 0.5) / CELLS
        cells = np.stack(np.meshgrid(centres, centres), axis=-1).reshape(-1, 2)
        return np.reshape(miss_covariance(cells, estimates) @ weights, (CELLS, CELLS, 2))

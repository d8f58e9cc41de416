"""Eye images into the network's inputs (section 2.2), and screen points into and out of its outputs (section 2.3)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from gazefinder.errors import InputError
from gazefinder.values import Floats, Image

GRID_SIDES = (4, 200)


def normalise(eye_images: Image) -> Floats:
    """Equation 1: images (n, height, width) as rows from -1 to 1, with 5% of the range saturated at each end."""
    pixels = eye_images.reshape(len(eye_images), -1).astype(np.float32)
    lower, upper = pixels.min(axis=1, keepdims=True), pixels.max(axis=1, keepdims=True)
    margin = 0.05 * (upper - lower)
    return np.asarray(np.clip(-1 + 2 * (pixels - lower - margin) / np.maximum(upper - lower - 2 * margin, 1e-6), -1, 1))


def gaussian_code(positions: ArrayLike, units: int) -> Floats:
    """Equation 2: for each position, the wanted activation of every unit along one axis."""
    distances = np.arange(units) - np.asarray(positions, float)[:, None]
    return np.asarray(-1 + 2 * np.exp(-(distances**2) / 12), np.float32)


@dataclass(frozen=True)
class Grid:
    """The cells that partition the screen, and the `area` of them in use: left, top, width and height, in cells."""

    columns: int = 50
    rows: int = 40
    area: tuple[int, int, int, int] | None = None

    def __post_init__(self) -> None:
        if not all(GRID_SIDES[0] <= side <= GRID_SIDES[1] for side in (self.columns, self.rows)):
            raise InputError("the grid is {}x{}; each side must be from {} to {}".format(*self.size, *GRID_SIDES))
        left, top, width, height = self.used
        if min(left, top) < 0 or min(width, height) < 2 or left + width > self.columns or top + height > self.rows:
            raise InputError(
                f"the area {left},{top},{width},{height} must be at least 2x2 cells "
                f"and lie inside the grid of {self.columns}x{self.rows}"
            )

    @property
    def size(self) -> tuple[int, int]:
        return self.columns, self.rows

    @property
    def used(self) -> tuple[int, int, int, int]:
        return self.area or (0, 0, *self.size)

    @property
    def used_fractions(self) -> tuple[float, float, float, float]:
        """The used area's left, top, right and bottom, in fractions of the screen."""
        left, top, width, height = self.used
        return left / self.columns, top / self.rows, (left + width) / self.columns, (top + height) / self.rows

    def to_cells(self, points: ArrayLike) -> Floats:
        """Fractions of the screen in grid units, where (0, 0) is the middle of the top left cell."""
        return np.asarray(np.multiply(points, self.size) - 0.5)

    def to_fractions(self, cells: ArrayLike) -> Floats:
        return np.asarray(np.add(cells, 0.5) / self.size)

    def encode(self, cells: Floats) -> Floats:
        """The wanted outputs (n, columns + rows) for positions (n, 2)."""
        return np.hstack([gaussian_code(cells[:, 0], self.columns), gaussian_code(cells[:, 1], self.rows)])

    def decode(self, outputs: Floats) -> Floats:
        """The positions (n, 2) in the used area whose Gaussians fit the outputs with the least squared error."""
        parts = outputs[:, : self.columns], outputs[:, self.columns :]
        best = [
            positions[(half_energies - part @ codes).argmin(axis=1)]
            for part, (positions, codes, half_energies) in zip(parts, self._trials, strict=True)
        ]
        return np.column_stack(best)

    @cached_property
    def _trials(self) -> list[tuple[Floats, Floats, Floats]]:
        """For each axis: the positions to try, a quarter of a cell apart, their codes, and half each code's energy."""
        trials = []
        for first, count, units in zip(self.used[:2], self.used[2:], self.size, strict=True):
            positions = first + np.arange(4 * count - 3) / 4
            codes = gaussian_code(positions, units)
            trials.append((positions, codes.T.copy(), np.sum(codes**2, axis=1) / 2))
        return trials

"""Named rectangles of the screen, and finding those under a point."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePath

from gazefinder.errors import InputError
from gazefinder.tables import folded

GRID_CELLS = 16


@dataclass(frozen=True, slots=True)
class Region:
    """A rectangle in fractions of the screen. With a `stimulus`, it counts only while that picture is shown."""

    name: str
    left: float
    top: float
    right: float
    bottom: float
    stimulus: str | None = None

    def __post_init__(self) -> None:
        if not all(map(math.isfinite, (self.left, self.top, self.right, self.bottom))):
            raise InputError(f"the region {self.name!r} has an edge that is not a number")
        if self.left >= self.right or self.top >= self.bottom:
            raise InputError(f"the region {self.name!r} is empty: left must be less than right, and top than bottom")

    def __hash__(self) -> int:
        return hash(self.name)  # Regions are looked up for every sample, and hashing all the fields is slow.

    def applies_to(self, stimulus: str) -> bool:
        """A region may name its picture in any letter case, and with or without the suffix."""
        return not self.stimulus or folded(self.stimulus) in _names_of(stimulus)

    def contains(self, x: float, y: float) -> bool:
        """Whether a point is inside. Neighbours that share an edge share no point."""
        return self.left <= x < self.right and self.top <= y < self.bottom


@lru_cache
def _names_of(stimulus: str) -> tuple[str, str]:
    return folded(stimulus), folded(PurePath(stimulus).stem)


def _cell(fraction: float) -> int:
    return int(fraction * GRID_CELLS) if 0 < fraction < 1 else GRID_CELLS - 1 if fraction >= 1 else 0


class RegionIndex:
    """Regions sorted into a coarse grid, so that a page of words costs a sample little more than one button."""

    def __init__(self, regions: Iterable[Region]) -> None:
        self.regions = tuple(dict.fromkeys(regions))
        self._cells: dict[tuple[int, int], list[Region]] = {}
        for region in self.regions:
            for column in range(_cell(region.left), _cell(region.right) + 1):
                for row in range(_cell(region.top), _cell(region.bottom) + 1):
                    self._cells.setdefault((column, row), []).append(region)

    def at(self, x: float, y: float) -> list[Region]:
        """All the regions that hold a point, in the order given."""
        return [region for region in self._cells.get((_cell(x), _cell(y)), ()) if region.contains(x, y)]

"""Where a calibration target is at each moment."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from gazefinder.values import Floats, Point

Area = tuple[float, float, float, float]
"""Left, top, right and bottom, in fractions of the screen."""
INSIDE_MARGINS: Area = (0.05, 0.05, 0.95, 0.95)


@dataclass(frozen=True, slots=True, eq=False)
class TargetPath:
    """Straight moves between timed corners. Two corners with one time make a jump."""

    times_seconds: Floats
    corners: Floats

    @property
    def duration_seconds(self) -> float:
        return float(self.times_seconds[-1])

    def at(self, t_seconds: float) -> Point:
        x, y = (float(np.interp(t_seconds, self.times_seconds, axis)) for axis in self.corners.T)
        return x, y

    @classmethod
    def joined(cls, paths: Iterable[Self]) -> Self:
        times, corners, start_seconds = [], [], 0.0
        for path in paths:
            times.append(path.times_seconds + start_seconds)
            corners.append(path.corners)
            start_seconds += path.duration_seconds
        return cls(np.concatenate(times), np.concatenate(corners))


def zigzag(duration_seconds: float, sweeps: int, *, vertical: bool = False, area: Area = INSIDE_MARGINS) -> TargetPath:
    """Sweeps to and fro at a steady pace, with a step between each two (Xu, Machin and Sheppard, section 3.1)."""
    along = np.resize([0.0, 1.0, 1.0, 0.0], 2 * sweeps)
    across = np.repeat(np.linspace(0, 1, sweeps), 2)
    unit = np.column_stack([across, along] if vertical else [along, across])
    corners = area[:2] + unit * np.subtract(area[2:], area[:2])
    travelled = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(corners, axis=0), axis=1))])
    return TargetPath(duration_seconds * travelled / travelled[-1], corners)


def stills(points: Sequence[Point], seconds_each: float) -> TargetPath:
    """Rests at each point in turn."""
    times_seconds = np.repeat(np.arange(len(points) + 1) * seconds_each, 2)[1:-1]
    return TargetPath(times_seconds.astype(float), np.repeat(np.array(points, float), 2, axis=0))


def grid_points(count: int, area: Area = INSIDE_MARGINS) -> list[Point]:
    """The usual layouts: centre and corners (5), with the edges (9), and with four inner points (13)."""
    corners = [(0.5, 0.5), (0, 0), (1, 0), (1, 1), (0, 1)]
    edges = [(0, 0.5), (0.5, 0), (1, 0.5), (0.5, 1)]
    inner = [(0.25, 0.75), (0.25, 0.25), (0.75, 0.25), (0.75, 0.75)]
    left, top, right, bottom = area
    return [(left + x * (right - left), top + y * (bottom - top)) for x, y in [*corners, *edges, *inner][:count]]

"""Which frames of a calibration show the eyes on their target."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gazefinder.calibration.evidence import Example
from gazefinder.face.blinks import SHUT_BELOW
from gazefinder.face.eyes import Geometry
from gazefinder.values import Floats, Observation, Status, follows

MAX_HELD = 6000
"""Past this many observations, every second one is let go, so that a long calibration takes no more memory."""
SETTLING_SECONDS = 0.4
"""From a target's jump until the eyes rest on it."""
BLINK_MARGIN_SECONDS = 0.07
MIN_JUMP = 0.04


@dataclass(frozen=True, eq=False)
class Timeline:
    """The target in every frame of a calibration, and the observations of those that showed open eyes."""

    times_seconds: Floats
    targets: Floats
    stretches: NDArray[np.int64]
    """Numbers the stretches of frames without a break in time or a jump of the target."""
    statuses: Counter[Status]
    blink_rows: NDArray[np.int64]
    observations: dict[int, Observation]

    @classmethod
    def gather(cls, examples: Iterable[Example]) -> Self:
        rows, blink_rows, observations = [], [], {}
        statuses: Counter[Status] = Counter()
        previous_seconds, stride = math.nan, 1
        for row, (seen, target, starts_run) in enumerate(examples):
            rows.append((seen.t_seconds, *target, starts_run or not follows(previous_seconds, seen.t_seconds)))
            previous_seconds = seen.t_seconds
            if seen.status is Status.BLINK:
                blink_rows.append(row)
            elif seen.status is Status.OK and statuses[Status.OK] % stride == 0:
                observations[row] = replace(seen, eye_textures=None, eye_detail=None, texture_changes=None)
                if len(observations) > MAX_HELD:
                    observations, stride = dict(list(observations.items())[::2]), 2 * stride
            statuses[seen.status] += 1
        table = np.reshape(rows, (-1, 4))
        targets, breaks = table[:, 1:3], table[:, 3] > 0
        steps = np.pad(np.linalg.norm(np.diff(targets, axis=0), axis=1), (2, 1), constant_values=np.inf)[
            : len(rows) + 2
        ]
        jumps = steps[1:-1] > MIN_JUMP + 3 * np.minimum(steps[:-2], steps[2:])
        return cls(table[:, 0], targets, np.cumsum(breaks | jumps), statuses, np.array(blink_rows, int), observations)

    def _bounds(self, rows: NDArray[np.int64]) -> tuple[Floats, Floats]:
        """The first and the last row of each row's stretch."""
        stretches = self.stretches[rows]
        return self.stretches.searchsorted(stretches), self.stretches.searchsorted(stretches, "right") - 1

    def is_settling(self, rows: NDArray[np.int64]) -> Floats:
        """Whether the eyes may still be on their way. A target that was shown only briefly keeps its later half."""
        first, last = (self.times_seconds[bound] for bound in self._bounds(rows))
        return np.asarray(self.times_seconds[rows] - first < np.minimum(SETTLING_SECONDS, (last - first) / 2))

    def steady_rows(self) -> NDArray[np.int64]:
        """The observed rows, less those where the eyes may still be on their way or the lids half down."""
        rows = np.array(list(self.observations), int)
        unsteady = self.is_settling(rows)
        if len(self.blink_rows):
            after = self.blink_rows.searchsorted(rows)
            for blinks in self.blink_rows[np.clip([after - 1, after], 0, len(self.blink_rows) - 1)]:
                is_near = np.abs(self.times_seconds[blinks] - self.times_seconds[rows]) <= BLINK_MARGIN_SECONDS
                unsteady |= is_near & (self.stretches[blinks] == self.stretches[rows])
        measures = [seen.eye_geometry_mm for seen in self.observations.values() if seen.eye_geometry_mm is not None]
        if measures:  # Among stills, only the other stills show what an open eye is.
            gaps_mm = np.array(measures)[..., Geometry.LID_GAP]
            unsteady |= np.all(gaps_mm < SHUT_BELOW * np.median(gaps_mm, axis=0), axis=1)
        return np.asarray(rows[~unsteady])

    def targets_before(self, rows: NDArray[np.int64], lag_seconds: float) -> Floats:
        """Where the target was this long before each row, within the row's own stretch."""
        if not (lag_seconds and len(rows)):
            return np.asarray(self.targets[rows])
        # One clock through all stretches, with a second between each two.
        clock = np.cumsum(np.where(np.diff(self.stretches, prepend=-1) > 0, 1, np.diff(self.times_seconds, prepend=0)))
        then = np.maximum(clock[rows] - lag_seconds, clock[self._bounds(rows)[0]])
        return np.column_stack([np.interp(then, clock, axis) for axis in self.targets.T])


def spread_evenly(count: int, limit: int) -> NDArray[np.int64]:
    """At most `limit` of the rows from 0 to `count`."""
    return np.linspace(0, count - 1, min(count, limit)).round().astype(np.int64)

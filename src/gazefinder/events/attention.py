"""A steady answer to which region has the user's attention now."""

import math
from collections.abc import Iterable

from gazefinder.errors import InputError
from gazefinder.events.regions import Region, RegionIndex
from gazefinder.values import GazeSample, follows

LEAD_TO_SWITCH = 1 / 3
FORGOTTEN_SHARE = 0.01


class Attention:
    """The region that has had clearly the most of the recent gaze, or None.

    A steady look takes the attention after `switch_seconds`. A glance, a blink or noise across a border does not.
    With no point for `absent_seconds`, nothing has it. Where regions overlap, the first one given wins.
    """

    def __init__(self, regions: Iterable[Region], *, switch_seconds: float = 0.5, absent_seconds: float = 2.0) -> None:
        if not 0 < switch_seconds < math.inf:
            raise InputError(f"the time to switch is {switch_seconds}; it must be above 0 seconds")
        self.region: Region | None = None
        self._index = RegionIndex(regions)
        self._memory_seconds = switch_seconds / math.log(2 / (1 - LEAD_TO_SWITCH))
        self._absent_seconds = absent_seconds
        self._shares: dict[Region | None, float] = {None: 1.0}
        self._latest_seconds = self._latest_point_seconds = math.nan

    def move_regions(self, regions: Iterable[Region]) -> None:
        """Follow a new layout. A region keeps its share of the attention by its name."""
        self._index = RegionIndex(regions)
        moved = {region.name: region for region in self._index.regions}
        shares: dict[Region | None, float] = {None: 0.0}
        for region, share in self._shares.items():
            successor = moved.get(region.name) if region else None
            shares[successor] = shares.get(successor, 0.0) + share
        self._shares = shares
        self.region = moved.get(self.region.name) if self.region else None

    def update(self, sample: GazeSample) -> Region | None:
        t_seconds, point = sample.t_seconds, sample.point
        interval_seconds = t_seconds - self._latest_seconds if follows(self._latest_seconds, t_seconds) else 0.0
        self._latest_seconds = t_seconds
        if not 0 <= t_seconds - self._latest_point_seconds <= self._absent_seconds:
            self.region, self._shares = None, {None: 1.0}
        if point is None:
            return self.region
        self._latest_point_seconds = t_seconds

        looked_at = next(iter(self._index.at(*point)), None)
        kept = math.exp(-interval_seconds / self._memory_seconds)
        shares = {
            region: share * kept
            for region, share in self._shares.items()
            if share > FORGOTTEN_SHARE or region == looked_at
        }
        shares[looked_at] = shares.get(looked_at, 0.0) + 1 - kept
        if shares[looked_at] > shares.get(self.region, 0.0) + LEAD_TO_SWITCH:
            self.region = looked_at
        self._shares = shares
        return self.region

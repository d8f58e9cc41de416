"""The gaze entering, dwelling in and leaving regions."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from gazefinder.errors import InputError
from gazefinder.events.regions import Region, RegionIndex
from gazefinder.values import GazeSample, follows

DWELL_SECONDS = 0.8
ENTER_SECONDS = 0.09
STRAY_SECONDS = 0.19
LOST_SECONDS = 0.5


@dataclass(frozen=True, slots=True)
class RegionEvent:
    """`t_seconds` is when it happened, a little before it could be told. `looked_seconds` is the visit's so far."""

    kind: Literal["enter", "dwell", "leave"]
    region: Region
    t_seconds: float
    looked_seconds: float


@dataclass(slots=True)
class _Visit:
    start_seconds: float
    latest_seconds: float
    looked_seconds: float = 0.0
    strayed_seconds: float = 0.0
    entered: bool = False
    dwelt: bool = False


class RegionWatcher:
    """Gives `enter`, at most one `dwell`, and `leave` for each visit to a region. Regions may overlap.

    A glance in passing is no visit, and neither a stray sample nor a blink ends one. Only time with the gaze seen
    inside counts towards a dwell.
    """

    def __init__(self, regions: Iterable[Region], *, dwell_seconds: float = DWELL_SECONDS) -> None:
        if not 0 < dwell_seconds < math.inf:
            raise InputError(f"the dwell time is {dwell_seconds}; it must be above 0 seconds")
        self._index = RegionIndex(regions)
        self._dwell_seconds = dwell_seconds
        self._visits: dict[Region, _Visit] = {}
        self._latest_seconds = math.nan

    def dwell_progress(self, region: Region) -> float:
        """How near the present visit is to its dwell, from 0 to 1."""
        visit = self._visits.get(region)
        return min(visit.looked_seconds / self._dwell_seconds, 1.0) if visit else 0.0

    def update(self, sample: GazeSample) -> list[RegionEvent]:
        if not self._index.regions:
            return []
        t_seconds, point = sample.t_seconds, sample.point
        events = [] if follows(self._latest_seconds, t_seconds) else self.finish()
        interval_seconds, self._latest_seconds = t_seconds - self._latest_seconds, t_seconds
        inside = self._index.at(*point) if point else []

        for region, visit in list(self._visits.items()):
            if region not in inside:
                visit.strayed_seconds += interval_seconds if point else 0.0
                strayed = visit.strayed_seconds > (STRAY_SECONDS if visit.entered else visit.looked_seconds)
                if strayed or t_seconds - visit.latest_seconds > LOST_SECONDS:
                    events += self._leave(region)
        for region in inside:
            if ongoing := self._visits.get(region):
                events += self._stay(region, ongoing, t_seconds, interval_seconds)
            else:
                self._visits[region] = _Visit(t_seconds, t_seconds)
        return events

    def finish(self) -> list[RegionEvent]:
        """Leave every region. The watcher can then start afresh."""
        return [event for region in list(self._visits) for event in self._leave(region)]

    def _stay(self, region: Region, visit: _Visit, t_seconds: float, interval_seconds: float) -> Iterator[RegionEvent]:
        visit.latest_seconds, visit.strayed_seconds = t_seconds, 0.0
        visit.looked_seconds += interval_seconds
        if not visit.entered and visit.looked_seconds >= min(ENTER_SECONDS, self._dwell_seconds):
            visit.entered = True
            yield RegionEvent("enter", region, visit.start_seconds, 0.0)
        if not visit.dwelt and visit.looked_seconds >= self._dwell_seconds:
            visit.dwelt = True
            yield RegionEvent("dwell", region, t_seconds, visit.looked_seconds)

    def _leave(self, region: Region) -> list[RegionEvent]:
        visit = self._visits.pop(region)
        return [RegionEvent("leave", region, visit.latest_seconds, visit.looked_seconds)] if visit.entered else []


def detect_visits(
    samples: Iterable[GazeSample], regions: Iterable[Region], *, dwell_seconds: float = DWELL_SECONDS
) -> Iterator[RegionEvent]:
    """The region events of a whole stream or file."""
    watcher = RegionWatcher(regions, dwell_seconds=dwell_seconds)
    for sample in samples:
        yield from watcher.update(sample)
    yield from watcher.finish()

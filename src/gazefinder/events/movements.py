"""Fixations, saccades and blinks, from live samples or stored ones."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from gazefinder.events.jumps import JumpFinder, TimedPoint
from gazefinder.values import GazeSample, Point, Screen, Status, follows

TYPICAL_SCREEN = Screen(1920, 1080)
MIN_FIXATION_SECONDS = 0.06
MAX_DROPOUT_SECONDS = 0.1
"""A fixation outlasts frames with no point for this long, unless they are a blink."""
MAX_SACCADE_SECONDS = 0.3
# A saccade is too quick for a webcam to time, so its length comes from its size, by the usual main sequence.
SACCADE_BASE_SECONDS, SACCADE_SECONDS_PER_DEG = 0.021, 0.0022
SETTLING_SECONDS = 0.025
"""The eye wobbles for about this long after it lands."""
TIMED_SACCADE_NOISES = 5.5
"""In a saccade smaller than this many times the noise, a sample's place on the way says little about the time."""


@dataclass(frozen=True, slots=True)
class Span:
    start_seconds: float
    end_seconds: float

    @property
    def duration_seconds(self) -> float:
        return self.end_seconds - self.start_seconds


@dataclass(frozen=True, slots=True)
class Fixation(Span):
    """The eyes rest on one place: the mean of its samples, in fractions of the screen."""

    x: float
    y: float


@dataclass(frozen=True, slots=True)
class Saccade(Span):
    """The move from one fixation to the next."""

    from_x: float
    from_y: float
    x: float
    y: float


@dataclass(frozen=True, slots=True)
class Blink(Span):
    """The eyes are seen to be closed, for however long. A lost face is not a blink."""


Movement: TypeAlias = Fixation | Saccade | Blink


@dataclass(slots=True)
class _Rest:
    """Points with no jump between them. Each stands for the time halfway to its neighbours."""

    start_seconds: float
    end_seconds: float
    first_deg: Point
    last_deg: Point = (0.0, 0.0)
    sum_x: float = 0.0
    sum_y: float = 0.0
    count: int = 0

    @property
    def centre_deg(self) -> Point:
        return self.sum_x / self.count, self.sum_y / self.count


class MovementDetector:
    """Turns samples into fixations, saccades and blinks, in order, each given once it is over.

    It measures the noise as it goes, so there is no threshold to set. `screen` gives the scale of a degree, and a
    desktop monitor's is assumed for what it lacks. A `caution` above 1 finds fewer, longer fixations.
    """

    def __init__(self, screen: Screen | None = None, *, caution: float = 1.0) -> None:
        self._degree_x, self._degree_y = (screen or TYPICAL_SCREEN).or_typical().fractions_per_degree()
        self._jumps = JumpFinder(caution)
        self._rest: _Rest | None = None
        self._fixating: _Rest | None = None
        """The latest rest that lasted long enough. The start of the next one decides its end."""
        self._blink_start_seconds: float | None = None
        self._latest_seconds = self._latest_point_seconds = math.nan
        self._run_start_seconds: float | None = None

    @property
    def fixation(self) -> Fixation | None:
        """The fixation that is going on, as far as it is known. It trails the samples by up to 0.3 s."""
        return self._as_fixation(self._rest) if self._rest and self._rest is self._fixating else None

    def update(self, sample: GazeSample) -> list[Movement]:
        t_seconds = sample.t_seconds
        if t_seconds == self._latest_seconds:
            return []
        events: list[Movement] = []
        if not follows(self._latest_seconds, t_seconds):
            events += self.finish()
            if not math.isfinite(t_seconds):
                return events
            self._latest_seconds = t_seconds
        since_seconds, self._latest_seconds = (self._latest_seconds + t_seconds) / 2, t_seconds

        if sample.status == Status.BLINK:
            if self._blink_start_seconds is None:
                events += self._end_run()
                self._blink_start_seconds = since_seconds
            return events
        if self._blink_start_seconds is not None:
            events += self._end_blink(since_seconds)
        if sample.x is None or sample.y is None:
            if self._run_start_seconds is not None and t_seconds - self._latest_point_seconds > MAX_DROPOUT_SECONDS:
                events += self._end_run()
            return events
        if self._run_start_seconds is None:
            self._run_start_seconds = since_seconds
        self._latest_point_seconds = t_seconds
        for point, jumped in self._jumps.update((t_seconds, sample.x / self._degree_x, sample.y / self._degree_y)):
            self._add(point, jumped, events)
        return events

    def finish(self) -> list[Movement]:
        """What was still going on at the last sample. The detector can then start afresh."""
        events = self._end_run() + self._end_blink(self._latest_seconds)
        self._latest_seconds = math.nan
        return events

    def _add(self, point: TimedPoint, jumped: bool, events: list[Movement]) -> None:
        t_seconds, x_deg, y_deg = point
        rest = self._rest
        if rest is None:
            assert self._run_start_seconds is not None
            rest = _Rest(self._run_start_seconds, t_seconds, (x_deg, y_deg))
        elif jumped:
            rest.end_seconds = (rest.end_seconds + t_seconds) / 2
            rest = _Rest(rest.end_seconds, t_seconds, (x_deg, y_deg))
        self._rest = rest
        rest.end_seconds, rest.last_deg = t_seconds, (x_deg, y_deg)
        rest.sum_x += x_deg
        rest.sum_y += y_deg
        rest.count += 1
        if rest is not self._fixating and rest.count > 1 and t_seconds - rest.start_seconds >= MIN_FIXATION_SECONDS:
            if self._fixating:
                events += self._move(self._fixating, rest)
            self._fixating = rest

    def _move(self, old: _Rest, new: _Rest) -> list[Movement]:
        """End one fixation where the saccade to the next begins."""
        if new.start_seconds - old.end_seconds > MAX_SACCADE_SECONDS:
            return [self._as_fixation(old)]
        half_seconds = (SACCADE_BASE_SECONDS + SACCADE_SECONDS_PER_DEG * math.dist(old.centre_deg, new.centre_deg)) / 2
        early_seconds = 2 * half_seconds * _head_start(old, new, self._jumps.noise_deg)
        middle_seconds = (old.end_seconds + new.start_seconds) / 2 - early_seconds
        old.end_seconds -= _borrow(old, old.end_seconds - (middle_seconds - half_seconds))
        new.start_seconds += _borrow(new, middle_seconds + half_seconds + SETTLING_SECONDS - new.start_seconds)
        before, after = self._as_fixation(old), self._as_fixation(new)
        return [before, Saccade(before.end_seconds, after.start_seconds, before.x, before.y, after.x, after.y)]

    def _end_run(self) -> list[Movement]:
        events: list[Movement] = []
        for point, jumped in self._jumps.finish():
            self._add(point, jumped, events)
        if self._fixating:
            events.append(self._as_fixation(self._fixating))
        self._rest = self._fixating = self._run_start_seconds = None
        return events

    def _end_blink(self, end_seconds: float) -> list[Movement]:
        start_seconds, self._blink_start_seconds = self._blink_start_seconds, None
        return [] if start_seconds is None else [Blink(start_seconds, end_seconds)]

    def _as_fixation(self, rest: _Rest) -> Fixation:
        x_deg, y_deg = rest.centre_deg
        return Fixation(rest.start_seconds, rest.end_seconds, x_deg * self._degree_x, y_deg * self._degree_y)


def _head_start(old: _Rest, new: _Rest, noise_deg: float) -> float:
    """How much of a saccade's length to move it earlier, where a sample on either side caught the eye in flight."""
    ahead, squared_deg = 0.0, (TIMED_SACCADE_NOISES * noise_deg) ** 2
    for start, left, arrived, end in zip(old.centre_deg, old.last_deg, new.first_deg, new.centre_deg, strict=True):
        ahead += (left - start + arrived - end) * (end - start)
        squared_deg += (end - start) ** 2
    return min(max(ahead / squared_deg, -0.5), 0.5)


def _borrow(rest: _Rest, wanted_seconds: float) -> float:
    """How much of the time that a saccade wants a rest can give, and still be left with some."""
    return min(max(wanted_seconds, 0.0), 0.75 * (rest.end_seconds - rest.start_seconds))


def detect_movements(
    samples: Iterable[GazeSample], screen: Screen | None = None, *, caution: float = 1.0
) -> Iterator[Movement]:
    """The fixations, saccades and blinks of a whole stream or file."""
    detector = MovementDetector(screen, caution=caution)
    for sample in samples:
        yield from detector.update(sample)
    yield from detector.finish()

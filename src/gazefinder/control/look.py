"""The present look: where the gaze rests and for how long, through jitter and blinks."""

import math
from collections import deque
from collections.abc import Sequence
from statistics import fmean, median

from gazefinder.values import Point

RECENT = 4
"""Samples whose median shows a move. Fewer would take jitter or a falling lid for one; more would notice it late."""
MAX_SAMPLES = 60
MAX_STEP_SECONDS = 0.25
"""No one frame counts for longer, so a stalled camera cannot finish a dwell."""
LEAP_SECONDS, LEAP_IN_RADII = 0.3, 4.5
"""Reading does not carry the gaze this far in this time, but for the sweep back to the start of a line."""
LANDING_SECONDS = 1.0


class Look:
    def __init__(self, radius_px: float) -> None:
        self.radius_px = radius_px
        self.end()

    def end(self) -> None:
        self.centre: Point | None = None
        self.seconds = 0.0
        self.is_steady = False
        """Whether there are enough samples to trust the centre, and the newest is still near it."""
        self._points: deque[Point] = deque(maxlen=MAX_SAMPLES)

    def add(self, point: Point, step_seconds: float) -> None:
        points, step_seconds = self._points, min(step_seconds, MAX_STEP_SECONDS)
        points.append(point)
        self.seconds += step_seconds * (len(points) > 1)
        if len(points) >= RECENT and self.centre:
            recent = list(points)[-RECENT:]
            # A centre made of few samples is itself uncertain.
            if math.dist(_median(recent), self.centre) > self.radius_px * math.sqrt(1 + RECENT / len(points)):
                moved = [one for one in recent if math.dist(one, point) <= math.dist(one, self.centre)]
                self._points, self.seconds = deque(moved, MAX_SAMPLES), step_seconds * (len(moved) - 1)
        self._locate()

    def forget_newest(self, count: int) -> None:
        """Drop the samples taken while the lids were already falling."""
        if len(self._points) >= count + RECENT:
            for _ in range(count):
                self._points.pop()
            self._locate()

    def _locate(self) -> None:
        points = self._points
        middle = _median(points)
        self.centre = _mean([one for one in points if math.dist(one, middle) <= 2 * self.radius_px] or [middle])
        self.is_steady = len(points) >= RECENT and math.dist(points[-1], self.centre) <= 2 * self.radius_px


class Leaps:
    """Tells a gaze that came from afar in one move from one that crept along a line of text."""

    def __init__(self) -> None:
        self.has_just_landed = False
        """It stays set for a moment, because an estimate may overshoot before it settles."""
        self._trail: deque[tuple[float, Point]] = deque()
        self._clock_seconds = 0.0
        self._landing: tuple[float, Point] = -math.inf, (0.0, 0.0)

    def see(self, point: Point, step_seconds: float, radius_px: float) -> None:
        trail, leap_px = self._trail, LEAP_IN_RADII * radius_px
        self._clock_seconds += min(step_seconds, LEAP_SECONDS)
        trail.append((self._clock_seconds, point))
        while len(trail) > RECENT and self._clock_seconds - trail[RECENT - 1][0] >= LEAP_SECONDS:
            trail.popleft()
        points = [one for _, one in trail]
        here = _median(points[-RECENT:])
        if math.dist(_median(points[:RECENT]), here) > leap_px:
            self._landing = self._clock_seconds, here
        landed_seconds, place = self._landing
        self.has_just_landed = (
            self._clock_seconds - landed_seconds < LANDING_SECONDS and math.dist(here, place) < leap_px
        )

    def renew(self) -> None:
        """The gaze is still on what it leapt to."""
        self._landing = self._clock_seconds, self._landing[1]


def _median(points: Sequence[Point]) -> Point:
    return median([x for x, _ in points]), median([y for _, y in points])


def _mean(points: list[Point]) -> Point:
    return fmean([x for x, _ in points]), fmean([y for _, y in points])

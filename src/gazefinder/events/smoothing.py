"""Steadies the point within a fixation without slowing it after a saccade."""

import math

from gazefinder.values import GazeSample, Point, Status, follows

MEMORY_SECONDS = 0.3
JUMP_NOISES, LEAP_NOISES = 3.0, 7.0
LEAP_CONFIDENCE_OF_BEFORE = 0.9
REOPENING_SECONDS = 0.08
NOISE_MEMORY_SAMPLES = 60
MIN_NOISE = 1e-3
# The lower quartile of the step between two samples of unit Gaussian noise.
STEP_QUARTILE_OF_NOISE = 0.45


class Smoother:
    """Averages the samples of the present fixation, and starts anew at a saccade.

    Two samples in a row that leave the fixation in one direction are a saccade, and so is one that leaves it by far.
    Lids on their way down or up look like a glance downwards, so that one must keep its confidence, and the first
    samples after a blink move nothing.
    The noise starts at `noise_fractions` and then follows the steps between samples.
    """

    def __init__(self, noise_fractions: Point = (0.01, 0.015)) -> None:
        self._noise = [max(noise, MIN_NOISE) for noise in noise_fractions]
        self.reset()

    def reset(self) -> None:
        self._t_seconds = self._blink_seconds = math.nan
        self._confidence = 0.0
        self._centre: Point = (0.0, 0.0)
        self._latest: Point = (0.0, 0.0)
        self._count = 0
        self._stray: Point | None = None

    def smooth(self, sample: GazeSample) -> GazeSample:
        point = sample.point
        if point is None:
            if sample.status is Status.BLINK:
                self._blink_seconds = sample.t_seconds
            return sample
        if not follows(self._t_seconds, sample.t_seconds):
            self._restart(point)
        elif not 0 <= sample.t_seconds - self._blink_seconds < REOPENING_SECONDS:
            self._learn_noise(point)
            may_leap = sample.confidence >= LEAP_CONFIDENCE_OF_BEFORE * self._confidence
            self._take(point, sample.t_seconds - self._t_seconds, may_leap)
        self._t_seconds, self._latest, self._confidence = sample.t_seconds, point, sample.confidence
        return GazeSample(sample.t_seconds, sample.status, *self._centre, sample.confidence, sample.head)

    def _restart(self, point: Point) -> None:
        self._centre, self._count, self._stray = point, 1, None

    def _learn_noise(self, point: Point) -> None:
        # Tracking a low quantile leaves saccades out, however many there are.
        for axis, noise in enumerate(self._noise):
            is_small = abs(point[axis] - self._latest[axis]) < STEP_QUARTILE_OF_NOISE * noise
            self._noise[axis] = max(noise * math.exp(4 * (0.25 - is_small) / NOISE_MEMORY_SAMPLES), MIN_NOISE)

    def _take(self, point: Point, step_seconds: float, may_leap: bool) -> None:
        (x, y), (centre_x, centre_y) = point, self._centre
        away = ((x - centre_x) / self._noise[0], (y - centre_y) / self._noise[1])
        noises = math.hypot(*away) / math.sqrt(1 + 1 / self._count)
        if noises < JUMP_NOISES:
            self._count += 1
            share = max(1 / self._count, 1 - math.exp(-step_seconds / MEMORY_SECONDS))
            self._centre, self._stray = (centre_x + share * (x - centre_x), centre_y + share * (y - centre_y)), None
        elif (may_leap and noises > LEAP_NOISES) or (
            self._stray and away[0] * self._stray[0] + away[1] * self._stray[1] > 0
        ):
            self._restart(point)
        else:
            self._stray = away

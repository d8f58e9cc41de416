"""Finding the point that the user wants, from looks at it under growing magnification.

A webcam's error is mostly an offset that nearby places share. Magnifying moves the target and leaves the offset as it
was, so a few looks tell the two apart: the estimate is the generalised least-squares fit to all of them.
Only eyes that follow the target from one picture to the next get a point, so a stare gets none.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gazefinder.calibration.offsets import NOISE_VARIANCE, miss_covariance
from gazefinder.control.geometry import Sizes
from gazefinder.control.view import Lens
from gazefinder.rectangles import Box
from gazefinder.values import Point

SPREAD_PER_MEAN_ERROR = math.sqrt(2 / math.pi)
"""One axis's standard deviation, for a round normal error whose mean length is 1."""
SPREADS_IN_VIEW = 2.0
ERRORS_IN_A_TARGET = 3.0
"""At full power a target is this many errors wide, which is enough even where no two looks share their error."""
MIN_GAIN = 1.6
MAX_CLOSE_LOOKS = 2
MAX_LAST_MOVE = 1.7
"""In target sizes."""
SIDESTEP, MIN_STEP = 0.12, 0.08
"""Of the frame's width: how far from its middle the later lenses put the target, and how far the eyes must follow."""


@dataclass(frozen=True)
class Magnifier:
    """The looks so far, and the lens through which the next one is taken. The first is at the plain screen."""

    sizes: Sizes
    frame: Box
    target_px: float
    looks: tuple[tuple[Point, Lens | None], ...] = ()

    def after(self, gaze: Point) -> Magnifier:
        return replace(self, looks=(*self.looks, (gaze, self.lens)))

    @property
    def point(self) -> Point:
        return self.sizes.screen.nearest(self._fit[0])

    @property
    def is_done(self) -> bool:
        """Never before one magnified look, which is also the user's chance to cancel."""
        if len(self.looks) < 2 or math.dist(self.looks[-1][0], self.looks[-2][0]) < MIN_STEP * self.frame.width:
            return False
        moved_px = math.dist(self._fit[0], replace(self, looks=self.looks[:-1]).point)
        likely_miss_px = self._fit[1] / SPREAD_PER_MEAN_ERROR
        if len(self.looks) == 2:
            return likely_miss_px <= self.target_px / 4 and moved_px <= MAX_LAST_MOVE * self.target_px
        # A look that only confirms the one before shows that the error is smoother than was feared, and a look far
        # from it that the error is rougher.
        if moved_px <= self.target_px:
            return likely_miss_px <= 0.75 * self.target_px
        return likely_miss_px <= 0.5 * self.target_px and moved_px <= MAX_LAST_MOVE * self.target_px

    @property
    def is_lost(self) -> bool:
        """Whether the looks wander and so are not at any one thing."""
        return (
            sum(lens is not None and lens.power >= self._enough_power - 1e-6 for _, lens in self.looks)
            >= MAX_CLOSE_LOOKS
        )

    @cached_property
    def lens(self) -> Lens | None:
        if not self.looks:
            return None
        last_gaze, last_lens = self.looks[-1]
        power = self._half_side_px / (SPREADS_IN_VIEW * self._fit[1])
        power = max(power, MIN_GAIN * (last_lens.power if last_lens else 1))
        power = min(power, self._enough_power)
        (x, y), width, height = self.point, self.frame.width / power, self.frame.height / power
        if last_lens:
            x += math.copysign(SIDESTEP * width, last_gaze[0] - self.frame.centre[0])
        return Lens(Box.around((x, y), width, height), self.frame)

    @property
    def _enough_power(self) -> float:
        """It goes no higher: under ever more power, even an idle stare would seem to close in on something."""
        return 1 + ERRORS_IN_A_TARGET * self.sizes.error_px / self.target_px

    @property
    def _half_side_px(self) -> float:
        return min(self.frame.width, self.frame.height) / 2

    @cached_property
    def _fit(self) -> tuple[Point, float]:
        """The estimate and its standard deviation along one axis."""
        places = np.array([self.sizes.to_fractions(gaze) for gaze, _ in self.looks])
        seen = np.array([lens.look_through(gaze) if lens else gaze for gaze, lens in self.looks])
        powers = np.array([lens.power if lens else 1.0 for _, lens in self.looks])
        covariance = miss_covariance(places, places) + NOISE_VARIANCE * np.eye(len(places))
        weights = powers * np.linalg.solve(covariance / covariance[0, 0], powers)
        x, y = (weights @ seen / weights.sum()).tolist()
        spread_px = SPREAD_PER_MEAN_ERROR * self.sizes.error_px / math.sqrt(weights.sum())
        return (x, y), spread_px

"""How the simulated user's eyes, lids and head move in time."""

import math
from collections import deque
from functools import lru_cache

import numpy as np

from gazefinder.simulation.settings import Habits
from gazefinder.values import Floats, Point, Screen, follows

SACCADE_DEG_PER_SECOND = 350.0
FASTEST_PURSUIT_DEG_PER_SECOND = 60.0
JITTER_SECONDS = 0.4
BLINK_SECONDS = (0.0, 0.07, 0.14, 0.28)
BLINK_OPENNESS = (1.0, 0.0, 0.0, 1.0)
SLOWEST_SWAY_HZ, FASTEST_SWAY_HZ = 0.03, 0.3


class Gaze:
    """Follows a target late, by smooth pursuit where it glides and by a saccade where it jumps."""

    def __init__(self, screen: Screen, seed: int) -> None:
        self._per_degree = np.array(screen.fractions_per_degree())
        self._seed = seed
        self._shown: deque[tuple[float, Floats]] = deque()
        self._point = np.array([0.5, 0.5])

    def advance(self, t_seconds: float, target: Point, habits: Habits) -> Point:
        if self._shown and follows(self._shown[-1][0], t_seconds):
            reach_deg = SACCADE_DEG_PER_SECOND * (t_seconds - self._shown[-1][0])
        else:
            self._shown.clear()
            reach_deg = math.inf
        self._shown.append((t_seconds, np.array(target, float)))
        jitter_deg = habits.jitter_deg * _jitter(self._seed, t_seconds // JITTER_SECONDS)
        step = self._target_at(t_seconds - habits.lag_seconds) + jitter_deg * self._per_degree - self._point
        self._point = self._point + step * min(1.0, reach_deg / max(self._degrees(step), 1e-9))
        return float(self._point[0]), float(self._point[1])

    def _target_at(self, t_seconds: float) -> Floats:
        while len(self._shown) > 1 and self._shown[1][0] <= t_seconds:
            self._shown.popleft()
        before_seconds, before = self._shown[0]
        if t_seconds <= before_seconds:
            return before
        after_seconds, after = self._shown[1]
        if self._degrees(after - before) > FASTEST_PURSUIT_DEG_PER_SECOND * (after_seconds - before_seconds):
            return before
        return np.asarray(before + (after - before) * (t_seconds - before_seconds) / (after_seconds - before_seconds))

    def _degrees(self, step: Floats) -> float:
        return math.hypot(*(step / self._per_degree))


def blink_openness(t_seconds: float, habits: Habits, seed: int) -> float:
    """From 0, shut, to 1. Time is cut into equal slots, and each holds one blink at a random moment."""
    if habits.blinks_per_minute <= 0:
        return 1.0
    slot_seconds = 60 / habits.blinks_per_minute
    slot, into_seconds = divmod(t_seconds, slot_seconds)
    start_seconds = _blink_moment(seed, slot) * (slot_seconds - BLINK_SECONDS[-1])
    return float(np.interp(into_seconds - start_seconds, BLINK_SECONDS, BLINK_OPENNESS))


class Sway:
    """A slow drift that never repeats, as a sum of sines."""

    def __init__(self, seed: int) -> None:
        rng = np.random.default_rng([seed, 2])
        self._hz = np.exp(rng.uniform(math.log(SLOWEST_SWAY_HZ), math.log(FASTEST_SWAY_HZ), (6, 4)))
        self._phases = rng.uniform(0, 2 * np.pi, (6, 4))

    def at(self, t_seconds: float, habits: Habits) -> Floats:
        """A shift in millimetres and a turn in degrees, (2, 3)."""
        waves = np.sin(2 * np.pi * self._hz * t_seconds + self._phases).sum(axis=1).reshape(2, 3) / 2
        return np.asarray(waves * habits.sway_mm * np.array([[1], [1 / 3]]))


# Chance depends on the slot of time alone, so that the frame rate does not change what the user does.
@lru_cache(maxsize=8)
def _jitter(seed: int, slot: float) -> Floats:
    return np.random.default_rng([seed, 0, abs(int(slot))]).standard_normal(2)


@lru_cache(maxsize=8)
def _blink_moment(seed: int, slot: float) -> float:
    return np.random.default_rng([seed, 1, abs(int(slot))]).uniform(0.25, 0.95)

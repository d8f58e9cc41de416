"""Where a noisy run of points jumps from one resting place to the next.

A webcam sees a saccade as a step between two samples, often no larger than a few times the noise, so speed alone
cannot find it. Here several accounts of the run compete, each a Kalman filter that was restarted at its own last jump,
and the likeliest one settles a point once a few later points have been seen.
"""

import math
from collections import deque
from typing import Final

TimedPoint = tuple[float, float, float]
"""Seconds, and degrees across and down."""

LOOK_AHEAD_SECONDS = 0.2
SACCADES_PER_SECOND = 3.0
SACCADE_SPREAD_DEG = 3.5
DRIFT_DEG_PER_ROOT_SECOND = 0.5
LEAST_NOISE_DEG = 0.3
"""Smoothed gaze steps very little from sample to sample, yet still wanders by about this much."""
FIRST_NOISE_DEG = 0.7
NOISE_STEPS, NOISE_STEPS_PER_UPDATE = 120, 8
MEDIAN_STEP_PER_SD = 0.6745 * math.sqrt(2)
MAX_ACCOUNTS = 6

_Account = tuple[float, float, float, float, int]
"""A plain tuple, since several are made for each sample. In order: the negative log likelihood of the points so far,
above the best account's one point earlier; the resting place's x and y; their variance, as a multiple of the noise's;
and one bit for each unsettled point, the latest lowest, set where the point follows a jump."""
_COST: Final = 0
_JUMPS: Final = 4


class NoiseMeter:
    """The noise along one axis, from the median of recent steps, which saccades barely move."""

    def __init__(self) -> None:
        self.sd_deg = FIRST_NOISE_DEG
        self._steps = deque([FIRST_NOISE_DEG * MEDIAN_STEP_PER_SD] * 4, maxlen=NOISE_STEPS)
        self._count = 0

    def add(self, step_deg: float) -> None:
        self._steps.append(abs(step_deg))
        self._count += 1
        if self._count % NOISE_STEPS_PER_UPDATE == 0:
            median_step = sorted(self._steps)[len(self._steps) // 2]
            self.sd_deg = max(median_step / MEDIAN_STEP_PER_SD, LEAST_NOISE_DEG)


class JumpFinder:
    """Takes points at increasing times, and gives each back a little later, with whether it follows a jump.

    `caution` multiplies the evidence that a jump needs.
    """

    def __init__(self, caution: float = 1.0) -> None:
        self._caution = caution
        self._noise_x, self._noise_y = NoiseMeter(), NoiseMeter()
        self._accounts: list[_Account] = []
        self._unsettled: deque[TimedPoint] = deque()
        self._latest: TimedPoint = (0.0, 0.0, 0.0)

    @property
    def noise_deg(self) -> float:
        return math.sqrt(self._noise_x.sd_deg * self._noise_y.sd_deg)

    def update(self, point: TimedPoint) -> list[tuple[TimedPoint, bool]]:
        self._accounts = self._advance(point) if self._accounts else [(0.0, point[1], point[2], 1.0, 0)]
        self._latest = point
        self._unsettled.append(point)
        settled = []
        while self._unsettled:
            oldest_bit = 1 << (len(self._unsettled) - 1)
            jumped = self._accounts[0][_JUMPS] & oldest_bit
            agreeing = [account for account in self._accounts if account[_JUMPS] & oldest_bit == jumped]
            if len(agreeing) < len(self._accounts) and point[0] - self._unsettled[0][0] < LOOK_AHEAD_SECONDS:
                break
            self._accounts = agreeing
            settled.append((self._unsettled.popleft(), bool(jumped)))
        return settled

    def finish(self) -> list[tuple[TimedPoint, bool]]:
        """Settle the remaining points. The next one starts a new run, with the noise that was measured so far."""
        last = len(self._unsettled) - 1
        settled = [
            (point, bool(self._accounts[0][_JUMPS] >> (last - i) & 1)) for i, point in enumerate(self._unsettled)
        ]
        self._accounts = []
        self._unsettled.clear()
        return settled

    def _advance(self, point: TimedPoint) -> list[_Account]:
        t_seconds, x, y = point
        interval_seconds = t_seconds - self._latest[0]
        self._noise_x.add(x - self._latest[1])
        self._noise_y.add(y - self._latest[2])
        sd_x, sd_y = self._noise_x.sd_deg, self._noise_y.sd_deg
        weight_x, weight_y = 0.5 / (sd_x * sd_x), 0.5 / (sd_y * sd_y)
        drift = DRIFT_DEG_PER_ROOT_SECOND**2 * interval_seconds / (sd_x * sd_y)
        odds_against = (1 + SACCADE_SPREAD_DEG**2 / (sd_x * sd_y)) * (1 + 1 / (SACCADES_PER_SECOND * interval_seconds))
        jump_cost = self._caution * (1 + math.log(odds_against))

        best_cost, best_jumps = self._accounts[0][_COST], self._accounts[0][_JUMPS]
        unsettled_bits = (1 << len(self._unsettled)) - 1
        accounts = [(jump_cost, x, y, 1.0, (best_jumps & unsettled_bits) << 1 | 1)]
        for cost, mean_x, mean_y, variance, jumps in self._accounts:
            spread = 1 + variance + drift
            miss_x, miss_y = x - mean_x, y - mean_y
            cost += (miss_x * miss_x * weight_x + miss_y * miss_y * weight_y) / spread + math.log(spread) - best_cost
            if cost < jump_cost + 1:  # A dearer account has next to no chance of overtaking the new one.
                gain, jumps = 1 - 1 / spread, (jumps & unsettled_bits) << 1
                accounts.append((cost, mean_x + gain * miss_x, mean_y + gain * miss_y, gain, jumps))
        accounts.sort()
        return accounts[:MAX_ACCOUNTS]

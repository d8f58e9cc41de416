"""Tells a blink from narrow eyes and from looking down, by each eye's own recent opening.

Lids that sink with the gaze do so slowly or not far, and leave the iris in sight. A blink is sudden and hides it.
"""

import math

CLOSES_BELOW, OPENS_ABOVE, UP_ABOVE = 0.72, 0.8, 0.95
SHUT_BELOW = 0.55
"""Lids that stay down for longer than a blink are shut below this openness, and looking down above it."""
BLINK_SECONDS = 0.35
RECENT_SECONDS, USUAL_SECONDS = 0.3, 5.0
CONTRAST_POWER, MIN_CONTRAST_RATIO, CONTRAST_FLOOR = 0.2, 0.4, 0.05
SHUT_GAP_MM = 2.0
"""Narrower than any open eye, for stills and for videos that start with the eyes shut."""
STALE_CHANGE = 0.06
HIDDEN_BELOW_OTHER = 0.2
"""An eye whose iris has long had this little of the other's contrast is closed or covered."""


class _Eye:
    def __init__(self) -> None:
        self.now = self.recent = self.usual = (math.nan, math.nan)
        """Each is a lid gap in millimetres and an iris contrast."""
        self._open_seconds = 0.0

    @property
    def has_been_open(self) -> bool:
        return not math.isnan(self.usual[0])

    @property
    def openness(self) -> float:
        gap_mm, contrast = self.now
        if gap_mm < SHUT_GAP_MM:
            return 0.0
        if not self.has_been_open:
            return 1.0
        open_gap_mm, open_contrast = map(min, self.recent, self.usual)
        contrast_ratio = min(max(contrast / open_contrast, MIN_CONTRAST_RATIO), 1)
        return float(gap_mm / open_gap_mm * contrast_ratio**CONTRAST_POWER)

    def learn(self, step_seconds: float) -> None:
        if not self.has_been_open:
            self.recent = self.usual = self.now
        self._open_seconds += step_seconds
        self.recent = self._towards_now(self.recent, step_seconds / RECENT_SECONDS)
        self.usual = self._towards_now(self.usual, step_seconds / (min(self._open_seconds / 2, USUAL_SECONDS) + 1e-6))

    def _towards_now(self, level: tuple[float, float], share: float) -> tuple[float, float]:
        gap_mm, contrast = (old + min(share, 1) * (new - old) for old, new in zip(level, self.now, strict=True))
        return gap_mm, contrast


class LidWatcher:
    def __init__(self) -> None:
        self._eyes = (_Eye(), _Eye())
        self._t_seconds = self._closed_seconds = self._up_seconds = math.nan
        self.openness = [1.0, 1.0]
        self.is_blink = False
        self.are_steady = True
        """The lids are up, or have been down for longer than a blink."""

    def watch(self, t_seconds: float, lids: list[tuple[float, float]], changes: list[float]) -> None:
        """Takes each eye's lid gap and iris contrast, and how much its texture has changed since they were measured."""
        step_seconds = t_seconds - self._t_seconds if t_seconds > self._t_seconds else 0.0
        self._t_seconds = t_seconds
        for eye, (gap_mm, contrast) in zip(self._eyes, lids, strict=True):
            eye.now = (gap_mm, max(contrast, 0) + CONTRAST_FLOOR)
        measured, seeing = [eye.openness for eye in self._eyes], self._seeing_eyes()
        self.openness = [measured[side] if side in seeing else 0.0 for side in (0, 1)]
        for side in seeing:  # An eye that has changed since it was measured has most likely moved with the other.
            if len(seeing) == 2 and changes[side] > STALE_CHANGE + changes[1 - side]:
                self.openness[side] = measured[1 - side]
        self._judge(max(self.openness), sum(measured[side] for side in seeing) / len(seeing))
        for eye, openness in zip(self._eyes, measured, strict=True):
            if not self.is_blink and openness > SHUT_BELOW:
                eye.learn(step_seconds)

    def _judge(self, widest: float, mean: float) -> None:
        if widest > UP_ABOVE:
            self._up_seconds = self._t_seconds
        self.are_steady = widest > UP_ABOVE or self._t_seconds - self._up_seconds > BLINK_SECONDS
        if not self.is_blink:
            self.is_blink, self._closed_seconds = widest < CLOSES_BELOW, self._t_seconds
        elif widest > OPENS_ABOVE:
            self.is_blink = False
        elif self._t_seconds - self._closed_seconds > BLINK_SECONDS and mean > SHUT_BELOW:
            self.is_blink = False
            for eye in self._eyes:
                eye.recent = eye.now

    def _seeing_eyes(self) -> list[int]:
        contrasts = [eye.usual[1] if eye.has_been_open else 0.0 for eye in self._eyes]
        return [eye for eye in (0, 1) if contrasts[eye] >= HIDDEN_BELOW_OTHER * max(contrasts)]

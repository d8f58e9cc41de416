"""How long the eyes have been shut. Only a seen face with closed lids counts: a lost face is no blink."""

from gazefinder.values import GazeSample, Status, follows

FLICKER_SECONDS = 0.12
"""Closed eyes are now and then misread for a frame or two. A closure ends once they have been open this long."""


class Closure:
    def __init__(self) -> None:
        self.seconds = 0.0
        """Of the closure in progress."""
        self.is_closed = False
        self._start_seconds = self._last_closed_seconds = 0.0

    def update(self, sample: GazeSample) -> float:
        """The length of a closure that has just ended in open eyes, or else 0."""
        t_seconds = sample.t_seconds
        if self.is_closed and not follows(self._last_closed_seconds, t_seconds):
            self.end()
        if sample.status == Status.BLINK:
            if not self.is_closed:
                self.is_closed, self._start_seconds = True, t_seconds
            self._last_closed_seconds, self.seconds = t_seconds, t_seconds - self._start_seconds
        elif self.is_closed and t_seconds - self._last_closed_seconds > FLICKER_SECONDS:
            seconds = self.seconds if sample.status == Status.OK else 0.0
            self.end()
            return seconds
        return 0.0

    def end(self) -> None:
        self.is_closed, self.seconds = False, 0.0

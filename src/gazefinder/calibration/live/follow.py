"""Showing a dot along a path, and collecting what the eyes did."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from gazefinder.calibration.evidence import Example
from gazefinder.calibration.live.flow import Stage, Steps
from gazefinder.calibration.live.plan import Leg
from gazefinder.calibration.live.view import Ask, View
from gazefinder.errors import CalibrationError
from gazefinder.values import Frame, Observation, Status

LOST_SECONDS = 0.8
"""Longer than a blink, with the camera's delay."""
RESUME_SECONDS = 1.0
GIVE_UP_SECONDS = 120.0
SETTLE_SECONDS = 0.55
"""For the eyes to reach a dot that jumped, and for the camera to show it."""
WAITING_TITLES = {
    Status.NO_CAMERA: "Waiting for the camera",
    Status.NO_FACE: "Waiting for your face",
    Status.BLINK: "Open your eyes to go on",
}


class Follow(Stage):
    """The dot waits while the eyes are not seen, and then goes back over what they missed.

    `keep` gets every frame, with a target only where the frame became an example.
    """

    def __init__(self, leg: Leg, keep: Callable[[Frame], None] | None = None) -> None:
        self.examples: list[Example] = []
        self._leg, self._keep, self._steps = leg, keep, Steps()
        self._path_seconds, self._hold_seconds = 0.0, leg.lead_in_seconds
        self._unseen_seconds = 0.0
        self._counts_from_seconds = math.inf
        self._starts_run = True
        self._status = Status.NO_CAMERA

    def feed(self, frame: Frame, seen: Observation) -> None:
        self._status = seen.status
        if seen.status is Status.OK:
            self._unseen_seconds = 0.0
        target = frame.target if frame.t_seconds >= self._counts_from_seconds else None
        if target is not None and frame.image is not None:
            self.examples.append(Example(seen, target, self._starts_run or frame.starts_run))
            self._starts_run = False
        if self._keep:
            self._keep(replace(frame, target=target))

    def view(self, now_seconds: float) -> View:
        leg, step_seconds = self._leg, self._steps(now_seconds)
        self._unseen_seconds += step_seconds
        if self._unseen_seconds > LOST_SECONDS:
            return self._waiting()
        if self._hold_seconds > 0:
            self._hold_seconds -= step_seconds
        else:
            self._counts_from_seconds = min(self._counts_from_seconds, now_seconds)
            self._path_seconds += step_seconds
            self.done = self._path_seconds >= leg.path.duration_seconds
        view = View(target=leg.path.at(self._path_seconds), target_progress=self._rest_progress())
        if leg.ask is not Ask.LOOK or (self._hold_seconds > 0 and not self._path_seconds):
            return replace(view, title=leg.title, hint=leg.hint, speech=f"{leg.title}. {leg.hint}", ask=leg.ask)
        return view

    def _waiting(self) -> View:
        if self._unseen_seconds > GIVE_UP_SECONDS:
            raise CalibrationError(f"stopped, because no open eyes were seen for {GIVE_UP_SECONDS:.0f} seconds")
        if self._counts_from_seconds < math.inf:
            self._path_seconds = max(self._path_seconds - LOST_SECONDS, 0.0)
            self._counts_from_seconds, self._starts_run = math.inf, True
        self._hold_seconds = RESUME_SECONDS if self._path_seconds else self._leg.lead_in_seconds
        title = WAITING_TITLES.get(self._status, "Waiting for your eyes")
        return View(title, speech=title, target=self._leg.path.at(self._path_seconds))

    def _rest_progress(self) -> float:
        """How much of the present rest has passed; 0 on the move."""
        times, corners = self._leg.path.times_seconds, self._leg.path.corners
        end = min(int(np.searchsorted(times, self._path_seconds, side="right")), len(times) - 1)
        if (corners[end] != corners[end - 1]).any():
            return 0.0
        return float((self._path_seconds - times[end - 1]) / (times[end] - times[end - 1]))


def rests(examples: Iterable[Example]) -> list[list[Example]]:
    """For each rest of the dot, the examples from after the eyes had time to reach it."""
    runs: list[list[Example]] = []
    for example in examples:
        if example.starts_run or not runs or example.target != runs[-1][-1].target:
            runs.append([])
        runs[-1].append(example)
    settled = (
        [example for example in run if example.observation.t_seconds - run[0].observation.t_seconds >= SETTLE_SECONDS]
        for run in runs
    )
    return [run for run in settled if run]

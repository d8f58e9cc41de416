"""A tracker that a client can calibrate while it runs."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from gazefinder.calibration.evidence import Example
from gazefinder.calibration.fitting import fit_profile
from gazefinder.calibration.methods import Method, make_observer
from gazefinder.calibration.profile import Profile, same_shape
from gazefinder.calibration.store import NameOrPath, save_profile
from gazefinder.errors import CalibrationError, GazefinderError
from gazefinder.events.movements import TYPICAL_SCREEN
from gazefinder.outputs.streams.outlet import log
from gazefinder.tracker import Tracker
from gazefinder.values import Frame, GazeSample, Observation, Point, Screen, Status

CLIENT_LAGS_SECONDS = (0.0, 0.4, 0.8)
"""How far a client's drawing may trail our clock. PsychoPy keeps its own time, and loses some at every point."""


@dataclass(eq=False)
class PointRun:
    """Points shown in turn. Each has a delay, in which the target may still be moving, and then a hold."""

    points: Sequence[Point]
    start_seconds: float
    delay_seconds: float
    hold_seconds: float
    needs_window: bool = False
    """Whether we draw the points, and not the client."""
    window_problem: str | None = None
    """Why the person cannot see the points that we should draw."""
    _seen: list[Observation] = field(default_factory=list)

    @property
    def seconds_each(self) -> float:
        return self.delay_seconds + self.hold_seconds

    @property
    def lags_seconds(self) -> Sequence[float]:
        return (0.0,) if self.needs_window else CLIENT_LAGS_SECONDS

    def index_at(self, t_seconds: float) -> int:
        """Negative before the start, and past the last point after the end."""
        return math.floor((t_seconds - self.start_seconds) / self.seconds_each)

    def point_at(self, t_seconds: float) -> Point:
        return self.points[min(max(self.index_at(t_seconds), 0), len(self.points) - 1)]

    def collect(self, observation: Observation) -> None:
        if any(self._is_held(observation.t_seconds - lag_seconds) for lag_seconds in self.lags_seconds):
            self._seen.append(observation)

    def examples(self, lag_seconds: float) -> list[Example]:
        """The frames of the holds, where each point was drawn this much late."""
        timed = ((seen, seen.t_seconds - lag_seconds) for seen in list(self._seen))
        return [Example(seen, self.point_at(t_seconds)) for seen, t_seconds in timed if self._is_held(t_seconds)]

    def _is_held(self, t_seconds: float) -> bool:
        is_past_delay = (t_seconds - self.start_seconds) % self.seconds_each >= self.delay_seconds
        return is_past_delay and 0 <= self.index_at(t_seconds) < len(self.points)


class CalibratingTracker:
    """Tracks with a profile, if there is one yet, and takes a new one from a client's calibration.

    Frames come from one thread, and calibrations from another. A new profile is written to disk only where `save_as`
    names a place for it. `shows_points` says that the caller draws the points of a `run` that needs a window.
    """

    def __init__(
        self,
        profile: Profile | None = None,
        screen: Screen | None = None,
        *,
        save_as: NameOrPath | None = None,
        shows_points: bool = False,
    ) -> None:
        self.profile = profile
        self.screen = screen or (profile.screen if profile else TYPICAL_SCREEN)
        self.run: PointRun | None = None
        """The calibration that is under way."""
        self.frame_size_px = (0, 0)
        self.shows_points = shows_points
        self._save_as = save_as
        self._tracker = Tracker(profile, smoothing=False) if profile else None
        self._observer = None if profile else make_observer(Method())

    def process_frame(self, frame: Frame) -> GazeSample:
        """An unsmoothed sample. Until there is a profile, eyes that are seen have the status `no_eyes`."""
        if profile := self.profile:
            self._tracker = self._tracker or Tracker(profile, smoothing=False)
            self._tracker.profile = profile
            sample, seen = self._tracker.process_frame(frame), self._tracker.observation
        else:
            seen = self._observe(frame)
            status = Status.NO_EYES if seen.status is Status.OK else seen.status
            sample = GazeSample(frame.t_seconds, status, head=seen.head)
        if frame.image is not None:
            self.frame_size_px = frame.image.shape[1], frame.image.shape[0]
        if run := self.run:
            run.collect(seen)
        return sample

    def _observe(self, frame: Frame) -> Observation:
        assert self._observer
        if frame.starts_run:
            self._observer.reset()
        if frame.image is None:
            return Observation(frame.t_seconds, Status.NO_CAMERA)
        return self._observer.observe(frame.image, frame.t_seconds)

    def fit(self, run: PointRun, size_px: tuple[int, int]) -> Profile:
        """A profile from this run alone, since the person may not be the one of the profile before.

        The client never says when it drew each point, so the lag that gives the least error is taken.
        """
        screen = Screen(*size_px)
        if same_shape(size_px, self.screen.size_px):
            screen = replace(self.screen, width_px=size_px[0], height_px=size_px[1])
        method = self.profile.method if self.profile else Method()
        profiles, failures = [], []
        for lag_seconds in run.lags_seconds:
            try:
                profiles.append(fit_profile(run.examples(lag_seconds), screen, method))
            except CalibrationError as error:
                failures.append(error)
        if not profiles:
            raise failures[0]
        return min(profiles, key=lambda profile: profile.quality.error_px)

    def adopt(self, profile: Profile) -> None:
        self.profile, self.screen = profile, profile.screen
        level = logging.WARNING if profile.quality.verdict == "poor" else logging.INFO
        log.log(level, "A client calibrated. %s", profile.quality.summary())
        if self._save_as is not None:
            try:
                log.info("Saved the profile as %s", save_profile(profile, self._save_as))
            except (GazefinderError, OSError) as error:
                log.warning("The new profile is in use, but could not be saved: %s", error)

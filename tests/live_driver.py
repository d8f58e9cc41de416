"""Runs live flows on a made-up clock: with the drawn user, or with a puppet whose gaze needs no picture to be read."""

from collections import deque
from concurrent.futures import Future
from dataclasses import dataclass, field

import numpy as np

from gazefinder.calibration.live.actor import Actor
from gazefinder.calibration.methods import Method
from gazefinder.calibration.profile import Profile
from gazefinder.calibration.quality import assess
from gazefinder.models.protocol import Estimate
from gazefinder.simulation.user import SimulatedUser
from gazefinder.sources.simulated import DEFAULT_SCREEN as SCREEN
from gazefinder.tracker import Tracker
from gazefinder.values import Frame, Observation, Status

GREY = np.full((48, 64, 3), 128, np.uint8)


def at_once(job):
    future = Future()
    try:
        future.set_result(job())
    except Exception as failure:
        future.set_exception(failure)
    return future


def true_error_deg(profile, scene=None):
    """The median error on the drawn user at 25 new points, which no window had a part in. No point is a miss."""
    user, tracker = SimulatedUser(profile.screen, seed=5, scene=scene), Tracker(profile, smoothing=False)
    targets = np.random.default_rng(0).uniform(0.1, 0.9, (25, 2))
    points = [tracker.process(user.frame(t, tuple(target))).point for t, target in enumerate(targets)]
    pairs = zip(points, targets, strict=True)
    return float(np.median([profile.screen.degrees_between(*pair) if pair[0] else np.inf for pair in pairs]))


class DrawnUser:
    def __init__(self, user):
        self.actor = Actor(user)

    def __call__(self, view, t_seconds):
        self.actor.obey(view, t_seconds)
        return self.actor.user.frame(t_seconds, self.actor.point)


@dataclass
class Puppet:
    """Both the person and the observer. Looks at the target, unless given `looks_at`."""

    status: Status = Status.OK
    looks_at: tuple | None = None
    drift: tuple = (0.0, 0.0)
    gaze: tuple = (0.5, 0.5)

    def __call__(self, view, t_seconds):
        self.gaze = self.looks_at or view.target or (0.5, 0.5)
        return None if self.status is Status.NO_CAMERA else GREY

    def observe(self, image, t_seconds):
        if self.status is Status.NO_FACE:
            return Observation(t_seconds, self.status, (64, 48))
        eyes_px, measures = np.array([[28.0, 24.0], [36.0, 24.0]]), np.add(self.gaze, self.drift)
        return Observation(t_seconds, self.status, (64, 48), eyes_px=eyes_px, eye_geometry_mm=measures)

    def reset(self):
        pass


@dataclass
class PuppetModel:
    """Reads the puppet's gaze, shrunk towards the centre by `gain`: an error that no drift correction removes."""

    gain: float = 1.0

    def predict(self, observation):
        return Estimate(*(0.5 + self.gain * (observation.eye_geometry_mm - 0.5)).tolist(), 1.0)

    def to_arrays(self):
        return {}


def puppet_profile(gain=1.0, screen=SCREEN):
    quality = assess([(0.5, 0.5)], [(0.5, 0.5)], screen)
    return Profile(screen, (64, 48), Method(), PuppetModel(gain), quality, 0.0, b"")


@dataclass
class Driver:
    """Draws and films at `fps`. A frame reaches the flow `delay_frames` after its capture."""

    flow: object
    person: object
    fps: float = 20
    delay_frames: int = 0
    t_seconds: float = 100.0
    views: list = field(default_factory=list)
    _in_transit: deque = field(default_factory=deque)

    def step(self):
        self.t_seconds += 1 / self.fps
        view = self.flow.view(self.t_seconds)
        self.flow.drawn(self.t_seconds, view)
        self.views.append((self.t_seconds, view))
        self._in_transit.append(Frame(self.person(view, self.t_seconds), self.t_seconds))
        if len(self._in_transit) > self.delay_frames:
            self.flow.feed(self._in_transit.popleft())

    @property
    def view(self):
        return self.views[-1][1]

    def run(self, seconds):
        for _ in range(round(seconds * self.fps)):
            self.step()

    def until(self, condition, limit_seconds=400):
        """Runs until the condition holds, and gives the time that took."""
        start_seconds = self.t_seconds
        while not condition():
            assert self.t_seconds - start_seconds < limit_seconds, f"stuck at {self.view}"
            self.step()
        return self.t_seconds - start_seconds

    def until_stage(self, kind):
        return self.until(lambda: isinstance(self.flow.stage, kind))

    def finish(self):
        self.until(lambda: self.flow.done)
        return self.flow.result

    def shut_eyes(self, seconds):
        self.person.status = Status.BLINK
        self.run(seconds)
        self.person.status = Status.OK
        self.run(0.3)

    def spoken(self):
        said = [view.speech for _, view in self.views]
        return [text for text, before in zip(said, ["", *said], strict=False) if text and text != before]

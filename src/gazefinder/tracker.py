"""Frames in, gaze samples out."""

import math
from collections.abc import Iterator

from gazefinder.calibration.methods import make_observer
from gazefinder.calibration.profile import Profile
from gazefinder.calibration.store import NameOrPath, load_profile
from gazefinder.events.smoothing import Smoother
from gazefinder.face.images import check_image
from gazefinder.sources.opening import SourceSpec, open_source
from gazefinder.values import Frame, GazeSample, Image, Observation, Status


class Tracker:
    """Follows one person through a sequence of frames. Use it from one thread at a time."""

    def __init__(self, profile: Profile | NameOrPath, smoothing: bool = True) -> None:
        self._profile = profile if isinstance(profile, Profile) else load_profile(profile)
        self._observer = make_observer(self._profile.method)
        self._smoother = Smoother() if smoothing else None
        self.observation = Observation(math.nan, Status.NO_CAMERA)
        """What the latest frame showed."""

    @property
    def profile(self) -> Profile:
        return self._profile

    @profile.setter
    def profile(self, profile: Profile) -> None:
        if profile.method != self._profile.method:
            self._observer = make_observer(profile.method)
        self._profile = profile

    def reset(self) -> None:
        """Forget the frames so far, because the next one does not follow from them."""
        self._observer.reset()
        if self._smoother:
            self._smoother.reset()

    def process(self, image: Image | None, t_seconds: float | None = None) -> GazeSample:
        """The sample for one picture. With no time, it is a separate still; with no picture, the camera has failed."""
        t_seconds = math.nan if t_seconds is None else float(t_seconds)
        if image is None:
            self.observation = Observation(t_seconds, Status.NO_CAMERA)
        else:
            check_image(image)
            self._profile.check_frame_size((image.shape[1], image.shape[0]))
            self.observation = self._observer.observe(image, t_seconds)
        seen = self.observation
        estimate = self._profile.read(seen)
        if isinstance(estimate, Status):
            sample = GazeSample(t_seconds, estimate, head=seen.head)
        else:
            sample = GazeSample(t_seconds, Status.OK, *estimate, head=seen.head)
        return self._smoother.smooth(sample) if self._smoother else sample

    def process_frame(self, frame: Frame) -> GazeSample:
        if frame.starts_run:
            self.reset()
        return self.process(frame.image, frame.t_seconds)


def track(source: SourceSpec, profile: Profile | NameOrPath, smoothing: bool = True) -> Iterator[GazeSample]:
    """A sample for each frame of a camera, a video, a frame list or the simulated user."""
    tracker = Tracker(profile, smoothing)
    with open_source(source) as frames:
        for frame in frames:
            yield tracker.process_frame(frame)

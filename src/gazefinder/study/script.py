"""The order of a study in a window: validation, pictures or free recording, validation."""

import math
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from gazefinder.calibration.live import measuring
from gazefinder.calibration.live.flow import Script, Stage, Submit, in_background, notice
from gazefinder.calibration.live.follow import Follow, rests
from gazefinder.calibration.live.plan import validation_leg, with_margins
from gazefinder.calibration.live.seating import Seating
from gazefinder.calibration.live.view import Picture, View
from gazefinder.calibration.methods import used_area
from gazefinder.calibration.quality import Quality
from gazefinder.study.recorder import Recorder
from gazefinder.study.slides import Slide, load_slide
from gazefinder.values import Screen

WARNING_SECONDS = 8.0
HALF_A_REFRESH_SECONDS = 0.008
"""A change is asked for this early, so that it comes on time on average."""


class _Showing(Stage):
    """Lasts for a time that starts when it reaches the screen, and until the next picture is loaded.

    Keys become markers.
    """

    def __init__(
        self, recorder: Recorder, view: View, seconds: float, name: str = "", loading: Future[Picture] | None = None
    ) -> None:
        self._recorder, self._view, self._seconds, self._name, self._loading = recorder, view, seconds, name, loading
        self._ends_seconds = math.inf

    def view(self, now_seconds: float) -> View:
        self.done = now_seconds >= self._ends_seconds and (self._loading is None or self._loading.done())
        return self._view

    def drawn(self, t_seconds: float, view: View) -> None:
        if self._ends_seconds == math.inf:
            self._ends_seconds = t_seconds + self._seconds - HALF_A_REFRESH_SECONDS
            if view.picture:
                self._recorder.writer.show_stimulus(t_seconds, self._name, view.picture.box)
            elif self._name:
                self._recorder.writer.hide_stimulus(t_seconds)

    def press(self, key: str) -> None:
        self._recorder.mark(f"key {key}")


class _FreeRecording(Stage):
    """The desktop is the user's own, until the time is up or `is_stopped` is set."""

    def __init__(self, recorder: Recorder, seconds: float) -> None:
        self._writer, self._seconds = recorder.writer, seconds
        self._start_seconds: float | None = None
        self.is_stopped = False

    def view(self, now_seconds: float) -> View:
        if self._start_seconds is None:
            self._start_seconds = now_seconds
            self._writer.mark(now_seconds, "start")
        self.done = self.is_stopped or now_seconds - self._start_seconds >= self._seconds
        if self.done:
            self._writer.mark(now_seconds, "end")
        return View(is_hidden=True)


@dataclass
class Study:
    """Run `script` in a `Flow` that sees with `recorder`. With no slides it just records, for `free_seconds`."""

    recorder: Recorder
    screen: Screen
    slides: Sequence[Slide] = ()
    gap_seconds: float = 1.0
    free_seconds: float = math.inf
    validates: bool = True
    submit: Submit = in_background
    rng: np.random.Generator = field(default_factory=np.random.default_rng)
    validations: dict[str, Quality | None] = field(default_factory=dict, init=False)
    _free: _FreeRecording | None = field(default=None, init=False)

    def script(self) -> Script[bool]:
        if self.validates:
            yield Seating()
            yield from self._validation("before")
            if (before := self.validations["before"]) is None or before.verdict == "poor":
                yield notice("The gaze is read poorly", "Esc stops, so that you can calibrate first.", WARNING_SECONDS)
        if self.slides:
            yield from self._pictures()
        else:
            self._free = _FreeRecording(self.recorder, self.free_seconds)
            yield self._free
        if self.validates:
            yield from self._validation("after")
        yield notice("Finished", "Thank you.", 1.5)
        return True

    def stop_free_recording(self) -> bool:
        """Go on to the last validation. False where no free recording is running."""
        if self._free is None or self._free.is_stopped or self._free.done:
            return False
        self._free.is_stopped = True
        return True

    def _validation(self, phase: str) -> Script[None]:
        profile = self.recorder.tracker.profile
        yield (follow := Follow(validation_leg(with_margins(used_area(profile.method)), self.rng)))
        for rest in rests(follow.examples):
            start_seconds, end_seconds = rest[0].observation.t_seconds, rest[-1].observation.t_seconds
            self.recorder.writer.add_validation_target(phase, rest[0].target, start_seconds, end_seconds)
        self.validations[phase] = measuring.validated(profile, follow.examples, self.screen)

    def _pictures(self) -> Script[None]:
        """Each picture is loaded while the one before it is shown."""
        loads = (self.submit(partial(load_slide, slide.path, self.screen)) for slide in self.slides)
        loading, dot = next(loads, None), View(target=(0.5, 0.5))
        yield _Showing(self.recorder, dot, max(self.gap_seconds, 1.0), loading=loading)
        for slide in self.slides:
            assert loading is not None
            picture, loading, name = loading.result(), next(loads, None), slide.path.name
            has_gap = self.gap_seconds > 0 or loading is None
            yield _Showing(self.recorder, View(picture=picture), slide.seconds, name, None if has_gap else loading)
            if has_gap:
                yield _Showing(self.recorder, dot if loading else View(), self.gap_seconds, name, loading)

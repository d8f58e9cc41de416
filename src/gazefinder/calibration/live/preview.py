"""The live point, and the interactive test of Xu, Machin and Sheppard (section 4) that fills the offset table."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gazefinder.calibration.live import plan as plans
from gazefinder.calibration.live.flow import CONFIRM_KEYS, Eyes, Script, Stage, Submit, as_sample, in_background, notice
from gazefinder.calibration.live.measuring import lengths
from gazefinder.calibration.live.review import OPEN_AGAIN, SHUT_SECONDS, Offer, error_text
from gazefinder.calibration.live.session import Calibration
from gazefinder.calibration.live.view import Ask, Readout, View
from gazefinder.calibration.methods import make_observer, used_area
from gazefinder.calibration.paths import grid_points
from gazefinder.calibration.profile import Profile
from gazefinder.calibration.quality import POOR_ERROR, assess
from gazefinder.errors import CalibrationError
from gazefinder.events.closure import Closure
from gazefinder.events.smoothing import Smoother
from gazefinder.values import Frame, Observation, Point, Screen, Status

MARKS = 13
LONG_BLINK_SECONDS = 0.6
LOOK_SECONDS = 0.5
"""The estimate is the median over this long before the confirmation."""
LIDS_SECONDS = 0.15
"""Falling lids pull the estimate down."""
RESULT_SECONDS = 2.0
MAX_MISS = 2 * POOR_ERROR
FIGURES_SECONDS = 2.0
STATUS_WORDS = {
    Status.OK: "tracking",
    Status.BLINK: "eyes closed",
    Status.NO_FACE: "no face",
    Status.NO_EYES: "unreadable eyes",
    Status.NO_CAMERA: "no camera",
}


class Preview(Stage):
    """Runs until the eyes close for long, which is how a new calibration is asked for. `profile` is the latest."""

    def __init__(self, profile: Profile, screen: Screen, *, testing: bool = False) -> None:
        self.profile, self.is_testing = profile, testing
        self.rate_hz = self.latency_ms = 0.0
        self._screen, self._smoother, self._closure = screen, Smoother(), Closure()
        self._before: list[Profile] = []
        self._marks = deque(grid_points(MARKS, plans.with_margins(used_area(profile.method))))
        self._answers = 0
        self._looks: deque[tuple[float, Point]] = deque(maxlen=600)
        self._delays: deque[tuple[float, float]] = deque(maxlen=600)
        self._seen = Observation(0.0, Status.NO_CAMERA)
        self._gaze: Point | None = None
        self._readout: Readout | None = None
        self._result: View | None = None
        self._result_ends_seconds = 0.0

    def feed(self, frame: Frame, seen: Observation) -> None:
        if frame.image is not None:
            self.profile.check_frame_size(seen.frame_size_px)
        reading = self.profile.read(seen, with_offsets=False)
        estimate, status = (None, reading) if isinstance(reading, Status) else (reading, Status.OK)
        point = self.profile.offsets.correct(*estimate[:2]) if estimate else None
        self._seen, self._gaze = seen, self._smoother.smooth(as_sample(seen, point)).point
        if estimate and frame.target == self._marks[0] and not self._result:
            self._looks.append((seen.t_seconds, estimate[:2]))
        shut_seconds = self._closure.update(as_sample(seen))
        if shut_seconds >= SHUT_SECONDS:
            self.done = True
        elif shut_seconds >= LONG_BLINK_SECONDS:
            if self.is_testing:
                self._confirm(seen.t_seconds - shut_seconds - 2 * LIDS_SECONDS)
            self.is_testing = True
        if self._result and seen.t_seconds > self._result_ends_seconds:
            self._result = None
            if self._answers >= MARKS:
                self._answers, self.is_testing = 0, False
        figures = (
            ("status", STATUS_WORDS[status]),
            ("rate", f"{self.rate_hz:.0f} frames a second"),
            ("latency", f"{self.latency_ms:.0f} ms"),
            ("corrections", str(len(self.profile.offsets.pairs))),
        )
        self._readout = Readout(seen.eye_patches, figures)

    def press(self, key: str) -> None:
        if key == "T":
            self.is_testing = not self.is_testing
        elif key == "C":
            self.done = True
        elif key == "Backspace" and self._before:
            self.profile = self._before.pop()
        elif key in CONFIRM_KEYS and self.is_testing:
            self._confirm(self._seen.t_seconds)

    def _confirm(self, t_seconds: float) -> None:
        if self._result:
            return
        mark = self._marks[0]
        points = [point for at_seconds, point in self._looks if 0 <= t_seconds - at_seconds <= LOOK_SECONDS]
        self._looks.clear()
        self._result_ends_seconds = self._seen.t_seconds + RESULT_SECONDS
        if not points:
            self._result = View("Your eyes were not seen", "Look at the dot and try again.", target=mark)
            return
        estimate = np.median(points, axis=0)
        shown = self.profile.offsets.correct(*estimate.tolist())
        hint = "Too far to be a look at the dot, so it is not used."
        if lengths(np.subtract(shown, mark), self._screen) <= MAX_MISS:
            self._before.append(self.profile)
            self.profile = replace(self.profile, offsets=self.profile.offsets.with_pairs(estimate, mark))
            hint = "Added to the corrections."
        self._result = View(f"{error_text(assess(shown, mark, self._screen))} off", hint, target=mark, estimate=shown)
        self._marks.rotate(-1)
        self._answers += 1

    def view(self, now_seconds: float) -> View:
        speech = OPEN_AGAIN if self._closure.seconds >= SHUT_SECONDS else ""
        if not self.is_testing:
            footer = "Close your eyes for one second to test, or for three to calibrate"
            keys = "T tests, C calibrates, Esc ends"
            return View(footer=footer, keys=keys, speech=speech, gaze=self._gaze, readout=self._readout)
        # The live point is hidden, because eyes chase it.
        footer = f"Dot {self._answers + 1} of {MARKS}: look at it, then close your eyes for one second"
        keys = "Space confirms, Backspace undoes, T ends the test"
        return self._result or View(
            footer=footer, keys=keys, speech=speech, ask=Ask.LONG_BLINK, target=self._marks[0], readout=self._readout
        )

    def drawn(self, t_seconds: float, view: View) -> None:
        captured_seconds = self._seen.t_seconds
        if view.readout is self._readout is not None and (not self._delays or self._delays[-1][0] < captured_seconds):
            self._delays.append((captured_seconds, t_seconds - captured_seconds))
            while captured_seconds - self._delays[0][0] > FIGURES_SECONDS:
                self._delays.popleft()
            span_seconds = captured_seconds - self._delays[0][0]
            is_running = span_seconds and self._seen.status is not Status.NO_CAMERA
            self.rate_hz = (len(self._delays) - 1) / span_seconds if is_running else 0.0
            self.latency_ms = 1000 * float(np.median([delay for _, delay in self._delays]))


def previewing(
    first: Preview,
    screen: Screen,
    plan: plans.Plan,
    eyes: Eyes,
    save: Callable[[Profile], object],
    submit: Submit = in_background,
) -> Script[None]:
    """Previews until it is closed. `save` gets a new calibration at once, and corrections at the end."""
    preview, saved = first, first.profile
    try:
        while True:
            eyes.observer = make_observer(preview.profile.method)
            yield preview
            yield (offer := Offer())
            profile = preview.profile
            if offer.is_accepted:
                try:
                    outcome = yield from Calibration(screen, profile, plan, eyes, submit).script()
                except CalibrationError as failure:
                    yield notice("Nothing was changed", f"{str(failure).capitalize()}.", 5)
                else:
                    if outcome.profile is not profile:
                        save(saved := (profile := outcome.profile))
            preview = Preview(profile, screen)
    finally:
        if preview.profile is not saved:
            save(preview.profile)

"""Before the first dot: settling in front of the camera, and finding the eyes without a face model."""

from collections.abc import Callable

from gazefinder.calibration.live.flow import CONFIRM_KEYS, Script, Stage, Steps, notice
from gazefinder.calibration.live.follow import GIVE_UP_SECONDS
from gazefinder.calibration.live.hints import Hint, light_hint, seat_guide, seat_hint
from gazefinder.calibration.live.view import Ask, Mirror, View
from gazefinder.calibration.methods import Method, make_box_sequence, make_finder, with_finding
from gazefinder.errors import CalibrationError
from gazefinder.finders.box import BoxStep
from gazefinder.finders.protocol import Finding
from gazefinder.values import Frame, Observation

READY_SECONDS = 2.5
HINT_SECONDS = 0.5
"""A hint changes only once the new one has held for this long."""
START_ANYWAY_SECONDS = 15.0
"""Not everyone can move, or mend the light."""
FINDING_SECONDS, FINDING_TRIES = 15.0, 4
KEYS = "Esc stops"


class Seating(Stage):
    """A mirror with hints, until none has been needed for a moment. Without `needs_face`, only the light is judged."""

    def __init__(self, *, needs_face: bool = True) -> None:
        self.hint: Hint | None = Hint.NO_FACE if needs_face else None
        self.frame_size_px = (0, 0)
        self._needs_face, self._steps = needs_face, Steps()
        self._mirror: Mirror | None = None
        self._rival: Hint | None = self.hint
        self._rival_seconds = self._ready_seconds = self._present_seconds = self._absent_seconds = 0.0
        self._is_present = False

    def feed(self, frame: Frame, seen: Observation) -> None:
        image, step_seconds = frame.image, self._steps(frame.t_seconds)
        hint: Hint | None = Hint.NO_CAMERA
        if image is not None:
            hint = light_hint(image, seen) or (seat_hint(image, seen) if self._needs_face else None)
            self.frame_size_px = image.shape[1], image.shape[0]
        self._rival_seconds = self._rival_seconds + step_seconds if hint == self._rival else 0.0
        self._rival = hint
        if self._rival_seconds >= HINT_SECONDS:
            self.hint = hint
        self._mirror = None if image is None else Mirror(image, seat_guide(image), seen.eyes_px, self.hint is None)

        self._is_present = image is not None and (seen.eyes_px is not None or not self._needs_face)
        self._ready_seconds = 0.0 if self.hint else self._ready_seconds + step_seconds
        self._present_seconds += step_seconds * self._is_present
        self._absent_seconds += step_seconds * (not self._is_present)
        self.done = self._is_present and self._progress >= 1
        if self._absent_seconds > GIVE_UP_SECONDS:
            remedy = "" if image is None else "; where something hides the face, try --finder blink"
            what = "the camera gave no picture" if image is None else "no face was seen"
            raise CalibrationError(f"stopped, because {what} for {GIVE_UP_SECONDS:.0f} seconds{remedy}")

    @property
    def _progress(self) -> float:
        return max(self._ready_seconds / READY_SECONDS, self._present_seconds / START_ANYWAY_SECONDS)

    def view(self, now_seconds: float) -> View:
        title, advice = (self.hint or "That is a good position|Stay like this. It starts by itself.").split("|")
        speech = title if self._present_seconds + self._absent_seconds > 2 * HINT_SECONDS else ""
        return View(title, advice, keys=KEYS, speech=speech, progress=min(self._progress, 1.0), mirror=self._mirror)

    def press(self, key: str) -> None:
        self.done = self._is_present and key in CONFIRM_KEYS


class _Search(Stage):
    """Ends with a finding, which may hold only the reason for a failure."""

    def __init__(self, keep: Callable[[Frame], None]) -> None:
        self.finding = Finding(reason="the camera gave no picture")
        self._keep, self._steps, self._seconds = keep, Steps(), 0.0
        self._mirror: Mirror | None = None

    def _count(self, frame: Frame) -> None:
        self._keep(frame)
        self._seconds += self._steps(frame.t_seconds)


class _FinderSearch(_Search):
    def __init__(self, method: Method, keep: Callable[[Frame], None]) -> None:
        super().__init__(keep)
        self._finder, self._wants_blink = make_finder(method), method.finder == "blink"

    def feed(self, frame: Frame, seen: Observation) -> None:
        self._count(frame)
        if frame.starts_run:
            self._finder.reset()
        if frame.image is not None:
            self.finding = self._finder.look(frame.image)
            self._mirror = Mirror(frame.image, seat_guide(frame.image))
        self.done = self.finding.eyes_px is not None or self._seconds > FINDING_SECONDS

    def view(self, now_seconds: float) -> View:
        title = "Close your eyes, then open them" if self._wants_blink else "Look at the screen"
        hint, ask = "Keep your head still.", Ask.BLINK if self._wants_blink else Ask.LOOK
        return View(title, hint, keys=KEYS, speech=f"{title}. {hint}", ask=ask, mirror=self._mirror)


class _BoxSearch(_Search):
    def __init__(self, method: Method, keep: Callable[[Frame], None]) -> None:
        super().__init__(keep)
        self._sequence = make_box_sequence(method)

    def feed(self, frame: Frame, seen: Observation) -> None:
        self._count(frame)
        if frame.image is not None:
            self._sequence.feed(frame.image, frame.t_seconds)
            self._mirror = Mirror(frame.image, self._sequence.box(frame.image.shape))
        self.finding = self._sequence.finding or self.finding
        self.done = (
            self._sequence.step is BoxStep.DONE or self._seconds > 2 * self._sequence.pause_seconds + FINDING_SECONDS
        )

    def view(self, now_seconds: float) -> View:
        if self._sequence.step is BoxStep.OPEN:
            title, hint, ask = "Keep your eyes open", "Hold them inside the box.", Ask.LOOK
        else:
            title, hint, ask = "Close your eyes", "Keep still until you are told to open them.", Ask.CLOSE_EYES
        progress = 1 - self._sequence.seconds_left / self._sequence.pause_seconds
        # The title alone is spoken: a longer sentence would still be running when the next step starts.
        return View(title, hint, keys=KEYS, speech=title, ask=ask, progress=progress, mirror=self._mirror)


def found_eyes(method: Method, keep: Callable[[Frame], None]) -> Script[Method]:
    """Prompts the user for the method's finder, and gives the method with what it found."""
    for _ in range(FINDING_TRIES):
        search = (_BoxSearch if method.finder == "box" else _FinderSearch)(method, keep)
        yield search
        opening = "Open your eyes" if method.finder == "box" else ""
        if search.finding.eyes_px is not None:
            yield notice(opening or "Found your eyes", "Found them." if opening else "", 2)
            return with_finding(method, search.finding)
        yield notice(opening or "Once more", f"{search.finding.reason.capitalize()}.", 6)
    raise CalibrationError(f"the {method.finder} finder found no eyes: {search.finding.reason}")

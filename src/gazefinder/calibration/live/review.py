"""Questions that the eyes can answer, and that answer themselves safely after a wait."""

import math
from enum import Enum, auto

from gazefinder.calibration.live.flow import CONFIRM_KEYS, Stage, Steps, as_sample
from gazefinder.calibration.live.view import Button, View
from gazefinder.calibration.profile import Profile
from gazefinder.calibration.quality import POOR_ERROR, Quality
from gazefinder.events.closure import Closure
from gazefinder.events.regions import Region
from gazefinder.events.visits import RegionWatcher
from gazefinder.values import Frame, Observation

WAIT_SECONDS = 12.0
READING_SECONDS = 2.0
DWELL_SECONDS = 1.8
SHUT_SECONDS = 2.0
ASLEEP_SECONDS = 10.0
"""Eyes that stay shut for longer are resting, and answer nothing."""
OPEN_AGAIN = "You can open your eyes"
LEFT, RIGHT = (0.02, 0.26, 0.22, 0.88), (0.78, 0.26, 0.98, 0.88)
UPPER_RIGHT, LOWER_RIGHT = (0.78, 0.26, 0.98, 0.55), (0.78, 0.59, 0.98, 0.88)
REACH = 0.04
"""A look this far outside a button, towards the middle, still counts; and any look beyond the screen's edge."""


class Choice(Enum):
    ACCEPT = auto()
    REDO = auto()
    KEEP_EARLIER = auto()


class _Question(Stage):
    def __init__(self) -> None:
        self._closure, self._steps, self._seconds = Closure(), Steps(), 0.0

    def _shut_on_purpose(self, seen: Observation) -> bool:
        self._seconds += self._steps(seen.t_seconds)
        return SHUT_SECONDS <= self._closure.update(as_sample(seen)) <= ASLEEP_SECONDS

    @property
    def _is_overdue(self) -> bool:
        """A closure in progress may still be an answer."""
        return self._seconds > WAIT_SECONDS + ASLEEP_SECONDS * self._closure.is_closed

    def _speech(self, question: str) -> str:
        return OPEN_AGAIN if self._closure.seconds >= SHUT_SECONDS else question if self._seconds < 1 else ""


class Offer(_Question):
    """Offers a new calibration. The answer is given with the lids, so it needs no accuracy at all."""

    is_accepted = False

    def feed(self, frame: Frame, seen: Observation) -> None:
        self.is_accepted = self._shut_on_purpose(seen)
        self.done = self.is_accepted or self._is_overdue

    def view(self, now_seconds: float) -> View:
        title, hint = "Calibrate again?", "For yes, close your eyes for three seconds. For no, just wait."
        speech, progress = self._speech(f"{title} {hint}"), self._seconds / WAIT_SECONDS
        return View(title, hint, keys="Space says yes", speech=speech, progress=progress)

    def press(self, key: str) -> None:
        self.done = self.is_accepted = key in CONFIRM_KEYS


class Review(_Question):
    """The error map, with buttons. `steering` is the best profile at hand, which tells where the user looks.

    `earlier` is given only where that profile did better than the new one on the same targets.
    """

    def __init__(self, quality: Quality, earlier: Quality | None, steering: Profile, default: Choice) -> None:
        super().__init__()
        self.choice = self._default = default
        self._quality, self._earlier = quality, earlier
        best_error = (earlier or quality).error_fraction
        self._steering = steering if best_error <= POOR_ERROR else None
        places = {Choice.ACCEPT: ("Use it", LEFT), Choice.REDO: ("Redo", RIGHT)}
        if earlier:
            places = {
                Choice.KEEP_EARLIER: ("Keep old", LEFT),
                Choice.REDO: ("Redo", UPPER_RIGHT),
                Choice.ACCEPT: ("Use new", LOWER_RIGHT),
            }
        self._boxes = {choice: Region(label, *box) for choice, (label, box) in places.items()}
        self._zones = {choice: _within_reach(box) for choice, box in self._boxes.items()}
        self._watcher = RegionWatcher(self._zones.values(), dwell_seconds=DWELL_SECONDS)

    def feed(self, frame: Frame, seen: Observation) -> None:
        if self._shut_on_purpose(seen):
            self._choose(Choice.REDO)
        elif self._is_overdue:
            self._choose(self._default)
        elif self._steering and self._seconds > READING_SECONDS:
            estimate = self._steering.estimate(seen)
            for event in self._watcher.update(as_sample(seen, estimate[:2] if estimate else None)):
                if event.kind == "dwell":
                    self._choose(next(choice for choice, zone in self._zones.items() if zone == event.region))

    def press(self, key: str) -> None:
        # A click may have been aimed at any button, so it does not choose the default.
        choices = {"R": Choice.REDO, "U": Choice.ACCEPT, **dict.fromkeys(CONFIRM_KEYS, self._default), "Click": None}
        if choice := choices.get(key):
            self._choose(choice)

    def _choose(self, choice: Choice) -> None:
        self.choice, self.done = choice, True

    def view(self, now_seconds: float) -> View:
        wait = f"by itself in {max(math.ceil(WAIT_SECONDS - self._seconds), 0)} s"
        buttons = {
            choice: Button(
                box.name,
                wait if choice is self._default else "",
                box,
                self._watcher.dwell_progress(self._zones[choice]),
            )
            for choice, box in self._boxes.items()
        }
        title = f"{self._quality.verdict.capitalize()}: about {error_text(self._quality)} off"
        hint = self._quality.advice or "Each line runs from a dot to where your look was measured."
        if self._earlier:
            hint = f"The old calibration did better on the same dots: {error_text(self._earlier)}."
        how = "Look at a button, or close" if self._steering else "Close"
        footer = f"{how} your eyes for three seconds to redo"
        return View(
            title,
            hint,
            footer,
            keys="U uses the new one, R redoes, Esc stops",
            speech=self._speech(f"{self._quality.verdict}. {footer}."),
            target=buttons[self._default].anchor,
            error_map=self._quality,
            buttons=tuple(buttons.values()),
        )


def _within_reach(box: Region) -> Region:
    left, right = (-1, box.right + REACH) if box.left < 0.5 else (box.left - REACH, 2)
    return Region(box.name, left, box.top, right, box.bottom)


def error_text(quality: Quality) -> str:
    """The error in the plainest unit that is known."""
    return f"{quality.error_px:.0f} px" if quality.error_mm is None else f"{quality.error_mm:.0f} mm"

"""Runs a script: a generator that yields stages, and goes on when each is done."""

import math
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import Future
from dataclasses import replace
from threading import Thread
from typing import Any, Generic, TypeAlias, TypeVar

from gazefinder.calibration.live.view import View
from gazefinder.values import MAX_GAP_SECONDS, Frame, GazeSample, Observation, Observer, Point, Status

Result = TypeVar("Result")
Submit: TypeAlias = Callable[[Callable[[], Any]], Future[Any]]
CONFIRM_KEYS = ("Space", "Return", "Enter", "Click")
REMEMBERED_DRAWINGS = 1000


class Stage:
    """One step of a script. Keys are a carer's shortcuts: every stage also ends without them."""

    done = False

    def feed(self, frame: Frame, seen: Observation) -> None:
        """Take a frame, whose target is the one on the screen when it was captured."""

    def view(self, now_seconds: float) -> View:
        raise NotImplementedError

    def drawn(self, t_seconds: float, view: View) -> None:
        """Learn when one of this stage's views reached the screen."""

    def press(self, key: str) -> None:
        """Take a key, by a name such as "Space" or "R"."""


Script: TypeAlias = Generator[Stage, None, Result]


class Flow(Generic[Result]):
    """Give it every frame, ask it what to draw, and tell it when that was drawn, all on one clock."""

    def __init__(self, script: Script[Result], see: Callable[[Frame], Observation]) -> None:
        self.result: Result | None = None
        self.stage: Stage | None = None
        self._script, self._see = script, see
        self._drawings: deque[tuple[float, Point | None]] = deque(maxlen=REMEMBERED_DRAWINGS)
        self._viewed: Stage | None = None
        self._advance()

    @property
    def done(self) -> bool:
        return self.stage is None

    def feed(self, frame: Frame) -> None:
        if self.stage:
            drawn = next(
                (target for t_seconds, target in reversed(self._drawings) if t_seconds <= frame.t_seconds), None
            )
            frame = replace(frame, target=drawn)
            self.stage.feed(frame, self._see(frame))
            self._advance()

    def view(self, now_seconds: float) -> View:
        while self.stage:
            self._viewed, view = self.stage, self.stage.view(now_seconds)
            if not self.stage.done:
                return view
            self._advance()
        return View()

    def drawn(self, t_seconds: float, view: View) -> None:
        """The latest view has reached the screen."""
        if not self._drawings or self._drawings[-1][1] != view.target:
            self._drawings.append((t_seconds, view.target))
        if self.stage and self.stage is self._viewed:
            self.stage.drawn(t_seconds, view)

    def press(self, key: str) -> None:
        if self.stage:
            self.stage.press(key)
            self._advance()

    def close(self) -> None:
        """Stop where it is, and let the script tidy up."""
        self.stage = None
        self._script.close()

    def _advance(self) -> None:
        while self.stage is None or self.stage.done:
            self.stage = None
            try:
                self.stage = next(self._script)
            except StopIteration as end:
                self.result = end.value
                return


class Eyes:
    """Observes frames, once there is an observer."""

    def __init__(self, observer: Observer | None = None) -> None:
        self.observer = observer

    def __call__(self, frame: Frame) -> Observation:
        if frame.image is None:
            return Observation(frame.t_seconds, Status.NO_CAMERA)
        if self.observer is None:
            return Observation(frame.t_seconds, Status.NO_EYES, (frame.image.shape[1], frame.image.shape[0]))
        if frame.starts_run:
            self.observer.reset()
        return self.observer.observe(frame.image, frame.t_seconds)


def as_sample(seen: Observation, point: Point | None = None) -> GazeSample:
    return GazeSample(seen.t_seconds, seen.status, *(point or (None, None)))


class Steps:
    """The time since the last call. A stall counts for little, so that it cannot skip what the user should see."""

    def __init__(self) -> None:
        self._latest_seconds = math.inf

    def __call__(self, t_seconds: float) -> float:
        step_seconds, self._latest_seconds = t_seconds - self._latest_seconds, t_seconds
        return min(max(step_seconds, 0.0), MAX_GAP_SECONDS)


class Notice(Stage):
    """A view that stays for a while."""

    def __init__(self, view: View, seconds: float) -> None:
        self._view, self._left_seconds, self._steps = view, seconds, Steps()

    def view(self, now_seconds: float) -> View:
        self._left_seconds -= self._steps(now_seconds)
        self.done = self._left_seconds <= 0
        return self._view


def notice(title: str, hint: str = "", seconds: float = 2.5) -> Notice:
    return Notice(View(title, hint, speech=f"{title}. {hint}"), seconds)


class Wait(Stage):
    """A view that stays until work on another thread has ended."""

    def __init__(self, work: Future[Any], view: View) -> None:
        self._work, self._view, self.done = work, view, work.done()

    def view(self, now_seconds: float) -> View:
        self.done = self._work.done()
        return self._view


def in_background(job: Callable[[], Result]) -> Future[Result]:
    """Unlike an executor's, this thread does not hold up an exit."""
    future: Future[Result] = Future()

    def work() -> None:
        try:
            future.set_result(job())
        except Exception as failure:
            future.set_exception(failure)

    Thread(target=work, name="work", daemon=True).start()
    return future


def worked_out(job: Callable[[], Result], submit: Submit) -> Script[Result]:
    """The job's result, with frames and views flowing meanwhile."""
    work: Future[Result] = submit(job)
    yield Wait(work, View("One moment", "Stay as you are."))
    return work.result()

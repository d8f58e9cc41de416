"""The simulated user as a source of frames."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from itertools import count

from gazefinder.errors import InputError
from gazefinder.simulation.user import SimulatedUser
from gazefinder.sources.source import Source
from gazefinder.values import Frame, Point, Screen

DEFAULT_SCREEN = Screen(1920, 1080, 527, 296, 600)
TOUR = tuple((0.1 + 0.8 * (stop * 3 % 4) / 3, 0.1 + 0.8 * (stop % 3) / 2) for stop in range(12))
"""Every point of a 4×3 grid, in an order that crosses the screen often."""
TOUR_SECONDS_EACH = 1.5


class SimulatedSource(Source):
    """Frames of a user who looks at `look_at(t)`, which each frame carries as its target.

    Times start at 0. A live source is like a camera: it keeps its own pace, drops the frames that nobody asked for in
    time, and its times, in frames and in `look_at`, are those of `time.perf_counter`.
    """

    def __init__(
        self,
        user: SimulatedUser,
        look_at: Callable[[float], Point],
        *,
        duration_seconds: float | None = None,
        fps: float = 30,
        live: bool = False,
    ) -> None:
        if not 0 < fps < math.inf:
            raise InputError(f"the frame rate is {fps}; it must be above 0")
        if duration_seconds is not None and not 0 <= duration_seconds < math.inf:
            raise InputError(f"the duration is {duration_seconds}; give 0 or more seconds, or None for no end")
        self.user, self.look_at, self.fps, self.is_live = user, look_at, fps, live
        self._end = math.inf if duration_seconds is None else round(duration_seconds * fps)
        self.frame_count = None if live or duration_seconds is None else int(self._end)
        self._closed = threading.Event()

    def __iter__(self) -> Iterator[Frame]:
        start_seconds = time.perf_counter() if self.is_live else 0.0
        for index in self._paced(start_seconds) if self.is_live else count():
            if index >= self._end or self._closed.is_set():
                return
            t_seconds = start_seconds + index / self.fps
            target = self.look_at(t_seconds)
            yield Frame(self.user.frame(t_seconds, target), t_seconds, starts_run=index == 0, target=target)

    def close(self) -> None:
        self._closed.set()

    def _paced(self, start_seconds: float) -> Iterator[int]:
        index = 0
        while True:
            yield index
            index = max(index + 1, int((time.perf_counter() - start_seconds) * self.fps))
            self._closed.wait(start_seconds + index / self.fps - time.perf_counter())


def tour(t_seconds: float) -> Point:
    """The target that the default user looks at."""
    return TOUR[int(t_seconds / TOUR_SECONDS_EACH) % len(TOUR)]


def default_source(screen: Screen | None = None, live: bool = False) -> SimulatedSource:
    """What "simulated" opens: the default user going once round the tour, or round and round when live."""
    duration_seconds = None if live else len(TOUR) * TOUR_SECONDS_EACH
    return SimulatedSource(SimulatedUser(screen or DEFAULT_SCREEN), tour, duration_seconds=duration_seconds, live=live)

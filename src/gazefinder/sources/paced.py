"""A file played at its own pace, so that it can stand in for a camera."""

import math
import threading
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from gazefinder.sources.source import Source
from gazefinder.values import MAX_GAP_SECONDS, Frame, follows

PAUSE_SECONDS = MAX_GAP_SECONDS * 1.1
"""Between stills, and at a jump in time: long enough that nothing is carried across."""


class PacedSource(Source):
    """Every frame of `source`, no sooner than its time, stamped anew with `time.perf_counter`.

    `close` may come from any thread. The inner source is closed by the thread that reads it.
    """

    is_live = True

    def __init__(self, source: Source) -> None:
        self._source, self.frame_count = source, source.frame_count
        self._closed, self._reading = threading.Event(), threading.Lock()

    def __iter__(self) -> Iterator[Frame]:
        previous_seconds, due_seconds = math.nan, -math.inf
        with self._reading, self._source as frames:
            for frame in frames:
                continues = follows(previous_seconds, frame.t_seconds) and not frame.starts_run
                due_seconds += frame.t_seconds - previous_seconds if continues else PAUSE_SECONDS
                if due_seconds < time.perf_counter() - MAX_GAP_SECONDS:  # The first frame, or a reader far behind.
                    due_seconds = time.perf_counter()
                if self._closed.wait(due_seconds - time.perf_counter()):
                    return
                previous_seconds = frame.t_seconds
                yield replace(frame, t_seconds=due_seconds)

    def files(self) -> Iterable[Path]:
        return self._source.files()

    def close(self) -> None:
        self._closed.set()
        if not self._reading.locked():
            self._source.close()

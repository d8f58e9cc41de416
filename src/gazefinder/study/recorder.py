"""Tracking frames into a recording, with markers from any thread."""

import math
import time
from collections import deque
from collections.abc import Iterable
from threading import Thread
from typing import TextIO

from gazefinder.outputs.recording import MAX_MARKER_CHARACTERS, RecordingWriter
from gazefinder.tracker import Tracker
from gazefinder.values import Frame, Observation

MAX_WAITING_MARKERS = 10_000


class Recorder:
    """Call it with each frame. A file has a clock of its own, so there a marker takes the next frame's time."""

    def __init__(self, writer: RecordingWriter, tracker: Tracker, *, is_live: bool = True) -> None:
        self.writer, self.tracker, self._is_live = writer, tracker, is_live
        self.seen_count = 0
        self._markers: deque[tuple[float, str]] = deque()

    def __call__(self, frame: Frame) -> Observation:
        sample = self.tracker.process_frame(frame)
        self.writer.write(sample)
        self.writer.write_frame(frame)
        self.seen_count += sample.point is not None
        self.write_markers()
        return self.tracker.observation

    def write_markers(self) -> None:
        """Each frame does this. Do it once more at the end, for the markers that came after the last."""
        for _ in range(len(self._markers) if self.writer.sample_count else 0):
            t_seconds, text = self._markers.popleft()
            self.writer.mark(t_seconds if self._is_live else self.tracker.observation.t_seconds, text)

    def mark(self, text: str) -> None:
        self._markers.append((time.perf_counter(), text))

    def take_markers_from(self, lines: TextIO) -> Thread:
        """Each line is a marker, timed as it arrives. One that is too long is cut."""

        def read() -> None:
            starts_line = True
            while part := lines.readline(MAX_MARKER_CHARACTERS):
                while len(self._markers) >= MAX_WAITING_MARKERS:
                    time.sleep(0.01)
                if starts_line and part.strip():
                    self.mark(part.strip())
                starts_line = part.endswith("\n")

        (reader := Thread(target=read, name="markers", daemon=True)).start()
        return reader

    def record(self, frames: Iterable[Frame], seconds: float = math.inf) -> None:
        """Just record, until the frames end or this long has passed."""
        end_seconds = None
        for frame in frames:
            end_seconds = frame.t_seconds + seconds if end_seconds is None else end_seconds
            if frame.t_seconds >= end_seconds:
                return
            self(frame)

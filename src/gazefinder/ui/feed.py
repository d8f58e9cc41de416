"""Frames from a source's own thread, handed to Qt's."""

import threading
from typing import Self

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QScreen

from gazefinder.sources.opening import SIMULATED, SourceSpec, open_source
from gazefinder.sources.paced import PacedSource
from gazefinder.tracker import Tracker
from gazefinder.ui.viewer import SimulatedViewer
from gazefinder.values import Frame, Screen


class Feed(QObject):
    """The newest frame of a source, as signals on the window's thread. It runs inside a `with` block.

    Times are those of `time.perf_counter`, and a file plays at its own pace. `screen` is the one that the simulated
    user sits at: give the profile's where there is one. A failure of the source is raised in the window's thread.
    """

    frame_arrived = Signal(object)
    sample_ready = Signal(object)
    """A `GazeSample` for each frame, while `tracker` is set."""
    ended = Signal()
    _woken = Signal()

    def __init__(self, spec: SourceSpec, monitor: QScreen, screen: Screen, tracker: Tracker | None = None) -> None:
        super().__init__()
        self.monitor, self.tracker = monitor, tracker
        self.viewer = SimulatedViewer(monitor, screen) if spec == SIMULATED else None
        source = self.viewer.source if self.viewer else open_source(spec)
        self.source = source if source.is_live else PacedSource(source)
        self._lock = threading.Lock()
        self._newest: Frame | None = None
        self._failure: Exception | None = None
        self._has_ended = self._is_closed = False
        self._thread = threading.Thread(target=self._read, name="feed", daemon=True)
        self._woken.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._is_closed = True
        self.source.close()
        self._thread.join(2)

    def _read(self) -> None:
        try:
            for frame in self.source:
                if self._is_closed:
                    return
                with self._lock:
                    unread, self._newest = self._newest, frame
                if unread is None:
                    self._woken.emit()
        except Exception as failure:
            self._failure = failure
        self._has_ended = True
        if not self._is_closed:
            self._woken.emit()

    def _deliver(self) -> None:
        has_ended = self._has_ended
        with self._lock:
            frame, self._newest = self._newest, None
        if self._is_closed:
            return
        if frame is not None:
            if self.tracker is not None:
                self.sample_ready.emit(self.tracker.process_frame(frame))
            self.frame_arrived.emit(frame)
        if has_ended:
            self._is_closed = True
            if self._failure is not None:
                raise self._failure
            self.ended.emit()

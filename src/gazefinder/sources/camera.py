"""A camera, read on its own thread so that the newest frame is always the one handed out."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import suppress

import cv2
import numpy as np

from gazefinder.errors import CameraError
from gazefinder.sources.camera_devices import find_camera, open_capture, why_unavailable
from gazefinder.sources.source import Source
from gazefinder.values import Frame, Image, follows

DEFAULT_SIZE_PX = (1280, 720)
FIRST_FRAME_SECONDS = 10.0
SILENCE_SECONDS = 0.5
"""A camera that gives no new picture for this long has failed."""
FAILURE_FRAME_SECONDS = 0.2
REOPEN_SECONDS = 3.0
MAX_STUCK_READERS = 4


class _Reader(threading.Thread):
    """Drains one opened camera. A read can block for ever, so a failed reader is abandoned, never waited for."""

    def __init__(self, source: "CameraSource", capture: cv2.VideoCapture | None) -> None:
        super().__init__(name="camera", daemon=True)
        self.source, self.capture = source, capture
        self.abandoned = threading.Event()
        self.active_seconds = time.perf_counter()
        self.has_read = False

    def run(self) -> None:
        with suppress(CameraError, cv2.error):
            capture = self.capture or self.source._open()
            try:
                self._drain(capture)
            finally:
                capture.release()

    def _drain(self, capture: cv2.VideoCapture) -> None:
        previous: Image | None = None
        while not self.abandoned.is_set():
            grabbed = capture.grab()
            t_seconds = time.perf_counter()  # Before decoding, which takes milliseconds.
            retrieved, image = capture.retrieve() if grabbed else (False, None)
            if not retrieved or image is None or not image.size:
                self.abandoned.wait(0.02)  # Some cameras drop a frame now and then, or need time to wake.
                continue
            # A working sensor never gives the same picture twice, unless it is covered and sees nothing at all.
            sparse = image[::7, ::7].copy()
            if previous is not None and np.array_equal(sparse, previous) and np.ptp(sparse):
                self.abandoned.wait(0.002)
            elif not self.abandoned.is_set():
                self.active_seconds, self.has_read = t_seconds, True
                self.source._publish(image, t_seconds)
            previous = sparse


class CameraSource(Source):
    """A camera by index or by a part of its name, in the mode nearest to `size_px`.

    Iterating waits for a frame newer than the last one handed out. While the camera is unplugged or frozen, frames
    with no image come five times a second, and it is opened again every few seconds. `close` ends the iteration, from
    any thread. On macOS, make this on the main thread, which alone can ask for permission.
    """

    is_live = True

    def __init__(self, camera: int | str = 0, size_px: tuple[int, int] = DEFAULT_SIZE_PX) -> None:
        self._camera, self._size_px = camera, size_px
        self._changed = threading.Condition()
        self._newest: tuple[Image, float] | None = None
        self._closed = False
        self._readers = [_Reader(self, self._open())]
        self._readers[0].start()
        try:
            with self._changed:
                if not self._changed.wait_for(lambda: self._newest, FIRST_FRAME_SECONDS):
                    raise CameraError(f"camera {camera!r} gives no picture; another program may be using it")
        except BaseException:
            self.close()
            raise

    def __iter__(self) -> Iterator[Frame]:
        previous_seconds, latest_seconds, has_failed = math.nan, -math.inf, False
        while True:
            with self._changed:
                patience_seconds = FAILURE_FRAME_SECONDS if has_failed else SILENCE_SECONDS
                self._changed.wait_for(lambda: self._newest or self._closed, patience_seconds)
                if self._closed:
                    return
                newest, self._newest = self._newest, None
                if has_failed := newest is None:
                    self._reopen_when_due()
            image, t_seconds = newest or (None, time.perf_counter())
            if t_seconds > latest_seconds:
                yield Frame(image, t_seconds, starts_run=not follows(previous_seconds, t_seconds))
                previous_seconds, latest_seconds = math.nan if has_failed else t_seconds, t_seconds

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._readers[-1].abandoned.set()
            self._changed.notify_all()
        self._readers[-1].join(SILENCE_SECONDS * 2)

    def _open(self) -> cv2.VideoCapture:
        index = find_camera(self._camera)  # Anew each time: a camera can come back under another index.
        capture = open_capture(index, self._size_px)
        if not capture.isOpened():
            capture.release()
            raise CameraError(why_unavailable(index))
        return capture

    def _publish(self, image: Image, t_seconds: float) -> None:
        with self._changed:
            self._newest = image, t_seconds
            self._changed.notify_all()

    def _reopen_when_due(self) -> None:
        reader = self._readers[-1]
        is_waking = reader.is_alive() and not reader.has_read
        if time.perf_counter() - reader.active_seconds < (FIRST_FRAME_SECONDS if is_waking else REOPEN_SECONDS):
            return
        if not reader.abandoned.is_set():
            reader.abandoned.set()
            if reader.is_alive():
                return  # Give it a moment to let go of the device.
        stuck = [reader for reader in self._readers if reader.is_alive()]
        if len(stuck) < MAX_STUCK_READERS:
            self._readers = [*stuck, _Reader(self, None)]
            self._readers[-1].start()

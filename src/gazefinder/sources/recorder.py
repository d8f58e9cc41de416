"""Keeping a source's frames, as a video and a frame list that replays it."""

import math
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from fractions import Fraction
from os import PathLike
from pathlib import Path
from typing import Self

import av

from gazefinder.errors import InputError
from gazefinder.line_log import LineLog
from gazefinder.tables import format_rows
from gazefinder.values import Frame, Image

FRAME_LIST_NAME = "frames.csv"
MAX_WAITING_FRAMES = 10
ROWS_HELD_BACK = 2
"""The muxer keeps a frame until the next one comes, and the list must never name a frame that a kill would lose."""

_MILLISECOND = Fraction(1, 1000)
_STILL_MS = 33
_PIXEL_FORMATS = {
    (1, 1): "gray",
    (1, 2): "gray16le",
    (3, 1): "bgr24",
    (3, 2): "bgr48le",
    (4, 1): "bgra",
    (4, 2): "bgra64le",
}


class _VideoFile:
    """Nearly lossless H.264 in Matroska, written a frame at a time, so that it plays however it ends."""

    def __init__(self, path: Path, size_px: tuple[int, int], first_seconds: float) -> None:
        self.path, self.size_px, self.frame_count = path, size_px, 0
        self._first_seconds, self._last_ms = first_seconds, -1
        options = {"cluster_size_limit": "1", "flush_packets": "1"}
        self._container = av.open(f"file:{path}", "w", options=options)
        quality = {"crf": "16", "preset": "ultrafast", "tune": "zerolatency", "g": "30"}
        self._stream = self._container.add_stream("libx264", rate=30, options=quality)
        encoder = self._stream.codec_context
        encoder.width, encoder.height = size_px
        encoder.pix_fmt = "yuv444p" if size_px[0] % 2 or size_px[1] % 2 else "yuv420p"
        encoder.time_base = _MILLISECOND

    def write(self, image: Image, t_seconds: float) -> None:
        channels = image.shape[2] if image.ndim == 3 else 1
        picture = av.VideoFrame.from_ndarray(image, format=_PIXEL_FORMATS[channels, image.itemsize])
        elapsed_ms = (t_seconds - self._first_seconds) * 1000
        self._last_ms = round(elapsed_ms) if elapsed_ms >= self._last_ms + 1 else self._last_ms + _STILL_MS
        picture.pts, picture.time_base = self._last_ms, _MILLISECOND
        try:
            self._container.mux(self._stream.encode(picture))
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(self.path)) from error
        self.frame_count += 1

    def close(self) -> None:
        with self._container:
            self._container.mux(self._stream.encode())


class VideoRecorder:
    """Writes frames into a folder, as `camera-1.mkv` and `frames.csv` with their times and targets.

    A change of picture size starts the next video. Frames with no image are left out. Encoding has a thread of its
    own, so a failure shows at a later `write` or at `close`.
    """

    def __init__(self, folder: str | PathLike[str]) -> None:
        self._folder = Path(folder)
        self.frame_list = self._folder / FRAME_LIST_NAME
        if self.frame_list.exists() or any(self._folder.glob("camera-*.mkv")):
            raise InputError(f"{folder} already holds a recorded video; choose another folder")
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._list = LineLog(self.frame_list)
        self._list.append(format_rows([("file", "frame", "t", "x", "y")]))
        self._held_rows: deque[str] = deque()
        self._video: _VideoFile | None = None
        self._video_count = 0
        self._has_failed = False
        self._encoder = ThreadPoolExecutor(1, "encoder")
        self._waiting: deque[Future[None]] = deque()

    def write(self, frame: Frame) -> None:
        self._waiting.append(self._encoder.submit(self._encode, frame))
        while self._waiting and (self._waiting[0].done() or len(self._waiting) > MAX_WAITING_FRAMES):
            self._waiting.popleft().result()

    def close(self) -> None:
        self._encoder.shutdown()
        try:
            self._finish_video()
            while self._waiting:
                self._waiting.popleft().result()
        finally:
            self._list.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _encode(self, frame: Frame) -> None:
        if frame.image is None or self._has_failed:
            return
        size_px = frame.image.shape[1], frame.image.shape[0]
        if self._video is None or self._video.size_px != size_px:
            self._finish_video()
            self._video_count += 1
            self._video = _VideoFile(self._folder / f"camera-{self._video_count}.mkv", size_px, frame.t_seconds)
        row = self._video.path.name, self._video.frame_count, frame.t_seconds, *(frame.target or (math.nan, math.nan))
        try:
            self._video.write(frame.image, frame.t_seconds)
            self._held_rows.append(format_rows([row]))
            if len(self._held_rows) > ROWS_HELD_BACK:
                self._list.append(self._held_rows.popleft())
        except OSError:
            self._has_failed = True
            self._held_rows.clear()
            with suppress(OSError):
                self._finish_video()
            raise

    def _finish_video(self) -> None:
        video, self._video = self._video, None
        rows, self._held_rows = self._held_rows, deque()
        if video:
            video.close()
            self._list.append("".join(rows))

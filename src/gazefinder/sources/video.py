"""Video files, with their true time stamps and exact frame indexes."""

from bisect import bisect_right
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from itertools import chain, dropwhile
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from gazefinder.errors import InputError
from gazefinder.sources.pictures import MAX_PIXELS
from gazefinder.sources.source import Source
from gazefinder.values import Frame, Image, follows

ASSUMED_FPS = 30
MAX_MISSING_SECONDS = 0.5
"""A video that ends more than this before its header says is truncated."""
MIN_FRAMES_BETWEEN_BOOKMARKS = 10
REWIND_CACHE_PIXELS = 16_000_000


class _Decoded(NamedTuple):
    number: int
    t_seconds: float
    picture: av.VideoFrame


class _Bookmark(NamedTuple):
    """A key frame that was counted on an earlier pass, so that a seek to it gives an exact index."""

    number: int
    t_seconds: float
    pts: int


class VideoSource(Source):
    """A video's frames, upright, timed from its first. Iterate over it, or ask for frames by index in any order."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._reformatter = VideoReformatter()
        self._bookmarks: list[_Bookmark] = []
        self._stamps_increase = True
        self._pass: Generator[_Decoded] | None = None
        self._recent: deque[_Decoded] = deque(maxlen=1)
        with self._open() as container:
            stream = container.streams.video[0]
            self._fps = float(stream.guessed_rate or stream.average_rate or ASSUMED_FPS)
            self._declared_seconds = _declared_seconds(container)
            self.frame_count = stream.frames or round(self._declared_seconds * self._fps) or None

    def __iter__(self) -> Iterator[Frame]:
        self.close()
        self._pass = self._decode()
        previous_seconds = np.nan
        for _, t_seconds, picture in self._pass:
            yield Frame(self._upright(picture), t_seconds, starts_run=not follows(previous_seconds, t_seconds))
            previous_seconds = t_seconds

    def image_at(self, index: int) -> Image:
        """The frame at an index from 0."""
        if self._recent and self._recent[0].number <= index <= self._recent[-1].number:
            return self._upright(self._recent[index - self._recent[0].number].picture)
        position = self._recent[-1].number if self._recent else -1
        known = bisect_right(self._bookmarks, index, key=lambda bookmark: bookmark.number)
        bookmark = self._bookmarks[known - 1] if known and self._stamps_increase else None
        if index < position:  # A list that went backwards once will again: keep the frames passed on the way.
            picture = self._recent[-1].picture
            self._recent = deque(maxlen=max(1, REWIND_CACHE_PIXELS // (picture.width * picture.height)))
        if self._pass is None or index < position or (bookmark and bookmark.number > position + 1):
            self.close()
            self._pass = self._decode(bookmark)
        for decoded in self._pass:
            self._recent.append(decoded)
            position = decoded.number
            if position == index:
                return self._upright(decoded.picture)
        self.close()
        raise InputError(f"{self._path} has no frame {index}; its last is {position}")

    def close(self) -> None:
        """Let go of the file. A later request opens it again."""
        if self._pass:
            self._pass.close()
        self._pass = None
        self._recent.clear()

    def files(self) -> Iterable[Path]:
        return (self._path,)

    def _open(self) -> InputContainer:
        if not self._path.stat().st_size:
            raise InputError(f"{self._path} is empty")
        try:
            # A playlist can name other addresses, and nothing may reach the network.
            options = {"protocol_whitelist": "file", "max_pixels": str(MAX_PIXELS)}
            container = av.open(f"file:{self._path}", options=options, metadata_errors="replace")
        except PermissionError as error:
            raise InputError(f"{self._path}: {error.strerror}") from error
        except av.FFmpegError as error:
            raise InputError(f"{self._path} is not a video, or is damaged or truncated") from error
        streams = container.streams.video
        if not streams or not streams[0].codec_context or container.format.name == "tty":
            container.close()
            raise InputError(f"{self._path} holds no video that can be decoded")
        decoder = streams[0].codec_context
        if decoder.width * decoder.height > MAX_PIXELS:
            container.close()
            raise InputError(f"{self._path} has more than {MAX_PIXELS:,} pixels in a frame")
        decoder.options = {"max_pixels": str(MAX_PIXELS)}  # A later frame can be larger than the header says.
        return container

    def _upright(self, picture: av.VideoFrame) -> Image:
        try:
            image = self._reformatter.reformat(picture, format="bgr24").to_ndarray()
        except av.FFmpegError as error:
            raise InputError(f"{self._path} has colours that cannot be converted; encode it as plain H.264") from error
        if quarter_turns := round(picture.rotation / 90) % 4:
            import cv2

            turns = (cv2.ROTATE_90_COUNTERCLOCKWISE, cv2.ROTATE_180, cv2.ROTATE_90_CLOCKWISE)
            return cv2.rotate(image, turns[quarter_turns - 1])
        return np.ascontiguousarray(image)

    def _decode(self, start: _Bookmark | None = None) -> Generator[_Decoded]:
        """Every frame from the first, or from a bookmark."""
        with self._open() as container:
            pictures = self._pictures(container, start)
            if start:
                seek_pts = start.pts
                first = next(dropwhile(lambda picture: (picture.pts or 0) < seek_pts, pictures), None)
                if first is None or first.pts != seek_pts or not first.key_frame:
                    self._stamps_increase = False
                    yield from self._decode()
                    return
                pictures = chain([first], pictures)
            yield from self._numbered(container, pictures, start)

    def _numbered(
        self, container: InputContainer, pictures: Iterator[av.VideoFrame], start: _Bookmark | None
    ) -> Iterator[_Decoded]:
        stream = container.streams.video[0]
        tick_seconds = float(stream.time_base or 0)
        # An AVI has slots at a fixed rate, not time stamps, and its slots say nothing of reordered frames.
        has_slots = container.format.name == "avi"
        has_stamps = not (has_slots and stream.codec_context.has_b_frames)
        last: _Decoded | None = None
        for picture in pictures:
            if last is None:
                number, t_seconds = start[:2] if start else (0, 0.0)
            else:
                earlier_pts = last.picture.pts
                ticks = picture.pts - earlier_pts if picture.pts is not None and earlier_pts is not None else 0
                self._stamps_increase &= ticks > 0
                step_seconds = ticks * tick_seconds if ticks > 0 and has_stamps else 1 / self._fps
                number, t_seconds = last.number + 1, last.t_seconds + step_seconds
                if has_slots:  # An empty slot repeats the picture before it, and counts as a frame.
                    for repeat in range(1, round(step_seconds * self._fps)):
                        yield _Decoded(number, last.t_seconds + repeat / self._fps, last.picture)
                        number += 1
            last = _Decoded(number, t_seconds, picture)
            marked = self._bookmarks[-1].number if self._bookmarks else 0
            if picture.key_frame and picture.pts is not None and number >= marked + MIN_FRAMES_BETWEEN_BOOKMARKS:
                self._bookmarks.append(_Bookmark(number, t_seconds, picture.pts))
            yield last
        if last is None:
            raise InputError(f"{self._path} holds no frames")

    def _pictures(self, container: InputContainer, start: _Bookmark | None) -> Iterator[av.VideoFrame]:
        """Decoded pictures in order; an error where the file is damaged or stops short."""
        stream = container.streams.video[0]
        tick_seconds = float(stream.time_base or 0)
        reached_seconds, is_whole = 0.0, True
        try:
            if start:
                container.seek(start.pts, stream=stream)
            for packet in container.demux(stream):
                if packet.is_corrupt:
                    is_whole = False
                    break
                if packet.pts is not None:
                    end_ticks = packet.pts + (packet.duration or 0) - (stream.start_time or 0)
                    reached_seconds = max(reached_seconds, end_ticks * tick_seconds)
                yield from stream.decode(packet)
        except av.FFmpegError:
            is_whole = False
        if not is_whole or reached_seconds < self._declared_seconds - max(MAX_MISSING_SECONDS, 2 / self._fps):
            raise InputError(f"{self._path} is damaged or truncated after {reached_seconds:.1f} s")


def _declared_seconds(container: InputContainer) -> float:
    """How long the header says the video is, or 0 where it does not say."""
    stream = container.streams.video[0]
    tick_seconds = float(stream.time_base or 0)
    if container.format.name == "avi":  # FFmpeg shortens a truncated AVI's duration, but not its count of slots.
        return stream.frames * tick_seconds
    if stream.duration:
        return stream.duration * tick_seconds
    start_seconds = (stream.start_time or 0) * tick_seconds
    try:  # Matroska keeps each track's end in a tag; the file's own duration may be that of a longer sound track.
        hours, minutes, seconds = map(float, stream.metadata.get("DURATION", "").split(":"))
    except ValueError:
        return max(0, (container.duration or 0) / av.time_base - start_seconds) if len(container.streams) == 1 else 0
    return min(3600 * hours + 60 * minutes + seconds, (container.duration or 0) / av.time_base) - start_seconds

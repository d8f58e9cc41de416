"""Frame lists: tables that name pictures or frames of videos, with their times and targets."""

from __future__ import annotations

import math
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gazefinder.errors import InputError
from gazefinder.sources.pictures import is_picture, read_picture
from gazefinder.sources.source import Source
from gazefinder.tables import Row, read_table
from gazefinder.values import Frame, Image, Point, follows

if TYPE_CHECKING:
    from gazefinder.sources.video import VideoSource

FRAME_LIST_SUFFIXES = frozenset({".csv", ".tsv", ".txt"})
MAX_TARGET_OVERSHOOT = 0.5
"""How far off the screen a target may be, as a fraction of it."""
MAX_OPEN_VIDEOS = 8


class _Entry(NamedTuple):
    row: Row
    path: Path
    video_index: int | None
    t_seconds: float
    target: Point | None


class FrameListSource(Source):
    """The frames that a list names. The whole list is checked on opening, so that a mistake costs no waiting."""

    def __init__(self, path: Path, *, need_targets: bool = False) -> None:
        self._path = path
        self._columns = ("file", "x", "y") if need_targets else ("file",)
        self._videos: OrderedDict[Path, VideoSource] = OrderedDict()
        self.frame_count = target_count = 0
        for entry in self._entries():
            self.frame_count += 1
            target_count += entry.target is not None
        if not self.frame_count:
            raise InputError(f"{path} lists no frames")
        if need_targets and not target_count:
            raise InputError(f"{path} has no targets: x and y are empty in every row")

    def __iter__(self) -> Iterator[Frame]:
        previous_video, previous_seconds = None, math.nan
        try:
            for entry in self._entries():
                video = None if entry.video_index is None else entry.path
                starts_run = video != previous_video or not follows(previous_seconds, entry.t_seconds)
                yield Frame(self._image(entry), entry.t_seconds, starts_run, entry.target)
                previous_video, previous_seconds = video, entry.t_seconds
        finally:
            self.close()

    def close(self) -> None:
        while self._videos:
            self._videos.popitem()[1].close()

    def files(self) -> Iterable[Path]:
        return {self._path, *(entry.path for entry in self._entries())}

    def _entries(self) -> Iterator[_Entry]:
        name, path, in_video = None, self._path, False
        for row in read_table(self._path, self._columns):
            if row.text("file") != name:
                name, path = row.text("file"), row.file("file")
                in_video = not is_picture(path)
            video_index = row.whole_number("frame") if in_video else None
            if in_video and video_index is None:
                raise row.error(f"{path.name} is not a picture, so it needs a 'frame': its index in the video, from 0")
            t_seconds = row.number("t")
            yield _Entry(row, path, video_index, math.nan if t_seconds is None else t_seconds, _target(row))

    def _image(self, entry: _Entry) -> Image:
        try:
            if entry.video_index is None:
                return read_picture(entry.path)
            return self._video(entry.path).image_at(entry.video_index)
        except InputError as error:
            raise entry.row.error(str(error)) from error

    def _video(self, path: Path) -> VideoSource:
        if path not in self._videos:
            from gazefinder.sources.video import VideoSource

            if len(self._videos) == MAX_OPEN_VIDEOS:
                self._videos.popitem(last=False)[1].close()
            self._videos[path] = VideoSource(path)
        self._videos.move_to_end(path)
        return self._videos[path]


def _target(row: Row) -> Point | None:
    x, y = row.number("x"), row.number("y")
    if x is None and y is None:
        return None
    if x is None or y is None:
        raise row.error("a target needs both x and y")
    if max(abs(x - 0.5), abs(y - 0.5)) > 0.5 + MAX_TARGET_OVERSHOOT:
        raise row.error(f"the target ({x:g}, {y:g}) looks like pixels; write fractions of the screen, from 0 to 1")
    return x, y

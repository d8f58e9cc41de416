"""Tables of pictures and videos whose eyes are known, and pictures for the trained finders to learn from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np

from gazefinder.errors import InputError
from gazefinder.face.eyes import locate_eyes
from gazefinder.finders.labelled import Labelled
from gazefinder.finders.protocol import eye_distance, parse_box
from gazefinder.rectangles import Box
from gazefinder.sources.frame_list import FRAME_LIST_SUFFIXES
from gazefinder.sources.opening import open_source
from gazefinder.sources.pictures import is_picture
from gazefinder.tables import read_table
from gazefinder.values import Floats

EYE_COLUMNS = ("right_x", "right_y", "left_x", "left_y")
MAX_ROWS = 200_000
MAX_PICTURES = 10_000
VIDEO_STRIDE = 10
"""Neighbouring frames of a video teach the same, so training takes every tenth."""


@dataclass
class LabelledFile:
    """A picture or a video, with its eyes (2, 2) in picture order for one or more frames."""

    path: Path
    person: str = ""
    box: Box | None = None
    eyes_by_frame: dict[int, Floats] = field(default_factory=dict)

    def eyes_near(self, frame: int) -> Floats:
        return self.eyes_by_frame[min(self.eyes_by_frame, key=lambda labelled: abs(labelled - frame))]

    def examples(self) -> Iterator[Labelled]:
        due = 0
        with open_source(self.path) as source:
            for index, frame in enumerate(islice(source, max(self.eyes_by_frame) + 1)):
                if index >= due and index in self.eyes_by_frame and frame.image is not None:
                    if np.any(self.eyes_by_frame[index] > frame.image.shape[1::-1]):
                        raise InputError(f"the eyes labelled for {self.path} lie outside it")
                    due = index + VIDEO_STRIDE
                    yield Labelled.of(frame.image, self.eyes_by_frame[index])


def read_labels(path: Path) -> list[LabelledFile]:
    """Reads `file,left_x,left_y,right_x,right_y`, and `frame`, `person` and `box` where they are given."""
    files: dict[Path, LabelledFile] = {}
    for count, row in enumerate(read_table(path, ("file", *EYE_COLUMNS[2:], *EYE_COLUMNS[:2]))):
        if count == MAX_ROWS:
            raise InputError(f"{path} has more than {MAX_ROWS:,} rows; split it")
        eyes_px = np.array([row.required_number(column) for column in EYE_COLUMNS]).reshape(2, 2)
        if eyes_px.min() < 0 or eye_distance(eyes_px) < 4:
            raise row.error("the eyes must be in pixels from the top left, and at least 4 apart")
        if eyes_px[0, 0] >= eyes_px[1, 0]:
            raise row.error("left_x is not above right_x; left means the person's own left, on the picture's right")
        try:
            box = parse_box(row.text("box")) if row.text("box") else None
        except InputError as error:
            raise row.error(str(error)) from None
        file, frame = row.file("file"), row.whole_number("frame") or 0
        labelled = files.setdefault(file, LabelledFile(file, row.text("person").casefold(), box))
        if not np.array_equal(labelled.eyes_by_frame.setdefault(frame, eyes_px), eyes_px):
            raise row.error(f"{file.name} already has other eyes in an earlier row; a video's rows need a frame column")
    if not files:
        raise InputError(f"{path} has no rows")
    return list(files.values())


def pictures_in(path: Path) -> list[Path]:
    """A folder's pictures, or else the path itself."""
    if not path.is_dir():
        return [path]
    if not (pictures := sorted(filter(is_picture, path.iterdir()))):
        raise InputError(f"there are no pictures in {path}")
    return pictures


def read_examples(paths: Iterable[Path]) -> Iterator[Labelled]:
    """From label files as they are; from pictures, folders and videos, labelled by the landmark finder."""
    for given in paths:
        for path in pictures_in(given):
            if path.suffix.lower() in FRAME_LIST_SUFFIXES:
                for file in read_labels(path):
                    yield from file.examples()
                continue
            with open_source(path) as source:
                for frame in islice(source, 0, None, VIDEO_STRIDE):
                    if frame.image is not None and (eyes_px := locate_eyes(frame.image)) is not None:
                        yield Labelled.of(frame.image, eyes_px)


def within_limit(examples: Iterable[Labelled], already: int = 0) -> list[Labelled]:
    kept = list(islice(examples, MAX_PICTURES - already + 1))
    if already + len(kept) > MAX_PICTURES:
        raise InputError(f"there are more than {MAX_PICTURES:,} pictures to train on; give fewer")
    return kept

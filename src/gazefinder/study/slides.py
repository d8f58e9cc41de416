"""Which pictures a study shows, in which order, and for how long."""

import mimetypes
import random
import re
from pathlib import Path
from typing import NamedTuple

import cv2

from gazefinder.calibration.live.view import Picture
from gazefinder.errors import InputError
from gazefinder.face.images import to_bgr
from gazefinder.sources.pictures import is_picture, read_picture
from gazefinder.tables import folded, read_table
from gazefinder.values import Screen

MAX_SLIDES = 10_000
SECONDS_RANGE = (0.05, 86_400.0)
SECONDS_RULE = "it must be from {:g} to {:g} seconds".format(*SECONDS_RANGE)


class Slide(NamedTuple):
    path: Path
    seconds: float


def _counting_order(path: Path) -> tuple[list[str], str]:
    """2.png comes before 10.png."""
    return [
        part.zfill(20) if part.isdigit() else part for part in re.split(r"([0-9]+)", path.name.casefold())
    ], path.name


def _is_duration(seconds: float) -> bool:
    return SECONDS_RANGE[0] <= seconds <= SECONDS_RANGE[1]


def list_slides(folder: Path, seconds: float, durations: Path | None = None, seed: int | None = None) -> list[Slide]:
    """A folder's pictures by name, or shuffled by a seed. A table with `file` and `seconds` sets single durations."""
    if not _is_duration(seconds):
        raise InputError(f"a picture's time is {seconds:g}; {SECONDS_RULE}")
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder of pictures")
    # Names with a dot in front are the system's, such as the ._name.jpg that macOS leaves on a stick.
    files = [path for path in folder.iterdir() if path.is_file() and path.name[0] != "."]
    paths = [path for path in files if is_picture(path)]
    for path in sorted({*files} - {*paths}):  # A stimulus that is passed over in silence would spoil a study.
        if (mimetypes.guess_type(path)[0] or "").startswith(("image/", "video/")):
            raise InputError(f"{path} cannot be shown; save it as PNG or JPEG, or move it out of the folder")
    if not 0 < len(paths) <= MAX_SLIDES:
        raise InputError(f"{folder} has {len(paths)} pictures; it must have from 1 to {MAX_SLIDES:,}")
    own_seconds = _read_durations(durations, folder, paths) if durations else {}
    slides = [Slide(path, own_seconds.get(path, seconds)) for path in sorted(paths, key=_counting_order)]
    if seed is None:
        return slides
    # Of Python's random methods, only this one is promised to give the same numbers in every version.
    rng = random.Random(seed)
    return sorted(slides, key=lambda _slide: rng.random())


def _read_durations(table: Path, folder: Path, paths: list[Path]) -> dict[Path, float]:
    by_name = {folded(path.name): path for path in paths}
    durations: dict[Path, float] = {}
    for row in read_table(table, ("file", "seconds")):
        name, seconds = row.required_text("file"), row.required_number("seconds")
        path = by_name.get(folded(name))
        if path is None:
            raise row.error(f"there is no picture {name!r} in {folder}")
        if not _is_duration(seconds):
            raise row.error(f"the time is {seconds:g}; {SECONDS_RULE}")
        if durations.setdefault(path, seconds) != seconds:
            raise row.error(f"{name!r} already has another time")
    return durations


def load_slide(path: Path, screen: Screen) -> Picture:
    """The picture, as large as fits the screen with its proportions kept, in the middle."""
    image = to_bgr(read_picture(path, on_white=True, enough_px=max(screen.width_px, screen.height_px)))
    scale = min(screen.width_px / image.shape[1], screen.height_px / image.shape[0])
    width, height = (max(round(side * scale), 1) for side in image.shape[1::-1])
    left, top = (screen.width_px - width) // 2, (screen.height_px - height) // 2
    box = (
        left / screen.width_px,
        top / screen.height_px,
        (left + width) / screen.width_px,
        (top + height) / screen.height_px,
    )
    return Picture(
        cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC), box
    )

"""Reading what was recorded: a recording's folder, or a bare gaze file in the same shape."""

import json
import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gazefinder.errors import InputError
from gazefinder.line_log import read_whole_lines
from gazefinder.outputs.gaze_file import Gaze, json_rows, parse_gaze, read_gaze
from gazefinder.outputs.recording import (
    ABOUT_FILE,
    EVENTS_FILE,
    FORMAT_NAME,
    FORMAT_VERSION,
    GAZE_FILE,
    STIMULI_FOLDER,
)
from gazefinder.tables import Row
from gazefinder.values import Point, Screen

MAX_ABOUT_BYTES = 1_000_000


class Marker(NamedTuple):
    t_seconds: float
    text: str


class Presentation(NamedTuple):
    """One showing of a stimulus. `box` is its left, top, right and bottom, in fractions of the screen."""

    name: str
    start_seconds: float
    end_seconds: float
    box: tuple[float, float, float, float]


class ValidationTarget(NamedTuple):
    """A span in which the eyes should have rested on a target."""

    phase: str
    target: Point
    start_seconds: float
    end_seconds: float


@dataclass(frozen=True, slots=True, eq=False)
class Recording:
    """Gaze with what is known about it. Times are seconds on the recording's own clock."""

    path: Path
    gaze: Gaze
    screen: Screen | None = None
    markers: tuple[Marker, ...] = ()
    presentations: tuple[Presentation, ...] = ()
    validation_targets: tuple[ValidationTarget, ...] = ()
    software_version: str | None = None
    profile_identity: str | None = None
    lag_seconds: float | None = None
    smoothed: bool | None = None
    started_utc: str | None = None
    finished: bool = True
    """False where a kill, a crash or a full disk cut it short."""
    details: dict[str, Any] = field(default_factory=dict)

    def picture_of(self, stimulus: str) -> Path | None:
        """The recording's copy of a stimulus, if it has one."""
        folder = self.path.resolve() / STIMULI_FOLDER
        with suppress(OSError, RuntimeError, ValueError):
            picture = (folder / stimulus).resolve()
            # Only the folder's own files: a recording from someone else must not pull other files into a report.
            if picture.parent == folder and picture.is_file():
                return picture
        return None

    def files(self) -> list[Path]:
        """What must not be written over."""
        return list(self.path.rglob("*")) if self.path.is_dir() else [self.path]

    def between(self, start_seconds: float, end_seconds: float) -> Gaze:
        """The samples from one time up to, but not at, another. The times must be in order: see `check_times`."""
        first, last = np.searchsorted(self.gaze.t_seconds, (start_seconds, end_seconds))
        return self.gaze[first:last]

    def check_times(self) -> None:
        """Stop unless there are samples, each with a time, in order."""
        t_seconds = self.gaze.t_seconds
        if np.isnan(t_seconds).any():
            raise InputError(f"{self.path} has samples with no time; give the frame list a 't' column and track again")
        if len(backwards := np.flatnonzero(np.diff(t_seconds) < 0)):
            before, after = t_seconds[backwards[0] : backwards[0] + 2]
            raise InputError(f"{self.path}: time goes back from {before:g} to {after:g} s; give each run its own file")
        if len(t_seconds) < 2 or t_seconds[0] == t_seconds[-1]:
            raise InputError(f"{self.path} has too few samples: it needs two at different times")


def read_recording(path: str | PathLike[str]) -> Recording:
    """A recording's folder, or a gaze file, which gives a recording with nothing but gaze."""
    path = Path(path)
    if path.name == ABOUT_FILE and path.is_file():
        path = path.parent
    if not path.is_dir():
        return Recording(path, read_gaze(path))
    about = _read_about(path)
    gaze = parse_gaze(read_whole_lines(path / GAZE_FILE), path / GAZE_FILE)
    return _with_events(Recording(path, gaze, **about))


def _read_about(folder: Path) -> dict[str, Any]:
    path = folder / ABOUT_FILE
    if not path.is_file():
        raise InputError(f"{folder} is not a recording: it has no {ABOUT_FILE}")
    with path.open("rb") as file:
        text = file.read(MAX_ABOUT_BYTES)
    try:
        about = json.loads(text)
        if about["format"] != FORMAT_NAME:
            raise ValueError
        if about["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{folder} is a recording of format {about['format_version']}, and this gazefinder reads up to "
                f"{FORMAT_VERSION}; upgrade gazefinder"
            )
        try:
            screen = Screen(**about["screen"])
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        return {
            "screen": screen,
            "software_version": str(about["software_version"]),
            "profile_identity": None if about["profile_identity"] is None else str(about["profile_identity"]),
            "lag_seconds": None if about["lag_seconds"] is None else float(about["lag_seconds"]),
            "smoothed": bool(about["smoothed"]),
            "details": dict(about["details"]),
        }
    except (KeyError, OverflowError, RecursionError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged, or is not a gazefinder recording") from error


def _with_events(recording: Recording) -> Recording:
    markers: list[Marker] = []
    targets: list[ValidationTarget] = []
    changes: list[tuple[float, Presentation | None]] = []
    started_utc, finished = None, False
    path = recording.path / EVENTS_FILE
    for row in json_rows(read_whole_lines(path), path):
        match row.text("event"):
            case "start":
                started_utc = row.text("utc")
            case "end":
                finished = True
            case "marker":
                markers.append(Marker(row.required_number("t"), row.cells.get("text", "")))
            case "stimulus_on":
                changes.append((row.required_number("t"), _presentation(row)))
            case "stimulus_off":
                changes.append((row.required_number("t"), None))
            case "validation":
                start, end, x, y = map(row.required_number, ("t", "end", "x", "y"))
                targets.append(ValidationTarget(row.required_text("phase"), (x, y), start, max(start, end)))
    changes.sort(key=lambda change: change[0])
    last_seconds = float(np.fmax.reduce(recording.gaze.t_seconds, initial=-math.inf))
    ends = [t_seconds for t_seconds, _ in changes[1:]] + [last_seconds]
    presentations = (
        shown._replace(end_seconds=max(start, end)) for (start, shown), end in zip(changes, ends, strict=False) if shown
    )
    return replace(
        recording,
        markers=tuple(sorted(markers, key=lambda marker: marker.t_seconds)),
        presentations=tuple(presentations),
        validation_targets=tuple(targets),
        started_utc=started_utc,
        finished=finished,
    )


def _presentation(row: Row) -> Presentation:
    t_seconds, left, top, right, bottom = map(row.required_number, ("t", "left", "top", "right", "bottom"))
    if not (-10 < left < right < 10 and -10 < top < bottom < 10):
        raise row.error("the stimulus's box is not left, top, right and bottom in fractions of the screen")
    return Presentation(row.cells.get("name", ""), t_seconds, t_seconds, (left, top, right, bottom))


def find_recordings(paths: Iterable[str | PathLike[str]]) -> list[Path]:
    """The same paths, with a plain folder replaced by the recordings in it or, if it has none, by its gaze files."""
    found = []
    for path in map(Path, paths):
        if not path.is_dir() or (path / ABOUT_FILE).exists():
            found.append(path)
            continue
        inside = [about.parent for about in path.glob(f"*/{ABOUT_FILE}")]
        inside = inside or [file for file in path.glob("[!.]*") if file.suffix.lower() in (".csv", ".jsonl")]
        if not inside:
            raise InputError(f"{path} holds no recording and no gaze file")
        found += sorted(inside)
    return found

"""Gaze files: one row a frame, as CSV or JSON Lines."""

import json
import math
import sys
from array import array
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain
from os import PathLike
from pathlib import Path
from types import TracebackType
from typing import BinaryIO, Self

import numpy as np
from numpy.typing import NDArray

from gazefinder.errors import InputError
from gazefinder.files import replace_atomically
from gazefinder.tables import Row, parse_table, read_lines
from gazefinder.values import Floats, GazeSample, HeadPose, Status

HEAD_COLUMNS = ("yaw_deg", "pitch_deg", "roll_deg", "head_x_mm", "head_y_mm", "head_z_mm")
COLUMNS = ("t", "x", "y", "status", "confidence", *HEAD_COLUMNS)
CSV_HEADER = ",".join(COLUMNS) + "\n"
FORMATS = ("csv", "jsonl")
STANDARD_OUTPUT = "-"
MAX_SCREENS_AWAY = 10
"""A point further than this from the screen is not in fractions of it."""

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_NO_HEAD = (None,) * len(HEAD_COLUMNS)
_STATUSES = np.array(list(Status), dtype=object)
_STATUS_CODES = {status.value: code for code, status in enumerate(Status)}


def _rounded(value: float | None, digits: int) -> float | None:
    return round(float(value), digits) if value is not None and math.isfinite(value) else None


def _cells(sample: GazeSample) -> tuple[float | str | None, ...]:
    x, y = (sample.x, sample.y) if sample.status == Status.OK else (None, None)
    head = (_rounded(value, 2) for value in sample.head or _NO_HEAD)
    t_seconds, confidence = _rounded(sample.t_seconds, 6), _rounded(sample.confidence, 3)
    return t_seconds, _rounded(x, 6), _rounded(y, 6), str(sample.status), confidence, *head


def csv_line(sample: GazeSample) -> str:
    return ",".join("" if cell is None else str(cell) for cell in _cells(sample)) + "\n"


def json_line(sample: GazeSample) -> str:
    return json.dumps(dict(zip(COLUMNS, _cells(sample), strict=True))) + "\n"


class GazeWriter:
    """Writes samples, inside a `with` block, to a file or to standard output ("-").

    The format follows the suffix unless it is given. A file appears under its name when the block ends, also by
    Ctrl-C; after any other failure, whatever had that name before is still there.
    """

    def __init__(self, path: str | PathLike[str], format: str | None = None) -> None:
        self._path = None if path == STANDARD_OUTPUT else Path(path)
        format = format.lower() if format else "jsonl" if Path(path).suffix.lower() in _JSON_SUFFIXES else "csv"
        if format not in FORMATS:
            raise InputError(f"the format is {format!r}; choose {' or '.join(FORMATS)}")
        self._header, self._line = (CSV_HEADER, csv_line) if format == "csv" else ("", json_line)
        self._stack = ExitStack()
        self._file: BinaryIO
        self.sample_count = 0

    def __enter__(self) -> Self:
        self._file = self._stack.enter_context(replace_atomically(self._path)) if self._path else sys.stdout.buffer
        self._has_waiting_reader = not (self._path and self._file.seekable())
        self._file.write(self._header.encode())
        return self

    def write(self, sample: GazeSample) -> None:
        self._file.write(self._line(sample).encode())  # One call a row, so that Ctrl-C cannot split one.
        self.sample_count += 1
        if self._has_waiting_reader:
            self._file.flush()

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        would_only_erase = not self.sample_count and self._path and self._path.exists()
        if isinstance(error, KeyboardInterrupt) and not would_only_erase:
            self._stack.close()
        else:
            self._stack.__exit__(kind, error, traceback)


@dataclass(frozen=True, slots=True, eq=False)
class Gaze:
    """Samples as columns, with NaN for what is missing. Iterating gives `GazeSample`s; a slice or mask gives a part."""

    t_seconds: Floats
    points: Floats
    """(samples, 2), in fractions of the screen; NaN unless the status is `ok`."""
    status: NDArray[np.object_]
    confidence: Floats
    head: Floats
    """(samples, 6), in the order of `HeadPose`."""

    def __len__(self) -> int:
        return len(self.t_seconds)

    def __getitem__(self, part: slice | NDArray[np.bool_] | NDArray[np.intp]) -> "Gaze":
        return Gaze(self.t_seconds[part], self.points[part], self.status[part], self.confidence[part], self.head[part])

    def typical_interval_seconds(self) -> float:
        intervals = np.diff(self.t_seconds)
        return float(np.median(intervals[intervals > 0])) if intervals.any() else math.nan

    def __iter__(self) -> Iterator[GazeSample]:
        for start in range(0, len(self), 4096):  # Lists are quick to walk but large, so make them in pieces.
            part = self[start : start + 4096]
            columns = (part.t_seconds, part.points, part.status, part.confidence, part.head)
            for t_seconds, (x, y), status, confidence, head in zip(*(c.tolist() for c in columns), strict=True):
                x, y = (None, None) if math.isnan(x) else (x, y)
                yield GazeSample(t_seconds, status, x, y, confidence, None if math.isnan(head[0]) else HeadPose(*head))


def read_gaze(path: str | PathLike[str]) -> Gaze:
    """A gaze file of either format."""
    gaze = parse_gaze(read_lines(Path(path)), Path(path))
    if not len(gaze):
        raise InputError(f"{path} holds no samples")
    return gaze


def parse_gaze(lines: Iterator[str], path: Path) -> Gaze:
    """The samples in lines that come from `path`."""
    first = next(lines, "")
    lines = chain([first], lines)
    is_json = first.lstrip().startswith("{") or path.suffix.lower() in _JSON_SUFFIXES
    numbers: array[float] = array("d")
    codes = bytearray()
    for row in json_rows(lines, path) if is_json else parse_table(lines, path, COLUMNS[:4]):
        status = row.text("status").lower().replace(" ", "_")
        if status not in _STATUS_CODES:
            raise row.error(f"status is {row.text('status')[:40]!r}; it must be one of {', '.join(Status)}")
        codes.append(_STATUS_CODES[status])
        x = y = None
        if status == Status.OK:
            x, y = row.required_number("x"), row.required_number("y")
            if max(abs(x), abs(y)) > MAX_SCREENS_AWAY:
                raise row.error(f"the point ({x:g}, {y:g}) looks like pixels; write fractions of the screen")
        if (confidence := row.number("confidence")) is None:
            confidence = float(status == Status.OK)
        values = (row.number("t"), x, y, confidence, *map(row.number, HEAD_COLUMNS))
        numbers.extend([math.nan if value is None else value for value in values])
    table = np.frombuffer(numbers).reshape(-1, 4 + len(HEAD_COLUMNS))
    return Gaze(table[:, 0], table[:, 1:3], _STATUSES[np.frombuffer(codes, np.uint8)], table[:, 3], table[:, 4:])


def json_rows(lines: Iterable[str], path: Path) -> Iterator[Row]:
    """Flat JSON objects, one a line, as rows of a table."""
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            fields = json.loads(line, parse_float=str, parse_int=str)
            yield Row(path, number, {key.lower(): str(value) for key, value in fields.items() if value is not None})
        except (AttributeError, RecursionError, ValueError):
            raise InputError(
                f"{path}, line {number}: not a whole JSON object; JSON Lines has one on each line"
            ) from None

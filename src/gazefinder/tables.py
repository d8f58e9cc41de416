"""Tables as people and spreadsheets save them, and tables that are safe to open in a spreadsheet."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from pathlib import Path

from gazefinder.errors import InputError

SEPARATORS = ",;\t|"
MAX_LINE_CHARACTERS = 100_000
MAX_LINES = 10_000_000
MAX_BYTES = 2 * 10**9
MAX_LINES_ABOVE_HEADER = 50
MAX_MAGNITUDE = 1e15

_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_MAYBE_POINTED_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")
_WHOLE_NUMBER = re.compile(r"(\d{1,15})(?:[.,]0{1,2})?")
_FORMULA_START = ("=", "+", "-", "@")


@dataclass(slots=True)
class Row:
    """One row of a table. A column that the table lacks reads as an empty cell."""

    path: Path
    line: int
    cells: dict[str, str]
    marks_seen: dict[str, str] | None = None
    """An example of each mark in the table's numbers so far, where semicolons say that it may use decimal commas."""

    def error(self, problem: str) -> InputError:
        """An error to raise, which names this row."""
        return InputError(f"{self.path}, line {self.line}: {problem}")

    def text(self, column: str) -> str:
        return self.cells.get(column, "").strip()

    def required_text(self, column: str) -> str:
        if not (text := self.text(column)):
            raise self.error(f"{column} is empty")
        return text

    def number(self, column: str) -> float | None:
        """A finite number, or None for an empty cell and for the ways that R, pandas and BIDS write one."""
        text = self.cells.get(column)
        if not text:
            return None
        try:
            value = float(text)
        except ValueError:
            value = self._spreadsheet_number(column)
        if self.marks_seen is not None:
            self._refuse_mixed_marks(text.strip(), self.marks_seen)
        if -MAX_MAGNITUDE < value < MAX_MAGNITUDE:
            return value
        if math.isnan(value):
            return None
        raise self.error(f"{column} is {text[:40]!r}, which is too large")

    def required_number(self, column: str) -> float:
        if (value := self.number(column)) is None:
            raise self.error(f"{column} is empty")
        return value

    def whole_number(self, column: str) -> int | None:
        """A count from 0, or None for an empty cell."""
        if self.number(column) is None:
            return None
        if not (match := _WHOLE_NUMBER.fullmatch(self.text(column))):
            raise self.error(f"{column} is {self.text(column)[:40]!r}; write a whole number from 0, in digits alone")
        return int(match[1])

    def file(self, column: str) -> Path:
        """An existing file, named relative to the table."""
        name = self.required_text(column).replace("\\", "/")
        try:
            # macOS spells an accent as two characters where other systems use one.
            for spelling in (name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)):
                if (path := self.path.parent / spelling).is_file():
                    return path
        except OSError as error:
            raise self.error(f"{name[:200]!r}: {error.strerror}") from error
        raise self.error(f"there is no file {str(self.path.parent / name)[:400]!r}")

    def _refuse_mixed_marks(self, text: str, seen: dict[str, str]) -> None:
        if "," in text or _MAYBE_POINTED_THOUSANDS.fullmatch(text):
            seen["," if "," in text else "."] = text
        if len(seen) == 2:
            raise self.error(f"{seen['.']!r} could mean two numbers beside {seen[',']!r}; use one decimal mark only")

    def _spreadsheet_number(self, column: str) -> float:
        text = self.text(column).replace("\N{MINUS SIGN}", "-")
        if text.casefold() in ("", "na", "n/a"):
            return math.nan
        # Spreadsheets separate by semicolons exactly where the comma is the decimal mark.
        if self.marks_seen is None and _MAYBE_THOUSANDS.fullmatch(text):
            raise self.error(f"{column} is {text!r}, which could mean two numbers; use a decimal point and no commas")
        try:
            return float(text.replace(",", "."))
        except ValueError:
            raise self.error(f"{column} is {text[:40]!r}, which is not a plain number") from None


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a UTF-8 file, with their endings, within the limits of size."""
    too_large = InputError(f"{path} has more than {MAX_LINES:,} lines or {MAX_BYTES // 10**9} GB; split it")
    size_bytes = path.stat().st_size
    if size_bytes > MAX_BYTES or (size_bytes > MAX_LINES and _count_lines(path) > MAX_LINES):
        raise too_large
    with path.open(encoding="utf-8-sig", newline="") as file:
        try:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS), ""), 1):
                if len(line) == MAX_LINE_CHARACTERS:
                    raise InputError(f"{path}, line {number}: longer than {MAX_LINE_CHARACTERS:,} characters")
                if number > MAX_LINES:  # A pipe cannot be counted beforehand.
                    raise too_large
                yield line
        except UnicodeDecodeError:
            raise InputError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from None


def _count_lines(path: Path) -> int:
    with path.open("rb") as file:
        return sum(block.count(b"\n") for block in iter(lambda: file.read(2**20), b""))


def read_table(path: str | PathLike[str], required: Sequence[str]) -> Iterator[Row]:
    """The rows of a CSV file whose header has the `required` columns, one at a time.

    Column names are matched in lower case, with underscores for spaces and hyphens. Titles above the header, empty
    rows and repeats of the header are passed over.
    """
    return parse_table(read_lines(Path(path)), Path(path), required)


def parse_table(lines: Iterator[str], path: Path, required: Sequence[str]) -> Iterator[Row]:
    """As `read_table`, for lines that come from `path`."""
    header_line, separator, columns = _find_header(lines, path, required)
    key_column = required[0]
    marks_seen: dict[str, str] | None = {} if separator == ";" else None
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            if not "".join(cells).strip():
                continue
            row = Row(path, header_line + reader.line_num, dict(zip(columns, cells, strict=False)), marks_seen)
            if len(cells) > len(columns) and "".join(cells[len(columns) :]).strip():
                raise row.error(f"{len(cells)} cells under a header of {len(columns)}; quote cells with {separator!r}")
            if row.text(key_column).casefold() != key_column or _column_names(cells)[: len(columns)] != columns:
                yield row
    except csv.Error as error:
        raise InputError(f"{path}, line {header_line + reader.line_num}: broken quotes ({error})") from None


def _column_names(cells: Sequence[str]) -> list[str]:
    return [re.sub(r"[\s-]+", "_", cell.strip().strip("\ufeff").casefold()) for cell in cells]


def _find_header(lines: Iterator[str], path: Path, required: Sequence[str]) -> tuple[int, str, list[str]]:
    """The header's line number, separator and column names."""
    closest: tuple[int, int, list[str]] = (0, 0, [])
    for number, line in enumerate(islice(lines, MAX_LINES_ABOVE_HEADER + 1), 1):
        for separator in SEPARATORS:
            columns = _column_names(next(csv.reader([line], delimiter=separator, skipinitialspace=True), []))
            while columns and not columns[-1]:
                columns.pop()
            found = sum(name in columns for name in required)
            if found == len(required):
                named = [name for name in columns if name]
                if len(set(named)) < len(named):
                    raise InputError(f"{path}, line {number}: two columns have the same name")
                return number, separator, columns
            if (found, len(columns)) > closest[:2]:
                closest = found, len(columns), columns
    if not closest[2]:
        raise InputError(f"{path} is empty")
    missing = ", ".join(repr(name) for name in required if name not in closest[2])
    raise InputError(f"{path} has no column {missing}; its header needs {', '.join(required)}")


def folded(name: str) -> str:
    """A name for comparing, in any letter case and with its accents spelled either way."""
    return unicodedata.normalize("NFC", name).casefold()


def safe_cell(value: object) -> str:
    """A value as a cell. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(value, str):
        return f"'{value}" if value.lstrip().startswith(_FORMULA_START) or value.startswith(("\t", "\r")) else value
    if isinstance(value, float):
        return str(round(float(value), 6)) if math.isfinite(value) else ""
    return "" if value is None else str(value)


def format_rows(rows: Iterable[Iterable[object]], separator: str = ",") -> str:
    """Rows as CSV text that is safe in a spreadsheet. None and NaN are empty cells."""
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(map(safe_cell, row) for row in rows)
    return text.getvalue()

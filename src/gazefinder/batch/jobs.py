"""The table of participants, and what is to be done and was done for each."""

import json
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, NamedTuple

from gazefinder import __version__
from gazefinder.errors import InputError
from gazefinder.tables import Row, read_table
from gazefinder.values import Screen

COLUMNS = ("participant", "calibration", "video")
MAX_PARTICIPANTS = 100_000
STATE_FOLDER = ".finished"

_FILE_STEM = re.compile(r'\w[^<>:"/\\|?*]{0,49}')


@dataclass(frozen=True)
class Outcome:
    """How one participant went: `done`, `kept` from an earlier run, or `failed` with a `problem`."""

    participant: str
    status: str
    verdict: str | None = None
    error_px: float | None = None
    error_deg: float | None = None
    frames: int | None = None
    data_loss_percent: float | None = None
    problem: str | None = None

    def summary(self) -> str:
        if self.problem:
            return f"{self.participant}: failed: {self.problem}"
        return (
            f"{self.participant}: {self.status}; calibration {self.verdict} ({self.error_px:.0f} px), "
            f"{self.frames} frames, {self.data_loss_percent:.0f}% with no point"
        )


class Job(NamedTuple):
    """One participant's work, in values that JSON can carry to another process."""

    participant: str
    calibration: str
    video: str
    screen: dict[str, Any]
    model: str
    finder: str
    smoothing: bool
    out: str

    @property
    def gaze_path(self) -> Path:
        return Path(self.out, "gaze", f"{self.participant}.csv")

    @property
    def profile_path(self) -> Path:
        return Path(self.out, "profiles", f"{self.participant}.profile")

    @property
    def state_path(self) -> Path:
        return Path(self.out, STATE_FOLDER, f"{self.participant}.json")

    def fingerprint(self, files: Iterable[Path]) -> dict[str, Any]:
        """What the results depend on, given the files read. Where any of it changes, they are made again."""
        stamps = {str(path): [(stat := path.stat()).st_size, int(stat.st_mtime)] for path in files}
        return {"software": __version__, "job": list(self._replace(out="")), "files": stamps}

    def earlier_outcome(self) -> Outcome | None:
        with suppress(KeyError, OSError, TypeError, ValueError):
            state = json.loads(self.state_path.read_bytes())
            is_unchanged = state["fingerprint"] == self.fingerprint(map(Path, state["fingerprint"]["files"]))
            if is_unchanged and self.gaze_path.exists() and self.profile_path.exists():
                return Outcome(**{**state["outcome"], "status": "kept"})
        return None


def read_jobs(
    table: Path, out: Path, screen: Screen | None, model: str, finder: str, smoothing: bool
) -> list[Job | Outcome]:
    """A job for each row, or a failure where the row's files or screen are wrong."""
    jobs: dict[str, Job | Outcome] = {}
    for row in read_table(table, COLUMNS):
        name = unicodedata.normalize("NFC", row.required_text("participant"))
        if not (_FILE_STEM.fullmatch(name) and name.isprintable()):
            raise row.error(f"{name[:80]!r} cannot name a file; use up to 50 letters, digits, spaces, _ and -")
        if name.casefold() in jobs:
            raise row.error(f"{name!r} is there twice; give each row its own name")
        if len(jobs) == MAX_PARTICIPANTS:
            raise row.error(f"more than {MAX_PARTICIPANTS:,} participants")
        if screen is None and "width_px" not in row.cells and not jobs:
            raise InputError("the screen is not known; give --screen, or the columns width_px and height_px")
        try:
            calibration, video = (str(row.file(column).absolute()) for column in COLUMNS[1:])
            own_screen = asdict(_screen(row, screen))
            jobs[name.casefold()] = Job(
                name, calibration, video, own_screen, model, finder, smoothing, str(out.absolute())
            )
        except InputError as error:
            jobs[name.casefold()] = Outcome(name, "failed", problem=str(error))
    if not jobs:
        raise InputError(f"{table} lists no participants")
    return list(jobs.values())


def _screen(row: Row, shared: Screen | None) -> Screen:
    sizes: dict[str, Any] = asdict(shared) if shared else {"width_px": None, "height_px": None}
    for name in (field.name for field in fields(Screen)):
        if (value := row.whole_number(name) if name.endswith("_px") else row.number(name)) is not None:
            sizes[name] = value
    return Screen(**sizes)

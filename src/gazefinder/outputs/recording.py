"""Writing a recording: a folder with gaze, markers, stimuli and validations on one clock.

`outputs.recorded` reads it back.
"""

from __future__ import annotations

import json
import math
import shutil
import threading
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import asdict, replace
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from gazefinder import __version__
from gazefinder.errors import InputError
from gazefinder.files import replace_atomically
from gazefinder.line_log import LineLog
from gazefinder.outputs.gaze_file import CSV_HEADER, csv_line
from gazefinder.values import Frame, GazeSample, Point, Screen

if TYPE_CHECKING:
    from gazefinder.calibration.profile import Profile
    from gazefinder.sources.recorder import VideoRecorder

FORMAT_NAME = "gazefinder recording"
FORMAT_VERSION = 1
ABOUT_FILE, GAZE_FILE, EVENTS_FILE = "recording.json", "gaze.csv", "events.jsonl"
STIMULI_FOLDER, CAMERA_FOLDER = "stimuli", "camera"
MAX_MARKER_CHARACTERS = 4096
WHOLE_SCREEN = (0.0, 0.0, 1.0, 1.0)


def refuse_used_folder(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already exists; a recording needs a new or empty folder")


class RecordingWriter:
    """Makes a recording in a new or empty folder. Use it in a `with` block; any thread may add to it.

    Give every time on the samples' clock, which for a camera is `time.perf_counter`. The first time given becomes the
    recording's zero. `smoothed` says whether the samples are; `details` is any more JSON to keep, such as a seed.
    """

    def __init__(
        self,
        folder: str | PathLike[str],
        screen: Screen,
        profile: Profile | None = None,
        *,
        smoothed: bool = False,
        keep_video: bool = False,
        details: Mapping[str, Any] | None = None,
    ) -> None:
        self.folder = Path(folder)
        self.sample_count = 0
        self._zero_seconds: float | None = None
        self._zero_lock = threading.Lock()
        self._stimuli: dict[str, Path] = {}
        self._video: VideoRecorder | None = None
        about = {
            "format": FORMAT_NAME,
            "format_version": FORMAT_VERSION,
            "software_version": __version__,
            "screen": asdict(screen),
            "profile_identity": profile.identity if profile else None,
            "lag_seconds": profile.lag_seconds if profile else None,
            "smoothed": smoothed,
            "details": dict(details or {}),
        }
        about_json = json.dumps(about, indent=2)
        refuse_used_folder(self.folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            self._gaze = LineLog(self.folder / GAZE_FILE)
            stack.callback(self._gaze.close)
            self._gaze.append(CSV_HEADER)
            self._events = LineLog(self.folder / EVENTS_FILE)
            stack.callback(self._events.close)
            if keep_video:
                from gazefinder.sources.recorder import VideoRecorder

                self._video = stack.enter_context(VideoRecorder(self.folder / CAMERA_FOLDER))
            with replace_atomically(self.folder / ABOUT_FILE) as file:  # Last: with it, the folder is a recording.
                file.write(about_json.encode())
            self._open_files: ExitStack | None = stack.pop_all()

    def write(self, sample: GazeSample) -> None:
        self._gaze.append(csv_line(replace(sample, t_seconds=self._since_zero(sample.t_seconds))))
        self.sample_count += 1

    def write_frame(self, frame: Frame) -> None:
        """Keep a camera frame if `keep_video` was asked for, and otherwise do nothing. One thread only."""
        if self._video:
            self._video.write(replace(frame, t_seconds=self._since_zero(frame.t_seconds)))

    def mark(self, t_seconds: float, text: str) -> None:
        if len(text) > MAX_MARKER_CHARACTERS:
            raise InputError(f"a marker may have at most {MAX_MARKER_CHARACTERS} characters")
        self._append({"event": "marker", "t": self._since_zero(t_seconds), "text": text})

    def add_stimulus(self, picture: str | PathLike[str]) -> str:
        """Copy a picture in, before it is shown since copying takes time. Returns its name for `show_stimulus`."""
        path = Path(picture).absolute()
        if self._stimuli.setdefault(path.name.casefold(), path) != path:
            raise InputError(f"two stimuli are called {path.name}; rename one")
        (self.folder / STIMULI_FOLDER).mkdir(exist_ok=True)
        with path.open("rb") as original, replace_atomically(self.folder / STIMULI_FOLDER / path.name) as copy:
            shutil.copyfileobj(original, copy)
        return path.name

    def show_stimulus(self, t_seconds: float, name: str, box: tuple[float, float, float, float] = WHOLE_SCREEN) -> None:
        """Log an onset, which also ends the stimulus before. `box` is its left, top, right and bottom on the screen."""
        edges = dict(zip(("left", "top", "right", "bottom"), map(float, box), strict=True))
        self._append({"event": "stimulus_on", "t": self._since_zero(t_seconds), "name": name, **edges})

    def hide_stimulus(self, t_seconds: float) -> None:
        self._append({"event": "stimulus_off", "t": self._since_zero(t_seconds)})

    def add_validation_target(self, phase: str, target: Point, start_seconds: float, end_seconds: float) -> None:
        """Log that the eyes should have rested on a target between two times, in the validation "before" or "after".

        Leave out the time that the eyes need to get there, and `write` the samples as at any other time.
        """
        x, y = map(float, target)
        start_seconds, end_seconds = self._since_zero(start_seconds), self._since_zero(end_seconds)
        self._append({"event": "validation", "t": start_seconds, "end": end_seconds, "phase": phase, "x": x, "y": y})

    def close(self, *, finished: bool = True) -> None:
        """Let go of the files. A recording that is not `finished` is reported as cut short."""
        open_files, self._open_files = self._open_files, None
        if open_files:
            with open_files:
                if finished:
                    self._append({"event": "end"})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.close(finished=kind in (None, KeyboardInterrupt))

    def _append(self, event: Mapping[str, object]) -> None:
        self._events.append(json.dumps(event, allow_nan=False) + "\n")

    def _since_zero(self, t_seconds: float) -> float:
        if not math.isfinite(t_seconds):
            raise InputError("a recording needs a time for every frame, and these are separate stills")
        with self._zero_lock:
            if self._zero_seconds is None:
                self._zero_seconds = float(t_seconds)
                self._append({"event": "start", "utc": datetime.now(UTC).isoformat(), "clock": self._zero_seconds})
            return round(float(t_seconds) - self._zero_seconds, 6)

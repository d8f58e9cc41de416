"""A CSV that pymovements loads as it is."""

from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np

from gazefinder.errors import InputError
from gazefinder.files import replace_atomically
from gazefinder.outputs.gaze_file import Gaze
from gazefinder.outputs.recorded import Recording
from gazefinder.sources.source import refuse_overwriting
from gazefinder.tables import MAX_LINES, format_rows
from gazefinder.values import Status


def export_csv(recording: Recording, path: str | PathLike[str], step_ms: int | None = None) -> None:
    """Write `time` in milliseconds, `pixel_x` and `pixel_y` from the top left, and each sample's trial from 1.

    Times are the true ones. With `step_ms` they are evenly spaced whole numbers, as pymovements' I-DT needs.
    """
    if recording.screen is None:
        raise InputError(f"{recording.path} does not name its screen; give --screen, such as --screen 1920x1080")
    recording.check_times()
    refuse_overwriting(path, recording.files())
    gaze = recording.gaze if step_ms is None else _evenly_spaced(recording.gaze, step_ms)
    time_digits = 3 if step_ms is None else 0
    trials = np.zeros(len(gaze), int)
    endings = ["0,none\r\n"]
    for number, shown in enumerate(recording.presentations, 1):
        trials[slice(*np.searchsorted(gaze.t_seconds, (shown.start_seconds, shown.end_seconds)))] = number
        endings.append(format_rows([(number, shown.name)]))
    columns = (1000 * gaze.t_seconds, *recording.screen.to_px(gaze.points).T, gaze.confidence, gaze.status, trials)
    with replace_atomically(Path(path)) as file:
        file.write(b"time,pixel_x,pixel_y,confidence,status,trial,stimulus\r\n")
        for time_ms, x, y, confidence, status, trial in zip(*columns, strict=True):
            # NaN, not an empty cell: polars takes a column that starts with a hundred empty ones for text.
            point = f"{x:.2f},{y:.2f}".replace("nan", "NaN")
            line = f"{time_ms:.{time_digits}f},{point},{confidence:.3f},{status},{endings[trial]}"
            file.write(line.encode(errors="replace"))


def _evenly_spaced(gaze: Gaze, step_ms: int) -> Gaze:
    """The nearest sample at each step, since a point between two is one that nobody looked at. Gaps stay gaps."""
    t_seconds = gaze.t_seconds
    if not step_ms >= max(1, 1000 * (t_seconds[-1] - t_seconds[0]) / MAX_LINES):
        raise InputError(f"a step of {step_ms} ms would make over {MAX_LINES:,} rows; give a longer one")
    steps_seconds = np.arange(round(1000 * t_seconds[0]), round(1000 * t_seconds[-1]) + 1, step_ms) / 1000
    nearest = np.searchsorted((t_seconds[1:] + t_seconds[:-1]) / 2, steps_seconds)
    even = replace(gaze[nearest], t_seconds=steps_seconds)
    in_gap = np.abs(t_seconds[nearest] - steps_seconds) > gaze.typical_interval_seconds()
    even.points[in_gap], even.status[in_gap], even.confidence[in_gap] = np.nan, Status.NO_CAMERA, 0
    return even

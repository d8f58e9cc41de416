"""A CSV that pymovements loads as it is."""

from os import PathLike
from pathlib import Path

import numpy as np

from gazefinder.errors import InputError
from gazefinder.files import replace_atomically
from gazefinder.outputs.recorded import Recording
from gazefinder.sources.source import refuse_overwriting
from gazefinder.tables import format_rows


def export_csv(recording: Recording, path: str | PathLike[str]) -> None:
    """Write `time` in milliseconds, `pixel_x` and `pixel_y` from the top left, and each sample's trial from 1."""
    if recording.screen is None:
        raise InputError(f"{recording.path} does not name its screen; give --screen, such as --screen 1920x1080")
    recording.check_times()
    refuse_overwriting(path, recording.files())
    gaze = recording.gaze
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
            file.write(f"{time_ms:.3f},{point},{confidence:.3f},{status},{endings[trial]}".encode(errors="replace"))

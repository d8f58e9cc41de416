"""`gazefinder events`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from gazefinder.cli.options import DistanceOption, ScreenMmOption, ScreenOption, parse_screen
from gazefinder.errors import InputError

DwellOption = Annotated[float, typer.Option(metavar="SECONDS", help="How long a look at a region is a dwell.")]
DEFAULT_DWELL_SECONDS = 0.8


def events(
    gaze: Annotated[Path, typer.Argument(metavar="GAZE_FILE_OR_RECORDING", show_default=False)],
    out: Annotated[Path | None, typer.Option(metavar="CSV", help="Where to write. [default: standard output]")] = None,
    regions: Annotated[Path | None, typer.Option(metavar="CSV", help="Regions to watch.")] = None,
    dwell_seconds: DwellOption = DEFAULT_DWELL_SECONDS,
    screen: ScreenOption = None,
    screen_mm: ScreenMmOption = None,
    distance_mm: DistanceOption = None,
) -> None:
    """List the fixations, saccades, blinks and region events in recorded gaze."""
    from gazefinder.events.region_file import read_regions
    from gazefinder.files import replace_atomically
    from gazefinder.outputs.event_table import event_table
    from gazefinder.outputs.recorded import read_recording

    to_file = out if out and str(out) != "-" else None
    if to_file and to_file.is_file():
        inputs = [*(gaze.iterdir() if gaze.is_dir() else [gaze]), *([regions] if regions else [])]
        if any(to_file.samefile(path) for path in inputs):
            raise InputError(f"{to_file} is an input; write to another file")
    recording = read_recording(gaze)
    is_described = screen or screen_mm or distance_mm is not None
    chosen = parse_screen(screen, screen_mm, distance_mm, recording.screen) if is_described else recording.screen
    table = event_table(recording, chosen, read_regions(regions, chosen) if regions else [], dwell_seconds).encode()
    if to_file:
        with replace_atomically(to_file) as file:
            file.write(table)
    else:
        sys.stdout.buffer.write(table)

"""`gazefinder report`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from gazefinder.cli.options import DistanceOption, ScreenMmOption, ScreenOption, parse_screen
from gazefinder.errors import InputError


def report(
    inputs: Annotated[list[Path], typer.Argument(help="Recordings, gaze files, or folders of them.")],
    out: Annotated[Path, typer.Option(help="The page to write.")] = Path("report.html"),
    regions: Annotated[Path | None, typer.Option(help="A CSV of named regions to measure.")] = None,
    tables: Annotated[Path | None, typer.Option(metavar="DIR", help="Also write the tables here, as CSV.")] = None,
    stimulus: Annotated[
        Path | None, typer.Option(help="The picture that filled the screen, for inputs that log none.")
    ] = None,
    accuracy_px: Annotated[
        float | None, typer.Option(min=0, help="The offset to judge regions by, for inputs with no validation.")
    ] = None,
    title: Annotated[str, typer.Option(help="The page's heading.")] = "Gaze report",
    screen: ScreenOption = None,
    screen_mm: ScreenMmOption = None,
    distance_mm: DistanceOption = None,
) -> None:
    """Write a page of heat maps, scan paths, region measures and data quality."""
    from dataclasses import replace
    from functools import cache
    from itertools import chain

    from gazefinder.cli.progress import with_progress
    from gazefinder.events.region_file import read_regions
    from gazefinder.events.regions import Region
    from gazefinder.outputs.recorded import Recording, find_recordings, read_recording
    from gazefinder.report.page import write_report
    from gazefinder.report.sheets import SHEET_NAMES
    from gazefinder.sources.source import refuse_overwriting
    from gazefinder.values import Screen

    @cache
    def regions_on(its_screen: Screen | None) -> list[Region]:
        return read_regions(regions, its_screen) if regions else []

    def read(path: Path) -> Recording:
        recording = read_recording(path)
        if screen or screen_mm or distance_mm is not None or accuracy_px is not None:
            return replace(recording, screen=parse_screen(screen, screen_mm, distance_mm, recording.screen))
        return recording

    def checked(recording: Recording) -> Recording:
        if regions_on(recording.screen) != regions_on(first.screen):
            raise InputError(f"{recording.path} has another screen than {first.path}; write {regions} in fractions")
        return recording

    if tables and regions:
        for name in SHEET_NAMES:
            refuse_overwriting(tables / name, [regions])
    paths = find_recordings(inputs)
    recordings = map(read, with_progress(paths, "Measuring", len(paths)))
    first = next(recordings)
    written = write_report(
        chain([first], map(checked, recordings)),
        out,
        regions=regions_on(first.screen),
        tables=tables,
        stimulus=stimulus,
        accuracy_px=accuracy_px,
        title=title,
    )
    for caution in written.cautions:
        print(caution, file=sys.stderr)
    print(f"Wrote {out}")

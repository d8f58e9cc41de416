"""`gazefinder export`."""

from pathlib import Path
from typing import Annotated

import typer

from gazefinder.cli.options import DistanceOption, ScreenMmOption, ScreenOption, parse_screen
from gazefinder.errors import InputError


def export(
    source: Annotated[Path, typer.Argument(metavar="RECORDING_OR_GAZE_FILE")],
    bids: Annotated[Path | None, typer.Option(metavar="DIR", help="The BIDS data set to start or add to.")] = None,
    subject: Annotated[str | None, typer.Option(help="The subject's label in BIDS: 01.")] = None,
    task: Annotated[str | None, typer.Option(help="The task's label in BIDS.")] = None,
    session: Annotated[str | None, typer.Option(help="The session's label in BIDS.")] = None,
    run: Annotated[int | None, typer.Option(min=0, help="The run's number in BIDS.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace this run in the data set.")] = False,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="A CSV to write for pymovements.")] = None,
    step_ms: Annotated[
        int | None, typer.Option(min=1, help="Space the CSV's rows evenly, as pymovements' I-DT needs: 33 for 30 Hz.")
    ] = None,
    screen: ScreenOption = None,
    screen_mm: ScreenMmOption = None,
    distance_mm: DistanceOption = None,
) -> None:
    """Export a recording or a gaze file to BIDS, or to a CSV for pymovements."""
    from dataclasses import replace

    from gazefinder.outputs.bids import export_bids
    from gazefinder.outputs.pymovements_csv import export_csv
    from gazefinder.outputs.recorded import read_recording

    if not (bids or csv):
        raise InputError("say what to write: --bids DIR with --subject and --task, or --csv FILE")
    if bids and not (subject and task):
        raise InputError("--bids needs --subject and --task, such as --subject 01 --task reading")
    if step_ms and not csv:
        raise InputError("--step-ms is for --csv; BIDS keeps the true times")
    recording = read_recording(source)
    if screen or screen_mm or distance_mm is not None:
        recording = replace(recording, screen=parse_screen(screen, screen_mm, distance_mm, recording.screen))
    if bids and subject and task:
        print(f"Wrote {export_bids(recording, bids, subject, task, session=session, run=run, overwrite=overwrite)}")
    if csv:
        export_csv(recording, csv, step_ms)
        print(f"Wrote {csv}")

"""`gazefinder batch`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from gazefinder.cli.options import DistanceOption, ScreenMmOption, ScreenOption, parse_screen
from gazefinder.errors import InputError


def batch(
    table: Annotated[Path, typer.Argument(help="A CSV with the columns participant, calibration and video.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where results go. Name it again to resume.")],
    screen: ScreenOption = None,
    screen_mm: ScreenMmOption = None,
    distance_mm: DistanceOption = None,
    workers: Annotated[int | None, typer.Option(min=1, help="How many at once.", show_default="all cores")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    model: Annotated[str, typer.Option(help="As for calibrate.")] = "default",
    finder: Annotated[str, typer.Option(help="As for calibrate.")] = "landmarks",
    smoothing: Annotated[bool, typer.Option(help="Steady the point, which blurs the timing of events.")] = False,
) -> None:
    """Calibrate and track a table of participants, on all cores or on a cluster."""
    import logging

    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, SpinnerColumn, TimeElapsedColumn

    from gazefinder.batch.jobs import Outcome
    from gazefinder.batch.running import SUMMARY_FILE, run_batch

    logging.getLogger("distributed.client").disabled = True  # It logs a traceback for what we report in a line.
    shared_screen = parse_screen(screen, screen_mm, distance_mm) if screen or screen_mm or distance_mm else None
    columns = SpinnerColumn(), *Progress.get_default_columns()[:2], MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task("Participants")

        def show(outcome: Outcome | None, total: int) -> None:
            bar.update(task, total=total, advance=outcome is not None)
            if outcome:
                print(outcome.summary(), file=sys.stderr, flush=True)

        outcomes = run_batch(
            table,
            out,
            shared_screen,
            workers=workers,
            scheduler=scheduler,
            model=model,
            finder=finder,
            smoothing=smoothing,
            progress=show,
        )
    if failed := sum(outcome.status == "failed" for outcome in outcomes):
        raise InputError(f"{failed} of {len(outcomes)} participants failed; {out / SUMMARY_FILE} says why")
    print(f"Wrote {out / 'gaze'} and {out / SUMMARY_FILE}")

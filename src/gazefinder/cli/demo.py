"""`gazefinder demo`"""

from pathlib import Path
from typing import Annotated

import typer

from gazefinder.cli.options import figure_format


def demo(
    out: Annotated[Path, typer.Option("--out", help="The picture to write.")] = Path("gazefinder-demo.png"),
    person: Annotated[int, typer.Option("--person", min=0, help="Any number but 0 draws another face.")] = 0,
) -> None:
    """Calibrate and track a simulated user. It needs no camera or display."""
    from gazefinder.cli.progress import with_progress
    from gazefinder.files import replace_atomically

    picture_format = figure_format(out, "--out")
    with replace_atomically(out) as file:  # Opened first, so that a bad path costs no waiting.
        print("A drawn user follows the calibration target, then looks at pictures and text...", flush=True)
        from gazefinder.demo import run_demo

        result = run_demo(person, with_progress)
        print(result.summary(), flush=True)
        result.figure().savefig(file, format=picture_format)
    print(f"Wrote {out}: the tracked gaze over the true one. With a camera, start with: gazefinder calibrate")

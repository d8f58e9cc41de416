"""`gazefinder demo`"""

from pathlib import Path
from typing import Annotated

import typer

PICTURE_FORMATS = ("png", "jpg", "jpeg", "svg", "pdf")


def demo(
    out: Annotated[Path, typer.Option("--out", help="The picture to write.")] = Path("gazefinder-demo.png"),
    person: Annotated[int, typer.Option("--person", min=0, help="Any number but 0 draws another face.")] = 0,
) -> None:
    """Calibrate and track a simulated user. It needs no camera or display."""
    from gazefinder.cli.progress import with_progress
    from gazefinder.errors import InputError
    from gazefinder.files import replace_atomically

    picture_format = out.suffix.lower().removeprefix(".")
    if picture_format not in PICTURE_FORMATS:
        raise InputError(f"--out is {out}; its name must end in one of .{', .'.join(PICTURE_FORMATS)}")
    with replace_atomically(out) as file:  # Opened first, so that a bad path costs no waiting.
        print("A drawn user follows the calibration target, then looks at pictures and text...", flush=True)
        from gazefinder.demo import run_demo

        result = run_demo(person, with_progress)
        print(result.summary(), flush=True)
        result.figure().savefig(file, format=picture_format)
    print(f"Wrote {out}: the tracked gaze over the true one. With a camera, start with: gazefinder calibrate")

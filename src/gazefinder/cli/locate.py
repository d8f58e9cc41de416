"""`gazefinder locate`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gazefinder.errors import GazefinderError, InputError

if TYPE_CHECKING:
    from gazefinder.finders.protocol import Finding


def locate(
    inputs: Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Pictures, videos, or folders of pictures.")],
    method: Annotated[str, typer.Option(help="landmarks, blink, box, laser, network, svm or pupil.")] = "landmarks",
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object on each line.")] = False,
    box: Annotated[
        str | None, typer.Option(metavar="LEFT,TOP,WIDTH,HEIGHT", help="Where box or pupil searches, in pixels.")
    ] = None,
    trained: Annotated[Path | None, typer.Option(help="The file of network or svm, from train-finder --out.")] = None,
    draw: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Draw each result as NAME.eyes.png.")] = None,
) -> None:
    """Find the eyes in pictures and videos. Left and right are the person's own."""
    from gazefinder.finders.catalogue import find_eyes, open_finder
    from gazefinder.finders.label_file import pictures_in
    from gazefinder.finders.protocol import Finding, parse_box
    from gazefinder.sources.opening import open_source

    finder = open_finder(method.lower(), box=None if box is None else parse_box(box), trained=trained)
    paths = [path for given in inputs for path in pictures_in(given)]
    taken, problems = {path.resolve() for path in paths}, []
    for path in paths:
        try:
            with open_source(path) as source:
                finding = find_eyes(finder, source)
        except (GazefinderError, OSError) as error:  # One bad file must not cost the results of the rest.
            problems.append(str(error))
            finding = Finding(reason=str(error), frames_read=0)
        result = {"file": str(path), **finding.to_json()}
        if draw and (drawn := _draw(finding, draw, path.stem, taken)):
            result["drawn"] = str(drawn)
        print(json.dumps(result) if as_json else f"{typer.format_filename(path)}: {_describe(finding)}", flush=True)
    if problems:
        raise InputError(problems[0] + (f" (and {len(problems) - 1} more could not be read)" if problems[1:] else ""))


def _describe(finding: Finding) -> str:
    if finding.eyes_px is None:
        return f"not found: {finding.reason}"
    return "left eye at {:.1f}, {:.1f}; right eye at {:.1f}, {:.1f}".format(*finding.eyes_px[::-1].ravel())


def _draw(finding: Finding, folder: Path, stem: str, taken: set[Path]) -> Path | None:
    """Writes the drawing under a name that neither an input nor another drawing of this run has."""
    import cv2

    from gazefinder.files import replace_atomically
    from gazefinder.finders.drawing import draw_finding

    if (picture := draw_finding(finding)) is None:
        return None
    path, number = folder / f"{stem}.eyes.png", 1
    while path.resolve() in taken:
        number += 1
        path = folder / f"{stem}-{number}.eyes.png"
    taken.add(path.resolve())
    folder.mkdir(parents=True, exist_ok=True)
    with replace_atomically(path) as file:
        file.write(cv2.imencode(".png", picture)[1].tobytes())
    return path

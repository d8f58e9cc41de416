"""Options that several commands share."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gazefinder.errors import InputError

if TYPE_CHECKING:
    from gazefinder.values import Screen

SourceOption = Annotated[
    str,
    typer.Option("--from", metavar="SOURCE", help="A camera's index or name, a video, a frame list, or 'simulated'."),
]
ProfileOption = Annotated[str, typer.Option("--profile", metavar="NAME_OR_PATH", help="A profile's name or path.")]
ScreenOption = Annotated[str | None, typer.Option("--screen", metavar="WxH", help="The screen in pixels: 1920x1080.")]
ScreenMmOption = Annotated[
    str | None, typer.Option("--screen-mm", metavar="WxH", help="The screen in millimetres: 527x296.")
]
DistanceOption = Annotated[float | None, typer.Option("--distance-mm", help="From the eyes to the screen.")]
MonitorOption = Annotated[
    str | None, typer.Option("--monitor", metavar="NUMBER_OR_NAME", help="The monitor to use, counted from 1.")
]

DEFAULT_SOURCE = "0"
DEFAULT_PROFILE = "default"
FIGURE_FORMATS = ("png", "jpg", "jpeg", "svg", "pdf")


def figure_format(path: Path, option: str) -> str:
    """The format that a figure's file name asks for."""
    if (suffix := path.suffix.lower().removeprefix(".")) not in FIGURE_FORMATS:
        raise InputError(f"{option} is {path}; its name must end in one of .{', .'.join(FIGURE_FORMATS)}")
    return suffix


def parse_size(text: str, option: str) -> tuple[float, float]:
    """Width and height from text such as 1920x1080."""
    match = re.fullmatch(r"\s*(\d{1,9}(?:\.\d+)?)\s*[x×*]\s*(\d{1,9}(?:\.\d+)?)\s*", text, re.IGNORECASE)
    if not match:
        raise InputError(f"{option} is {text!r}; write a width and a height, such as 1920x1080")
    return float(match[1]), float(match[2])


def parse_screen(
    size_px: str | None, size_mm: str | None, distance_mm: float | None, known: Screen | None = None
) -> Screen:
    """The screen that the options describe, with `known` filling in what they leave out."""
    from dataclasses import asdict

    from gazefinder.values import Screen

    fields = asdict(known) if known else {}
    if size_px:
        fields["width_px"], fields["height_px"] = (round(side) for side in parse_size(size_px, "--screen"))
    if size_mm:
        fields["width_mm"], fields["height_mm"] = parse_size(size_mm, "--screen-mm")
    if distance_mm is not None:
        fields["distance_mm"] = distance_mm
    if "width_px" not in fields:
        raise InputError("the screen's size is not known; give --screen, such as --screen 1920x1080")
    return Screen(**fields)

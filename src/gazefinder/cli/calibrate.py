"""gazefinder calibrate"""

import json
from typing import Annotated, Any

import typer

from gazefinder.cli import options
from gazefinder.errors import InputError


def parse_settings(pairs: list[str]) -> dict[str, Any]:
    """KEY=VALUE pairs. A value that reads as JSON, such as 40 or [0,0,1,1], is that; any other is text."""
    settings = {}
    for pair in pairs:
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not (key and equals):
            raise InputError(f"--set is {pair!r}; write KEY=VALUE")
        try:
            settings[key] = json.loads(value)
        except (ValueError, RecursionError):
            settings[key] = value
    return settings


def calibrate(
    source: options.SourceOption = options.DEFAULT_SOURCE,
    profile: options.ProfileOption = options.DEFAULT_PROFILE,
    screen: options.ScreenOption = None,
    screen_mm: options.ScreenMmOption = None,
    distance_mm: options.DistanceOption = None,
    model: Annotated[str, typer.Option(help="The gaze model: default or xu.")] = "default",
    finder: Annotated[str, typer.Option(help="How the eyes are found; see 'locate --help'.")] = "landmarks",
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A setting of the model or the finder.")
    ] = None,
) -> None:
    """Make a profile from a frame list with targets."""
    from gazefinder.calibration import from_frames, store
    from gazefinder.cli.progress import with_progress

    path = store.profile_path(profile)
    fitted = from_frames.calibrate(
        source,
        options.parse_screen(screen, screen_mm, distance_mm),
        model=model,
        finder=finder,
        settings=parse_settings(settings or []),
        progress=with_progress,
    )
    store.save_profile(fitted, path)
    print(fitted.quality.summary())
    print(f"Saved {path}")

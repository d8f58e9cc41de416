"""gazefinder calibrate"""

from __future__ import annotations

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gazefinder.cli import options
from gazefinder.errors import CalibrationError, InputError, ProfileError

if TYPE_CHECKING:
    from gazefinder.calibration.profile import Profile

LIVE = "Live only. "
MuteOption = Annotated[bool, typer.Option("--mute", help="Show the prompts without speaking them.")]
HeadMovementOption = Annotated[
    bool, typer.Option(help="In a live calibration, include the stretch of moving the head.")
]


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


def _earlier_profile(name_or_path: str, *, needed: bool, may_be_unreadable: bool) -> Profile | None:
    from gazefinder.calibration.store import load_profile, profile_path

    path = profile_path(name_or_path)
    if not needed and not (path.is_file() and path.stat().st_size):
        return None
    try:
        return load_profile(name_or_path)
    except ProfileError as error:
        if needed:
            raise
        if may_be_unreadable:
            return None
        raise ProfileError(f"{error}; --fresh replaces it") from error


def _refuse_unwritable(path: Path) -> None:
    """Now, and not after the user has sat through a calibration."""
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"the profile cannot be saved: {folder} is not a folder that you can write to")


def calibrate(
    source: options.SourceOption = options.DEFAULT_SOURCE,
    profile: options.ProfileOption = options.DEFAULT_PROFILE,
    screen: options.ScreenOption = None,
    screen_mm: options.ScreenMmOption = None,
    distance_mm: options.DistanceOption = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="The gaze model: default or xu.")] = None,
    finder: Annotated[
        str | None, typer.Option(metavar="NAME", help="How the eyes are found: landmarks, or a method of 'locate'.")
    ] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A setting of the model or the finder.")
    ] = None,
    routine: Annotated[
        str, typer.Option(metavar="NAME", help=LIVE + "zigzag; 5, 9 or 13 still points; or paper, for its four runs.")
    ] = "zigzag",
    head_movement: HeadMovementOption = True,
    touch_up: Annotated[bool, typer.Option("--touch-up", help=LIVE + "Correct the profile's drift in 5 s.")] = False,
    fresh: Annotated[bool, typer.Option("--fresh", help=LIVE + "Do not add to the profile's earlier frames.")] = False,
    record: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help=LIVE + "Keep the video and its frame list, for a replay.")
    ] = None,
    monitor: options.MonitorOption = None,
    mute: MuteOption = False,
) -> None:
    """Make a profile: live from a camera or the simulated user, or from a frame list with targets."""
    from gazefinder.calibration import store
    from gazefinder.calibration.methods import Method
    from gazefinder.sources.opening import SIMULATED, camera_named_by

    path = store.profile_path(profile)
    store.refuse_other_file(path)
    _refuse_unwritable(path)
    method = Method((model or "default").lower(), (finder or "landmarks").lower(), parse_settings(settings or []))

    if source != SIMULATED and camera_named_by(source) is None:
        from gazefinder.calibration import from_frames
        from gazefinder.cli.progress import with_progress

        if touch_up or record or monitor or routine != "zigzag" or not head_movement:
            raise InputError("--touch-up, --record, --routine, --no-head-movement and --monitor need a live source")
        fitted = from_frames.calibrate(
            source,
            options.parse_screen(screen, screen_mm, distance_mm),
            model=method.model,
            finder=method.finder,
            settings=method.settings,
            progress=with_progress,
        )
        store.save_profile(fitted, path)
        print(fitted.quality.summary(), f"Saved {path}", sep="\n")
        return

    from gazefinder.extras import require_extra

    require_extra("desktop")
    from gazefinder.calibration.live.plan import Plan
    from gazefinder.calibration.live.session import calibration_flow
    from gazefinder.outputs.recording import refuse_used_folder
    from gazefinder.ui import desktop
    from gazefinder.ui.calibration import TITLE
    from gazefinder.ui.feed import Feed
    from gazefinder.ui.window import run_flow

    names_method = bool(model or finder or settings)
    if touch_up and (names_method or record or fresh or routine != "zigzag"):
        raise InputError("--touch-up goes with none of --model, --finder, --set, --routine, --fresh and --record")
    plan = Plan(routine.lower(), head_movement, method if names_method or fresh else None, not fresh, record)
    if record:
        refuse_used_folder(record)
    if source == SIMULATED and profile == options.DEFAULT_PROFILE and path.exists() and not fresh:
        raise InputError("the simulated user would replace the profile 'default'; give another --profile, or --fresh")
    earlier = _earlier_profile(profile, needed=touch_up, may_be_unreadable=fresh)
    named = options.parse_screen(screen, None, None) if screen else None
    chosen = desktop.choose_monitor(monitor, like=named or (earlier.screen if earlier else None))
    known = desktop.screen_of(chosen)
    if earlier and not fresh:
        with suppress(ProfileError):
            known = desktop.screen_for(chosen, earlier)
    if named and named.size_px not in (known.size_px, (chosen.size().width(), chosen.size().height())):
        print("The monitor has {}x{} pixels, so --screen is not used.".format(*known.size_px), file=sys.stderr)
    here = options.parse_screen(None, screen_mm, distance_mm, known)
    if source == SIMULATED:  # Its seat is known exactly.
        here = here.or_typical()
    if touch_up and earlier:
        earlier.check_screen(here)

    feed = Feed(source, chosen, here)
    outcome = run_flow(TITLE, calibration_flow(here, earlier, plan, touch_up=touch_up), feed, speaks=not mute)
    if outcome is None:
        raise CalibrationError("the calibration was stopped; nothing was changed")
    print(f"Simulated user. {outcome.message}" if source == SIMULATED else outcome.message)
    if outcome.profile is not earlier:
        print(f"Saved {store.save_profile(outcome.profile, path)}")

"""gazefinder preview"""

from typing import Annotated

import typer

from gazefinder.cli import options
from gazefinder.cli.calibrate import HeadMovementOption, MuteOption

MAX_SECONDS = 7 * 24 * 3600


def preview(
    source: options.SourceOption = options.DEFAULT_SOURCE,
    profile: options.ProfileOption = options.DEFAULT_PROFILE,
    test: Annotated[bool, typer.Option("--test", help="Start with the test that fills the offset table.")] = False,
    duration: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="End after this long, rather than at Esc.")
    ] = None,
    head_movement: HeadMovementOption = True,
    monitor: options.MonitorOption = None,
    mute: MuteOption = False,
) -> None:
    """Show the live point, the eyes, the rate and the latency, and test the profile at marked points."""
    from gazefinder.errors import InputError
    from gazefinder.extras import require_extra

    require_extra("desktop")
    from gazefinder.calibration.live.flow import Eyes, Flow
    from gazefinder.calibration.live.plan import Plan
    from gazefinder.calibration.live.preview import Preview, previewing
    from gazefinder.calibration.profile import Profile
    from gazefinder.calibration.store import load_profile, save_profile
    from gazefinder.sources.opening import SIMULATED
    from gazefinder.ui import desktop
    from gazefinder.ui.feed import Feed
    from gazefinder.ui.window import run_flow

    if duration is not None and not 0 < duration <= MAX_SECONDS:
        raise InputError(f"--duration is {duration:g}; it must be over 0 and at most {MAX_SECONDS} seconds")
    loaded = load_profile(profile)
    chosen, screen = desktop.monitor_for(loaded, monitor)
    feed, eyes, first = Feed(source, chosen, screen), Eyes(), Preview(loaded, screen, testing=test)

    def save(changed: Profile) -> None:
        if source == SIMULATED and profile == options.DEFAULT_PROFILE:
            print("Not saved: the simulated user does not change the profile 'default'.")
        else:
            print(f"Saved {save_profile(changed, profile)}")

    script = previewing(first, screen, Plan(head_movement=head_movement), eyes, save)
    run_flow("gazefinder preview", Flow(script, eyes), feed, speaks=not mute, seconds=duration)
    print(f"{first.rate_hz:.1f} frames a second, {first.latency_ms:.0f} ms from capture to drawing")

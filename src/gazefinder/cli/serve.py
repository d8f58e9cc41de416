"""`gazefinder serve`"""

from __future__ import annotations

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gazefinder.cli.events import DEFAULT_DWELL_SECONDS, DwellOption
from gazefinder.cli.options import (
    DEFAULT_PROFILE,
    DEFAULT_SOURCE,
    DistanceOption,
    ScreenMmOption,
    ScreenOption,
    SourceOption,
    parse_screen,
)
from gazefinder.errors import InputError, SetupError

if TYPE_CHECKING:
    from gazefinder.calibration.profile import Profile
    from gazefinder.outputs.streams.calibrating import CalibratingTracker
    from gazefinder.outputs.streams.server import Streams


def serve(
    source: SourceOption = DEFAULT_SOURCE,
    profile: Annotated[
        str | None,
        typer.Option(metavar="NAME_OR_PATH", help="A profile's name or path. [default: 'default', if there is one]"),
    ] = None,
    uncalibrated: Annotated[bool, typer.Option("--uncalibrated", help="Wait for a client's calibration.")] = False,
    save_profile: Annotated[
        str | None, typer.Option(metavar="NAME_OR_PATH", help="Save each calibration that a client makes here.")
    ] = None,
    screen: ScreenOption = None,
    screen_mm: ScreenMmOption = None,
    distance_mm: DistanceOption = None,
    open_gaze: Annotated[bool, typer.Option(help="Offer the Open Gaze API.")] = True,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="PORT", help="For Open Gaze.")] = 4242,
    websocket: Annotated[bool, typer.Option("--websocket", help="Offer JSON over a WebSocket.")] = False,
    websocket_port: Annotated[int, typer.Option(min=0, max=65535, metavar="PORT", help="For the WebSocket.")] = 4243,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(metavar="ORIGIN", help="Offer the WebSocket to the pages of a site: http://localhost:8000."),
    ] = None,
    regions: Annotated[Path | None, typer.Option(metavar="CSV", help="Regions to watch, for the WebSocket.")] = None,
    dwell_seconds: DwellOption = DEFAULT_DWELL_SECONDS,
    lsl: Annotated[
        bool,
        typer.Option("--lsl", help="Offer Lab Streaming Layer, announced on this machine. It listens on all networks."),
    ] = False,
    lsl_network: Annotated[bool, typer.Option("--lsl-network", help="Announce it to the local network too.")] = False,
    optikey: Annotated[bool, typer.Option("--optikey", help="Send points to OptiKey.")] = False,
    optikey_port: Annotated[int, typer.Option(min=1, max=65535, metavar="PORT", help="Where OptiKey listens.")] = 6666,
    smoothing: Annotated[bool, typer.Option(help="Steady the point within fixations.")] = True,
    loop: Annotated[bool, typer.Option("--loop", help="Play a file again each time that it ends.")] = False,
) -> None:
    """Stream live gaze to other programs, until Ctrl-C or the end of a file."""
    import logging
    from contextlib import suppress

    from gazefinder.calibration.store import profile_path, refuse_other_file
    from gazefinder.events.region_file import read_regions
    from gazefinder.outputs.streams.calibrating import CalibratingTracker
    from gazefinder.outputs.streams.outlet import log
    from gazefinder.outputs.streams.playing import open_live, play
    from gazefinder.outputs.streams.server import GazeServer, Streams
    from gazefinder.sources.opening import SIMULATED

    streams = Streams(
        open_gaze_port=port if open_gaze else None,
        websocket_port=websocket_port if websocket or allow_origin else None,
        origins=allow_origin or (),
        lsl_name="gazefinder" if lsl or lsl_network else None,
        lsl_on_network=lsl_network,
        optikey_port=optikey_port if optikey else None,
        smoothing=smoothing,
    )
    if not _describe(streams):
        raise InputError("there is nothing to serve; give --websocket, --lsl or --optikey")
    if regions and streams.websocket_port is None:
        raise InputError("only the WebSocket carries region events; give --websocket too")
    loaded = _starting_profile(profile, uncalibrated, can_calibrate=open_gaze)
    known = loaded.screen if loaded else None
    chosen = parse_screen(screen, screen_mm, distance_mm, known) if screen or screen_mm or distance_mm else known
    if not chosen and (optikey or save_profile is not None):
        raise InputError("with no profile, --optikey and --save-profile need --screen, such as --screen 1920x1080")
    if loaded and chosen:
        loaded.check_screen(chosen)
    watched = read_regions(regions, chosen) if regions else []
    save_as = None if save_profile is None else profile_path(save_profile)
    if save_as:
        refuse_other_file(save_as)
    tracker = CalibratingTracker(loaded, chosen, save_as=save_as, shows_points=True)
    draw_targets = _target_drawer(tracker, is_needed=source != SIMULATED)
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)

    server = GazeServer(tracker.screen, streams, watched, tracker, dwell_seconds=dwell_seconds)
    with suppress(KeyboardInterrupt), open_live(source, tracker) as frames, server:
        print(*_describe(server.streams), sep="\n", flush=True)
        if not loaded:
            print("There is no profile yet, so there are no points until a client calibrates.", file=sys.stderr)
        for frame in play(frames, source, tracker, loop=loop):
            server.publish(tracker.process_frame(frame))
            draw_targets()


def _starting_profile(name: str | None, uncalibrated: bool, can_calibrate: bool) -> Profile | None:
    from gazefinder.calibration.store import load_profile, profile_path

    if uncalibrated and (name is not None or not can_calibrate):
        raise InputError("--uncalibrated goes with neither --profile nor --no-open-gaze")
    if uncalibrated or (name is None and can_calibrate and not profile_path(DEFAULT_PROFILE).exists()):
        return None
    return load_profile(DEFAULT_PROFILE if name is None else name)


def _describe(streams: Streams) -> list[str]:
    pages = f"pages from {', '.join(streams.origins)}" if streams.origins else "no web page without --allow-origin"
    scope = "the local network" if streams.lsl_on_network else "this machine alone"
    lines = (
        (streams.open_gaze_port, "Open Gaze API on 127.0.0.1:{}"),
        (streams.websocket_port, "WebSocket on ws://127.0.0.1:{}, for {pages}"),
        (streams.lsl_name, "Lab Streaming Layer as {!r}, announced to {scope}; its ports are open on every network"),
        (streams.optikey_port, "OptiKey points to 127.0.0.1:{}"),
    )
    return [form.format(value, pages=pages, scope=scope) for value, form in lines if value is not None]


def _target_drawer(tracker: CalibratingTracker, is_needed: bool) -> Callable[[], None]:
    """Something to call for each frame. Most clients draw their own points, so Qt starts only for one that does not."""
    targets = None

    def draw() -> None:
        from gazefinder.extras import require_extra

        nonlocal targets
        if targets:
            targets.refresh()
        elif (run := tracker.run) and run.needs_window and not run.window_problem:
            try:
                require_extra("desktop")
                from gazefinder.ui.client_targets import ClientTargets

                targets = ClientTargets(tracker)
            except SetupError as error:
                run.window_problem = str(error) if is_needed else None

    return draw

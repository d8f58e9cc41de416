"""gazefinder record"""

from __future__ import annotations

import math
import secrets
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated

import typer

from gazefinder.cli import options
from gazefinder.cli.calibrate import MuteOption
from gazefinder.errors import InputError, SetupError

MAX_GAP_SECONDS = 3600


def record(
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="A new or empty folder for the recording.")],
    source: options.SourceOption = options.DEFAULT_SOURCE,
    profile: options.ProfileOption = options.DEFAULT_PROFILE,
    pictures: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Show these pictures. Without it, just record.")
    ] = None,
    seconds: Annotated[float, typer.Option(help="How long each picture is shown.")] = 5.0,
    durations: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Times for single pictures, in the columns file and seconds.")
    ] = None,
    gap: Annotated[float, typer.Option(metavar="SECONDS", help="A central dot between the pictures.")] = 1.0,
    shuffle: Annotated[bool, typer.Option("--shuffle", help="A random order, whose seed is kept.")] = False,
    seed: Annotated[int | None, typer.Option(min=0, help="The random order of this seed.")] = None,
    duration: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="With no pictures: end after this long, not at Ctrl-C.")
    ] = None,
    markers: Annotated[bool, typer.Option("--markers", help="Each line of standard input is a marker.")] = False,
    validation: Annotated[bool, typer.Option(help="Measure the accuracy before and after.")] = True,
    video: Annotated[bool, typer.Option("--video", help="Keep the camera's video too.")] = False,
    monitor: options.MonitorOption = None,
    mute: MuteOption = False,
) -> None:
    """Record the gaze, over a folder of pictures or over whatever is on the screen."""
    from gazefinder.calibration.store import load_profile
    from gazefinder.cli.progress import with_progress
    from gazefinder.outputs.recording import RecordingWriter, refuse_used_folder
    from gazefinder.sources.opening import SIMULATED, camera_named_by, open_source
    from gazefinder.sources.pictures import read_picture
    from gazefinder.study.recorder import Recorder
    from gazefinder.study.slides import list_slides
    from gazefinder.tracker import Tracker

    if pictures and duration is not None:
        raise InputError("--duration is for just recording; --seconds sets how long each picture is shown")
    if not pictures and (durations or shuffle or seed is not None):
        raise InputError("--durations, --shuffle and --seed need --pictures")
    if duration is not None and not duration > 0:
        raise InputError(f"--duration is {duration:g}; it must be over 0 seconds")
    if not 0 <= gap <= MAX_GAP_SECONDS:
        raise InputError(f"--gap is {gap:g}; it must be from 0 to {MAX_GAP_SECONDS} seconds")
    refuse_used_folder(out)
    loaded = load_profile(profile)
    seed = secrets.randbelow(10**6) if shuffle and seed is None else seed
    slides = list_slides(pictures, seconds, durations, seed) if pictures else []
    for slide in with_progress(slides, "Checking pictures"):  # A damaged one must not end a session midway.
        read_picture(slide.path, enough_px=1)
    # Nobody in a file looks at our dots.
    validates = validation and (source == SIMULATED or camera_named_by(source) is not None)
    needs_window = bool(validates or slides)
    details = {"simulated": source == SIMULATED, "seed": seed, "order": [slide.path.name for slide in slides]}

    with ExitStack() as stack:
        if needs_window:
            from gazefinder.extras import require_extra

            try:
                require_extra("desktop")
                from gazefinder.ui.desktop import monitor_for

                chosen, screen = monitor_for(loaded, monitor)
            except SetupError as error:
                raise SetupError(f"{error}{'' if slides else '; --no-validation records with no window'}") from error
            from gazefinder.ui.feed import Feed

            feed = Feed(source, chosen, screen)
            frames = stack.enter_context(feed.source)
        elif source == SIMULATED:
            from gazefinder.sources.simulated import default_source

            screen = loaded.screen
            frames = stack.enter_context(default_source(screen, live=markers or duration is not None))
        else:
            screen, frames = loaded.screen, stack.enter_context(open_source(source))
        writer = stack.enter_context(RecordingWriter(out, screen, loaded, keep_video=video, details=details))
        for slide in slides:
            writer.add_stimulus(slide.path)
        recorder = Recorder(writer, Tracker(loaded, smoothing=False), is_live=frames.is_live)
        if markers:  # A reader of its own: one blocked in sys.stdin would crash the interpreter's exit.
            recorder.take_markers_from(open(0, encoding="utf-8", errors="replace", closefd=False))  # noqa: SIM115
        if frames.is_live and not slides and duration is None:
            print("Ctrl-C ends the recording.", file=sys.stderr, flush=True)

        if needs_window:
            from gazefinder.calibration.live.flow import Flow
            from gazefinder.study.script import Study
            from gazefinder.ui.window import run_flow

            study = Study(recorder, screen, slides, gap, duration or math.inf, validates)
            flow, is_whole = Flow(study.script(), recorder), None
            with suppress(KeyboardInterrupt):
                is_whole = run_flow(
                    "gazefinder record", flow, feed, speaks=not mute, takes_interrupt=study.stop_free_recording
                )
            recorder.write_markers()
            for phase, quality in study.validations.items():
                print(f"Validation {phase}: {quality.summary() if quality else 'the eyes were not seen.'}")
            if not is_whole:
                writer.close(finished=False)
                raise InputError(f"the study was stopped before its end; {out} holds what was recorded")
        else:
            with suppress(KeyboardInterrupt):
                total = frames.frame_count
                recorder.record(
                    frames if frames.is_live else with_progress(frames, "Recording", total), duration or math.inf
                )
            recorder.write_markers()
    order = "" if seed is None else f" The order's seed is {seed}."
    print(f"Recorded {writer.sample_count} samples, {recorder.seen_count} with a point, in {out}.{order}")

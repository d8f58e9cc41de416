"""gazefinder track"""

from typing import Annotated

import typer

from gazefinder.cli import options


def track(
    source: options.SourceOption = options.DEFAULT_SOURCE,
    profile: options.ProfileOption = options.DEFAULT_PROFILE,
    out: Annotated[str, typer.Option(metavar="FILE", help="The gaze file, or - for standard output.")] = "-",
    file_format: Annotated[
        str | None, typer.Option("--format", metavar="NAME", help="csv or jsonl; by default, as the file's name says.")
    ] = None,
    smoothing: Annotated[bool, typer.Option(help="Steady the point within each fixation.")] = True,
) -> None:
    """Write where the person looks in each frame. A camera runs until Ctrl-C."""
    from gazefinder.calibration.store import profile_path
    from gazefinder.cli.progress import with_progress
    from gazefinder.outputs.gaze_file import STANDARD_OUTPUT, GazeWriter
    from gazefinder.sources.opening import open_source
    from gazefinder.sources.source import refuse_overwriting
    from gazefinder.tracker import Tracker

    writer, tracker = GazeWriter(out, file_format), Tracker(profile, smoothing)
    with open_source(source) as frames:
        if out != STANDARD_OUTPUT:
            frames.refuse_overwriting(out)
            refuse_overwriting(out, [profile_path(profile)])
        with writer:
            for frame in frames if out == STANDARD_OUTPUT else with_progress(frames, "Tracking", frames.frame_count):
                writer.write(tracker.process_frame(frame))

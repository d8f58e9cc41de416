"""gazefinder evaluate"""

import json
from pathlib import Path
from typing import Annotated

import typer

from gazefinder.cli import options


def evaluate(
    source: Annotated[str, typer.Option("--from", metavar="FRAMES", help="A frame list with targets, or 'simulated'.")],
    profile: options.ProfileOption = options.DEFAULT_PROFILE,
    error_map: Annotated[Path | None, typer.Option("--map", metavar="PICTURE", help="Draw the error map here.")] = None,
    fill_offsets: Annotated[
        bool, typer.Option("--fill-offsets", help="Correct the profile by the misses that these frames show.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Measure a profile's error on frames that its calibration never saw."""
    from dataclasses import asdict

    from gazefinder import evaluation
    from gazefinder.calibration.store import save_profile
    from gazefinder.cli.progress import with_progress
    from gazefinder.files import replace_atomically
    from gazefinder.sources.opening import SIMULATED, open_source

    with open_source(source, need_targets=True) as frames:
        if error_map:
            picture_format = options.figure_format(error_map, "--map")
            frames.refuse_overwriting(error_map)
        result = evaluation.evaluate(frames, profile, progress=with_progress)
    quality, count = result.quality, len(result.targets)
    if as_json:
        extras = {"misses": quality.misses.tolist(), "verdict": quality.verdict, "frames_counted": count}
        print(json.dumps(asdict(quality) | extras))
    else:
        label = "Simulated user. " if source == SIMULATED else ""
        print(label + quality.summary(f"of the {count} that count"))
    if error_map:
        from gazefinder.report.error_map import plot_error_map

        with replace_atomically(error_map) as file:
            plot_error_map(quality, result.profile.screen).savefig(file, format=picture_format)
    if fill_offsets:
        path = save_profile(result.with_offsets_filled(), profile)
        typer.echo(f"Saved {path} with a new offset table. Measure it on other frames than these.", err=as_json)

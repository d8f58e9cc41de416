"""All the showings of each stimulus, brought together for drawing."""

import io
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import PIL.Image
from PIL.ImageOps import exif_transpose

from gazefinder.errors import InputError
from gazefinder.events.movements import TYPICAL_SCREEN
from gazefinder.events.regions import Region
from gazefinder.report.analysis import Analysis, mean_of_known
from gazefinder.report.trials import RegionMeasures, Trial
from gazefinder.sources.pictures import laid_on_white, open_picture
from gazefinder.values import Floats, Screen

MAX_STIMULI = 5000
PICTURE_SIDE_PX = 960
HEAT_CELLS = 200
HEAT_SIGMA_DEG = 1.0
MAX_PATHS = 12
MAX_PATH_FIXATIONS = 120
# Share of the peak, then red, green, blue and opacity: it darkens as it rises, so that it reads in grey too.
HEAT_RAMP = np.array(
    [
        (0.0, 255, 237, 120, 0),
        (0.12, 255, 225, 80, 130),
        (0.4, 250, 140, 30, 185),
        (0.7, 215, 35, 45, 205),
        (1.0, 110, 0, 70, 225),
    ]
)


class ScanPath(NamedTuple):
    recording_number: int
    fixations: Floats
    """Rows of x, y and seconds."""


class RegionSummary(NamedTuple):
    """Means over the trials; those of the first fixation, over the trials that had one."""

    region: Region
    fixated_trials: int
    dwell_seconds: float
    visits: float
    fixations: float
    first_fixation_seconds: float
    first_fixation_duration_seconds: float
    too_small_for: list[str]


@dataclass(frozen=True, slots=True, eq=False)
class Stimulus:
    """A stimulus as it first appeared. Gaze from other showings is moved and scaled to match."""

    name: str
    screen: Screen
    box: tuple[float, float, float, float]
    has_moved: bool
    """Whether another showing had it elsewhere on the screen."""
    picture_jpeg: bytes | None
    heat_png: bytes
    trial_count: int
    mean_seconds: float
    fixation_count: int
    paths: list[ScanPath]
    regions: list[RegionSummary]


class _Showing(NamedTuple):
    recording_number: int
    analysis: Analysis
    trial: Trial


def gather_stimuli(analyses: Sequence[Analysis], backdrop: Path | None = None) -> list[Stimulus]:
    """`backdrop` is the picture for recordings that log no stimulus."""
    by_name: dict[str, list[_Showing]] = {}
    for number, analysis in enumerate(analyses):
        for trial in analysis.trials:
            by_name.setdefault(trial.shown.name, []).append(_Showing(number, analysis, trial))
    if len(by_name) > MAX_STIMULI:
        raise InputError(f"a report holds at most {MAX_STIMULI} stimuli, and these are {len(by_name)}")
    with ThreadPoolExecutor(4) as pool:  # Decoding and encoding pictures frees the interpreter.
        return list(pool.map(lambda showings: _pooled(showings, backdrop), by_name.values()))


def _pooled(showings: list[_Showing], backdrop: Path | None) -> Stimulus:
    recording, shown = showings[0].analysis.recording, showings[0].trial.shown
    screen = recording.screen or TYPICAL_SCREEN
    picture = recording.picture_of(shown.name) if recording.presentations else backdrop
    paths = [ScanPath(number, _moved_to(shown.box, trial)) for number, _, trial in showings]
    fixations = np.concatenate([path.fixations for path in paths])
    paths = [path for path in paths if len(path.fixations)][:MAX_PATHS]
    return Stimulus(
        shown.name,
        screen,
        shown.box,
        not np.allclose([trial.shown.box for *_, trial in showings], shown.box, atol=0.005),
        _small_jpeg(picture) if picture else None,
        _heat_png(fixations, screen),
        len(showings),
        mean_of_known(trial.shown.end_seconds - trial.shown.start_seconds for *_, trial in showings),
        len(fixations),
        [path._replace(fixations=path.fixations[: MAX_PATH_FIXATIONS // len(paths)]) for path in paths],
        [_summary(showings, measures) for measures in zip(*(trial.regions for *_, trial in showings), strict=True)],
    )


def _moved_to(box: tuple[float, float, float, float], trial: Trial) -> Floats:
    fixations = np.array([(each.x, each.y, each.duration_seconds) for each in trial.fixations]).reshape(-1, 3)
    (from_corner, from_end), (to_corner, to_end) = np.reshape([trial.shown.box, box], (2, 2, 2))
    fixations[:, :2] = to_corner + (fixations[:, :2] - from_corner) / (from_end - from_corner) * (to_end - to_corner)
    return fixations


def _summary(showings: list[_Showing], measures: Sequence[RegionMeasures]) -> RegionSummary:
    region = measures[0].region
    analyses = dict.fromkeys(showing.analysis for showing in showings)
    return RegionSummary(
        region,
        sum(each.fixations > 0 for each in measures),
        mean_of_known(each.dwell_seconds for each in measures),
        mean_of_known(each.visits for each in measures),
        mean_of_known(each.fixations for each in measures),
        mean_of_known(each.first_fixation_seconds for each in measures),
        mean_of_known(each.first_fixation_duration_seconds for each in measures),
        [analysis.label for analysis in analyses if analysis.is_too_small(region)],
    )


def _heat_png(fixations: Floats, screen: Screen) -> bytes:
    """Fixation time over the screen, blurred, from clear at none to dark at its peak."""
    columns, rows = (max(1, round(HEAT_CELLS * side / max(screen.size_px))) for side in screen.size_px)
    x, y, seconds = fixations.T
    heat: Floats = np.histogram2d(y, x, (rows, columns), ((0, 1), (0, 1)), weights=seconds)[0].astype(np.float32)
    degree = np.minimum(screen.or_typical().fractions_per_degree(), 0.2)
    sigma_x, sigma_y = HEAT_SIGMA_DEG * degree * (columns, rows)
    heat = cv2.GaussianBlur(heat, (0, 0), sigmaX=sigma_x, sigmaY=sigma_y, borderType=cv2.BORDER_CONSTANT)
    picture = PIL.Image.fromarray((255 * heat / (heat.max() or 1)).astype(np.uint8))
    ramp = [np.interp(np.linspace(0, 1, 256), HEAT_RAMP[:, 0], channel) for channel in HEAT_RAMP[:, 1:].T]
    picture.putpalette(np.stack(ramp, axis=1).astype(np.uint8).tobytes(), "RGBA")
    picture.save(png := io.BytesIO(), "PNG")
    return png.getvalue()


def _small_jpeg(path: Path) -> bytes:
    with open_picture(path) as picture:
        picture.thumbnail((PICTURE_SIDE_PX, PICTURE_SIDE_PX), PIL.Image.Resampling.BILINEAR, reducing_gap=1)
        exif_transpose(picture, in_place=True)
        if picture.mode.startswith("I"):
            picture = PIL.Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
        laid_on_white(picture).convert("RGB").save(jpeg := io.BytesIO(), "JPEG", quality=80)
    return jpeg.getvalue()

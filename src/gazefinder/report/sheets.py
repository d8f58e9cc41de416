"""A report's measures as tidy tables, one observation a row."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from gazefinder.report.analysis import Analysis
from gazefinder.tables import format_rows

Rows: TypeAlias = Iterator[tuple[object, ...]]


class Sheet(NamedTuple):
    file_name: str
    description: str
    row_count: int
    csv: bytes


def _quality(analysis: Analysis) -> Rows:
    recording = analysis.recording
    accuracy = {validation.phase: validation.accuracy for validation in analysis.validations}
    yield (
        *(analysis.duration_seconds, analysis.sample_count, analysis.sample_count / analysis.duration_seconds),
        *(analysis.unit, accuracy.get("before"), accuracy.get("after"), *analysis.signal),
        *(analysis.fixation_count, analysis.blink_count, recording.smoothed, recording.finished),
        *(recording.lag_seconds, recording.profile_identity, recording.software_version, recording.started_utc),
    )


def _validation(analysis: Analysis) -> Rows:
    for validation in analysis.validations:
        for shown, sample_count, mean_gaze, accuracy, accuracy_px, signal in validation.targets:
            yield shown.phase, *shown.target, *mean_gaze, sample_count, analysis.unit, accuracy, accuracy_px, *signal


def _trials(analysis: Analysis) -> Rows:
    for number, trial in enumerate(analysis.trials, 1):
        name, start, end, _ = trial.shown
        yield number, name, start, end - start, len(trial.fixations), trial.data_loss_percent


def _regions(analysis: Analysis) -> Rows:
    for number, trial in enumerate(analysis.trials, 1):
        for measured in trial.regions:
            yield (
                *(number, trial.shown.name, measured.region.name, measured.dwell_seconds, measured.visits),
                *(measured.fixations, measured.first_fixation_seconds, measured.first_fixation_duration_seconds),
                analysis.is_too_small(measured.region),
            )


def _fixations(analysis: Analysis) -> Rows:
    for number, trial in enumerate(analysis.trials, 1):
        for fixation in trial.fixations:
            yield number, trial.shown.name, fixation.start_seconds, fixation.duration_seconds, fixation.x, fixation.y


def _markers(analysis: Analysis) -> Rows:
    yield from analysis.recording.markers


_SIGNAL = "rms_s2s std data_loss_percent effective_rate_hz"
_SHEETS: tuple[tuple[str, str, str, Callable[[Analysis], Rows]], ...] = (
    (
        "quality.csv",
        "Each recording's quality and origin",
        f"duration_s samples frame_rate_hz unit accuracy_before accuracy_after {_SIGNAL} fixations blinks "
        "smoothed finished lag_s profile software_version started_utc",
        _quality,
    ),
    (
        "validation.csv",
        "Each validation target",
        f"phase target_x target_y gaze_x gaze_y samples unit accuracy accuracy_px {_SIGNAL}",
        _validation,
    ),
    (
        "trials.csv",
        "Each showing of a stimulus",
        "trial stimulus onset_s duration_s fixations data_loss_percent",
        _trials,
    ),
    (
        "region_measures.csv",
        "Each region in each trial",
        "trial stimulus region dwell_s visits fixations first_fixation_s first_fixation_duration_s too_small",
        _regions,
    ),
    ("fixations.csv", "Each fixation in each trial", "trial stimulus onset_s duration_s x y", _fixations),
    ("markers.csv", "Each marker", "t text", _markers),
)
SHEET_NAMES = tuple(sheet[0] for sheet in _SHEETS)


def make_sheets(analyses: Sequence[Analysis]) -> list[Sheet]:
    sheets = []
    for file_name, description, columns, rows_of in _SHEETS:
        rows = [(analysis.label, *row) for analysis in analyses for row in rows_of(analysis)]
        text = format_rows([("recording", *columns.split()), *rows])
        sheets.append(Sheet(file_name, description, len(rows), text.encode("utf-8-sig", "replace")))  # Excel needs it.
    return sheets

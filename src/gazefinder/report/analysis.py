"""Everything that a report says about one recording."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import NamedTuple

import numpy as np

from gazefinder.events.movements import Blink, Fixation, detect_movements
from gazefinder.events.regions import Region
from gazefinder.outputs.recorded import Presentation, Recording
from gazefinder.outputs.recording import WHOLE_SCREEN
from gazefinder.report import quality
from gazefinder.report.timeline import Timeline, thin
from gazefinder.report.trials import Trial, measure_trial

WHOLE_RECORDING = "Whole recording"
MIN_SIDE_IN_OFFSETS = 2
"""A look at the middle of a region that is narrower than twice the offset can land outside it."""


class Validation(NamedTuple):
    """One validation's targets, and the means over those that gave a point."""

    phase: str
    targets: list[quality.TargetQuality]
    accuracy: float
    accuracy_px: float
    rms_s2s: float
    std: float
    data_loss_percent: float


@dataclass(frozen=True, slots=True, eq=False)
class Analysis:
    label: str
    recording: Recording
    """Without its samples, so that a study of many takes little memory."""
    unit: str
    sample_count: int
    duration_seconds: float
    signal: quality.SignalQuality
    blink_count: int
    fixation_count: int
    validations: list[Validation]
    accuracy_px: float
    """Of the worse validation, or the one that was given; NaN where there is neither."""
    trials: list[Trial]
    timeline: Timeline

    def is_too_small(self, region: Region) -> bool | None:
        """Whether the accuracy cannot tell a region from its surroundings; None where it was not measured."""
        screen = self.recording.screen
        if screen is None or math.isnan(self.accuracy_px):
            return None
        size_px = screen.to_px((region.right - region.left, region.bottom - region.top))
        return bool(size_px.min() < MIN_SIDE_IN_OFFSETS * self.accuracy_px)


def mean_of_known(values: Iterable[float]) -> float:
    known = [value for value in values if not math.isnan(value)]
    return fmean(known) if known else math.nan


def analyse(
    recording: Recording,
    regions: Sequence[Region] = (),
    *,
    accuracy_px: float | None = None,
    stimulus: str = WHOLE_RECORDING,
) -> Analysis:
    """Measure a recording. `accuracy_px` serves where it has no validation, and `stimulus` where it logs no onset."""
    recording.check_times()
    gaze, screen = recording.gaze, recording.screen
    movements = list(detect_movements(gaze, screen))
    fixations = [movement for movement in movements if isinstance(movement, Fixation)]
    validations = _validations(recording)
    measured_px = [validation.accuracy_px for validation in validations if not math.isnan(validation.accuracy_px)]
    presentations = recording.presentations or (_between_validations(recording, stimulus),)
    return Analysis(
        recording.path.resolve().name if recording.path.is_dir() else recording.path.stem,
        replace(recording, gaze=gaze[np.zeros(len(gaze), bool)]),
        quality.unit_of(screen),
        len(gaze),
        quality.duration_seconds(gaze),
        quality.measure_signal(gaze, screen, quality.precision_window_samples(gaze)),
        sum(isinstance(movement, Blink) for movement in movements),
        len(fixations),
        validations,
        max(measured_px, default=math.nan if accuracy_px is None else accuracy_px),
        [measure_trial(recording, shown, fixations, regions) for shown in presentations],
        thin(gaze),
    )


def _validations(recording: Recording) -> list[Validation]:
    by_phase: dict[str, list[quality.TargetQuality]] = {}
    for shown in recording.validation_targets:
        by_phase.setdefault(shown.phase, []).append(quality.measure_target(recording, shown))
    validations = []
    for phase, targets in by_phase.items():
        figures = [(target.accuracy, target.accuracy_px, *target.signal[:3]) for target in targets]
        validations.append(Validation(phase, targets, *map(mean_of_known, zip(*figures, strict=True))))
    return validations


def _between_validations(recording: Recording, name: str) -> Presentation:
    start = float(recording.gaze.t_seconds[0])
    end = start + quality.duration_seconds(recording.gaze)
    for shown in recording.validation_targets:
        if shown.phase == "before":
            start = max(start, shown.end_seconds)
        elif shown.phase == "after":
            end = min(end, shown.start_seconds)
    return Presentation(name, start, max(start, end), WHOLE_SCREEN)

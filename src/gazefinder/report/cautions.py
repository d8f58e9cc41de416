"""What a reader must know before trusting a report's figures."""

import math
from collections.abc import Iterator, Sequence

from gazefinder.events.regions import Region
from gazefinder.report.analysis import Analysis
from gazefinder.report.stimuli import Stimulus

HIGH_LOSS_PERCENT = 20
LOW_RATE_HZ = 14
DRIFT_RATIO = 1.5
MAX_NAMES = 6


def _some(names: Sequence[str]) -> str:
    names = list(dict.fromkeys(names))
    return ", ".join(names[:MAX_NAMES]) + (f" and {len(names) - MAX_NAMES} more" if len(names) > MAX_NAMES else "")


def _has_drifted(analysis: Analysis) -> bool:
    accuracy = {validation.phase: validation.accuracy for validation in analysis.validations}
    return accuracy.get("after", math.nan) > DRIFT_RATIO * accuracy.get("before", math.nan)


def _problems(analysis: Analysis, has_regions: bool) -> dict[str, bool]:
    smoothed = analysis.recording.smoothed
    return {
        "The simulated user, not a person": bool(analysis.recording.details.get("simulated")),
        "Cut short before its end": not analysis.recording.finished,
        f"Over {HIGH_LOSS_PERCENT}% of samples have no point": analysis.signal.data_loss_percent > HIGH_LOSS_PERCENT,
        f"Under {LOW_RATE_HZ} frames a second, too few for short fixations": (
            analysis.sample_count / analysis.duration_seconds < LOW_RATE_HZ
        ),
        f"The offset grew by over {DRIFT_RATIO - 1:.0%} between the validations": _has_drifted(analysis),
        "Accuracy was not measured, so the sizes of regions are unchecked": (
            has_regions and math.isnan(analysis.accuracy_px)
        ),
        "Smoothed, so precision looks better than the tracker's own": bool(smoothed),
        "If smoothed (track does so unless given --no-smoothing), precision looks better than the tracker's own": (
            smoothed is None
        ),
        "The screen is not known, so 16:9 is drawn (give --screen)": analysis.recording.screen is None,
    }


def list_cautions(
    analyses: Sequence[Analysis], stimuli: Sequence[Stimulus], regions: Sequence[Region]
) -> Iterator[str]:
    labels_by_problem: dict[str, list[str]] = {}
    for analysis in analyses:
        for problem, has_it in _problems(analysis, bool(regions)).items():
            if has_it:
                labels_by_problem.setdefault(problem, []).append(analysis.label)
    for problem, labels in labels_by_problem.items():
        yield f"{problem}: {_some(labels)}."
    summaries = [summary for stimulus in stimuli for summary in stimulus.regions]
    if small := [summary.region.name for summary in summaries if summary.too_small_for]:
        yield f"Regions too small for the measured accuracy: {_some(small)}."
    if moved := [stimulus.name for stimulus in stimuli if stimulus.has_moved and stimulus.regions]:
        yield f"Shown at more than one place on the screen, while the regions stay put: {_some(moved)}."
    used = {summary.region for summary in summaries}
    if unused := [f"{region.name} ({region.stimulus})" for region in regions if region not in used]:
        yield f"Regions of a stimulus that was never shown: {_some(unused)}."

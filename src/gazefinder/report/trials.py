"""What happened while one stimulus was shown: its fixations, and the measures of each region."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gazefinder.events.movements import Fixation
from gazefinder.events.regions import Region, RegionIndex
from gazefinder.events.visits import detect_visits
from gazefinder.outputs.recorded import Presentation, Recording


@dataclass(slots=True)
class RegionMeasures:
    """One region in one trial. The first fixation's figures are NaN where the region had none."""

    region: Region
    dwell_seconds: float = 0.0
    visits: int = 0
    fixations: int = 0
    first_fixation_seconds: float = math.nan
    """From the stimulus's onset."""
    first_fixation_duration_seconds: float = math.nan


@dataclass(frozen=True, slots=True)
class Trial:
    shown: Presentation
    fixations: list[Fixation]
    """Cut to the trial's span."""
    regions: list[RegionMeasures]
    data_loss_percent: float


def measure_trial(
    recording: Recording, shown: Presentation, all_fixations: Sequence[Fixation], all_regions: Sequence[Region]
) -> Trial:
    start, end = shown.start_seconds, shown.end_seconds
    first = bisect_right(all_fixations, start, key=lambda fixation: fixation.end_seconds)
    last = bisect_left(all_fixations, end, key=lambda fixation: fixation.start_seconds)
    fixations = list(all_fixations[first:last])
    if fixations:
        fixations[0] = replace(fixations[0], start_seconds=max(fixations[0].start_seconds, start))
        fixations[-1] = replace(fixations[-1], end_seconds=min(fixations[-1].end_seconds, end))

    gaze = recording.between(start, end)
    measures = {region: RegionMeasures(region) for region in all_regions if region.applies_to(shown.name)}
    if measures:
        for event in detect_visits(gaze, measures):
            if event.kind == "leave":
                measures[event.region].visits += 1
                measures[event.region].dwell_seconds += event.looked_seconds
        index = RegionIndex(measures)
        for fixation in fixations:
            for measured in (measures[region] for region in index.at(fixation.x, fixation.y)):
                if not measured.fixations:
                    measured.first_fixation_seconds = fixation.start_seconds - start
                    measured.first_fixation_duration_seconds = fixation.duration_seconds
                measured.fixations += 1
    loss_percent = 100 * float((gaze.status != "ok").mean()) if len(gaze) else 100.0
    return Trial(shown, fixations, list(measures.values()), loss_percent)

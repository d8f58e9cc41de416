"""A recording of any length, thinned to what a chart can show."""

from typing import NamedTuple

import numpy as np

from gazefinder.outputs.gaze_file import Gaze
from gazefinder.report.quality import duration_seconds
from gazefinder.values import Floats, Status

MAX_BINS = 1000
MIN_INTERVALS_PER_BIN = 1.5


class Timeline(NamedTuple):
    """Equal spans of time. Positions are (bins, 2), clipped to the screen, and NaN where a span has no point."""

    start_seconds: float
    end_seconds: float
    mean: Floats
    blink_share: Floats
    lost_share: Floats
    """Samples with no point that are not blinks; 1 where a span has no sample at all."""


def thin(gaze: Gaze) -> Timeline:
    start, duration = float(gaze.t_seconds[0]), duration_seconds(gaze)
    count = int(np.clip(duration / gaze.typical_interval_seconds() / MIN_INTERVALS_PER_BIN, 1, MAX_BINS))
    bins = np.minimum((gaze.t_seconds - start) / duration * count, count - 1).astype(int)
    has_point = ~np.isnan(gaze.points[:, 0])
    samples, points, blinks = (
        np.bincount(chosen, minlength=count) for chosen in (bins, bins[has_point], bins[gaze.status == Status.BLINK])
    )
    sums = np.stack([np.bincount(bins[has_point], axis, count) for axis in gaze.points[has_point].clip(0, 1).T], axis=1)
    mean = np.where(points[:, None], sums / np.maximum(points, 1)[:, None], np.nan)
    samples = np.maximum(samples, 1)
    return Timeline(start, start + duration, mean, blinks / samples, 1 - (points + blinks) / samples)

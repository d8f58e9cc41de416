"""Data quality, by the definitions of ETDQualitizer (Niehorster and others, 2026)."""

import math
from typing import NamedTuple

import numpy as np

from gazefinder.outputs.gaze_file import Gaze
from gazefinder.outputs.recorded import Recording, ValidationTarget
from gazefinder.values import Floats, Point, Screen

PRECISION_WINDOW_SECONDS = 0.2
MIN_WINDOW_SAMPLES = 3


class SignalQuality(NamedTuple):
    """Precision is in the unit of `unit_of`. A figure that cannot be measured is NaN."""

    rms_s2s: float
    std: float
    data_loss_percent: float
    effective_rate_hz: float
    """Samples with a point, per second."""


class TargetQuality(NamedTuple):
    shown: ValidationTarget
    sample_count: int
    mean_gaze: Point
    accuracy: float
    """From the target to the mean gaze, in the unit of `unit_of`."""
    accuracy_px: float
    signal: SignalQuality


def unit_of(screen: Screen | None) -> str:
    """The best unit that what is known of the screen allows."""
    return "% of screen" if screen is None else "deg" if screen.size_mm and screen.distance_mm else "px"


def duration_seconds(gaze: Gaze) -> float:
    """From the first sample to the end of the last."""
    return float(gaze.t_seconds[-1] - gaze.t_seconds[0]) + gaze.typical_interval_seconds() if len(gaze) else math.nan


def measure_signal(gaze: Gaze, screen: Screen | None, window_samples: int | None = None) -> SignalQuality:
    """Precision over all the samples, or its median over moving windows, which saccades barely touch."""
    has_point = ~np.isnan(gaze.points[:, 0])
    if not has_point.any():
        return SignalQuality(math.nan, math.nan, 100.0, 0.0)
    window_samples = min(window_samples or len(gaze), len(gaze))
    positions = _in_unit(gaze.points, screen)
    positions -= positions[has_point].mean(axis=0)
    squared_steps = np.square(np.diff(positions, axis=0)).sum(axis=1)
    variance = sum(
        _moving_mean(axis**2, window_samples) - _moving_mean(axis, window_samples) ** 2 for axis in positions.T
    )
    return SignalQuality(
        _median_root(_moving_mean(squared_steps, window_samples - 1)) if window_samples > 1 else math.nan,
        _median_root(np.asarray(variance)),
        100 * float(1 - has_point.mean()),
        int(has_point.sum()) / duration_seconds(gaze),
    )


def precision_window_samples(gaze: Gaze) -> int:
    return max(MIN_WINDOW_SAMPLES, round(PRECISION_WINDOW_SECONDS / gaze.typical_interval_seconds()))


def measure_target(recording: Recording, shown: ValidationTarget) -> TargetQuality:
    screen = recording.screen
    assert screen is not None, "only recordings have validations, and they all name their screen"
    gaze = recording.between(shown.start_seconds, shown.end_seconds)
    signal = measure_signal(gaze, screen)
    points = gaze.points[~np.isnan(gaze.points[:, 0])]
    if not len(points):
        return TargetQuality(shown, len(gaze), (math.nan, math.nan), math.nan, math.nan, signal)
    in_degrees = unit_of(screen) == "deg"
    # The mean of unit vectors from the eye meets the screen at the points' mean weighted by 1 / distance.
    off_centre_mm = np.linalg.norm(screen.to_mm(points - 0.5), axis=1) if in_degrees else np.zeros(len(points))
    mean = np.average(points, axis=0, weights=1 / np.hypot(off_centre_mm, screen.distance_mm or 1))
    accuracy_px = float(np.linalg.norm(screen.to_px(mean - shown.target)))
    accuracy = float(screen.degrees_between(mean, shown.target)) if in_degrees else accuracy_px
    return TargetQuality(shown, len(gaze), (float(mean[0]), float(mean[1])), accuracy, accuracy_px, signal)


def _in_unit(points: Floats, screen: Screen | None) -> Floats:
    if screen is None:
        return 100 * points
    return screen.to_degrees(points) if unit_of(screen) == "deg" else screen.to_px(points)


def _moving_mean(values: Floats, window: int) -> Floats:
    """The mean of each window's numbers, or NaN where it has none."""
    is_number = ~np.isnan(values)
    sums, counts = (np.concatenate([[0], np.cumsum(part)]) for part in (np.where(is_number, values, 0), is_number))
    counts = counts[window:] - counts[:-window]
    return np.where(counts, (sums[window:] - sums[:-window]) / np.maximum(counts, 1), np.nan)


def _median_root(squares: Floats) -> float:
    squares = squares[~np.isnan(squares)]
    return float(np.median(np.sqrt(squares.clip(0)))) if len(squares) else math.nan

"""From examples to a profile."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from gazefinder.calibration.evidence import Example, pack_examples
from gazefinder.calibration.lag import estimate_lag_seconds
from gazefinder.calibration.methods import Method, fit_model
from gazefinder.calibration.profile import Profile, same_shape
from gazefinder.calibration.quality import assess
from gazefinder.calibration.selection import Timeline, spread_evenly
from gazefinder.errors import CalibrationError
from gazefinder.models.protocol import Training
from gazefinder.values import Floats, Screen, Status

MAX_EXAMPLES = {"default": 1000, "xu": 4000}
"""The default model's fit takes cubic time, and frames a thirtieth of a second apart tell it nothing new."""
MIN_TARGETS = 4
MIN_SPREAD = 0.02
"""Of the targets, in fractions of the screen, in the direction where they spread least."""
MAX_GROUPS = 16
UNUSABLE = {Status.NO_FACE: "no face", Status.NO_EYES: "no readable eyes", Status.BLINK: "closed eyes"}


def _check_enough(examples: list[Example], statuses: Counter[Status]) -> None:
    targets = np.unique(np.reshape([example.target for example in examples], (-1, 2)), axis=0)
    if len(targets) < MIN_TARGETS:
        counts = [f"{statuses[status]} showed {what}" for status, what in UNUSABLE.items() if statuses[status]]
        raise CalibrationError(
            f"too few usable frames: they cover {len(targets)} targets, and {MIN_TARGETS} are needed"
            + (f"; of {statuses.total()} frames, {' and '.join(counts)}" if counts else "")
        )
    if np.linalg.eigvalsh(np.cov(targets.T))[0] < MIN_SPREAD**2:
        raise CalibrationError("the usable targets lie on one line or close together; spread them over the screen")
    sizes_px = sorted({example.observation.frame_size_px for example in examples})
    if odd_px := next((size_px for size_px in sizes_px if not same_shape(size_px, sizes_px[0])), None):
        sizes = "{}x{} and {}x{}".format(*sizes_px[0], *odd_px)
        raise CalibrationError(f"the frames are of different proportions, {sizes}; use one camera mode")


def _groups(targets: Floats) -> NDArray[np.int64]:
    """Stretches of time, each of which also takes every later frame of its targets."""
    _, first_rows, places = np.unique(targets, axis=0, return_index=True, return_inverse=True)
    in_order = first_rows.argsort().argsort()
    return np.asarray(in_order[places] * min(MAX_GROUPS, len(first_rows)) // len(first_rows))


def fit_profile(
    examples: Iterable[Example], screen: Screen, method: Method | None = None, earlier: Profile | None = None
) -> Profile:
    """Fits to these examples, and to those of an earlier profile, which fill at most half where not all fit."""
    method = method or Method()
    timeline = Timeline.gather(examples)
    rows = timeline.steady_rows()
    lag_seconds = estimate_lag_seconds(timeline, rows)
    limit, old = MAX_EXAMPLES[method.model], earlier.examples if earlier else []
    old = [old[row] for row in spread_evenly(len(old), max(limit // 2, limit - len(rows)))]
    rows = rows[spread_evenly(len(rows), limit - len(old))]
    looked_at = timeline.targets_before(rows, lag_seconds).tolist()
    chosen = old + [Example(timeline.observations[row], (x, y)) for row, (x, y) in zip(rows, looked_at, strict=True)]
    _check_enough(chosen, timeline.statuses)

    observations, targets = (
        [example.observation for example in chosen],
        np.array([example.target for example in chosen]),
    )
    fit = fit_model(method, Training(observations, targets, _groups(targets), screen, method.settings))
    quality = assess(fit.left_out_points, targets, screen)
    lag_seconds = lag_seconds or (earlier.lag_seconds if earlier else 0.0)
    return Profile(
        screen, observations[-1].frame_size_px, method, fit.model, quality, lag_seconds, pack_examples(chosen)
    )

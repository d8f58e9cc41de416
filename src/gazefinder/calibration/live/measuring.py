"""What the rests of a dot say about a profile: its error, its poor areas and its drift."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gazefinder.calibration.evidence import Example
from gazefinder.calibration.live.follow import rests
from gazefinder.calibration.offsets import OffsetTable
from gazefinder.calibration.profile import Profile
from gazefinder.calibration.quality import GOOD_ERROR, POOR_ERROR, Quality, assess
from gazefinder.errors import CalibrationError
from gazefinder.values import Floats, Point, Screen, Status

MAX_REPEATS, REPEAT_SPACING = 4, 0.25
POOR_AREA_RATIO, MIN_USABLE_SHARE = 1.5, 0.5
MIN_RESTS = 3
MIN_GAIN = 0.1
"""Corrections that promise less than this share of the error are noise."""


def lengths(offsets: Floats, screen: Screen) -> Floats:
    """Offsets (..., 2) as fractions of the screen's diagonal."""
    return np.asarray(np.linalg.norm(screen.to_px(offsets), axis=-1) / screen.diagonal_px)


def poor_areas(examples: Sequence[Example], quality: Quality, screen: Screen) -> list[Point]:
    """Where to show the dot again: where the eyes were seldom seen, then where the fit missed by most."""
    cells: dict[tuple[int, int], list[Example]] = defaultdict(list)
    for example in examples:
        cells[int(example.target[0] * 3), int(example.target[1] * 3)].append(example)
    wanted = [
        np.mean([example.target for example in cell], axis=0)
        for cell in cells.values()
        if np.mean([example.observation.status is Status.OK for example in cell]) < MIN_USABLE_SHARE
    ]
    errors = lengths(quality.misses[:, 2:] - quality.misses[:, :2], screen)
    limit = max(GOOD_ERROR, POOR_AREA_RATIO * float(np.median(errors)))
    wanted += [quality.misses[row, :2] for row in np.argsort(-errors) if errors[row] > limit]
    chosen: list[Point] = []
    for place in wanted:
        if all(np.linalg.norm(place - other) >= REPEAT_SPACING for other in chosen):
            chosen.append((float(place[0]), float(place[1])))
    return chosen[:MAX_REPEATS]


def _estimates(profile: Profile, examples: Sequence[Example], *, with_offsets: bool) -> list[tuple[Point, Floats]]:
    """The target and the estimates (n, 2) of each rest that has any."""
    found = []
    for rest in rests(examples):
        estimates = (profile.estimate(example.observation, with_offsets) for example in rest)
        if points := [estimate[:2] for estimate in estimates if estimate]:
            found.append((rest[0].target, np.array(points)))
    return found


def validated(profile: Profile, examples: Sequence[Example], screen: Screen) -> Quality | None:
    """The profile's error on these rests, or None where it reads too few of them to be judged."""
    found = _estimates(profile, examples, with_offsets=True)
    if len(found) < MIN_RESTS:
        return None
    targets = [target for target, points in found for _ in points]
    return assess(np.vstack([points for _, points in found]), targets, screen)


def corrected(profile: Profile, examples: Sequence[Example]) -> Profile:
    """The profile with these rests in its offset table; or itself, unless each is better predicted from the others.

    Raises CalibrationError where the rests are too few or too scattered to say.
    """
    found, screen = _estimates(profile, examples, with_offsets=False), profile.screen
    targets = np.array([target for target, _ in found]).reshape(-1, 2)
    estimates = np.array([np.median(points, axis=0) for _, points in found]).reshape(-1, 2)
    if len(found) < MIN_RESTS:
        raise CalibrationError("the eyes were not seen at enough of the dots")
    misses = targets - [profile.offsets.correct(*estimate) for estimate in estimates]
    # A dot that was not looked at disagrees with the rest.
    agrees = lengths(misses - np.median(misses, axis=0), screen) <= POOR_ERROR
    if agrees.sum() < max(MIN_RESTS, 0.7 * len(found)):
        raise CalibrationError("the error is not a simple drift")
    targets, estimates, misses = targets[agrees], estimates[agrees], misses[agrees]

    def table(rows: Floats) -> OffsetTable:
        # Older pairs keep what they know about local errors, but must not outvote today's drift.
        drifted = profile.offsets.pairs + np.concatenate([[0, 0], misses[rows].mean(axis=0)])
        return OffsetTable(drifted).with_pairs(estimates[rows], targets[rows])

    rows = np.arange(len(targets))
    left_out = np.array([table(np.delete(rows, row)).correct(*estimates[row]) for row in rows])
    helps = lengths(targets - left_out, screen).mean() < (1 - MIN_GAIN) * lengths(misses, screen).mean()
    return replace(profile, offsets=table(rows)) if helps else profile

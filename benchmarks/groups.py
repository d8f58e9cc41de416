"""Does every kind of user, and every kind of bad picture, get a usable point or an honest status?

Real recordings, one for each person, are spoiled in the calibration and the test alike, and in the test alone.
Simulated people are grouped by skin tone, eye shape, glasses and scene. Each row is a mean over its people:

    error      from target to unsmoothed point, in percent of the screen's diagonal, over the frames that got a point
    answered   the share of frames that got a point
    wrong      the share of frames that are `ok` and yet off by more than a quarter of the diagonal
    warned     how many of the calibrations were refused or called poor

    python benchmarks/groups.py [--only WORD ...] [--cases NAME ...] [--each]
"""

import argparse
import math
import statistics
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from real_cases import CASES, case_screen

from gazefinder.calibration.from_frames import calibrate
from gazefinder.calibration.paths import TargetPath, stills, zigzag
from gazefinder.calibration.profile import Profile
from gazefinder.errors import CalibrationError
from gazefinder.face.eyes import locate_eyes
from gazefinder.simulation.settings import IRIS_COLOURS
from gazefinder.simulation.user import Looks, Scene, SimulatedUser
from gazefinder.sources.opening import open_source
from gazefinder.sources.simulated import DEFAULT_SCREEN, SimulatedSource
from gazefinder.tracker import Tracker
from gazefinder.values import Frame, Screen

ONE_CASE_EACH = ("tablet-15", "glasses-30min", "crops-300", "grid-a", "pursuit")
CALIBRATION_FRAMES, TEST_FRAMES = 120, 50
WRONG_ERROR = 0.25
SIMULATED_PEOPLE = (1, 2)


class Score(NamedTuple):
    person: str
    error: float
    answered: float
    wrong: float
    warned: bool


def darken(image, _eyes_px):
    noise = np.random.default_rng(int(image[::16, ::16].sum())).standard_normal(image.shape, np.float32)
    return cv2.addWeighted(image, 0.15, noise, 2, 0, dtype=cv2.CV_8U)


def blur(image, eyes_px):
    """By about 2.5 mm on the face, whatever its size in the picture."""
    return cv2.GaussianBlur(image, (0, 0), 0.04 * math.dist(*eyes_px))


def cover(image, eyes_px, left=-9.0, top=-9.0, right=9.0, bottom=9.0):
    """A grey sheet. Its edges are in eye distances from the point between the eyes, and tilt with the head."""
    across = eyes_px[1] - eyes_px[0]
    corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
    corners_px = eyes_px.mean(axis=0) + corners @ np.array([across, (-across[1], across[0])])
    return cv2.fillConvexPoly(image.copy(), corners_px.astype(np.int32), (110, 110, 110))


SPOILERS = {
    "dark": darken,
    "overexposed": lambda image, _: cv2.convertScaleAbs(image, alpha=2.5),
    "blurred": blur,
    "mirrored": lambda image, _: cv2.flip(image, 1),
    "one side covered": partial(cover, right=0),
    "lower half covered": partial(cover, top=0.35),
    "upper half covered": partial(cover, bottom=0.35),
}
DARKEST = {"skin_tone": 1.0, "iris_colour": IRIS_COLOURS["dark"], "hair_colour": (20, 22, 26)}
SIMULATED_GROUPS = {
    "lightest skin": ({"skin_tone": 0.0, "iris_colour": IRIS_COLOURS["blue"]}, {}),
    "middle skin": ({"skin_tone": 0.5, "iris_colour": IRIS_COLOURS["brown"]}, {}),
    "darkest skin": (DARKEST, {}),
    "darkest skin, dim room": (DARKEST, {"light_level": 0.3}),
    "narrow eyes": ({"eye_opening_mm": 6.5, "eye_slant_deg": 9}, {}),
    "wide eyes": ({"eye_opening_mm": 12}, {}),
    "glasses": ({"glasses": True, "glare": 0.0}, {}),
    "glasses with glare": ({"glasses": True, "glare": 0.7}, {}),
    "one eye closed": ({"eyes": ("closed", "normal")}, {}),
    "one eye covered": ({"eyes": ("normal", "covered")}, {}),
    "one eye not following": ({"eyes": ("fixed", "normal")}, {}),
    "camera below": ({}, {"camera": "below"}),
    "camera beside": ({}, {"camera": "left"}),
    "head tilted 40 degrees": ({}, {"head_turn_deg": (0, 0, 40)}),
    "passer-by": ({}, {"passer_by": True}),
}


def try_calibrating(frames: Iterable[Frame], screen: Screen) -> Profile | None:
    try:
        return calibrate(frames, screen)
    except CalibrationError:
        return None


def score(person: str, profile: Profile | None, frames: Iterable[Frame]) -> Score:
    if profile is None:
        return Score(person, math.nan, 0.0, 0.0, warned=True)
    tracker, screen = Tracker(profile, smoothing=False), profile.screen
    pairs = np.array([(tracker.process_frame(frame).point or (np.nan, np.nan), frame.target) for frame in frames])
    errors = np.linalg.norm(screen.to_px(pairs[:, 0].clip(0, 1) - pairs[:, 1]), axis=1) / screen.diagonal_px
    shares = np.isfinite(errors).mean(), (errors > WRONG_ERROR).mean()
    return Score(person, mean_of_known(errors), *shares, warned=profile.quality.verdict == "poor")


def mean_of_known(values: Iterable[float]) -> float:
    return statistics.fmean([value for value in values if not math.isnan(value)] or [math.nan])


def read_thinned(path: Path, count: int) -> list[tuple[Frame, np.ndarray]]:
    """Evenly spaced frames, each with where its eyes are before it is spoiled."""
    kept, starts_run = [], False
    with open_source(path) as source:
        wanted = set(np.linspace(0, source.frame_count - 1, count).round().tolist())
        for index, frame in enumerate(source):
            starts_run |= frame.starts_run
            if index in wanted and (eyes_px := locate_eyes(frame.image)) is not None:
                kept.append((replace(frame, starts_run=starts_run), eyes_px))
                starts_run = False
    return kept


def spoiled(frames: list[tuple[Frame, np.ndarray]], spoil: Callable) -> list[Frame]:
    return [replace(frame, image=spoil(frame.image, eyes_px)) for frame, eyes_px in frames]


def real_scores(case: str, is_wanted: Callable[[str], bool]) -> Iterator[tuple[str, Score]]:
    spoilers = {name: spoil for name, spoil in SPOILERS.items() if is_wanted(f"real, {name}")}
    if not spoilers:
        return
    screen = case_screen(case)
    calibration = read_thinned(CASES / case / "calibrate.csv", CALIBRATION_FRAMES)
    test = read_thinned(CASES / case / "test.csv", TEST_FRAMES)
    clean_profile = try_calibrating([frame for frame, _ in calibration], screen)
    yield "real, as recorded", score(case, clean_profile, [frame for frame, _ in test])
    for name, spoil in spoilers.items():
        spoiled_test = spoiled(test, spoil)
        profile = try_calibrating(spoiled(calibration, spoil), screen)
        yield f"real, {name} throughout", score(case, profile, spoiled_test)
        yield f"real, {name} after calibrating", score(case, clean_profile, spoiled_test)


def simulated_score(seed: int, looks: dict, scene: dict) -> Score:
    face = replace(Looks.random(seed), **{"glasses": False, **looks})
    user = SimulatedUser(DEFAULT_SCREEN, seed=seed, looks=face, scene=Scene(**scene))
    path = TargetPath.joined([zigzag(14, 4), zigzag(10, 4, vertical=True)])
    profile = try_calibrating(SimulatedSource(user, path.at, duration_seconds=24, fps=5), user.screen)
    scan = stills(np.random.default_rng(seed).uniform(0.05, 0.95, (25, 2)).tolist(), 0.8)

    def later_frames() -> Iterator[Frame]:
        for t_seconds in np.arange(0, scan.duration_seconds, 0.3).tolist():
            image = user.frame(60 + t_seconds, scan.at(t_seconds))
            yield Frame(image, t_seconds, target=user.gaze)

    return score(f"person {seed}", profile, later_frames())


def together(scores: list[Score]) -> Score:
    _, errors, answered, wrong, warned = zip(*scores, strict=True)
    return Score("", mean_of_known(errors), statistics.fmean(answered), statistics.fmean(wrong), sum(warned))


def print_row(name: str, row: Score, people: int) -> None:
    error = "-" if math.isnan(row.error) else f"{100 * row.error:.1f}"
    print(f"{name:46}{error:>6}{row.answered:10.0%}{row.wrong:7.0%}{row.warned:5d} of {people}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", nargs="+", default=[""], help="groups whose names hold one of these words")
    parser.add_argument("--cases", nargs="+", default=ONE_CASE_EACH, help="folders of ../shared/data/gaze")
    parser.add_argument("--each", action="store_true", help="a row for each person too")
    parser.add_argument("--limit", type=float, default=0.1, help="fail if a larger share of a group's frames is wrong")
    args = parser.parse_args()

    def is_wanted(name: str) -> bool:
        return any(word in name for word in args.only)

    groups = defaultdict(list)
    for case in args.cases:
        for name, result in real_scores(case, is_wanted):
            groups[name].append(result)
    for name, settings in SIMULATED_GROUPS.items():
        if is_wanted(f"simulated, {name}"):
            groups[f"simulated, {name}"] = [simulated_score(seed, *settings) for seed in SIMULATED_PEOPLE]
    if not groups:
        parser.error("--only matches no group")

    rows = {name: together(scores) for name, scores in groups.items()}
    print(f"{'group':46}{'error':>6}{'answered':>10}{'wrong':>7}{'warned':>10}")
    for name, scores in groups.items():
        print_row(name, rows[name], len(scores))
        for result in scores if args.each else ():
            print_row(f"    {result.person}", result, 1)
    for kind in ("simulated", "real"):
        if names := [name for name in rows if name.startswith(kind)]:
            worst = max(names, key=lambda name: (rows[name].wrong, np.nan_to_num(rows[name].error)))
            print(f"worst group: {worst}, with {rows[worst].wrong:.0%} of its frames ok but wrong")
    sys.exit(any(row.wrong > args.limit for row in rows.values()))


if __name__ == "__main__":
    main()

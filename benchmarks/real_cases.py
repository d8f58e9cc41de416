"""What lies behind the error on each real case in ../shared/data/gaze. Errors are in percent of the diagonal.

python benchmarks/real_cases.py [CASE ...]

left out    the error and verdict that the calibration reports of itself
sure, rest  the test error of the more and the less confident half of the frames
labels      at most this much is label noise: the part of the error that the two eyes, each alone, have in
            common, once the fit has also seen alternate stretches of the test
networks    for videos, the test error with every network run on every frame, and what following loses to that
"""

import json
import statistics
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from gazefinder.calibration.fitting import fit_profile
from gazefinder.calibration.from_frames import observe_examples
from gazefinder.face.observer import FaceObserver
from gazefinder.sources.opening import open_source
from gazefinder.values import Screen

CASES = Path(__file__).resolve().parents[2] / "shared" / "data" / "gaze"
STRETCHES = 8
MAX_FOLLOWING_LOSS = 0.03


def case_screen(case):
    about = json.loads((CASES / case / "case.json").read_text())
    return Screen(*about["screen_px"], *about["screen_mm"] or ())


def observe(case, thorough=False):
    for part in ("calibrate", "test"):
        with open_source(CASES / case / f"{part}.csv") as frames:
            yield list(observe_examples(frames, FaceObserver(thorough)))


def misses(profile, examples):
    """Miss vectors and confidences, NaN where a frame gave no point."""
    estimates = np.array([profile.estimate(example.observation) or (np.nan,) * 3 for example in examples])
    fractions = estimates[:, :2].clip(0, 1) - [example.target for example in examples]
    return 100 * profile.screen.to_px(fractions) / profile.screen.diagonal_px, estimates[:, 2]


def mean_error(vectors):
    return np.nanmean(np.linalg.norm(vectors, axis=1))


def shared_error(calibration, test, screen):
    sides = np.arange(len(test)) * STRETCHES // len(test) % 2
    by_eye = []
    for side in (0, 1):
        seen, unseen = ([test[row] for row in np.flatnonzero(sides == which)] for which in (side, 1 - side))
        profile = fit_profile(calibration + seen, screen)
        alone = [replace(profile, model=replace(profile.model, follows_targets=np.arange(2) == eye)) for eye in (0, 1)]
        by_eye.append([misses(one_eyed, unseen)[0] for one_eyed in alone])
    first, second = np.concatenate(by_eye, axis=1)
    both = (first + second) / 2
    return mean_error(both) * np.sqrt(max(np.nanmean(first * second), 0) / np.nanmean(both**2))


def main():
    print(f"{'case':16}{'left out':>14}{'error':>7}{'sure':>7}{'rest':>7}{'labels':>8}{'networks':>16}")
    sure_ratios, losses = [], []
    for case in sys.argv[1:] or sorted(path.parent.name for path in CASES.glob("*/case.json")):
        screen, (calibration, test) = case_screen(case), observe(case)
        profile = fit_profile(calibration, screen)
        vectors, confidences = misses(profile, test)
        is_sure = confidences > np.nanmedian(confidences)
        error, sure, rest = mean_error(vectors), mean_error(vectors[is_sure]), mean_error(vectors[~is_sure])
        sure_ratios.append(sure / rest)
        row = f"{case:16}{100 * profile.quality.error_fraction:9.1f} {profile.quality.verdict}{error:7.2f}{sure:7.2f}"
        row += f"{rest:7.2f}{shared_error(calibration, test, screen):8.1f}"
        if np.isfinite(test[0].observation.t_seconds):
            calibration, test = observe(case, thorough=True)
            thorough_error = mean_error(misses(fit_profile(calibration, screen), test)[0])
            losses.append(error / thorough_error - 1)
            row += f"{thorough_error:9.2f}{losses[-1]:+7.1%}"
        print(row, flush=True)
    print(f"the surer half has {statistics.geometric_mean(sure_ratios):.0%} of the error of the rest (geometric mean)")
    sys.exit(any(loss > MAX_FOLLOWING_LOSS for loss in losses))


if __name__ == "__main__":
    main()

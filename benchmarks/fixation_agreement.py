"""Agreement of fixation labels with two human coders, beside pymovements' I-VT and I-DT and I2MC.

The picture-viewing trials of Andersson et al. are thinned to a webcam's rate and given noise. Each peer gets the best
of a grid of settings on the very samples that are scored. gazefinder runs with its defaults; as a check on those, it
also runs with the caution that is best for all people but the one who is scored.

    pip install pymovements I2MC
    python benchmarks/fixation_agreement.py [--rate 30]
"""

import argparse
import itertools
import sys
import warnings
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import I2MC
import numpy as np
import pymovements
from pymovements.transforms.numpy import pos2vel
from scipy.io import loadmat

from gazefinder.events.movements import Fixation, detect_movements
from gazefinder.events.smoothing import Smoother
from gazefinder.values import GazeSample, Screen, Status

DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "eye-events"
SCREEN = Screen(1024, 768, 380, 300, 670)
DEGREE = np.array(SCREEN.fractions_per_degree())
FIXATION_LABEL = 1
CAUTIONS = (0.5, 0.75, 1.0, 1.5, 2.0)


@dataclass(eq=False)
class Trial:
    person: str
    rate_hz: int
    points_deg: np.ndarray
    """(n, 2), NaN where the tracker lost the eye."""
    coded: np.ndarray
    """(2, n): whether each coder saw a fixation."""

    def mask(self, spans):
        """Which samples lie in the spans, whose ends are counted in samples and included."""
        index = np.arange(len(self.points_deg))
        return sum(((start <= index) & (index <= end) for start, end in spans), np.zeros(len(index))) > 0


def read_trials(rate_hz, noise_deg, draws):
    random = np.random.default_rng(0)
    for path in sorted(DATA.glob("*_img_*_MN.mat")):
        tables = [loadmat(str(path).replace("_MN", coder), simplify_cells=True) for coder in ("_MN", "_RA")]
        first, second = (table["ETdata"]["pos"] for table in tables)
        length = min(len(first), len(second))
        rows_per_sample = 1e6 / np.median(np.diff(first[:, 0])) / rate_hz
        for _ in range(draws):
            rows = np.arange(random.uniform(0, rows_per_sample), length, rows_per_sample).astype(int)
            pixels = first[rows, 3:5]
            points = pixels / SCREEN.size_px / DEGREE + random.normal(0, noise_deg, pixels.shape)
            points[(pixels == 0).all(axis=1)] = np.nan
            yield Trial(path.name[:4], rate_hz, points, np.array([first[rows, 5], second[rows, 5]]) == FIXATION_LABEL)


def kappa(first, second):
    chance = first.mean() * second.mean() + (1 - first.mean()) * (1 - second.mean())
    return (np.mean(first == second) - chance) / (1 - chance)


def score(trials, masks):
    """Cohen's kappa over all samples, averaged over the two coders."""
    return np.mean([kappa(np.concatenate(masks), coded) for coded in np.hstack([trial.coded for trial in trials])])


def ours(trial, caution=1.0, smoothed=False):
    samples = (
        GazeSample(i / trial.rate_hz, Status.NO_EYES) if np.isnan(x) else GazeSample(i / trial.rate_hz, Status.OK, x, y)
        for i, (x, y) in enumerate((trial.points_deg * DEGREE).tolist())
    )
    samples = map(Smoother().smooth, samples) if smoothed else samples
    fixations = [event for event in detect_movements(samples, SCREEN, caution=caution) if isinstance(event, Fixation)]
    return trial.mask((event.start_seconds * trial.rate_hz, event.end_seconds * trial.rate_hz) for event in fixations)


def ours_held_out(trials):
    masks = {caution: [ours(trial, caution) for trial in trials] for caution in CAUTIONS}
    chosen = {}
    for person in {trial.person for trial in trials}:
        others = [i for i, trial in enumerate(trials) if trial.person != person]
        scores = {caution: score([trials[i] for i in others], [masks[caution][i] for i in others]) for caution in masks}
        chosen[person] = max(scores, key=scores.get)
    held_out = [masks[chosen[trial.person]][i] for i, trial in enumerate(trials)]
    return score(trials, held_out), {"caution": sorted(set(chosen.values()))}


def ivt(trial, deg_per_second, min_samples, velocity):
    velocities = pos2vel(trial.points_deg, sampling_rate=trial.rate_hz, method=velocity)
    events = pymovements.events.ivt(velocities, velocity_threshold=deg_per_second, minimum_duration=min_samples)
    return trial.mask(events.frame.select("onset", "offset").rows())


def idt(trial, dispersion_deg, min_samples, trimmed):
    """`trimmed` drops each fixation's last sample, which in pymovements is the one that broke the threshold."""
    events = pymovements.events.idt(trial.points_deg, dispersion_threshold=dispersion_deg, minimum_duration=min_samples)
    return trial.mask((start, end - trimmed) for start, end in events.frame.select("onset", "offset").rows())


def i2mc(trial, trimmed, **settings):
    """I2MC leaves no sample between fixations. `trimmed` drops the first of each, which gives the saccade one."""
    return trial.mask((start + trimmed, end) for start, end in i2mc_spans(trial, **settings))


@cache
def i2mc_spans(trial, cutoffstd, windowtime):
    x, y = (trial.points_deg * DEGREE * SCREEN.size_px).T
    gaze = {"time": np.arange(len(x)) * 1000 / trial.rate_hz, "average_X": x, "average_Y": y}
    options = {"xres": SCREEN.width_px, "yres": SCREEN.height_px, "missingx": -1e4, "missingy": -1e4}
    options |= {"freq": trial.rate_hz, "downsamples": [1], "downsampFilter": False, "steptime": 0}
    np.random.seed(0)  # noqa: NPY002 (I2MC draws from the global generator)
    found, _, _ = I2MC.I2MC(gaze, options | {"cutoffstd": cutoffstd, "windowtime": windowtime}, logging=False)
    return list(zip(found["start"], found["end"], strict=True)) if found else []


def best_of_grid(trials, detect, **grid):
    settings = [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]
    scores = [score(trials, [detect(trial, **setting) for trial in trials]) for setting in settings]
    return max(scores), settings[np.argmax(scores)]


def lead(trials, masks, other_masks):
    """One kappa less another, with its 95% interval over resampled people."""

    def lead_on(people):
        chosen = [i for person in people for i, trial in enumerate(trials) if trial.person == person]
        first, second = (score([trials[i] for i in chosen], [each[i] for i in chosen]) for each in (masks, other_masks))
        return first - second

    people = sorted({trial.person for trial in trials})
    leads = [lead_on(drawn) for drawn in np.random.default_rng(0).choice(people, (1000, len(people)))]
    return lead_on(people), {"95% interval": np.percentile(leads, (2.5, 97.5)).round(3).tolist()}


def compare(trials):
    yield "gazefinder", score(trials, [ours(trial) for trial in trials]), {}
    yield "gazefinder, held out", *ours_held_out(trials)
    yield "gazefinder, smoothed", score(trials, [ours(trial, smoothed=True) for trial in trials]), {}
    speeds = (*range(10, 100, 5), 100, 110, 120, 135, 150, 175, 200, 250)
    velocities = ("preceding", "neighbors", "smooth")
    best_kappa, best = best_of_grid(trials, ivt, deg_per_second=speeds, min_samples=(1, 2, 3), velocity=velocities)
    yield "I-VT", best_kappa, best
    yield "lead over I-VT", *lead(trials, [ours(trial) for trial in trials], [ivt(trial, **best) for trial in trials])
    grid = {"dispersion_deg": (1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9, 10, 12), "min_samples": (2, 3, 4, 5)}
    yield "I-DT", *best_of_grid(trials, idt, **grid, trimmed=(False,))
    yield "I-DT, trimmed", *best_of_grid(trials, idt, **grid, trimmed=(True,))
    grid = {"cutoffstd": (0.5, 1, 2), "windowtime": (0.2, 0.3)}
    yield "I2MC", *best_of_grid(trials, i2mc, **grid, trimmed=(False,))
    yield "I2MC, trimmed", *best_of_grid(trials, i2mc, **grid, trimmed=(True,))
    yield "coder against coder", kappa(*np.hstack([trial.coded for trial in trials])), {}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rate", type=int, default=30, help="samples a second")
    parser.add_argument("--draws", type=int, default=3, help="noisy copies of each trial")
    options = parser.parse_args()
    if not DATA.is_dir():
        sys.exit("needs the recordings in ../shared/data/eye-events")
    warnings.simplefilter("ignore")
    missed = False
    for noise_deg in (0.5, 1.0):
        print(f"{options.rate} Hz, {noise_deg}° of noise on each axis")
        kappas = {}
        for name, kappas[name], settings in compare(list(read_trials(options.rate, noise_deg, options.draws))):
            print(f"  {name:22} {kappas[name]:.3f}  {settings or ''}", flush=True)
        missed |= kappas["gazefinder"] <= max(kappas["I-VT"], kappas["I-DT"], kappas["I-DT, trimmed"])
    sys.exit(int(missed))


if __name__ == "__main__":
    main()

"""Where the eyes go when nobody means to click, at 30 samples a second: fractions, or the status of a lost sample."""

from itertools import product

import numpy as np
from scipy.io import loadmat

from gazefinder.values import Status

RATE_HZ = 30
BLINK_LABEL = 5


def simulated_reading(seconds, seed, step=0.045):
    """Lines across the whole screen, under the bar too, with rereading, pauses for thought, blinks and absences.

    `step` is the usual saccade, as a fraction of the screen's width.
    """
    random, trace = np.random.default_rng(seed), []
    x, y = 0.03, random.uniform(0.02, 0.98)

    def add(item, seconds):
        trace.extend([item] * max(1, round(seconds * RATE_HZ)))

    while len(trace) < seconds * RATE_HZ:
        add((x, y), random.uniform(1, 4) if random.random() < 0.02 else random.lognormal(np.log(0.23), 0.35))
        if random.random() < 0.07:
            add(Status.BLINK, random.uniform(0.4, 1.2) if random.random() < 0.1 else random.uniform(0.1, 0.3))
        if random.random() < 0.01:
            add(Status.NO_FACE, random.uniform(0.2, 5))
        x = max(0.03, x + random.normal(step, step / 3) * (-1 if random.random() < 0.12 else 1))
        if x > 0.97:
            x, y = 0.03, y + 0.035 if y < 0.95 else 0.02
    return trace[: round(seconds * RATE_HZ)]


def real_viewing(shared_data):
    """People viewing pictures, films and dots (Andersson et al.), stretched over the screen in all four mirrorings."""
    paths, trace = sorted((shared_data / "eye-events").glob("*_RA.mat")), []
    recordings = [loadmat(path, simplify_cells=True)["ETdata"] for path in paths]
    for mirror, recording in product(((0, 0), (0, 1), (1, 0), (1, 1)), recordings):
        rows = recording["pos"][np.arange(0, len(recording["pos"]), recording["sampFreq"] / RATE_HZ).astype(int)]
        for point, label in zip(rows[:, 3:5] / recording["screenRes"], rows[:, 5], strict=True):
            seen = tuple(abs(point - mirror).tolist()) if point.any() else Status.NO_FACE
            trace.append(Status.BLINK if label == BLINK_LABEL else seen)
    return trace


def play(rig, trace):
    """Feeds a trace to a rig, and counts the times that it opened the bar and that it began to aim."""
    openings = aimings = 0
    for item in trace:
        before = rig.view.scene
        rig.frame(status=item) if isinstance(item, Status) else rig.frame(rig.sizes.to_px(item))
        after = rig.view.scene
        openings += bool(after.panel and not before.panel)
        aimings += bool(after.doubt_px and not before.doubt_px)
    return openings, aimings

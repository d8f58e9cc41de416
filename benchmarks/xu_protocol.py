"""Xu, Machin and Sheppard's Table 1 and Figure 6 on the simulated user, with its usual noise, sway and blinks.

    python benchmarks/xu_protocol.py [--plot figure6.png] [--centred]

--centred takes the paper's own set-up in place of a webcam's: a 192×144 frame that the face fills, and a fixed window.

Exits non-zero past the paper's 1.612 grid units or 1.5°, past 5 s of training, or past 3° behind a mask.
"""

import argparse
import sys
import time
from itertools import islice
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from gazefinder.calibration.fitting import fit_profile
from gazefinder.calibration.from_frames import calibrate, observe_examples
from gazefinder.calibration.methods import Method, make_observer
from gazefinder.calibration.paths import TargetPath, zigzag
from gazefinder.face.eyes import locate_eyes
from gazefinder.models.xu.coding import normalise
from gazefinder.models.xu.network import Network
from gazefinder.models.xu.training import FINE_TUNING, SEARCH, average_grid_deviation, run_epochs
from gazefinder.simulation.user import Looks, Scene, SimulatedUser
from gazefinder.sources.simulated import DEFAULT_SCREEN, SimulatedSource
from gazefinder.tracker import Tracker
from gazefinder.values import Status

SETTINGS = {"area": "10,0,40,30"}
GRID = Method("xu", settings=SETTINGS).grid
CLOSE_UP = {"frame_size_px": (192, 144), "scene": Scene(field_of_view_deg=24, head_shift_mm=(0, 15, 0))}
AREA = (*GRID.to_fractions((10, 0)), *GRID.to_fractions((49, 29)))
FPS, RUN_SECONDS = 20, 60
"""1,200 frames a run, at the paper's rate."""
FOUR_RUNS = TargetPath.joined(zigzag(RUN_SECONDS, 40 if up else 30, vertical=up, area=AREA) for up in (False, True) * 2)
RUN_APART = zigzag(RUN_SECONDS, 13, area=AREA)


def recording(path, **user):
    simulated = SimulatedUser(DEFAULT_SCREEN, **user)
    return SimulatedSource(simulated, path.at, duration_seconds=path.duration_seconds, fps=FPS)


def collect(path, seed, centred, lag_seconds=None):
    """Every segmented eye, the target's cell one lag before it, and that lag, which a calibration measures."""
    method = Method("xu", settings=SETTINGS | {"window": "centred" if centred else "placed"})
    examples = list(observe_examples(recording(path, seed=seed, **CLOSE_UP if centred else {}), make_observer(method)))
    if lag_seconds is None:
        lag_seconds = fit_profile(examples, DEFAULT_SCREEN, method).lag_seconds
    seen = [example.observation for example in examples if example.observation.status is Status.OK]
    targets = [path.at(observation.t_seconds - lag_seconds) for observation in seen]
    print(f"{len(seen)} examples from {len(examples)} frames, with a lag of {lag_seconds:.3f} s")
    return normalise(np.array([observation.eye_patches for observation in seen])), GRID.to_cells(targets), lag_seconds


def history(inputs, cells, rng):
    """The network after each of 60 epochs of search and 40 of fine tuning, and the time that the first 80 took."""
    started, network, networks, times = time.perf_counter(), Network.random(*GRID.size, rng), [], []
    for phase, epochs in ((SEARCH, 60), (FINE_TUNING, 40)):
        for _ in islice(run_epochs(network, inputs, GRID.encode(cells), phase, rng), epochs):
            networks.append(Network(*map(np.copy, network)))
            times.append(time.perf_counter() - started)
    return networks, times[79]


def deviation(network, inputs, cells, **options):
    return average_grid_deviation(GRID.decode(network.outputs(inputs)), cells, **options)


def rms(network, inputs, cells):
    return np.sqrt(np.mean((network.outputs(inputs) - GRID.encode(cells)) ** 2))


def draw_figure_6(networks, training, test, path):
    figure = Figure(figsize=(7, 4), dpi=130, layout="constrained")
    axes = figure.subplots()
    for name, part in (("training", training), ("test", test)):
        axes.plot(range(1, 101), [rms(network, *part) for network in networks], label=name)
    axes.axvline(60, color="grey", linestyle=":", label="fine tuning starts")
    axes.set(xlabel="Epoch", ylabel="Root mean square error", title="Xu's network on the simulated user")
    axes.legend()
    figure.savefig(path)


def behind_a_mask():
    """Calibrates from a blink, then tracks a later run in which the user sits elsewhere. Returns the error."""
    masked = Looks(mask=True)
    faces = [locate_eyes(frame.image) is not None for frame in islice(recording(RUN_APART, looks=masked), 0, 200, 10)]
    path = TargetPath.joined([zigzag(30, 6), zigzag(30, 8, vertical=True)])
    tracker = Tracker(calibrate(recording(path, looks=masked), DEFAULT_SCREEN, model="xu", finder="blink"), False)
    later = recording(zigzag(30, 5), seed=1, looks=masked, scene=Scene(head_shift_mm=(10, 5, 10)))
    pairs = [(tracker.process_frame(frame).point, later.user.gaze) for frame in later]
    answered = [pair for pair in pairs if pair[0]]
    degrees = DEFAULT_SCREEN.degrees_between(*zip(*answered, strict=True)).mean()
    print(f"Behind a mask, where the detector finds a face in {sum(faces)} of {len(faces)} frames:", end=" ")
    print(f"{degrees:.2f}° on the {len(answered) / len(pairs):.0%} of frames answered")
    return degrees if not any(faces) else np.inf


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--centred", action="store_true")
    options = parser.parse_args()
    rng = np.random.default_rng(0)
    inputs, cells, lag_seconds = collect(FOUR_RUNS, 0, options.centred)
    training, test = ((inputs[rows], cells[rows]) for rows in np.split(rng.permutation(len(inputs)), [3000]))
    networks, seconds = history(*training, rng)
    columns = [networks[epoch - 1] for epoch in range(50, 101, 10)]
    print("Epochs          50     60    +10    +20    +30    +40")
    for name, measure, part in (
        ("r.m.s. (tr)", rms, training),
        ("AGD (tr)", deviation, training),
        ("AGD (te)", deviation, test),
    ):
        print(f"{name:11}", *(f"{measure(network, *part):6.3f}" for network in columns))
    final = networks[79]
    print(f"With no wild cards dropped, AGD (te) is {deviation(final, *test, wild_card_share=0):.3f}")
    print(f"80 epochs of 3,000 examples took {seconds:.2f} s")
    if options.plot:
        draw_figure_6(networks, training, test, options.plot)
    inputs, cells, _ = collect(RUN_APART, 1, options.centred, lag_seconds)
    points = GRID.to_fractions(GRID.decode(final.outputs(inputs)))
    degrees = DEFAULT_SCREEN.degrees_between(points, GRID.to_fractions(cells)).mean()
    print(f"On a run recorded apart, with none dropped: {degrees:.2f}°", flush=True)
    masked_degrees = 0 if options.centred else behind_a_mask()
    sys.exit(bool(masked_degrees > 3 or deviation(final, *test) > 1.612 or degrees > 1.5 or seconds > 5))


if __name__ == "__main__":
    main()

"""Eye control with the simulated user, whose gaze gets 2.5° of offset and 1° of jitter.

    python benchmarks/control.py targets|typing|reading|traces|cost    the whole program, on a virtual desktop
    python benchmarks/control.py sweep                                 the state machines alone, under many errors
    python benchmarks/control.py pictures --folder FOLDER              a screenshot of each view

It exits with 1 where a figure misses its limit.
"""

import argparse
import os
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from gazefinder.calibration.live.plan import Plan
from gazefinder.calibration.live.session import calibration_flow
from gazefinder.control.commands import Click
from gazefinder.simulation.user import SimulatedUser

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from control_driver import drive
from control_rig import SCREEN, SENTENCE, GazeError, Rig
from live_driver import DrawnUser, Driver, at_once
from reading_traces import RATE_HZ, play, real_viewing, simulated_reading
from virtual_desktop import VirtualDesktop

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
DIRECTIONS_DEG = (30, 120, 210, 300)
CAMERA_PX = (1280, 720)


def simulated_profile():
    """From the default live routine, run with no window."""
    flow = calibration_flow(SCREEN, None, Plan(seed=0), submit=at_once)
    return Driver(flow, DrawnUser(SimulatedUser(SCREEN, frame_size_px=CAMERA_PX)), fps=30).finish().profile


def on_desktop(options, task, directions_deg, **details):
    """A run for each direction of the offset."""
    profile = simulated_profile()
    print(f"The tracker's own error, before any is added: {profile.quality.error_deg:.1f} degrees", flush=True)
    with VirtualDesktop() as desktop:
        errors = [{"direction_deg": one, "seed": one + options.seed} for one in directions_deg]
        details |= {"is_error_measured": options.measured, "is_tracked": not options.true_gaze}
        return [drive(desktop, profile, task, error=error, **details) for error in errors]


def targets(options):
    runs = on_desktop(options, "targets", options.directions, count=options.count, from_rest=options.from_rest)
    hits, seconds = np.transpose([trial for run in runs for trial in run["trials"]])
    print("Seconds for each:", *np.round(seconds, 2))
    median, slow = np.percentile(seconds, (50, 90))
    print(f"{hits.sum():.0f} of {len(hits)} targets hit; median {median:.2f} s, 90th percentile {slow:.2f} s")
    return hits.mean() >= 0.95 and (options.from_rest or median <= 5)


def typing(options):
    runs = on_desktop(options, "sentence", options.directions[::2])
    rates = [60 * len(run["written"]) / run["seconds"] for run in runs]
    for run, rate in zip(runs, rates, strict=True):
        strokes = sum(event["kind"] == "text" for event in run["events"])
        print(f"{run['written']!r} in {strokes} strokes: {rate:.1f} characters a minute")
    return min(rates) >= 15


def reading(options, shared_data=None):
    # An upward offset carries the most text onto the tab.
    details = {"seconds": options.seconds or 600, "seed": options.seed, "shared_data": shared_data}
    (run,) = on_desktop(options, "reading", [270], **details)
    received = Counter(event["kind"] for event in run["events"] if event["kind"] != "focus")
    print(
        f"{run['seconds']:.0f} s, {run['frames']} frames: {received['press']} clicks, {received['text']} keys, "
        f"{received['wheel']} scrolls; the bar opened {run['openings']} times"
    )
    return not received["press"]


def traces(options):
    return reading(options, str(SHARED_DATA))


def cost(options):
    (run,) = on_desktop(options, "cost", DIRECTIONS_DEG[:1], seconds=options.seconds or 30)
    del run["events"], run["target"]
    passed = True
    for name, one in run.items():
        frames = len(one["handled_ms"])
        share = 30 * one["cpu_seconds"] / frames
        print(f"{name}: {frames / one['seconds']:.1f} frames a second, {share:.1%} of a core at 30")
        passed &= share < 0.2
        for what, delays_ms in (
            ("frame to decision", one["handled_ms"]),
            ("frame to pointer or key", one["pointer_ms"]),
        ):
            if delays_ms:
                median, slow = np.percentile(delays_ms, (50, 99))
                print(f"  {what}, {len(delays_ms)} times: median {median:.1f} ms, 99th percentile {slow:.1f} ms")
    slow = np.percentile([delay for one in run.values() for delay in one["pointer_ms"]], 99)
    print(f"All input: 99th percentile {slow:.1f} ms")
    return passed and slow < 10


def sweep(options):
    cases = {
        "1° offset, 0.5° jitter": ({"offset_deg": 1, "jitter_deg": 0.5}, True),
        "2.5°, 1°": ({}, True),
        "2.5°, 1°, unknown to the profile": ({}, False),
        "2.5°, 1°, turning a whole circle across the screen": ({"swirl_deg": 360}, True),
        "1.5°, 1°, and 1.3° that changes from place to place": ({"offset_deg": 1.5, "ripple_deg": 1.3}, True),
        "4°, 1.5°": ({"offset_deg": 4, "jitter_deg": 1.5}, True),
        "5°, 1.5°": ({"offset_deg": 5, "jitter_deg": 1.5}, True),
    }
    for name, (error, is_measured) in cases.items():
        trials, rates = [], []
        for direction_deg in range(15, 360, 30):
            added = GazeError(**error, direction_deg=direction_deg, seed=direction_deg + options.seed)
            rig = Rig(added, measured_px=added.mean_px() if is_measured else 0)
            trials += rig.try_targets(options.count)
            rig.commands = []
            rates.append(0)
            with suppress(TimeoutError):
                rates[-1] = 60 * len(SENTENCE) / rig.run(rig.user.type(SENTENCE, rig.written))
        hits, seconds = np.transpose(trials)
        print(f"{name}: {hits.mean():.1%} of {len(hits)} hit, median {np.median(seconds):.1f} s; ", end="")
        print(f"{np.median(rates):.0f} characters a minute, {min(rates):.0f} at worst", flush=True)
    steps = {"reading": 0.045, "slow reading": 0.025}
    viewings = {
        name: [simulated_reading(600, options.seed + n, step) for n in range(30)] for name, step in steps.items()
    }
    if SHARED_DATA.is_dir():
        viewings["real traces"] = [real_viewing(SHARED_DATA)] * 12
    clicks = 0
    for name, runs in viewings.items():
        rigs = [Rig(GazeError(direction_deg=90 * n, seed=n)) for n in range(len(runs))]
        openings, aimings = np.sum([play(rig, trace) for rig, trace in zip(rigs, runs, strict=True)], axis=0)
        sent = Counter(type(command).__name__ for rig in rigs for command in rig.commands)
        clicks += sent[Click.__name__] + sent["Hold"]
        minutes = sum(map(len, runs)) / RATE_HZ / 60
        print(f"{name}, {minutes:.0f} min: the bar opened {openings} times, aiming began {aimings}; sent {dict(sent)}")
    return not clicks


def pictures(options):
    options.folder.mkdir(parents=True, exist_ok=True)
    return on_desktop(options, "pictures", DIRECTIONS_DEG[:1], folder=str(options.folder))


if __name__ == "__main__":
    tasks = {task.__name__: task for task in (targets, typing, reading, traces, cost, sweep, pictures)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("task", choices=tasks)
    parser.add_argument("--count", type=int, default=25, help="targets for each direction of the offset")
    parser.add_argument("--directions", type=int, nargs="+", default=DIRECTIONS_DEG, help="of the offset, in degrees")
    parser.add_argument("--seconds", type=float)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--from-rest", action="store_true", help="let the bar fold before each target")
    parser.add_argument("--unmeasured", dest="measured", action="store_false", help="hide the error from the profile")
    parser.add_argument("--true-gaze", action="store_true", help="leave out the tracker's own error")
    parser.add_argument("--folder", type=Path, default=Path("control-pictures"))
    options = parser.parse_args()
    with TemporaryDirectory() as home:
        os.environ["GAZEFINDER_HOME"] = home
        sys.exit(int(not tasks[options.task](options)))

"""The drawn user, through the real observer and fit."""

import numpy as np
import pytest
from live_driver import SCREEN, DrawnUser, Driver, at_once

from gazefinder.calibration.live.plan import Plan
from gazefinder.calibration.live.session import calibration_flow
from gazefinder.calibration.store import load_profile
from gazefinder.simulation.user import Scene, SimulatedUser
from gazefinder.tracker import Tracker


def calibrated(plan, earlier=None, scene=None):
    flow = calibration_flow(SCREEN, earlier, plan, submit=at_once)
    return Driver(flow, DrawnUser(SimulatedUser(SCREEN, scene=scene)), fps=10).finish().profile


def error_deg(profile, scene=None):
    user, tracker = SimulatedUser(SCREEN, seed=5, scene=scene), Tracker(profile, smoothing=False)
    targets = np.random.default_rng(0).uniform(0.1, 0.9, (25, 2))
    samples = [tracker.process(user.frame(t, tuple(target))) for t, target in enumerate(targets)]
    return np.median([SCREEN.degrees_between(s.point, t) for s, t in zip(samples, targets, strict=True) if s.point])


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("live") / "recorded"
    return calibrated(Plan(record_folder=folder, seed=0)), folder


def test_the_default_routine_gives_a_good_profile(first):
    assert first[0].quality.verdict == "good"
    assert error_deg(first[0]) < 2


def test_a_recorded_calibration_replays_from_the_command_line(first, run_cli):
    result = run_cli("calibrate", "--from", first[1] / "frames.csv", "--screen", "1920x1080", "--profile", "again")
    assert result.returncode == 0, result.stderr
    assert "Verdict: good" in result.stdout
    assert error_deg(load_profile("again")) < 2
    assert (first[1] / "validation" / "frames.csv").is_file()


def test_a_further_calibration_learns_another_posture_and_keeps_the_first(first):
    other = Scene(light_level=0.5, light_from_deg=(50, 0), head_shift_mm=(70, 40, 60), head_turn_deg=(-10, 5, 8))
    both = calibrated(Plan("9", seed=0), first[0], other)
    assert len(both.examples) > len(first[0].examples)
    assert error_deg(both, other) < error_deg(first[0], other)
    assert error_deg(both) < 2

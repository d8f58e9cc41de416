"""The drawn user, through the real observer and fit."""

import pytest
from live_driver import SCREEN, DrawnUser, Driver, at_once, true_error_deg

from gazefinder.calibration.live.flow import Eyes, Flow
from gazefinder.calibration.live.plan import Plan
from gazefinder.calibration.live.preview import Preview, previewing
from gazefinder.calibration.live.review import Offer
from gazefinder.calibration.live.seating import Seating
from gazefinder.calibration.live.session import calibration_flow
from gazefinder.calibration.methods import Method
from gazefinder.calibration.store import load_profile
from gazefinder.simulation.user import Looks, Scene, SimulatedUser


def calibrated(plan, earlier=None, scene=None):
    flow = calibration_flow(SCREEN, earlier, plan, submit=at_once)
    return Driver(flow, DrawnUser(SimulatedUser(SCREEN, scene=scene)), fps=10).finish().profile


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("live") / "recorded"
    return calibrated(Plan(record_folder=folder, seed=0)), folder


def test_the_default_routine_gives_a_good_profile(first):
    assert first[0].quality.verdict == "good"
    assert true_error_deg(first[0]) < 2


def test_a_recorded_calibration_replays_from_the_command_line(first, run_cli):
    screen = ("--screen", "1920x1080", "--screen-mm", "527x296", "--distance-mm", 600)
    result = run_cli("calibrate", "--from", first[1] / "frames.csv", *screen, "--profile", "again")
    assert result.returncode == 0, result.stderr
    assert true_error_deg(load_profile("again")) < 2
    result = run_cli("evaluate", "--from", first[1] / "validation" / "frames.csv", "--profile", "again")
    assert "Verdict: good" in result.stdout


def test_a_further_calibration_learns_another_posture_and_keeps_the_first(first):
    other = Scene(light_level=0.5, light_from_deg=(50, 0), head_shift_mm=(70, 40, 60), head_turn_deg=(-10, 5, 8))
    both = calibrated(Plan("9", seed=0), first[0], other)
    assert len(both.examples) > len(first[0].examples)
    assert true_error_deg(both, other) < true_error_deg(first[0], other)
    assert true_error_deg(both) < 2


def test_closing_the_eyes_twice_starts_a_calibration_from_the_preview(first):
    user, eyes = SimulatedUser(SCREEN), Eyes()
    script = previewing(Preview(first[0], SCREEN), SCREEN, Plan(), eyes, print, at_once)
    driver = Driver(Flow(script, eyes), DrawnUser(user), fps=15)
    for stage in (Offer, Seating):
        driver.run(2)
        user.close_eyes(3)
        driver.run(3.6)
        assert isinstance(driver.flow.stage, stage)


def test_a_masked_user_calibrates_by_blinking_and_again_in_other_light():
    def masked(plan, earlier, scene):
        flow = calibration_flow(SCREEN, earlier, plan, submit=at_once)
        driver = Driver(flow, DrawnUser(SimulatedUser(SCREEN, looks=Looks(mask=True), scene=scene)), fps=10)
        profile = driver.finish().profile
        assert any(said.startswith("Close your eyes, then open") for said in driver.spoken())
        assert profile.quality.verdict != "poor"
        return profile

    earlier = masked(Plan(method=Method(finder="blink"), seed=0), None, Scene())
    assert masked(Plan(seed=0), earlier, Scene(light_level=0.6, light_from_deg=(50, 0))).method.finder == "blink"

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gazefinder
from gazefinder.calibration import selection
from gazefinder.calibration.evidence import Example
from gazefinder.calibration.fitting import fit_profile
from gazefinder.calibration.from_frames import observe_examples
from gazefinder.calibration.paths import grid_points, stills, zigzag
from gazefinder.calibration.selection import Timeline
from gazefinder.errors import CalibrationError
from gazefinder.face.observer import FaceObserver
from gazefinder.models.default.appearance import fit_appearance
from gazefinder.models.default.geometry import Seat
from gazefinder.models.default.reach import INSIDE_SHARE, Reach, hull_of
from gazefinder.simulation.user import Habits, Looks, Scene, SimulatedUser
from gazefinder.sources.simulated import DEFAULT_SCREEN, SimulatedSource
from gazefinder.values import Frame, Observation, Status

FRESH_TARGETS = np.random.default_rng(0).uniform(0.1, 0.9, (12, 2)).tolist()


def examples_of(user, path, fps=8):
    frames = SimulatedSource(user, path.at, duration_seconds=path.duration_seconds, fps=fps)
    return list(observe_examples(frames, FaceObserver()))


def error_deg(profile, user):
    frames = [Frame(user.frame(100 + row, tuple(at)), target=user.gaze) for row, at in enumerate(FRESH_TARGETS)]
    result = gazefinder.evaluate(frames, profile)
    assert result.answered.mean() > 0.8
    return result.quality.error_deg


@pytest.fixture(scope="module")
def nine_points():
    return examples_of(SimulatedUser(DEFAULT_SCREEN), stills(grid_points(9), 1.5))


@pytest.mark.parametrize("camera", ["above", "below", "left"])
def test_five_targets_do_wherever_the_camera_is(camera):
    user = SimulatedUser(DEFAULT_SCREEN, scene=Scene(camera=camera))
    assert error_deg(fit_profile(examples_of(user, stills(grid_points(5), 1.5)), DEFAULT_SCREEN), user) < 3


@pytest.mark.parametrize("eyes", [("closed", "normal"), ("normal", "covered"), ("fixed", "normal")])
def test_one_eye_does(eyes):
    user = SimulatedUser(DEFAULT_SCREEN, looks=Looks(eyes=eyes))
    profile = fit_profile(examples_of(user, zigzag(20, 5)), DEFAULT_SCREEN)
    assert profile.model.follows_targets.tolist() == [eye == "normal" for eye in eyes]
    assert error_deg(profile, user) < 2.5


@pytest.mark.parametrize(
    ("scene", "limit_deg"),
    [
        (Scene(head_shift_mm=(0, 0, -130)), 2.5),
        (Scene(head_turn_deg=(0, 0, 15)), 3),
        (Scene(head_shift_mm=(70, 40, 60)), 4),
        (Scene(light_level=0.5, light_from_deg=(50, 0)), 5),
    ],
    ids=["nearer", "tilted", "shifted", "relit"],
)
def test_a_profile_survives_another_seat_or_lamp(simulated_profile, scene, limit_deg):
    assert error_deg(simulated_profile, SimulatedUser(DEFAULT_SCREEN, scene=scene)) < limit_deg


@pytest.mark.parametrize("lag_seconds", [0.04, 0.3])
def test_the_lag_is_measured(lag_seconds):
    user = SimulatedUser(DEFAULT_SCREEN, habits=Habits(lag_seconds=lag_seconds))
    profile = fit_profile(examples_of(user, zigzag(16, 5), fps=12), DEFAULT_SCREEN)
    assert profile.lag_seconds == pytest.approx(lag_seconds, abs=0.04)


def test_held_targets_have_no_lag_and_a_left_out_miss_each(nine_points):
    profile = fit_profile(nine_points, DEFAULT_SCREEN)
    assert profile.lag_seconds == 0
    assert len(profile.quality.misses) == 9


def test_looking_away_is_discounted(nine_points):
    wrong = [
        seen._replace(observation=nine_points[20].observation) if row % 6 == 0 else seen
        for row, seen in enumerate(nine_points)
    ]
    assert error_deg(fit_profile(wrong, DEFAULT_SCREEN), SimulatedUser(DEFAULT_SCREEN)) < 2.5


def test_targets_that_were_not_looked_at_are_poor(nine_points):
    rng = np.random.default_rng(1)
    profile = fit_profile([seen._replace(target=tuple(rng.random(2))) for seen in nine_points], DEFAULT_SCREEN)
    assert profile.quality.verdict == "poor"
    assert "Calibrate again" in profile.quality.summary()


def test_a_refit_from_the_evidence_alone_gives_the_same_points(nine_points):
    first = fit_profile(nine_points, DEFAULT_SCREEN)
    again = fit_profile([], DEFAULT_SCREEN, first.method, first)
    seen = FaceObserver().observe(SimulatedUser(DEFAULT_SCREEN).frame(0, (0.3, 0.6)), math.nan)
    assert again.estimate(seen)[:2] == pytest.approx(first.estimate(seen)[:2], abs=0.03)


def test_too_little_says_why(nine_points):
    def refused(examples, words):
        with pytest.raises(CalibrationError, match=words):
            fit_profile(examples, DEFAULT_SCREEN)

    def changed(rows=slice(None), **fields):
        return [seen._replace(observation=replace(seen.observation, **fields)) for seen in nine_points[rows]]

    refused([], "cover 0 targets")
    refused(nine_points[:30], "cover 3 targets, and 4 are needed")
    refused(changed(status=Status.NO_FACE), "108 showed no face")
    refused([seen._replace(target=(sum(seen.target) / 2, 0.5)) for seen in nine_points], "on one line")
    refused(nine_points[:50] + changed(slice(50, None), frame_size_px=(1280, 720)), "different proportions")
    refused(changed(eye_patches=np.full((2, 64, 64), 90, np.uint8)), "no iris can be seen")


def test_settling_and_blink_edges_are_left_out():
    def example(row):
        return Example(Observation(row / 20, Status.BLINK if row == 55 else Status.OK), (row // 40, 0))

    steady = Timeline.gather(map(example, range(80))).steady_rows().tolist()
    assert set(steady) - {48} == {*range(8, 40), *range(49, 54), *range(57, 80)}


def test_a_long_calibration_holds_a_bounded_even_sample(monkeypatch):
    monkeypatch.setattr(selection, "MAX_HELD", 100)
    timeline = Timeline.gather(Example(Observation(row / 30, Status.OK), (0, 0)) for row in range(3000))
    assert 50 <= len(timeline.observations) <= 100
    assert len(set(np.diff(list(timeline.observations)))) == 1


def test_left_out_points_are_those_of_a_fit_without_the_group():
    rng = np.random.default_rng(0)
    features, poses, targets = rng.normal(0, 0.3, (2, 20, 9)), rng.normal(0, 0.1, (20, 6)), rng.random((20, 2))
    signs, places, groups = np.array([1, -1]), np.arange(20), np.arange(20) // 5
    whole = fit_appearance(features, signs, poses, targets, places, np.ones(20), groups)
    part = fit_appearance(features[:, 5:], signs, poses[5:], targets[5:], places[5:], np.ones(15), groups[5:])
    by_eye = features[:, :5] @ part.feature_weights * [[[1, 1]], [[-1, 1]]] + part.biases[:, None]
    assert whole.left_out_points[:5] == pytest.approx(by_eye.mean(axis=0) + poses[:5] @ part.pose_weights, abs=1e-3)


@given(st.complex_numbers(max_magnitude=2), st.floats(-1, 1), st.floats(0.5, 2))
def test_a_move_of_the_seat_can_be_undone(point, roll_rad, nearness):
    seat = Seat(0.4, 0.0, 0.0, 0.1, -1.0)
    assert seat.move(seat.move(point, roll_rad, nearness), roll_rad, nearness, -1) == pytest.approx(point, abs=1e-9)
    assert abs(seat.move(point, roll_rad, nearness) - 0.4) == pytest.approx(abs(point - 0.4) / nearness, abs=1e-9)


@given(st.floats(0.31, 0.59), st.floats(0.31, 0.59))
def test_geometry_takes_over_only_on_the_axis_that_leaves_the_calibrated_area(x, y):
    reach = Reach(hull_of(np.array([[0.3, 0.3], [0.6, 0.3], [0.6, 0.6], [0.3, 0.6]])), np.ones(2))
    assert reach.blend(0, 0, x, y) == pytest.approx((INSIDE_SHARE * x, INSIDE_SHARE * y))
    assert reach.blend(0, 0, 0.9, y) == pytest.approx((0.9, INSIDE_SHARE * y), abs=0.01)

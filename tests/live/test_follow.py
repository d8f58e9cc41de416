import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from live_driver import SCREEN, Driver, Puppet

from gazefinder.calibration.live import plan as plans
from gazefinder.calibration.live.flow import Eyes, Flow
from gazefinder.calibration.live.follow import Follow, rests
from gazefinder.calibration.live.measuring import MAX_REPEATS, poor_areas
from gazefinder.calibration.live.view import Ask
from gazefinder.calibration.paths import INSIDE_MARGINS, grid_points, stills, zigzag
from gazefinder.calibration.quality import assess
from gazefinder.errors import CalibrationError, InputError
from gazefinder.values import Status


def following(path, **options):
    puppet, follow = Puppet(), Follow(plans.Leg(path, "Follow", 1))
    return Driver(Flow((stage for stage in [follow]), Eyes(puppet)), puppet, **options), follow


@given(delay_frames=st.integers(0, 10), fps=st.sampled_from([15, 30, 60]))
def test_a_frame_is_paired_with_the_target_drawn_at_its_capture(delay_frames, fps):
    driver, follow = following(zigzag(2, 2), fps=fps, delay_frames=delay_frames)
    driver.finish()
    drawn = {t_seconds: view.target for t_seconds, view in driver.views}
    assert len(follow.examples) > fps
    assert all(example.target == drawn[example.observation.t_seconds] for example in follow.examples)


def test_frames_from_the_lead_in_are_not_examples():
    driver, follow = following(zigzag(2, 2))
    driver.finish()
    last_read_seconds = max(t_seconds for t_seconds, view in driver.views if view.title)
    assert follow.examples[0].observation.t_seconds > last_read_seconds


@pytest.mark.parametrize("status", [Status.NO_FACE, Status.NO_CAMERA, Status.BLINK])
def test_the_dot_waits_while_the_eyes_are_lost_and_skips_nothing(status):
    driver, follow = following(zigzag(10, 2))
    driver.run(3)
    driver.person.status = status
    driver.run(2)
    waiting_at = driver.view.target
    driver.run(30)
    assert driver.view.target == waiting_at
    assert driver.view.speech
    driver.person.status = Status.OK
    driver.finish()
    seen = np.array([example.target for example in follow.examples if example.observation.status is Status.OK])
    assert np.linalg.norm(np.diff(seen, axis=0), axis=1).max() < 0.03
    assert sum(example.starts_run for example in follow.examples) == 2


def test_a_blink_does_not_stop_the_dot():
    driver, _ = following(zigzag(4, 2))
    driver.run(2)
    driver.shut_eyes(0.4)
    assert driver.until(lambda: driver.flow.done) == pytest.approx(5 - 2.7, abs=0.15)


def test_a_stalled_window_does_not_skip_the_path():
    driver, _ = following(zigzag(10, 2))
    driver.run(2)
    driver.t_seconds += 60
    assert driver.until(lambda: driver.flow.done) > 8


def test_it_gives_up_on_an_empty_chair():
    driver, _ = following(zigzag(10, 2), fps=5)
    driver.person.status = Status.NO_FACE
    with pytest.raises(CalibrationError, match="no open eyes"):
        driver.finish()


def test_rests_leave_out_the_way_to_each_dot():
    driver, follow = following(stills(grid_points(5), 1.5))
    driver.finish()
    found = rests(follow.examples)
    assert [rest[0].target for rest in found] == grid_points(5)
    assert all(len(rest) / driver.fps == pytest.approx(0.95, abs=0.11) for rest in found)


def test_poor_areas_are_where_the_eyes_were_unseen_or_the_fit_missed():
    driver, follow = following(stills(grid_points(9), 0.6))
    while not driver.flow.done:
        driver.person.status = Status.BLINK if driver.views and driver.view.target == (0.05, 0.05) else Status.OK
        driver.step()
    targets = np.array(grid_points(9))
    estimates = targets + 0.01
    estimates[3] = (0.7, 0.7)
    assert np.allclose(poor_areas(follow.examples, assess(estimates, targets, SCREEN), SCREEN), targets[[1, 3]])


def test_the_default_routine_takes_at_most_45_seconds_with_every_repeat():
    legs = [*plans.routine_legs(plans.Plan(), INSIDE_MARGINS), plans.repeat_leg(grid_points(MAX_REPEATS))]
    assert sum(leg.duration_seconds for leg in legs) <= 45
    assert Ask.MOVE_HEAD in [leg.ask for leg in legs]
    still = plans.routine_legs(plans.Plan(head_movement=False), INSIDE_MARGINS)
    assert Ask.MOVE_HEAD not in [leg.ask for leg in still]


def test_the_other_routines():
    for count in (5, 9, 13):
        (leg,) = plans.routine_legs(plans.Plan(str(count), head_movement=False), INSIDE_MARGINS)
        assert len(np.unique(leg.path.corners, axis=0)) == count
    runs = plans.routine_legs(plans.Plan("paper"), INSIDE_MARGINS)
    assert [bool(run.path.corners[0, 1] == run.path.corners[1, 1]) for run in runs] == [True, False, True, False]
    assert plans.touch_up_leg(INSIDE_MARGINS).duration_seconds == 5
    with pytest.raises(InputError, match="choose from zigzag"):
        plans.Plan("7")


@given(seed=st.integers(0, 2**32), routine=st.sampled_from(plans.ROUTINES), left=st.floats(0, 0.5))
def test_every_target_is_inside_the_area_and_validation_uses_fresh_ones(seed, routine, left):
    area = plans.with_margins((left, 0, 1, 0.75))
    shown = np.vstack([leg.path.corners for leg in plans.routine_legs(plans.Plan(routine), area)])
    fresh = plans.validation_leg(area, np.random.default_rng(seed)).path.corners
    every = np.vstack([shown, fresh])
    assert (every >= np.subtract(area[:2], 1e-9)).all() and (every <= np.add(area[2:], 1e-9)).all()
    assert not set(map(tuple, shown)) & set(map(tuple, fresh))

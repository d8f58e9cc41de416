import time
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from gazefinder.simulation.user import Habits, SimulatedUser
from gazefinder.sources.opening import open_source
from gazefinder.sources.simulated import DEFAULT_SCREEN, TOUR, SimulatedSource, tour

STILL = Habits(blinks_per_minute=0, jitter_deg=0, sway_mm=0, head_follows=0)


def small_user(**habits):
    return SimulatedUser(DEFAULT_SCREEN, frame_size_px=(64, 64), habits=replace(STILL, **habits))


def watch(user, name, seconds, look_at=lambda _: (0.5, 0.5), fps=30):
    return np.array([getattr(user, name) for _ in SimulatedSource(user, look_at, duration_seconds=seconds, fps=fps)])


@pytest.mark.parametrize("fps", [10, 30])
def test_the_gaze_trails_a_moving_target_by_the_lag(fps):
    gaze = watch(small_user(lag_seconds=0.15), "gaze", 2, lambda t: (0.3 * t, 0.5), fps)
    assert gaze[-1] == pytest.approx((0.3 * (2 - 1 / fps - 0.15), 0.5))


def test_a_jump_is_followed_late_by_a_quick_saccade():
    x = watch(small_user(), "gaze", 1, lambda t: (0.1 if t < 0.5 else 0.9, 0.5), fps=100)[:, 0]
    assert x[:61] == pytest.approx(0.1)
    assert 0.1 < x[66] < 0.9
    assert x[76:] == pytest.approx(0.9)


def test_blinks_come_at_the_set_rate():
    closed = watch(small_user(blinks_per_minute=30), "eyes_closed", 20, fps=20)
    assert np.count_nonzero(np.diff(closed.astype(int)) == 1) == 10
    assert closed.mean() < 0.12


def test_the_eyes_close_for_as_long_as_asked():
    user = small_user()
    user.close_eyes(1.0)
    assert watch(user, "eyes_closed", 2).sum() == pytest.approx(30, abs=2)
    user.close_eyes()
    assert watch(user, "eyes_closed", 1).all()
    user.open_eyes()
    assert not watch(user, "eyes_closed", 1).any()


def test_the_head_glides_to_a_new_place():
    user = small_user()
    user.frame(0, (0.5, 0.5))
    user.move_head(shift_mm=(60, 0, 0))
    x_mm = watch(user, "head", 1.5)[:, 3]
    assert 0 < x_mm[2] < 30
    assert x_mm[-1] == pytest.approx(60, abs=1)


def test_the_head_sways_and_follows_the_gaze():
    assert 0.5 < watch(small_user(sway_mm=3), "head", 60, fps=1)[:, 3].std() < 6
    yaw_deg = watch(small_user(head_follows=0.5), "head", 2, lambda t: (t, 0.3), fps=1)[:, 0]
    assert yaw_deg == pytest.approx([11.9, -11.9], abs=0.5)  # Half of the 23.7 degrees to each edge.


def test_the_source_called_simulated_visits_a_grid_of_targets():
    with open_source("simulated", need_targets=True) as source:
        seen = [(frame.target, frame.starts_run) for frame in source]
    assert len(seen) == source.frame_count
    assert len({target for target, _ in seen}) == len(TOUR)
    assert [starts_run for _, starts_run in seen[:2]] == [True, False]


def test_a_live_source_drops_frames_for_a_slow_reader_and_never_runs_ahead():
    frames = iter(SimulatedSource(small_user(), tour, live=True))
    first = next(frames)
    time.sleep(0.3)
    assert next(frames).t_seconds - first.t_seconds > 0.25
    for frame in islice(frames, 5):
        assert frame.t_seconds < time.perf_counter() + 0.02


def test_closing_ends_an_endless_source():
    source = SimulatedSource(small_user(), tour)
    frames = iter(source)
    next(frames)
    source.close()
    assert next(frames, None) is None

import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazefinder.face.blinks import LidWatcher
from gazefinder.face.eyes import locate_eyes
from gazefinder.face.images import Window
from gazefinder.face.observer import FaceObserver
from gazefinder.face.runtime import Network
from gazefinder.simulation.user import Habits, Looks, Scene, SimulatedUser
from gazefinder.sources.simulated import DEFAULT_SCREEN
from gazefinder.values import Status

CENTRE = (0.5, 0.5)


def user_with(looks=None, size_px=(640, 480), **scene):
    habits = Habits(blinks_per_minute=0)
    return SimulatedUser(DEFAULT_SCREEN, looks=looks, habits=habits, scene=Scene(**scene), frame_size_px=size_px)


def watch(observer, user, start, stop, target=CENTRE, fps=30):
    return [observer.observe(user.frame(t, target), t) for t in np.arange(start, stop, 1 / fps).tolist()]


def statuses(observations):
    return {observation.status for observation in observations}


@pytest.mark.parametrize(
    ("size_px", "scene"),
    [
        ((320, 240), {}),
        ((640, 480), {"distance_mm": 1350}),
        ((1920, 1080), {"distance_mm": 3000, "head_shift_mm": (900, 0, 0)}),
        ((640, 480), {"distance_mm": 190}),
        ((640, 480), {"head_turn_deg": (0, 0, 45)}),
        ((640, 480), {"head_turn_deg": (0, 0, -45)}),
        ((3840, 2160), {}),
    ],
)
def test_eyes_are_found_at_any_size_and_tilt(size_px, scene):
    user = user_with(size_px=size_px, **scene)
    found_px = locate_eyes(user.frame(0, CENTRE))
    assert np.linalg.norm(found_px - user.eyes_px, axis=1).max() < 0.1 * math.dist(*user.eyes_px)


def test_head_pose_follows_the_head():
    def pose(**scene):
        return np.array(FaceObserver().observe(user_with(**scene).frame(0, CENTRE), math.nan).head)

    ahead = pose()
    for axis, turn_deg in enumerate(15 * np.eye(3)):
        assert 9 < (pose(head_turn_deg=tuple(turn_deg)) - ahead)[axis] < 20
    assert (pose(head_shift_mm=(60, 0, 100)) - ahead)[[3, 5]] == pytest.approx([60, 100], abs=25)


def test_following_runs_few_networks_and_agrees_with_running_all(monkeypatch):
    user, runs, run = user_with(), [], Network.run
    user.frame(0, CENTRE)
    user.move_head((30, -10, 20), (6, 3, 4))
    images = [user.frame(row / 30, CENTRE) for row in range(90)]
    thorough, cheap = FaceObserver(thorough=True), FaceObserver()
    wanted = [thorough.observe(image, row / 30).eyes_px for row, image in enumerate(images)]
    monkeypatch.setattr(Network, "run", lambda *words, **options: runs.append(1) or run(*words, **options))
    got = [cheap.observe(image, row / 30).eyes_px for row, image in enumerate(images)]
    assert len(runs) < 0.5 * len(images)
    assert np.abs(np.subtract(got, wanted)).max() < 1.5


def test_an_empty_seat_is_no_face_at_once_and_the_user_is_found_again():
    user, observer = user_with(), FaceObserver()
    assert statuses(watch(observer, user, 0, 0.5)) == {Status.OK}
    user.leave()
    assert statuses(watch(observer, user, 0.5, 1.5)) == {Status.NO_FACE}
    user.come_back()
    assert statuses(watch(observer, user, 1.5, 2)[2:]) == {Status.OK}


def test_someone_behind_is_not_taken_for_the_user():
    user, observer = user_with(passer_by=True), FaceObserver()
    for t in np.arange(0, 7, 0.1).tolist():
        assert np.abs(observer.observe(user.frame(t, CENTRE), t).eyes_px - user.eyes_px).max() < 8
    user.leave()
    assert statuses(watch(observer, user, 7, 14, fps=10)) == {Status.NO_FACE}


def test_a_nearer_face_takes_over_from_one_that_was_there_first():
    far, near = user_with(distance_mm=1100, head_shift_mm=(-420, 0, 0)), user_with(head_shift_mm=(90, 0, 0))
    observer = FaceObserver()
    assert statuses(watch(observer, far, 0, 1, fps=10)[3:]) == {Status.OK}
    for t in np.arange(1, 6, 0.1).tolist():
        seen = observer.observe(np.hstack([far.frame(t, CENTRE)[:, :220], near.frame(t, CENTRE)[:, 220:]]), t)
    assert np.abs(seen.eyes_px - near.eyes_px).max() < 8


@pytest.mark.parametrize(
    "looks",
    [Looks(), Looks(eye_opening_mm=6.5), Looks(eyes=("closed", "normal")), Looks(eyes=("normal", "covered"))],
    ids=["usual", "narrow", "one closed", "one covered"],
)
def test_shut_eyes_are_a_blink_for_as_long_as_they_last_and_looking_down_is_none(looks):
    user, observer = user_with(looks), FaceObserver()
    assert statuses(watch(observer, user, 0, 1, (0.5, 0.05)) + watch(observer, user, 1, 2, (0.5, 1))) == {Status.OK}
    user.close_eyes(4)
    assert statuses(watch(observer, user, 2, 5.7)[6:]) == {Status.BLINK}
    assert statuses(watch(observer, user, 5.7, 7)[-15:]) == {Status.OK}


def test_a_wink_is_no_blink():
    user, observer = user_with(), FaceObserver()
    watch(observer, user, 0, 1)
    user.looks = replace(user.looks, eyes=("closed", "normal"))
    last = watch(observer, user, 1, 2)[-1]
    assert last.status is Status.OK
    assert last.openness[0] < 0.5 < last.openness[1]


def test_lids_that_drop_a_little_and_stay_are_open_again():
    lids, blinks = LidWatcher(), []
    for row, gap_mm in enumerate([9] * 30 + [6] * 30):
        lids.watch(row / 30, [(gap_mm, 0.8)] * 2, [0, 0])
        blinks.append(lids.is_blink)
    assert any(blinks[30:40])
    assert not any(blinks[:30] + blinks[45:])


@given(st.floats(150, 250), st.floats(150, 250), st.floats(40, 200), st.floats(-3, 3), st.sampled_from([64, 192]))
def test_a_cut_shows_what_its_window_maps_to(x_px, y_px, width_px, angle_rad, side):
    ramps = np.stack(np.meshgrid(np.arange(400, dtype=np.float32), np.arange(400, dtype=np.float32)), axis=-1)
    window, corners = Window(x_px, y_px, width_px, angle_rad), np.array([[0, 0], [side - 1, 5], [9, side - 1]])
    cut = window.cut(cv2.merge([ramps, ramps[..., :1]]), side, side)
    assert cut[corners[:, 1], corners[:, 0], :2] == pytest.approx(window.to_picture(corners, side, side), abs=0.1)

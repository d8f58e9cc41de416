import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazefinder.errors import InputError
from gazefinder.face.eyes import locate_eyes
from gazefinder.simulation.eyes import Eyes
from gazefinder.simulation.geometry import Camera, Pose, angles_deg, direction, on_screen_mm, rotation, seat_mm
from gazefinder.simulation.user import Habits, Looks, Scene, SimulatedUser
from gazefinder.sources.simulated import DEFAULT_SCREEN as SCREEN
from gazefinder.sources.simulated import TOUR

CENTRE = (0.5, 0.5)
STILL = Habits(blinks_per_minute=0, jitter_deg=0, sway_mm=0, head_follows=0)
angles = st.floats(-40, 40)
fractions = st.floats(0, 1)
cameras = st.sampled_from(["above", "below", "left", "right"])


def still_user(**settings):
    return SimulatedUser(SCREEN, habits=STILL, **settings)


def around(image, point_px, reach_px):
    left, top = np.round(point_px).astype(int) - reach_px
    return image[top : top + 2 * reach_px + 1, left : left + 2 * reach_px + 1], (left, top)


@given(angles, angles)
def test_rotations_directions_and_angles_agree(yaw, pitch):
    assert rotation(yaw, pitch, 0) @ (0, 0, -1) == pytest.approx(direction(yaw, pitch))
    assert angles_deg(direction(yaw, pitch)) == pytest.approx((yaw, pitch))


@given(fractions, fractions, angles, angles, angles)
def test_both_lines_of_sight_meet_the_screen_at_the_target(x, y, yaw, pitch, roll):
    head = Pose.of_head(seat_mm(SCREEN, Scene()), np.array([yaw, pitch, roll]))
    target_mm = on_screen_mm(SCREEN, (x, y))
    eyes = Eyes.looking_at(head.to_own(target_mm), Looks(kappa_deg=(0, 0)), 1)
    for centre_mm, axis in zip(eyes.centres_mm @ head.turn.T + head.origin_mm, eyes.axes @ head.turn.T, strict=True):
        assert centre_mm - axis * centre_mm[2] / axis[2] == pytest.approx(target_mm, abs=1e-6)


@given(cameras, st.floats(-100, 100), st.floats(-100, 100))
def test_the_ray_through_a_points_pixel_passes_through_it(side, x_mm, y_mm):
    camera = Camera.in_scene(SCREEN, Scene(camera=side), (640, 480))
    point_mm = np.array([x_mm, y_mm, 600])
    slopes = camera.slopes(*camera.project(point_mm[None]).T)
    assert camera.pose.origin_mm[:2] + 600 * np.ravel(slopes) == pytest.approx(point_mm[:2], abs=0.01)


def test_looking_to_the_screens_right_moves_the_irises_to_the_pictures_left():
    user = still_user()
    user.frame(0, (0.1, 0.1))
    before_px = user.eyes_px
    user.frame(1, (0.9, 0.9))
    assert (np.sign(user.eyes_px - before_px) == (-1, 1)).all()


@pytest.mark.parametrize(
    ("side", "angle", "sign"), [("above", 1, 1), ("below", 1, -1), ("left", 0, -1), ("right", 0, 1)]
)
def test_the_head_is_seen_from_where_the_camera_is(side, angle, sign):
    user = still_user(scene=Scene(camera=side))
    user.frame(0, CENTRE)
    assert sign * user.head[angle] > 10


def test_irises_are_drawn_to_a_small_part_of_a_pixel():
    looks = Looks(iris_colour=(0, 0, 255), eye_opening_mm=18, skin_tone=0)
    user = still_user(looks=looks, scene=Scene(noise=0, light_from_deg=(0, 0)))
    misses_px = []
    for step, x in enumerate(np.linspace(0.4, 0.6, 15)):
        patch, corner = around(user.frame(step, (x, 0.2)), user.eyes_px[0], 7)
        cover = (140 - patch[6:9, :, 0].astype(float)).clip(0).sum(axis=0)
        misses_px.append(corner[0] + np.average(np.arange(15), weights=cover) - user.eyes_px[0, 0])
    assert np.std(misses_px) < 0.08
    assert abs(np.mean(misses_px)) < 0.2


def test_the_pupil_is_the_darkest_place_around_the_eye():
    user = still_user()
    grey = cv2.blur(cv2.cvtColor(user.frame(0, CENTRE), cv2.COLOR_BGR2GRAY), (3, 3))
    for eye_px in user.eyes_px:
        patch, corner = around(grey, eye_px, 30)
        assert math.dist(np.add(corner, cv2.minMaxLoc(patch)[2]), eye_px) < 2


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"looks": Looks(skin_tone=1, eye_opening_mm=7)},
        {"looks": Looks(glasses=True, glare=0.3), "scene": Scene(camera="below")},
        {"scene": Scene(camera="right", head_turn_deg=(0, 0, 30))},
        {"frame_size_px": (320, 240)},
        {"frame_size_px": (3840, 2160)},
    ],
)
def test_the_face_networks_find_the_irises(settings):
    user = still_user(**settings)
    for step, target in enumerate(TOUR[:4]):
        image = user.frame(step, target)
        assert image.shape[1::-1] == user.frame_size_px
        assert np.abs(locate_eyes(image) - user.eyes_px).max() < 0.05 * math.dist(*user.eyes_px)


def test_a_mask_or_an_empty_seat_leaves_no_face_to_find():
    user = still_user()
    user.cover_lower_face()
    assert locate_eyes(user.frame(0, CENTRE)) is None
    user.cover_lower_face(False)
    user.leave()
    assert locate_eyes(user.frame(1, CENTRE)) is None
    assert user.head is None
    user.come_back()
    assert locate_eyes(user.frame(2, CENTRE)) is not None


def test_a_passer_by_shows_a_second_face():
    user = still_user(scene=Scene(passer_by=True))
    user.leave()
    _, first_px, later_px = (locate_eyes(user.frame(t, CENTRE)) for t in (0.0, 1.0, 3.0))
    assert first_px[0, 0] < 320 < later_px[0, 0]


@pytest.mark.parametrize("state", ["closed", "covered", "fixed"])
def test_an_eye_can_stop_showing_the_gaze(state):
    user = still_user(looks=Looks(eyes=(state, "normal")), scene=Scene(noise=0))
    change = cv2.absdiff(user.frame(0, (0.2, 0.3)), user.frame(1, (0.8, 0.3)))
    stopped, following = (around(change, eye_px, 12)[0].mean() for eye_px in user.eyes_px)
    assert stopped < 0.1 * following


def test_a_seed_fixes_the_frames():
    def frames(seed):
        user = SimulatedUser(SCREEN, seed=seed, looks=Looks.random(seed))
        return [user.frame(step / 30, CENTRE) for step in range(3)]

    assert np.array_equal(frames(4), frames(4))
    assert not np.array_equal(frames(4), frames(5))


@given(st.integers(0, 10**6), fractions, cameras, st.tuples(*[st.floats(-180, 180)] * 3), st.floats(-900, 900))
def test_any_person_in_any_posture_can_be_drawn(person, glare, side, turn_deg, nearer_mm):
    looks = replace(Looks.random(person), glasses=True, glare=glare)
    scene = Scene(camera=side, head_turn_deg=turn_deg, head_shift_mm=(0, 0, -nearer_mm))
    image = SimulatedUser(SCREEN, frame_size_px=(160, 120), looks=looks, scene=scene).frame(0, CENTRE)
    assert (image.shape, image.dtype) == ((120, 160, 3), np.uint8)


def test_glare_too_faint_to_see_changes_nothing():
    clear, faint = (still_user(looks=Looks(glasses=True, glare=glare)).frame(0, CENTRE) for glare in (0, 1e-4))
    assert np.array_equal(clear, faint)


def test_light_and_noise_are_as_set():
    def wall(**scene):
        return still_user(scene=Scene(**scene)).frame(0, CENTRE)[:40].astype(float)

    assert wall(light_level=0.5).mean() == pytest.approx(wall().mean() / 2, abs=1)
    assert np.std(wall(noise=5) - wall(noise=0)) == pytest.approx(5, rel=0.05)


def test_a_head_that_leaves_the_picture_draws_nothing_in_it():
    user = still_user(scene=Scene(noise=0), looks=Looks(glasses=True, glare=0.5))
    user.move_head((900, 0, 0))
    aside = user.frame(0, CENTRE)
    user.leave()
    assert np.array_equal(aside, user.frame(1, CENTRE))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: SimulatedUser(SCREEN, frame_size_px=(100_000, 480)), "sides"),
        (lambda: SimulatedUser(SCREEN, seed=-1), "seed"),
        (lambda: SimulatedUser(SCREEN).frame(math.nan, CENTRE), "finite"),
        (lambda: Scene(camera="behind"), "camera"),
        (lambda: Scene(distance_mm=5), "distance_mm"),
        (lambda: Looks(eyes=("shut", "normal")), "eyes"),
        (lambda: Looks(skin_tone=3), "skin_tone"),
        (lambda: Habits(lag_seconds=-1), "lag_seconds"),
    ],
)
def test_a_bad_setting_is_named(make, cause):
    with pytest.raises(InputError, match=cause):
        make()

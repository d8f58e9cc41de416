import os
import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gazefinder
from gazefinder import GazeSample, Screen, Status, Tracker
from gazefinder.errors import InputError, ProfileError
from gazefinder.events.smoothing import Smoother
from gazefinder.simulation.user import Looks, Scene, SimulatedUser
from gazefinder.sources.simulated import DEFAULT_SCREEN

TARGET = (0.3, 0.6)


def picture(**settings):
    return SimulatedUser(DEFAULT_SCREEN, **settings).frame(0, TARGET)


@pytest.mark.parametrize(
    "convert",
    [
        lambda image: image,
        lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2GRAY),
        lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2BGRA),
        lambda image: image.astype(np.uint16) * 257,
        lambda image: cv2.resize(image, (2880, 2160)),
        lambda image: cv2.resize(image, (320, 240), interpolation=cv2.INTER_AREA),
        np.asfortranarray,
    ],
    ids=["colour", "grey", "alpha", "16 bits", "larger", "smaller", "another layout"],
)
def test_every_kind_of_picture_gives_the_point(simulated_profile, convert):
    tracker, image = Tracker(simulated_profile), convert(picture())
    for t_seconds in (None, 0, 0.03):
        sample = tracker.process(image, t_seconds)
        assert sample.status == "ok"
        assert sample.point == pytest.approx(TARGET, abs=0.08)
        assert 0.5 < sample.confidence <= 1


def test_no_point_is_invented(simulated_profile):
    def status(image):
        sample = Tracker(simulated_profile).process(image)
        assert sample.point is None
        return sample.status

    assert status(None) == "no_camera"
    assert status(np.zeros((480, 640, 3), np.uint8)) == "no_face"
    assert status(picture(scene=Scene(distance_mm=1400))) == "no_face"
    assert status(cv2.GaussianBlur(picture(), (0, 0), 3)) == "no_eyes"
    assert status(picture(looks=Looks(eyes=("closed", "closed")))) == "blink"
    assert status(picture(looks=Looks(eyes=("covered", "covered")))) in ("no_eyes", "no_face")


@pytest.mark.parametrize("eyes", [("closed", "normal"), ("normal", "covered")])
def test_one_eye_carries_on_with_less_confidence(simulated_profile, eyes):
    both, one = (Tracker(simulated_profile).process(picture(looks=Looks(eyes=state))) for state in (Looks().eyes, eyes))
    assert one.point == pytest.approx(TARGET, abs=0.15)
    assert one.confidence < both.confidence


def test_another_camera_mode_or_screen_is_refused(simulated_profile):
    with pytest.raises(ProfileError, match=r"1280x720.*640x480"):
        Tracker(simulated_profile).process(picture(frame_size_px=(1280, 720)))
    simulated_profile.check_screen(Screen(3840, 2160, 527, 296))
    for screen in (Screen(1920, 1200), Screen(1920, 1080, 344, 194)):
        with pytest.raises(ProfileError, match="calibrate on this screen"):
            simulated_profile.check_screen(screen)


@pytest.mark.parametrize("image", ["photo.jpg", np.zeros((480, 640), float), np.zeros((480, 640, 2), np.uint8)])
def test_what_is_no_picture_is_named(simulated_profile, image):
    with pytest.raises(InputError, match="a picture must"):
        Tracker(simulated_profile).process(image)


def test_nothing_carries_between_stills_or_across_a_jump_in_time(simulated_profile):
    alone, elsewhere = (
        Tracker(simulated_profile).process(picture()),
        SimulatedUser(DEFAULT_SCREEN).frame(0, (0.35, 0.6)),
    )
    for first_seconds, second_seconds in ((None, None), (0, 5), (5, 0)):
        tracker = Tracker(simulated_profile)
        tracker.process(elsewhere, first_seconds)
        assert tracker.process(picture(), second_seconds).point == alone.point


def test_track_gives_a_sample_for_each_frame(simulated_profile):
    samples = list(gazefinder.track("simulated", simulated_profile))
    assert len(samples) == 540
    assert 0.9 < np.mean([sample.status == "ok" for sample in samples]) < 1


def test_tracking_wakes_no_thread(simulated_profile, tmp_path):
    gazefinder.save_profile(simulated_profile, "default")
    np.save(tmp_path / "picture.npy", picture())
    program = """
import os, sys, numpy, cv2, gazefinder
image, tracker = numpy.load("picture.npy"), gazefinder.Tracker("default")
before = len(os.listdir("/proc/self/task"))
assert all(tracker.process(image, row / 30).point for row in range(60))
sys.exit(len(os.listdir("/proc/self/task")) - before or "scipy" in sys.modules)
"""
    if not os.access("/proc/self/task", os.R_OK):
        pytest.skip("needs Linux")
    assert subprocess.run([sys.executable, "-c", program], cwd=tmp_path).returncode == 0


def smoothed(points, confidences=None):
    smoother, rows = Smoother(), []
    for row, point in enumerate(points):
        sample = GazeSample(row / 30, Status.BLINK)
        if point is not None:
            sample = replace(
                sample, status=Status.OK, x=point[0], y=point[1], confidence=(confidences or {}).get(row, 1)
            )
        rows.append(smoother.smooth(sample).point or (np.nan, np.nan))
    return np.array(rows)


@given(st.integers(0, 1000), st.floats(0.15, 0.6))
def test_smoothing_is_steady_in_a_fixation_and_quick_after_a_saccade(seed, jump):
    noise = np.random.default_rng(seed).normal(0, 0.01, (120, 2))
    rows = smoothed(np.repeat([[0.2, 0.5], [0.2 + jump, 0.5]], 60, axis=0) + noise)
    assert np.median(np.abs(np.diff(rows[20:60], axis=0))) < 0.002
    assert rows[62] == pytest.approx((0.2 + jump, 0.5), abs=0.04)


def test_the_edges_of_a_blink_do_not_move_the_point():
    here, low = (0.5, 0.3), (0.5, 0.7)
    rows = smoothed([*[here] * 20, low, None, None, None, low, low, here], confidences={20: 0.6})
    assert np.nanmax(rows[:, 1]) == pytest.approx(0.3)


@given(st.tuples(st.floats(-0.5, 1.5), st.floats(-0.5, 1.5)))
def test_degrees_agree_with_the_triangle(point):
    wanted_deg = np.degrees(np.arctan(np.linalg.norm(DEFAULT_SCREEN.to_mm(np.subtract(point, 0.5))) / 600))
    assert DEFAULT_SCREEN.degrees_between(point, (0.5, 0.5)) == pytest.approx(wanted_deg, abs=1e-6)
    assert np.cos(np.radians(DEFAULT_SCREEN.to_degrees(point))).prod() == pytest.approx(np.cos(np.radians(wanted_deg)))

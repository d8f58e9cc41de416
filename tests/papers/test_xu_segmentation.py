import math

import cv2
import numpy as np
import pytest
from finder_scenes import AHEAD, clip, seated

from gazefinder.face.observer import FaceObserver
from gazefinder.finders.blobs import find_blobs, pupil_candidates
from gazefinder.finders.segmentation import EyeSegmenter, has_eye_histogram, pupils_at_place, pupils_by_layout
from gazefinder.simulation.user import Looks
from gazefinder.values import Status


def window(*ellipses):
    """A search window with dark ellipses: x, y, half width, half height and grey level."""
    grey = np.full((60, 100), 180, np.uint8)
    for x, y, half_width, half_height, level in ellipses:
        cv2.ellipse(grey, (x, y), (half_width, half_height), 0, 0, 360, level, cv2.FILLED)
    return grey


def places(blobs):
    return [(round(blob.x), round(blob.y)) for blob in blobs]


def close_up(looks=None, size_px=(192, 144)):
    return seated(looks, size_px, field_of_view_deg=24, head_shift_mm=(0, 15, 0))


def test_specks_vanish_and_a_pupil_split_by_a_reflection_is_one_blob():
    grey = window((50, 30, 5, 4, 30))
    grey[:, 50] = 250
    grey[10, 10] = 0
    assert places(find_blobs(grey, 100)) == [(50, 30)]


def test_the_threshold_rises_past_darker_hair_to_a_pale_pupil():
    assert places(pupil_candidates(window((50, 0, 45, 8, 5), (40, 35, 4, 4, 120)))) == [(40, 35)]


@pytest.mark.parametrize(
    "shape",
    [(1, 1, 30), (9, 8, 30), (11, 2, 30), (2, 7, 30), (4, 4, 170)],
    ids=["small", "large", "flat", "tall", "faint"],
)
def test_size_shape_and_darkest_pixel_reject_a_blob(shape):
    assert not list(pupil_candidates(window((50, 30, *shape))))


def test_place_in_the_face_rejects_brows_nostrils_and_the_other_eye():
    brow, eyes, nostrils = (
        (20, 8, 6, 3, 10),
        [(20, 24, 4, 4, 40), (80, 24, 4, 4, 20)],
        [(42, 52, 4, 3, 0), (58, 52, 4, 3, 0)],
    )
    grey = window(brow, *eyes, *nostrils)
    assert len(list(pupil_candidates(grey))) == 5
    assert places(pupils_by_layout(grey, eye=0)) == [(20, 24)]
    assert places(pupils_by_layout(grey, eye=1)) == [(80, 24)]
    assert places(pupils_at_place(window((50, 14, 6, 3, 10), (55, 31, 4, 4, 40)))) == [(55, 31)]


def test_a_pupil_cannot_jump_between_adjacent_frames():
    first, second = (
        cv2.copyMakeBorder(window((x, 30, 4, 4, 30)), 42, 42, 46, 46, cv2.BORDER_REPLICATE) for x in (25, 60)
    )
    segmenter = EyeSegmenter()
    frames = (first, 0), (second, 0.05), (second, 2)
    assert [segmenter.observe(*frame).status is Status.OK for frame in frames] == [True, False, True]


def test_the_histogram_rejects_a_flat_or_mostly_dark_image():
    assert has_eye_histogram(window((50, 30, 4, 4, 30))[23:38, 30:70])
    assert not has_eye_histogram(window()[23:38, 30:70])
    assert not has_eye_histogram(window((50, 30, 19, 8, 30))[23:38, 30:70])


@pytest.mark.parametrize("eye", [0, 1])
@pytest.mark.parametrize("size_px", [(192, 144), (640, 480)])
def test_the_centred_window_gives_one_eye_at_any_frame_size(size_px, eye):
    user = close_up(size_px=size_px)
    seen = EyeSegmenter(eye=eye).observe(user.frame(0, AHEAD), math.nan)
    assert seen.eye_patches.shape == (1, 15, 40)
    assert math.dist(seen.eyes_px[0], user.eyes_px[eye]) < 0.03 * size_px[0]


@pytest.mark.parametrize("person", range(1, 4))
@pytest.mark.parametrize("placed", [False, True])
def test_closed_eyes_give_no_eye_image(placed, person):
    looks = Looks.random(person)
    segmenter = EyeSegmenter(FaceObserver() if placed else None)
    images = clip(seated(looks) if placed else close_up(looks), closed_seconds=1.5, frames=65)
    statuses = [segmenter.observe(image, index / 30).status for index, image in enumerate(images)]
    assert set(statuses[:10] + statuses[-3:]) == {Status.OK}
    assert Status.OK not in statuses[13:53] and Status.BLINK in statuses[13:53]

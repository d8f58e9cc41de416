from itertools import repeat

import cv2
import numpy as np
import pytest
from finder_scenes import AHEAD, clip, empty_room, seated, with_line
from hypothesis import given
from hypothesis import strategies as st

from gazefinder.errors import InputError
from gazefinder.finders.box import BoxSequence, BoxStep, eyes_in_box, guide_box
from gazefinder.finders.catalogue import MAX_FRAMES, find_eyes, open_finder
from gazefinder.finders.comparison import eye_error
from gazefinder.finders.label_file import read_labels
from gazefinder.finders.protocol import parse_box
from gazefinder.rectangles import Box
from gazefinder.simulation.user import Looks
from gazefinder.sources.opening import open_source

UNTRAINED = ("landmarks", "blink", "box", "laser", "pupil")


def box_on(user):
    return Box.around(np.add(user.eyes_px.mean(axis=0), (15, -8)), 213, 63)


@pytest.mark.parametrize("looks", [Looks(), Looks(mask=True), Looks(skin_tone=0.7, glasses=True), Looks(skin_tone=1)])
@pytest.mark.parametrize("closed_seconds", [0.2, 0.9])
def test_a_blink_gives_the_eyes_the_best_frame_and_the_face(looks, closed_seconds):
    user = seated(looks)
    finding = find_eyes(open_finder("blink"), clip(user, closed_seconds=closed_seconds, frames=50))
    assert eye_error(finding.eyes_px, user.eyes_px) < 0.15
    assert 10 <= finding.details["closed_frame"] <= 11 + 30 * closed_seconds
    assert (np.abs(user.eyes_px - finding.face_box.centre) < np.divide(finding.face_box[2:], 2)).all()


@pytest.mark.parametrize("closed_at", [10, None])
def test_larger_movements_do_not_win_over_the_eyes(closed_at):
    user = seated(passer_by=True)
    images = clip(user, closed_at, frames=40)
    for index, image in enumerate(images):
        cv2.circle(image, (round(120 + 70 * np.sin(index / 2)), 380), 55, (150, 180, 230), cv2.FILLED)
    finding = find_eyes(open_finder("blink"), images)
    assert eye_error(finding.eyes_px, user.eyes_px) < 0.15 if closed_at else "no blink" in finding.reason


def test_the_guide_box_is_the_papers_and_scales():
    assert guide_box((480, 640)) == (213.5, 208.5, 213, 63)
    assert guide_box((960, 1280))[2:] == (426, 126)


@pytest.mark.parametrize("distance_mm", [600, 1200, 1800])
def test_the_box_takes_two_frames_after_its_pauses_at_any_distance(distance_mm):
    user = seated(distance_mm=distance_mm)
    user.frame(0, AHEAD)
    sequence, changes = BoxSequence(1.5, box_on(user)), {}
    for t_seconds in np.arange(0, 4, 0.125):
        step = sequence.feed(user.frame(t_seconds, AHEAD), t_seconds)
        changes.setdefault(step, t_seconds)
        if step is BoxStep.CLOSE:
            user.close_eyes(1)
    assert changes == {BoxStep.OPEN: 0, BoxStep.CLOSE: 1.5, BoxStep.DONE: 3}
    assert eye_error(sequence.finding.eyes_px, user.eyes_px) < 0.25


@pytest.mark.parametrize("skin_tone", [0.3, 1])
def test_the_box_undoes_a_move_of_the_head_and_takes_no_move_for_closing(skin_tone):
    user = seated(Looks(skin_tone=skin_tone))
    opened, eyes_px, box = user.frame(0, AHEAD), user.eyes_px, box_on(user)
    user.move_head((8, 4, 0), (0, 0, 4))
    assert eyes_in_box(opened, user.frame(2, AHEAD), box).eyes_px is None
    user.close_eyes(10)
    assert eye_error(eyes_in_box(opened, user.frame(4, AHEAD), box).eyes_px, eyes_px) < 0.15


def test_on_a_video_the_box_picks_its_frames_and_looks_nowhere_else():
    images = clip(user := seated())
    assert eye_error(find_eyes(open_finder("box", box=box_on(user)), images).eyes_px, user.eyes_px) < 0.15
    assert "inside the box" in find_eyes(open_finder("box", box=Box(200, 330, 213, 63)), images).reason


@pytest.mark.parametrize("colour", [(10, 10, 160), (10, 160, 10)])
def test_the_laser_gives_the_nearest_face_and_its_eyes(colour):
    user = seated(passer_by=True, light_level=0.7)
    image = [user.frame(t_seconds, AHEAD) for t_seconds in (0, 1.2)][-1]
    finding = open_finder("laser").look(with_line(image, user.eyes_px, colour))
    assert eye_error(finding.eyes_px, user.eyes_px) < 0.15
    assert finding.face_box.centre[0] == pytest.approx(user.eyes_px[:, 0].mean(), abs=6)


def test_a_white_line_is_no_laser():
    image = (user := seated(light_level=0.5)).frame(0, AHEAD)
    assert "no red or green" in open_finder("laser").look(with_line(image, user.eyes_px, (90, 90, 90))).reason


@pytest.mark.parametrize(("method", "looks"), [("landmarks", Looks()), ("pupil", Looks()), ("pupil", Looks(mask=True))])
def test_one_picture_of_any_kind_gives_the_eyes(method, looks):
    image = (user := seated(looks)).frame(0, AHEAD)
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    for picture in (image, grey, grey.astype(np.uint16) * 257, cv2.cvtColor(image, cv2.COLOR_BGR2BGRA)):
        assert eye_error(open_finder(method).look(picture).eyes_px, user.eyes_px) < 0.1


@pytest.mark.parametrize("method", UNTRAINED)
def test_no_face_gives_a_reason_and_no_guess(method):
    rng = np.random.default_rng(0)
    noise = [rng.integers(256, size=(*shape, 3), dtype=np.uint8) for shape in ((1, 1), (3, 700), (700, 2), (90, 120))]
    for picture in (empty_room(), np.zeros((48, 64), np.uint8), *noise):
        result = find_eyes(open_finder(method), [picture] * (16 if method in ("blink", "box") else 1)).to_json()
        assert (result["left"], result["right"]) == (None, None) and result["reason"]


def test_a_search_of_endless_frames_gives_up():
    frames = repeat(np.zeros((8, 8), np.uint8))
    assert find_eyes(open_finder("laser"), frames).frames_read == MAX_FRAMES


@given(st.text("0123456789,. -xe", max_size=20) | st.lists(st.floats(), max_size=5))
def test_a_box_is_sound_or_refused(text):
    try:
        box = parse_box(text)
    except InputError as error:
        assert "left, top, width and height" in str(error)
    else:
        assert min(box[2:]) >= 8 and np.isfinite(box).all()


def test_real_blinks(shared_data):
    for path in sorted((shared_data / "blinks").glob("*.mp4"))[::8]:
        with open_source(path) as source:
            finding = find_eyes(open_finder("blink"), source)
        assert eye_error(finding.eyes_px, open_finder("landmarks").look(finding.image).eyes_px) < 0.25, path.name


def test_real_pictures(shared_data):
    examples = [next(file.examples()) for file in read_labels(shared_data / "bioid" / "eyes.csv")[::40]]
    for method, limit, share in (("landmarks", 0.1, 0.9), ("pupil", 0.25, 0.4)):
        errors = [eye_error(open_finder(method).look(grey).eyes_px, eyes_px) for grey, eyes_px in examples]
        assert np.mean(np.less(errors, limit)) >= share

import math

import numpy as np
import pytest
from control_rig import SCREEN, GazeError, Rig
from hypothesis import given
from hypothesis import strategies as st

from gazefinder.control.commands import Click, Hold, Move, Scroll
from gazefinder.control.geometry import Sizes
from gazefinder.control.view import Lens
from gazefinder.rectangles import Box
from gazefinder.values import HeadPose, Screen

TARGET = (700.0, 640.0)


@pytest.mark.parametrize("measured_px", [None, 0], ids=["error measured", "error unknown to the profile"])
def test_small_targets_are_hit_through_an_offset_in_any_direction(measured_px):
    errors = [GazeError(direction_deg=direction, seed=direction) for direction in range(0, 360, 60)]
    hits, seconds = np.transpose(
        [one for error in errors for one in Rig(error, measured_px=measured_px).try_targets(10)]
    )
    assert hits.mean() >= 0.95
    assert np.median(seconds) <= 5


@pytest.mark.parametrize("corner", [(4, 4), (1915, 4), (4, 1075), (1915, 1075), (960, 20), (840, 540)])
def test_corners_and_what_lies_under_the_tab_can_be_clicked(corner):
    rig = Rig(GazeError())
    rig.run(rig.user.click(corner))
    (click,) = rig.sent(Click)
    assert math.dist(click.point, corner) < 12


@pytest.mark.parametrize(
    ("action", "button", "count"), [("click", "left", 1), ("double_click", "left", 2), ("right_click", "right", 1)]
)
def test_an_action_is_done_once(action, button, count):
    rig = Rig()
    rig.run(rig.user.click(TARGET, action))
    rig.hold(30, TARGET)
    assert rig.commands == [Click(pytest.approx(TARGET, abs=2), button, count)]


def test_the_ring_fills_during_a_dwell():
    rig = Rig()
    rig.press("tab")
    progress, scene = [], rig.view.scene
    while rig.view.scene is scene:
        progress.append(rig.view.progress)
        rig.frame(rig.buttons["click"].box.centre)
    assert progress == sorted(progress)
    assert progress[0] == 0 and progress[-1] > 0.9


def test_a_dwell_outlasts_blinks_and_an_estimate_that_overshoots():
    rig = Rig()
    x, y = tab = rig.buttons["tab"].box.centre
    rig.hold(1, TARGET)
    rig.hold(0.5, (x, y - 220))
    for _ in range(3):
        rig.hold(0.5, tab)
        rig.frame((x, y + 500))
        rig.close_eyes(0.2, tab)
    assert "click" in rig.buttons


def test_a_drag_holds_the_button_only_after_both_ends_are_chosen():
    rig, end = Rig(), (1300, 400)
    rig.run(rig.user.click(TARGET, "drag"))
    assert not rig.commands
    rig.run(rig.user.aim(end))
    rig.hold(1, end)
    first, down, *moves, up = rig.commands
    assert (first, down, up) == (Move(pytest.approx(TARGET, abs=2)), Hold(True), Hold(False))
    assert len(moves) > 5 and moves[-1] == Move(pytest.approx(end, abs=2))


def test_scrolling_lasts_while_its_button_is_looked_at():
    rig = Rig()
    rig.run(rig.user.click(TARGET, "scroll"))
    rig.hold(3, rig.buttons["down"].box.centre)
    rig.hold(0.2, TARGET)
    notches = len(rig.sent(Scroll))
    rig.hold(5, TARGET)
    assert rig.sent(Scroll) == [Scroll(-1)] * notches and notches >= 8
    rig.hold(1.5, rig.buttons["up"].box.centre)
    assert rig.commands[-1] == Scroll(1)
    assert not rig.sent(Click)


def test_cancel_in_the_magnifier_clicks_nothing():
    rig = Rig(GazeError())
    rig.press("click")
    while not rig.view.scene.lens:
        rig.frame(TARGET)
    rig.press("cancel")
    assert "click" in rig.buttons and not rig.commands


def test_the_head_moves_the_last_mark():
    rig = Rig(head_tuning=True)
    rig.head = HeadPose(0, 0, 0, 0, 0, 600)
    rig.press("click")
    while "head" not in rig.view.notice:
        lens = rig.view.scene.lens
        rig.frame(lens.show(TARGET) if lens else TARGET)
    rig.hold(0.3, TARGET)
    rig.head = HeadPose(-3, 2, 0, 0, 0, 600)  # To the user's right, and down.
    rig.hold(2.5, TARGET)
    (click,) = rig.sent(Click)
    right_px, down_px = np.subtract(click.point, TARGET)
    assert 10 < right_px < 60 and down_px == pytest.approx(right_px * 2 / 3, abs=3)


def test_buttons_and_steps_follow_the_measured_error():
    def widths_and_lenses(error):
        rig, lenses = Rig(error, measured_px=error.mean_px()), set()
        rig.press("tab")
        width_px = rig.buttons["click"].box.width
        rig.run(lenses.add(rig.view.scene.lens) or gaze for gaze in rig.user.click(TARGET))
        assert math.dist(rig.sent(Click)[0].point, TARGET) < 17
        return width_px, len(lenses - {None})

    assert np.less(widths_and_lenses(GazeError(0.3, 0.2)), widths_and_lenses(GazeError(5, 1))).all()


@given(st.floats(0, 2000), st.sampled_from([(1920, 1080), (1366, 768), (1080, 1920), (3840, 2160)]), st.floats(1, 2))
def test_the_bar_is_whole_and_on_the_screen_at_any_error(error_px, size_px, scale_factor):
    rig = Rig(screen=Screen(*size_px).or_typical(), measured_px=error_px, scale_factor=scale_factor)
    rig.press("tab")
    assert {"click", "keyboard", "help"} <= rig.buttons.keys()
    names = {name for button in rig.buttons.values() for name in (button.name, *button.leads_to)}
    assert {"double_click", "right_click", "drag", "scroll", "pause", "touch_up", "settings"} <= names
    screen, panel = rig.sizes.screen, rig.view.scene.panel
    assert screen.grown(1).contains(panel[:2]) and screen.grown(1).contains((panel.right, panel.bottom))
    assert panel.height <= screen.height / 6 + 1


def test_sizes_are_logical_pixels():
    plain, doubled = Sizes.of(SCREEN, 200), Sizes.of(SCREEN, 200, 2)
    assert (doubled.screen.width, doubled.error_px, doubled.degree_px) == (960, 100, plain.degree_px / 2)


@given(st.tuples(st.floats(-100, 2000), st.floats(-100, 2000)), st.floats(1, 40))
def test_looking_through_a_lens_undoes_showing(point, power):
    lens = Lens(Box.around(TARGET, 1600 / power, 900 / power), Box(0, 0, 1600, 900))
    assert lens.show(TARGET) == pytest.approx((800, 450))
    assert lens.look_through(lens.show(point)) == pytest.approx(point, abs=1e-6)

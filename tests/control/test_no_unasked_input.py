from itertools import product

import pytest
from control_rig import GazeError, Rig
from reading_traces import RATE_HZ, play, real_viewing, simulated_reading

from gazefinder.control.commands import Click, Hold, Move
from gazefinder.values import Status

TARGET = (700.0, 640.0)
LOSSES = {
    "no face": {"status": Status.NO_FACE},
    "no eyes": {"status": Status.NO_EYES},
    "no camera": {"status": Status.NO_CAMERA},
    "no frames": {"status": None},
    "closed eyes": {"status": Status.BLINK},
    "stale frames": {"age_seconds": 0.4},
}


def about_to_click(**settings):
    """A rig whose next frame would click, and the place that it looks at."""

    def aim(rig, frames):
        rig.press("click")
        for frame in range(frames):
            lens = rig.view.scene.lens
            rig.frame(gaze := lens.show(TARGET) if lens else TARGET)
            if rig.sent(Click):
                return frame, gaze
        return frames, gaze

    frames, _ = aim(Rig(**settings), 1000)
    assert frames < 1000
    return (rig := Rig(**settings)), aim(rig, frames)[1]


def dragging():
    rig = Rig()
    rig.pointer = (5, 5)
    rig.run(rig.user.click(TARGET, "drag"))
    rig.user.script = rig.user.aim((1300, 400))
    while not rig.sent(Hold):
        rig.frame(rig.user.look(rig.t_seconds, rig.view))
    return rig


@pytest.mark.parametrize(("direction_deg", "select_by"), [(0, "dwell"), (90, "dwell"), (270, "dwell"), (270, "blink")])
def test_ten_minutes_of_reading_send_nothing(direction_deg, select_by):
    rig, trace = Rig(GazeError(direction_deg=direction_deg), select_by=select_by), simulated_reading(600, direction_deg)
    assert Status.BLINK in trace and Status.NO_FACE in trace
    play(rig, trace)
    assert not rig.commands


@pytest.mark.parametrize("error", [(0, 0), (2.5, 1, 270)])
def test_real_viewing_sends_nothing(shared_data, error):
    rig, trace = Rig(GazeError(*error)), real_viewing(shared_data)
    assert len(trace) > 600 * RATE_HZ
    play(rig, trace)
    assert not rig.commands


def test_a_stare_clicks_nowhere_even_after_an_action_was_chosen():
    for place in product((0, 500, 720, 840, 1000, 1900), (0, 400, 540, 1079)):
        rig = Rig(GazeError(0, 0.3))
        rig.press("click")
        rig.hold(15, place)
        assert not rig.commands, place


def test_an_action_that_is_not_used_lapses():
    rig = Rig()
    rig.press("click")
    rig.hold(8, (960, 2000))
    assert list(rig.buttons) == ["tab"]


def test_eyes_that_have_been_searching_need_a_longer_dwell():
    rig = Rig()
    rig.press("tab")
    for x in range(300, 1500, 200):
        rig.hold(0.2, (x, 500))
    rig.hold(1.3, click := rig.buttons["click"].box.centre)
    assert "click" in rig.buttons
    rig.hold(0.8, click)
    assert rig.view.scene.doubt_px


def test_the_tab_opens_slowly_for_a_gaze_that_creeps_onto_it():
    rig = Rig()
    for x in range(400, 961, 70):
        rig.hold(0.25, (x, 40))
    rig.hold(2, (960, 40))
    assert list(rig.buttons) == ["tab"]
    rig.hold(5, (960, 40))
    assert "click" in rig.buttons


@pytest.mark.parametrize("loss", LOSSES.values(), ids=LOSSES)
def test_a_dwell_does_not_finish_without_fresh_open_eyes(loss):
    rig, gaze = about_to_click()
    rig.hold(2, None if "status" in loss else gaze, **loss)
    rig.hold(0.3, gaze)
    assert not rig.commands


@pytest.mark.parametrize("loss", LOSSES.values(), ids=LOSSES)
def test_a_drag_lets_go_when_the_eyes_are_lost(loss):
    rig = dragging()
    rig.hold(1, None if "status" in loss else TARGET, **loss)
    assert rig.sent(Hold) == [Hold(True), Hold(False)]


def test_a_drag_lets_go_for_an_exit_and_for_a_hand():
    assert dragging().controller.stand_down() == [Hold(False)]
    rig = dragging()
    rig.pointer = (50, 900)
    rig.frame(TARGET)
    assert rig.commands[-1] == Hold(False)


@pytest.mark.parametrize(("status", "words"), [(Status.NO_FACE, "your face"), (None, "camera has stopped")])
def test_a_loss_is_reported_until_it_ends(status, words):
    rig = Rig()
    rig.hold(1, TARGET)
    rig.hold(2, status=status)
    assert words in rig.view.notice
    rig.frame(TARGET)
    assert not rig.view.notice


@pytest.mark.parametrize(
    ("status", "seconds", "selects"),
    [(Status.BLINK, 0.8, True), (Status.BLINK, 0.25, False), (Status.BLINK, 2.6, False), (Status.NO_FACE, 0.8, False)],
)
def test_only_a_deliberate_blink_selects(status, seconds, selects):
    rig = Rig(select_by="blink")
    tab = rig.buttons["tab"].box.centre
    rig.hold(0.5, tab)
    rig.hold(seconds, status=status)
    rig.hold(0.2, tab)
    assert ("click" in rig.buttons) == selects


@pytest.mark.parametrize("select_by", ["blink", "switch"])
def test_a_blink_or_a_switch_stands_in_for_every_dwell(select_by):
    rig = Rig(GazeError(), select_by=select_by)

    def select(gaze):
        rig.hold(0.7, gaze)
        if select_by == "blink":  # The falling lids drag the estimate down.
            rig.frame((gaze[0], gaze[1] + 500))
            rig.close_eyes(0.8, gaze)
        else:
            rig.controller.press_switch(rig.t_seconds)
            rig.hold(0.1, gaze)

    select(rig.buttons["tab"].box.centre)
    select(rig.buttons["click"].box.centre)
    rig.hold(3, TARGET)
    assert not rig.view.scene.lens
    select(TARGET)
    while lens := rig.view.scene.lens:
        select(lens.show(TARGET))
    assert rig.commands == [Click(pytest.approx(TARGET, abs=12))]


def test_a_switch_pressed_with_no_face_is_not_kept_for_later():
    rig = Rig(select_by="switch")
    rig.controller.press_switch(rig.t_seconds)
    rig.hold(0.5, status=Status.NO_FACE)
    rig.hold(1, rig.buttons["tab"].box.centre)
    assert list(rig.buttons) == ["tab"]


def test_a_real_mouse_takes_over_at_once_and_hands_back():
    rig, gaze = about_to_click()
    rig.pointer = (100, 100)
    rig.frame(status=None)
    rig.pointer = (110, 100)
    rig.frame(gaze)
    assert not rig.commands and rig.buttons["tab"].label == "Mouse in use"
    rig.hold(3.5, TARGET)
    assert rig.buttons["tab"].label == "Menu"


def test_a_following_pointer_is_no_hand_and_yields_to_one():
    rig = Rig(GazeError(), pointer_follows=True)
    rig.pointer = (0, 0)
    rig.hold(1, TARGET)
    assert rig.sent(Move) == rig.commands != [] and rig.buttons["tab"].label == "Menu"
    rig.pointer, rig.commands = (1500, 900), []
    rig.hold(2, TARGET)
    assert not rig.commands

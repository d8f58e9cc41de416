from dataclasses import replace
from random import Random

import numpy as np
import pytest
from control_rig import GazeError, Rig
from hypothesis import given, settings
from hypothesis import strategies as st

from gazefinder.control.adjusting import CHOICES, NEED_A_TRIAL, TRIAL_SECONDS
from gazefinder.control.commands import Calibrate, Click, Hold, Save, Say, SoundAlarm
from gazefinder.control.settings import RANGES, WORDS, Settings
from gazefinder.simulation.user import SimulatedUser
from gazefinder.tracker import Tracker
from gazefinder.values import Status

MIDDLE = (960.0, 540.0)
RISKY = [(name, value) for name in NEED_A_TRIAL for value in CHOICES[name][1] if value != getattr(Settings(), name)]


def test_pause_and_resume_by_eye():
    rig = Rig(GazeError())
    rig.press("pause")
    rig.hold(1, MIDDLE)
    rig.hold(30, rig.buttons["tab"].box.centre)
    assert rig.controller.context.is_paused
    rig.hold(5, MIDDLE)
    rig.press("resume")
    rig.run(rig.user.click(MIDDLE))
    assert len(rig.sent(Click)) == 1


def test_a_mouse_that_shakes_by_itself_can_be_overruled():
    rig = Rig()

    def shaking(script):
        for gaze in script:
            rig.pointer = (100 + 10 * (round(rig.t_seconds * 30) % 2), 100)
            yield gaze

    rig.run(shaking(rig.user.rest(1)))
    assert rig.buttons["tab"].label == "Mouse in use"
    rig.run(shaking(rig.user.press("use_eyes")))
    rig.run(shaking(rig.user.click(MIDDLE)))
    assert rig.sent(Click)


@pytest.mark.parametrize("before", [(), ("pause",), ("keyboard",), ("click",), ("settings", "bar_edge=bottom")])
def test_closed_eyes_start_a_calibration_however_wrong_the_gaze(before):
    rig, nowhere = Rig(), (-4000, 9000)
    rig.press(*before)
    rig.close_eyes(3.5, nowhere)
    assert "Calibrate again" in rig.sent(Say)[0].text
    rig.hold(1, nowhere)
    rig.close_eyes(2, nowhere)
    assert rig.sent(Calibrate) == [Calibrate(touch_up=False)]
    assert rig.controller.context.settings == Settings()


@pytest.mark.parametrize("select_by", WORDS["select_by"])
def test_closed_eyes_start_a_calibration_where_the_profile_cannot_read_them(select_by):
    rig = Rig(select_by=select_by)
    rig.hold(2, status=Status.NO_EYES)
    rig.hold(0.2, status=Status.BLINK)
    rig.hold(0.2, status=Status.NO_EYES)
    assert "calibrate again" in rig.view.notice
    rig.hold(3.5, status=Status.BLINK)
    rig.hold(3, status=Status.NO_EYES)
    assert rig.view.notice == rig.sent(Say)[0].text
    rig.hold(2, status=Status.BLINK)
    rig.hold(0.2, status=Status.NO_EYES)
    assert rig.commands[1:] == [Calibrate(touch_up=False)]


def test_a_profile_of_other_eyes_leaves_a_way_to_calibrate(simulated_profile):
    """From the pictures on: the profile refuses these eyes, and their closing must still be seen."""
    model = replace(simulated_profile.model, directions=np.flip(simulated_profile.model.directions, -1))
    tracker, user = Tracker(replace(simulated_profile, model=model)), SimulatedUser(simulated_profile.screen)
    rig, statuses = Rig(), set()
    for t_seconds in np.arange(0, 11, 1 / 15).tolist():
        (user.close_eyes if 2 < t_seconds < 6 or 7.5 < t_seconds < 10 else user.open_eyes)()
        sample = tracker.process(user.frame(t_seconds, (0.5, 0.5)), t_seconds)
        statuses.add(sample.status)
        rig.commands += rig.controller.update(t_seconds, sample)
    assert statuses == {Status.NO_EYES, Status.BLINK}
    assert rig.sent(Calibrate)


def test_a_gaze_stuck_on_not_now_cannot_decline_twice():
    rig = Rig()
    rig.close_eyes(3.5)
    stuck = rig.buttons["not_now"].box.centre
    rig.hold(2, stuck)
    rig.close_eyes(3.5, stuck)
    rig.hold(2, stuck)
    rig.close_eyes(2, stuck)
    assert rig.sent(Calibrate)


def test_sleep_starts_nothing_and_says_nothing():
    rig = Rig()
    rig.close_eyes(60)
    rig.close_eyes(60)
    rig.hold(12, MIDDLE)
    assert not rig.commands and list(rig.buttons) == ["tab"]


@pytest.mark.parametrize("direction_deg", range(0, 360, 45))
def test_a_touch_up_is_in_reach_of_a_poor_calibration(direction_deg):
    error = GazeError(4.5, 1.5, direction_deg)
    rig = Rig(error, measured_px=error.mean_px())
    rig.press("touch_up")
    assert rig.commands == [Calibrate(touch_up=True)]


@pytest.mark.parametrize(("name", "value"), RISKY)
def test_a_risky_setting_reverts_unless_confirmed(name, value):
    rig = Rig()
    rig.press("settings", f"{name}={value}")
    assert getattr(rig.controller.context.settings, name) == value
    rig.hold(TRIAL_SECONDS + 1, status=Status.NO_FACE)
    assert rig.controller.context.settings == Settings() and not rig.commands


@pytest.mark.parametrize(("name", "value"), [one for one in RISKY if one[0] != "select_by"])
def test_a_confirmed_setting_is_saved(name, value):
    rig = Rig(GazeError())
    rig.press("settings", f"{name}={value}", "keep", "done")
    assert rig.commands == [Save(Settings(**{name: value}))]


def test_a_switch_is_kept_only_if_it_works():
    rig = Rig()
    rig.press("settings", "select_by=switch")
    keep = rig.buttons["keep"].box.centre
    rig.hold(10, keep)
    assert not rig.commands
    rig.controller.press_switch(rig.t_seconds)
    rig.frame(keep)
    assert rig.commands == [Save(Settings(select_by="switch"))]


@settings(max_examples=25)
@given(
    st.fixed_dictionaries(
        {name: st.sampled_from(values) for name, values in (RANGES | WORDS).items()} | {"head_tuning": st.booleans()}
    ),
    st.sampled_from([0, 100, 600]),
)
def test_any_saved_settings_can_be_changed_by_looking_alone(saved, measured_px):
    rig = Rig(GazeError(1, 0.5), measured_px=measured_px, **saved)
    rig.press("settings", "select_by=dwell")
    if saved["select_by"] != "dwell":
        rig.press("keep")
    assert rig.controller.context.settings.select_by == "dwell"


@settings(max_examples=30)
@given(st.integers(0, 10**6))
def test_after_any_wandering_the_user_can_still_click(seed):
    random, rig = Random(seed), Rig(GazeError(1, 0.5, seed=seed))
    for _ in range(30):
        places = [button.box.centre for button in rig.buttons.values()]
        rig.hold(random.uniform(0.2, 2.5), random.choice([*places, (random.uniform(0, 1920), random.uniform(0, 1080))]))
        if random.random() < 0.15:
            rig.hold(random.uniform(0.1, 4), status=random.choice([Status.BLINK, Status.NO_FACE, None]))
    rig.hold(1, status=None)
    assert rig.sent(Hold)[-1:] != [Hold(True)]
    rig.commands = []
    rig.run(rig.user.rest(1, MIDDLE))
    rig.press("click")
    rig.run(rig.user.aim(MIDDLE))
    assert rig.sent(Click)


@pytest.mark.parametrize("before", [(), ("keyboard",), ("pause",)])
def test_a_call_for_help_sounds_until_it_is_stopped(before):
    rig = Rig(GazeError())
    rig.press(*before, "help")
    rig.hold(20, status=Status.NO_FACE)
    assert len(rig.sent(SoundAlarm)) == 4
    rig.hold(1, MIDDLE)
    rig.press("stop")
    rig.commands = []
    rig.hold(20, MIDDLE)
    assert not rig.commands


def test_a_carer_with_the_mouse_ends_the_call_and_a_knock_does_not():
    rig = Rig()
    rig.pointer = (100, 100)
    rig.press("help")
    rig.pointer = (120, 100)
    rig.hold(5, MIDDLE)
    assert rig.buttons["tab"].label == "Calling for help"
    for x in range(120, 400, 20):
        rig.pointer = (x, 100)
        rig.frame(MIDDLE)
    assert rig.buttons["tab"].label == "Mouse in use"

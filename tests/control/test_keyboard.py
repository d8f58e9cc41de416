import string

import pytest
from control_rig import SENTENCE, GazeError, Rig

from gazefinder.control.commands import Say, Stroke


def with_keyboard(*arguments, **options):
    rig = Rig(*arguments, **options)
    rig.press("keyboard")
    return rig


@pytest.mark.parametrize("measured_px", [None, 0], ids=["error measured", "error unknown to the profile"])
@pytest.mark.parametrize("direction_deg", [0, 90, 200, 270])
def test_a_sentence_at_fifteen_characters_a_minute(direction_deg, measured_px):
    rig = Rig(GazeError(direction_deg=direction_deg), measured_px=measured_px)
    seconds = rig.run(rig.user.type(SENTENCE, rig.written))
    assert rig.written() == rig.view.typed == SENTENCE
    assert 60 * len(SENTENCE) / seconds >= 15


@pytest.mark.parametrize("measured_px", [0, 100, 600], ids=["whole", "grouped", "largest keys"])
def test_every_character_can_be_typed(measured_px):
    rig, text = Rig(measured_px=measured_px), string.ascii_lowercase + " Aa00" + string.digits + string.punctuation
    rig.run(rig.user.type(text, rig.written), limit_seconds=1500)
    assert [stroke.key for stroke in rig.sent(Stroke)] == [{" ": "space"}.get(one, one) for one in text]


@pytest.mark.parametrize(
    ("names", "strokes"),
    [
        (["Paste"], [Stroke("v", ("primary",))]),
        (["ctrl", "b", "b"], [Stroke("b", ("ctrl",)), Stroke("b")]),
        (["shift", "left", "delete"], [Stroke("left", ("shift",)), Stroke("delete")]),
        (["enter"], [Stroke("enter")]),
    ],
)
def test_shortcuts_and_editing_keys(names, strokes):
    rig = with_keyboard()
    rig.press(*names)
    assert rig.commands == strokes


def test_it_speaks_what_was_typed():
    rig = with_keyboard()
    rig.press("h", "i", "x", "backspace", "speak")
    assert rig.sent(Say) == [Say("hi")]


def test_talk_only_sends_no_key():
    rig = with_keyboard()
    rig.press("talk", "n", "o", "enter")
    assert rig.commands == [Say("no")] and not rig.view.typed


@pytest.mark.parametrize(("move", "direction_deg"), [((), 90), (("move",), 270)])
def test_reading_the_typed_line_types_nothing(move, direction_deg):
    rig = with_keyboard(GazeError(2, 0.5, direction_deg))
    rig.press(*move)
    scene = rig.view.scene
    rig.hold(10, scene.line.centre)
    assert rig.view.scene is scene and not rig.commands


def test_a_stare_repeats_a_key_only_a_few_times():
    rig = with_keyboard()
    rig.hold(40, rig.buttons["backspace"].box.centre)
    assert 2 <= len(rig.sent(Stroke)) <= 5
    assert "look away" in rig.view.notice

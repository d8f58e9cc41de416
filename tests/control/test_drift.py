import math

import pytest
from control_rig import GazeError, Rig

from gazefinder.calibration.drift import DriftCorrector
from gazefinder.control.commands import Click

PLACE = (700.0, 200.0)


def miss_px(rig):
    """How far the first mark of aiming is from where the user looks."""
    rig.hold(7, (960, 600))
    rig.press("click")
    rig.hold(0.5, PLACE)
    miss = math.dist(rig.view.mark, PLACE)
    rig.hold(8, (960, 3000))
    return miss


def test_selections_correct_an_offset():
    rig = Rig(GazeError(2.5, 0))
    rig.try_targets(4)
    assert miss_px(rig) < 0.3 * 2.5 * rig.sizes.degree_px


def test_a_change_of_posture_is_followed():
    rig = Rig(GazeError(2, 0.5, direction_deg=0))
    rig.try_targets(8)
    rig.error.direction_deg = 90
    assert all(hit for hit, _ in rig.try_targets(15)[5:])
    assert miss_px(rig) < 40


def test_looks_that_led_to_nothing_teach_nothing():
    rig, fresh = Rig(), Rig()
    for _ in range(3):
        rig.hold(1, (960, 600))
        for name in ("tab", "click"):
            x, y = rig.buttons[name].box.centre
            rig.hold(2 if name == "tab" else 1.2, (x + 70, y + 70))
        assert rig.view.scene.doubt_px
        rig.hold(8, (960, 3000))
    assert not rig.sent(Click)
    assert miss_px(rig) == pytest.approx(miss_px(fresh)) == pytest.approx(0, abs=1)


def test_a_button_among_others_counts_only_once_confirmed():
    drift, estimate, target = DriftCorrector(), (0.5, 0.2), (0.5, 0.1)
    drift.suppose(estimate, target)
    assert drift.correct(estimate) == estimate
    drift.undo()
    drift.confirm()
    assert drift.correct(estimate) == estimate
    drift.suppose(estimate, target)
    drift.confirm()
    assert drift.correct(estimate) == pytest.approx(target, abs=0.04)
    assert drift.correct((0.5, 0.9)) == pytest.approx((0.5, 0.9), abs=0.02)

"""Which calibration ends up in force. The fits are puppets of a set quality, so only the decisions are tested."""

from itertools import cycle

import pytest
from live_driver import SCREEN, Driver, Puppet, at_once, puppet_profile

from gazefinder.calibration.live import preview, session
from gazefinder.calibration.live.flow import Eyes, Flow
from gazefinder.calibration.live.follow import Follow
from gazefinder.calibration.live.plan import Plan
from gazefinder.calibration.live.review import WAIT_SECONDS, Offer, Review
from gazefinder.calibration.live.seating import Seating
from gazefinder.errors import CalibrationError
from gazefinder.values import Screen, Status

GOOD, FAIR, POOR = 0.95, 0.7, 0.1
CENTRE = (0.5, 0.5)


@pytest.fixture
def puppet(monkeypatch):
    puppet = Puppet()
    for module in (session, preview):
        monkeypatch.setattr(module, "make_observer", lambda method: puppet)
    return puppet


@pytest.fixture
def calibrating(puppet, monkeypatch):
    """Each attempt's fit has the next of `gains`; None fails. `added` is the gain of a fit that adds to `earlier`."""

    def start(gains, earlier=None, added=None, **options):
        gains = list(gains)

        def fit(examples, screen, method, earlier=None):
            gain = added if earlier else gains.pop(0)
            if gain is None:
                raise CalibrationError("too few usable frames")
            return puppet_profile(gain)

        monkeypatch.setattr(session, "fit_profile", fit)
        plan = Plan("5", seed=1, **options)
        return Driver(session.calibration_flow(SCREEN, earlier, plan, submit=at_once), puppet)

    return start


def at_review(driver, looking_at=CENTRE):
    driver.person.looks_at = None
    driver.until_stage(Review)
    driver.person.looks_at = looking_at
    driver.step()
    return {button.label: button.anchor for button in driver.view.buttons}


def test_a_first_calibration_is_accepted_after_the_wait(calibrating):
    driver = calibrating([GOOD])
    at_review(driver)
    assert driver.view.error_map.verdict == "good"
    assert driver.until(lambda: driver.flow.done) == pytest.approx(WAIT_SECONDS, abs=0.3)
    assert driver.flow.result.profile.model.gain == GOOD


def test_a_look_accepts_sooner_but_a_glance_does_nothing(calibrating):
    driver = calibrating([GOOD])
    buttons = at_review(driver)
    driver.run(2)
    for place, seconds in ((buttons["Redo"], 1.0), (CENTRE, 0.5), (buttons["Use it"], 2.2)):
        driver.person.looks_at = place
        driver.run(seconds)
    assert driver.flow.result.profile.model.gain == GOOD


def test_a_worse_calibration_does_not_replace_a_better_one_unasked(calibrating):
    earlier = puppet_profile(GOOD)
    driver = calibrating([FAIR], earlier)
    at_review(driver)
    assert "did better" in driver.view.hint
    assert driver.finish().profile is earlier


def test_a_worse_calibration_can_be_asked_for(calibrating):
    driver = calibrating([FAIR], puppet_profile(GOOD))
    driver.person.looks_at = at_review(driver)["Use new"]
    assert driver.finish().profile.model.gain == FAIR


def test_the_earlier_profile_is_judged_as_it_does_today(calibrating):
    driver = calibrating([FAIR], puppet_profile(POOR))  # Its own stored error is zero.
    at_review(driver)
    assert driver.finish().profile.model.gain == FAIR


def test_an_earlier_profile_does_not_win_by_reading_few_frames(calibrating, monkeypatch):
    earlier = puppet_profile()
    exact, reads = earlier.model.predict, cycle([True, False, False])
    monkeypatch.setattr(earlier.model, "predict", lambda seen: exact(seen) if next(reads) else Status.NO_EYES)
    assert calibrating([GOOD], earlier).finish().profile.model.gain == GOOD


def test_a_profile_from_another_screen_is_no_rival(calibrating):
    driver = calibrating([FAIR], puppet_profile(GOOD, Screen(1024, 768)), added=GOOD)
    at_review(driver)
    assert driver.finish().profile.model.gain == FAIR


def test_a_redo_that_goes_worse_keeps_the_first_attempt(calibrating):
    driver = calibrating([GOOD, FAIR])
    driver.person.looks_at = at_review(driver)["Redo"]
    driver.until_stage(Seating)
    at_review(driver)
    assert driver.finish().profile.model.gain == GOOD


def test_a_poor_result_is_redone_once_and_its_gaze_chooses_nothing(calibrating):
    driver = calibrating([POOR, POOR * 2])
    at_review(driver, looking_at=(-3, 0.5))  # Which the poor fit reads as a look at "Use it".
    driver.until_stage(Seating)
    at_review(driver)
    assert driver.finish().profile.model.gain == POOR * 2


@pytest.mark.parametrize(("seconds", "redoes"), [(0.4, False), (3, True), (30, False)])
def test_closing_the_eyes_redoes_but_a_blink_or_a_nap_does_not(calibrating, seconds, redoes):
    driver = calibrating([GOOD, GOOD])
    at_review(driver)
    driver.shut_eyes(seconds)
    assert isinstance(driver.flow.stage, Seating) == redoes
    assert ("You can open your eyes" in driver.spoken()) == (seconds > 1)


@pytest.mark.parametrize(("added", "adds", "kept"), [(0.945, True, 0.945), (FAIR, True, GOOD), (0.945, False, GOOD)])
def test_earlier_evidence_is_kept_unless_it_clearly_harms(calibrating, added, adds, kept):
    driver = calibrating([GOOD], puppet_profile(FAIR), added, adds_to_earlier=adds)
    assert driver.finish().profile.model.gain == kept


def test_a_failed_fit_is_tried_again_and_then_reported(calibrating):
    assert calibrating([None, GOOD]).finish().profile.model.gain == GOOD
    with pytest.raises(CalibrationError, match="too few"):
        calibrating([None, None]).finish()


def touch_up(profile, puppet):
    return Driver(session.calibration_flow(SCREEN, profile, Plan(), touch_up=True, submit=at_once), puppet)


def test_touch_ups_follow_a_drift_that_comes_and_goes(puppet):
    profile = puppet_profile()
    for puppet.drift in [(0.08, -0.1)] * 3 + [(-0.05, 0.0)]:
        driver = touch_up(profile, puppet)
        assert driver.until(lambda driver=driver: not isinstance(driver.flow.stage, Follow)) < 5.2
        profile = driver.finish().profile
        puppet.gaze = (0.7, 0.3)
        assert profile.estimate(puppet.observe(None, 0))[:2] == pytest.approx((0.7, 0.3), abs=0.012)


@pytest.mark.parametrize(("looks_at", "words"), [(None, "No correction"), ((0.9, 0.9), "full calibration")])
def test_a_touch_up_changes_nothing_with_no_drift_or_no_looking(puppet, looks_at, words):
    puppet.looks_at, profile = looks_at, puppet_profile()
    outcome = touch_up(profile, puppet).finish()
    assert outcome.profile is profile
    assert words in outcome.message


def previewing(profile, puppet, **options):
    saved, eyes, first = [], Eyes(), preview.Preview(profile, SCREEN, testing=options.pop("testing", False))
    return Driver(
        Flow(preview.previewing(first, SCREEN, Plan(), eyes, saved.append, at_once), eyes), puppet, **options
    ), saved


def test_the_preview_shows_the_point_the_rate_and_the_latency(puppet):
    driver, saved = previewing(puppet_profile(), puppet, delay_frames=2)
    puppet.looks_at = (0.3, 0.6)
    driver.run(3)
    assert driver.view.gaze == pytest.approx((0.3, 0.6))
    figures = dict(driver.view.readout.figures)
    assert (figures["rate"], figures["latency"]) == ("20 frames a second", "150 ms")
    puppet.status = Status.NO_FACE
    driver.run(0.5)
    assert driver.view.gaze is None
    driver.flow.close()
    assert not saved


def test_closed_eyes_offer_a_calibration_however_bad_the_profile(puppet, calibrating):
    calibrating([GOOD])
    driver, saved = previewing(puppet_profile(gain=0), puppet)
    driver.shut_eyes(3)
    assert isinstance(driver.flow.stage, Offer)
    driver.until_stage(preview.Preview)  # Waiting says no.
    assert not saved
    driver.shut_eyes(3)
    driver.shut_eyes(3)
    assert isinstance(driver.flow.stage, Seating)
    driver.until_stage(preview.Preview)
    driver.flow.close()
    assert [profile.model.gain for profile in saved] == [GOOD]


def test_the_papers_test_fills_the_offset_table(puppet):
    puppet.drift = (0.06, 0.04)
    driver, saved = previewing(puppet_profile(), puppet, testing=True)
    misses = []
    for confirm in (lambda: driver.flow.press("Space"), lambda: driver.shut_eyes(1)) * 2:
        driver.run(3.5)
        assert driver.view.gaze is None
        confirm()
        driver.step()
        misses.append(driver.view.estimate[0] - driver.view.target[0])
    assert misses[0] == pytest.approx(0.06)
    assert abs(misses[-1]) < 0.025
    driver.flow.press("Backspace")
    puppet.looks_at = (3, 3)
    driver.run(3.5)
    driver.flow.press("Space")
    driver.flow.close()
    assert [len(profile.offsets.pairs) for profile in saved] == [3]


def test_the_whole_test_needs_no_key(puppet):
    puppet.drift = (0.06, 0.04)
    driver, saved = previewing(puppet_profile(), puppet)
    driver.shut_eyes(0.3)
    assert driver.view.target is None
    driver.shut_eyes(1)
    for _ in range(preview.MARKS):
        driver.run(3.5)
        driver.shut_eyes(1)
    driver.run(4)
    assert driver.view.gaze == pytest.approx((0.5, 0.5), abs=0.01)
    driver.flow.close()
    assert len(saved[0].offsets.pairs) == preview.MARKS

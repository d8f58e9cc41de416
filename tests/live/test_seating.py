import numpy as np
import pytest
from live_driver import SCREEN, DrawnUser, Driver, Puppet

from gazefinder.calibration.live.flow import Eyes, Flow
from gazefinder.calibration.live.hints import Hint, light_hint, seat_hint
from gazefinder.calibration.live.seating import START_ANYWAY_SECONDS, Seating, found_eyes
from gazefinder.calibration.methods import Method
from gazefinder.errors import CalibrationError
from gazefinder.face.observer import FaceObserver
from gazefinder.simulation.user import Habits, Looks, Scene, SimulatedUser
from gazefinder.values import Status


def hint_for(image):
    seen = FaceObserver().observe(image, 0.0)
    return light_hint(image, seen) or seat_hint(image, seen)


@pytest.mark.parametrize(
    ("setting", "hint"),
    [
        ({}, None),
        ({"looks": Looks(skin_tone=1)}, None),
        ({"looks": Looks(glasses=True)}, None),
        ({"looks": Looks(glasses=True, glare=0.95)}, Hint.GLARE),
        ({"scene": Scene(light_level=0.2)}, Hint.DARK),
        ({"scene": Scene(distance_mm=1000)}, Hint.CLOSER),
        ({"scene": Scene(head_shift_mm=(220, 0, 0))}, Hint.RIGHT),
        ({"scene": Scene(head_shift_mm=(-220, 0, 0))}, Hint.LEFT),
        ({"scene": Scene(head_shift_mm=(0, 200, 0))}, Hint.UP),
        ({"scene": Scene(head_shift_mm=(0, -175, 0))}, Hint.DOWN),
    ],
)
def test_hints(setting, hint):
    assert hint_for(SimulatedUser(SCREEN, **setting).frame(0, (0.5, 0.5))) == hint


def test_a_window_behind_the_user_is_noticed():
    image = (0.4 * SimulatedUser(SCREEN).frame(0, (0.5, 0.5))).astype(np.uint8)
    image[:, :200] = image[:, -200:] = 255
    assert hint_for(image) == Hint.BACKLIT


def seating(person, observer):
    return Driver(Flow((stage for stage in [Seating()]), Eyes(observer)), person, fps=10)


def test_it_starts_by_itself_once_there_is_a_face():
    puppet = Puppet(Status.NO_CAMERA)
    driver = seating(puppet, puppet)
    for puppet.status in (Status.NO_CAMERA, Status.NO_FACE):
        driver.run(20)
        driver.flow.press("Space")
    puppet.status = Status.OK
    assert 2 < driver.until(lambda: driver.flow.done) < 4
    assert driver.spoken() == ["The camera gives no picture", "Looking for your face", "That is a good position"]


def test_someone_who_cannot_mend_the_light_is_not_locked_out():
    puppet = Puppet()
    driver = seating(lambda view, t_seconds: np.zeros((48, 64), np.uint8), puppet)
    assert driver.until(lambda: driver.flow.done) == pytest.approx(START_ANYWAY_SECONDS, abs=0.5)
    assert driver.view.title == "It is too dark"


def test_with_no_face_it_ends_and_names_the_other_finders():
    puppet = Puppet(Status.NO_FACE)
    with pytest.raises(CalibrationError, match="--finder blink"):
        seating(puppet, puppet).finish()


@pytest.mark.parametrize(
    ("finder", "settings", "prompts"),
    [("blink", {}, ["Close your eyes, then open"]), ("box", {"pause": 1}, ["Keep your", "Close your", "Open your"])],
)
def test_finders_prompt_aloud_and_find_a_masked_face(finder, settings, prompts):
    user = SimulatedUser(SCREEN, looks=Looks(mask=True), habits=Habits(blinks_per_minute=0))
    method = Method("xu", finder, settings)
    driver = Driver(Flow(found_eyes(method, lambda frame: None), Eyes()), DrawnUser(user))
    assert not driver.finish().needs_finding
    assert all(said.startswith(prompt) for said, prompt in zip(driver.spoken(), prompts, strict=False))
    assert len(driver.spoken()) >= len(prompts)


def test_a_finder_that_sees_nothing_says_why():
    script = found_eyes(Method("xu", "box", {"pause": 1}), lambda frame: None)
    driver = Driver(Flow(script, Eyes()), lambda view, t_seconds: np.full((240, 320), 99, np.uint8), fps=5)
    with pytest.raises(CalibrationError, match="box finder found no eyes"):
        driver.finish()

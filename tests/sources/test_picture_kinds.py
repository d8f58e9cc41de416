"""Each kind and size of picture, from a file through the tracker."""

import cv2
import numpy as np
import pytest

import gazefinder
from gazefinder.simulation.user import SimulatedUser
from gazefinder.sources.simulated import DEFAULT_SCREEN

TARGET = (0.3, 0.6)
KINDS = {
    "grey.png": lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2GRAY),
    "deep grey.png": lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2GRAY).astype(np.uint16) * 257,
    "deep colour.tif": lambda image: image.astype(np.uint16) * 257,
    "alpha.png": lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2BGRA),
    "small.png": lambda image: cv2.resize(image, (320, 240), interpolation=cv2.INTER_AREA),
    "4K.jpg": lambda image: cv2.resize(image, (3840, 2880), interpolation=cv2.INTER_CUBIC),
}


@pytest.mark.parametrize("name", KINDS)
def test_the_point_is_at_the_target(tmp_path, simulated_profile, name):
    cv2.imwrite(str(tmp_path / name), KINDS[name](SimulatedUser(DEFAULT_SCREEN).frame(0, TARGET)))
    (sample,) = gazefinder.track(tmp_path / name, simulated_profile)
    assert sample.point == pytest.approx(TARGET, abs=0.1)

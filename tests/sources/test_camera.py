import threading
import time
from itertools import islice
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from gazefinder.cli.cameras import cameras
from gazefinder.errors import CameraError
from gazefinder.sources import camera
from gazefinder.sources.opening import open_source


class Device:
    """Stands in for the cameras behind cv2.VideoCapture. `state` is how they behave just now."""

    def __init__(self):
        self.state = "working"
        self.names = {0: "Integrated Camera", 2: "Logitech C920", 3: "Logitech C920", 4: "Logitech Brio"}
        self.captures = []
        self.grabbed_at = []
        self.unblocked = threading.Event()

    def open(self, index, backend):
        self.captures.append(Capture(self, index))
        return self.captures[-1]


class Capture:
    def __init__(self, device, index):
        self.device, self.index, self.settings = device, index, {}
        self.opened = index in device.names and device.state not in ("busy", "unplugged")
        self.alive, self.released = self.opened, False

    def isOpened(self):
        return self.opened

    def set(self, name, value):
        self.settings[name] = value

    def grab(self):
        time.sleep(0.003)
        self.alive &= self.device.state not in ("unplugged", "blocked")  # A lost device needs opening anew.
        if self.device.state == "blocked":
            self.device.unblocked.wait(60)
        if self.alive and self.device.state != "frozen":
            self.device.grabbed_at.append(time.perf_counter())
        return self.alive and self.device.state != "silent"

    def retrieve(self):
        image = np.zeros((16, 16, 3), np.uint16)
        image[0, 0] = 0 if self.device.state == "covered" else len(self.device.grabbed_at)
        return True, image

    def release(self):
        self.released = True


@pytest.fixture
def device(monkeypatch):
    device = Device()
    monkeypatch.setattr(cv2, "VideoCapture", device.open)
    monkeypatch.setattr(
        "cv2_enumerate_cameras.enumerate_cameras",
        lambda backend: [SimpleNamespace(index=index, name=name) for index, name in device.names.items()],
    )
    monkeypatch.setattr(camera, "REOPEN_SECONDS", 0.6)
    yield device
    device.unblocked.set()


def first(frames, has_image):
    return next(frame for frame in islice(frames, 3000) if (frame.image is not None) == has_image)


def test_a_slow_reader_gets_the_newest_frame_stamped_at_capture(device):
    with open_source(0) as source:
        frames = iter(source)
        assert source.is_live and next(frames).starts_run
        while len(device.grabbed_at) < 30:
            time.sleep(0.01)
        asked_seconds = time.perf_counter()
        frame = first(frames, True)
        number = int(frame.image[0, 0, 0])
        assert number >= 29
        assert first(frames, True).image[0, 0, 0] > number
    assert device.grabbed_at[number - 1] <= frame.t_seconds <= device.grabbed_at[number]
    assert frame.t_seconds > min(asked_seconds, device.grabbed_at[27])
    assert device.captures[0].settings[cv2.CAP_PROP_FRAME_WIDTH] == 1280


@pytest.mark.parametrize("failure", ["unplugged", "frozen", "blocked"])
def test_a_failed_camera_gives_empty_frames_and_then_comes_back(device, failure):
    with open_source(0) as source:
        frames = iter(source)
        next(frames)
        device.state = failure
        first(frames, False)
        failed = list(islice(frames, 2))
        assert [frame.image for frame in failed] == [None, None]
        device.state = "working"
        back = first(frames, True)
        assert back.starts_run and back.t_seconds > failed[-1].t_seconds
    assert failure == "frozen" or len(device.captures) > 1


def test_a_covered_camera_has_not_failed(device):
    device.state = "covered"
    with open_source(0) as source:
        assert sum(frame.image is not None for frame in islice(source, 12)) > 6


def test_closing_from_another_thread_ends_the_frames_and_frees_the_camera(device):
    source = open_source(0)
    closer = threading.Timer(0.05, source.close)
    closer.start()
    assert len(list(islice(source, 5000))) < 5000
    closer.join()
    assert device.captures[0].released


@pytest.mark.parametrize(("name", "index"), [("c920", 2), ("Integrated Camera", 0), ("4", 4)])
def test_a_camera_by_name(device, name, index):
    open_source(name).close()
    assert device.captures[0].index == index


@pytest.mark.parametrize(
    ("spec", "state", "message"),
    [
        (0, "busy", "camera 0 is busy"),
        (0, "silent", "gives no picture"),
        (77, "working", r"no camera 77; choose from 0 \(Integrated Camera\)"),
        ("logitech", "working", "more than one camera"),
        ("kinect", "working", "no file or camera called 'kinect'"),
    ],
)
def test_a_camera_that_cannot_be_used_says_why(device, monkeypatch, spec, state, message):
    monkeypatch.setattr(camera, "FIRST_FRAME_SECONDS", 0.1)
    monkeypatch.setattr("os.access", lambda *_: True)
    device.state = state
    with pytest.raises(CameraError, match=message):
        open_source(spec)
    assert all(capture.released for capture in device.captures)


def test_the_command_lists_cameras_without_switching_one_on(device, capsys):
    cameras()
    assert capsys.readouterr().out.splitlines()[:2] == ["0  Integrated Camera", "2  Logitech C920"]
    assert not device.captures

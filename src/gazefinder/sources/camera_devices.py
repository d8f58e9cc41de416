"""Finding and opening cameras, on each system."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

import cv2

from gazefinder.errors import CameraError

# Not Media Foundation on Windows: it can take many seconds to open a camera.
BACKEND = {"win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)
FPS = 30


class Camera(NamedTuple):
    number: int
    """The index that `--from` and `open_source` take."""
    name: str


def list_cameras() -> list[Camera]:
    """The connected cameras. None of them is switched on."""
    from cv2_enumerate_cameras import enumerate_cameras

    return sorted(Camera(camera.index, camera.name) for camera in enumerate_cameras(BACKEND))


def find_camera(camera: int | str) -> int:
    """The index of the camera that has this index, this name, or this text in its name."""
    if isinstance(camera, int):
        return camera
    cameras, wanted = list_cameras(), camera.strip().casefold()
    matches = [found for found in cameras if found.name.casefold() == wanted]
    matches = matches or [found for found in cameras if wanted and wanted in found.name.casefold()]
    if not matches:
        raise CameraError(f"there is no file or camera called {camera!r}; {_describe(cameras)}")
    # One device often has several entries of one name, and the first is its picture.
    if len({found.name for found in matches}) > 1:
        raise CameraError(f"{camera!r} fits more than one camera; {_describe(matches)}")
    return matches[0].number


def open_capture(index: int, size_px: tuple[int, int]) -> cv2.VideoCapture:
    """A capture in the mode nearest to `size_px`. It may have failed to open."""
    if "OPENCV_LOG_LEVEL" not in os.environ:  # OpenCV would print several lines for each failed attempt or read.
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    capture = cv2.VideoCapture(index, BACKEND)
    if capture.isOpened():
        capture.set(cv2.CAP_PROP_FPS, FPS)
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, size_px[0])
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, size_px[1])
        # Uncompressed 720p reaches only 10 frames a second over USB 2. Last, as DirectShow forgets it on other changes.
        capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    return capture


def why_unavailable(index: int) -> str:
    """The likeliest reason that a camera did not open."""
    device = Path(f"/dev/video{index}")
    if sys.platform == "linux" and device.exists() and not os.access(device, os.R_OK | os.W_OK):
        return f"camera {index} is not open to this user; join the group that owns {device}, usually 'video'"
    cameras = list_cameras()
    if index not in (camera.number for camera in cameras):
        return f"there is no camera {index}; {_describe(cameras)}"
    return f"camera {index} is busy or blocked; close other programs that use it, and check the privacy settings"


def _describe(cameras: list[Camera]) -> str:
    if not cameras:
        return "no camera is connected (--from also takes a video, or 'simulated')"
    return "choose from " + ", ".join(f"{camera.number} ({camera.name})" for camera in cameras)

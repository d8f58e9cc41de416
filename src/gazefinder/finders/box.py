"""AlKassim and Memon's second method: the eyes, held in a guide box, are what differs between open and closed."""

from contextlib import suppress
from dataclasses import replace
from enum import StrEnum

import cv2
import numpy as np

from gazefinder.errors import InputError
from gazefinder.finders.blink import BlinkFinder
from gazefinder.finders.difference import log_brightness, pair_of_eyes, whites_as_pupils, without_lighting
from gazefinder.finders.protocol import Finding
from gazefinder.finders.views import View, centred_box
from gazefinder.rectangles import Box
from gazefinder.values import Floats, Image

PAPER_FRAME_PX, PAPER_BOX_PX = (640, 480), (213, 63)
PAPER_PAUSE_SECONDS, MAX_PAUSE_SECONDS = 5.0, 60.0
MAX_BOX_WIDTH_PX = 160
"""A wider box is shrunk to this: eyes 180 cm away are then still 14 pixels apart."""
MIN_CLEARNESS = 1.2
"""Lower than in a free search, since the user has said where the eyes are and when they close."""
NO_CHANGE = "no pair of eyes closed inside the box; keep both eyes in it and the head still"


def guide_box(image_shape: tuple[int, ...]) -> Box:
    """The paper's box, in the middle of a frame of this shape."""
    return centred_box(image_shape, PAPER_BOX_PX, PAPER_FRAME_PX)


def _view(image: Image, box: Box) -> View:
    """The box with a margin, which shows whether the face around the eyes kept still."""
    wider = Box(box.left - box.height / 4, box.top - box.height / 2, box.width + box.height / 2, box.height * 2)
    return View.of_box(image, wider, max(max(box.width, box.height) / MAX_BOX_WIDTH_PX, 1))


def _only_inside(box: Box, finding: Finding) -> Finding:
    details = {**finding.details, "box": [round(float(side), 1) for side in box]}
    if finding.eyes_px is not None and (np.abs(finding.eyes_px - box.centre) > np.divide(box[2:], 2)).any():
        return Finding(reason=NO_CHANGE, details={"box": details["box"]})
    return replace(finding, details=details)


def eyes_in_box(opened: Image, closed: Image, box: Box | None = None) -> Finding:
    """The eyes from one frame with open eyes and one with closed. A slight move of the head between them is undone."""
    box = box or guide_box(opened.shape)
    view = _view(opened, box)
    before = log_brightness(view.grey)
    after = _aligned(log_brightness(_view(closed, box).grey), before)
    # Eroded, because a turn of the head leaves thin upright lines at the nose and the temples.
    eyes = pair_of_eyes(before, cv2.erode(after, np.ones((1, 3), np.uint8)), MIN_CLEARNESS)
    if eyes is None:
        eyes = pair_of_eyes(whites_as_pupils(before), whites_as_pupils(after))
    return _only_inside(
        box, Finding(reason=NO_CHANGE) if eyes is None else Finding.of_eyes(view.to_frame(eyes), opened, closed)
    )


def _aligned(picture: Image, reference: Image) -> Image:
    """The picture at the place, the tilt and the brightness of the reference."""
    reach = min(reference.shape) // 6
    if not reach:
        return picture
    seen, wanted = (without_lighting(brightness, 15) for brightness in (picture, reference))
    x, y = cv2.minMaxLoc(cv2.matchTemplate(seen, wanted[reach:-reach, reach:-reach], cv2.TM_CCOEFF_NORMED))[3]
    move: Floats = np.array([[1, 0, x - reach], [0, 1, y - reach]], np.float32)
    with suppress(cv2.error):  # It does not converge on pictures with nothing in common, and nor will eyes be found.
        stop = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 1e-3
        move = cv2.findTransformECC(wanted, seen, move.copy(), cv2.MOTION_EUCLIDEAN, stop, np.ones_like(picture), 1)[1]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    moved = cv2.warpAffine(picture, move, reference.shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(np.clip(moved - np.median(moved.astype(int) - reference), 0, 255).astype(np.uint8))


class BoxFinder(BlinkFinder):
    """For a video, where nobody can be asked: takes the open and the closed frame from a blink inside the box."""

    no_blink = NO_CHANGE

    def __init__(self, box: Box | None = None) -> None:
        super().__init__()
        self._box = box

    def look(self, image: Image) -> Finding:
        return _only_inside(self._box or guide_box(image.shape), super().look(image))

    def _view(self, image: Image) -> View:
        return _view(image, self._box or guide_box(image.shape))


def check_pause(seconds: float) -> None:
    if not 0 < seconds <= MAX_PAUSE_SECONDS:
        raise InputError(f"the pause is {seconds:g} s; it must be over 0 and at most {MAX_PAUSE_SECONDS:g}")


class BoxStep(StrEnum):
    """What the user should be doing."""

    OPEN = "open"
    CLOSE = "close"
    DONE = "done"


class BoxSequence:
    """Takes the open frame after one pause and the closed frame after another. It has no clock: feed it timed frames.

    Announce each new `step` by sound, since closed eyes cannot read. At `DONE`, `finding` holds the result.
    """

    def __init__(self, pause_seconds: float = PAPER_PAUSE_SECONDS, box: Box | None = None) -> None:
        check_pause(pause_seconds)
        self.pause_seconds, self._box = pause_seconds, box
        self.step = BoxStep.OPEN
        self.seconds_left = pause_seconds
        self.finding: Finding | None = None
        self._due_seconds: float | None = None
        self._opened: list[Image] = []

    def box(self, image_shape: tuple[int, ...]) -> Box:
        """Where to draw the guide, in the pixels of the unmirrored frame."""
        return self._box or guide_box(image_shape)

    def feed(self, image: Image, t_seconds: float) -> BoxStep:
        if self.step is BoxStep.DONE:
            return self.step
        if self._due_seconds is None:
            self._due_seconds = t_seconds + self.pause_seconds
        self.seconds_left = max(self._due_seconds - t_seconds, 0.0)
        if self.step is BoxStep.OPEN:
            # A natural blink may fall on the pause's end, so a frame from half a second earlier is kept too.
            if self.seconds_left <= 0.5 and (not self._opened or not self.seconds_left):
                self._opened.insert(0, image)
            if not self.seconds_left:
                self.step, self.seconds_left = BoxStep.CLOSE, self.pause_seconds
                self._due_seconds = t_seconds + self.pause_seconds
        elif not self.seconds_left:
            findings = [eyes_in_box(opened, image, self.box(image.shape)) for opened in self._opened]
            found = next((finding for finding in findings if finding.eyes_px is not None), findings[0])
            self.step, self.finding = BoxStep.DONE, replace(found, frames_read=2)
        return self.step

"""What a frame says about the seat and the light."""

from enum import StrEnum

import numpy as np

from gazefinder.face.images import to_grey
from gazefinder.finders.protocol import eye_distance
from gazefinder.rectangles import Box
from gazefinder.values import Image, Observation

NEAREST_MM, FURTHEST_MM = 250.0, 850.0
GUIDE_SHARES = (0.5, 0.6)
# Grey levels. A face is judged by its brightest parts, so that dark skin is not taken for a dark room.
DARK_BELOW, BRIGHT_FROM, GLARE_FROM = 55, 200, 225
BACKLIT_SHARE, BACKLIT_RATIO, GLARE_SHARE = 0.25, 2.5, 0.15
SAMPLES_ACROSS = 80


class Hint(StrEnum):
    """A title, and after the bar what to do."""

    NO_CAMERA = "The camera gives no picture|Check its cable, and close other programs that use it."
    NO_FACE = "Looking for your face|Face the screen, with your eyes inside the box."
    DARK = "It is too dark|Put a lamp in front of you."
    BACKLIT = "The light is behind you|Close the blind, or turn away from the window."
    GLARE = "There is glare on your eyes|Tilt the screen or your glasses, or move the lamp."
    CLOSER = "Come closer|About an arm's length from the screen is best."
    FURTHER = "Move back a little|About an arm's length from the screen is best."
    LEFT = "Move to your left|Or turn the camera until your eyes are inside the box."
    RIGHT = "Move to your right|Or turn the camera until your eyes are inside the box."
    UP = "Sit higher|Or tilt the camera down until your eyes are inside the box."
    DOWN = "Sit lower|Or tilt the camera up until your eyes are inside the box."


def seat_guide(image: Image) -> Box:
    """Where the eyes should be, so that the head can move and stay in the picture."""
    height, width = image.shape[:2]
    return Box.around((width / 2, height * 0.47), width * GUIDE_SHARES[0], height * GUIDE_SHARES[1])


def _sampled(image: Image, box: Box) -> Image:
    left, top = max(round(box.left), 0), max(round(box.top), 0)
    step = max(round(box.width / SAMPLES_ACROSS), 1)
    part = image[top : max(round(box.bottom), 0) : step, left : max(round(box.right), 0) : step]
    return to_grey(np.ascontiguousarray(part if part.size else image[::16, ::16]))


def light_hint(image: Image, seen: Observation) -> Hint | None:
    """Judges the band across the eyes, or the middle of the picture where they are not known."""
    height, width = image.shape[:2]
    face, eyes = Box.around((width / 2, height / 2), width / 6, height / 5), []
    if seen.eyes_px is not None and len(seen.eyes_px) == 2:
        (x, y), distance = seen.eyes_px.mean(axis=0).tolist(), eye_distance(seen.eyes_px)
        face = Box.around((x, y), 1.6 * distance, 0.45 * distance)
        eyes = [Box.around((x, y), 0.4 * distance, 0.2 * distance) for x, y in seen.eyes_px.tolist()]
    face_level = np.quantile(_sampled(image, face), 0.9 if eyes else 0.7)
    room_level = np.quantile(_sampled(image, Box(0, 0, width, height)), 1 - BACKLIT_SHARE)
    if room_level >= max(BRIGHT_FROM, BACKLIT_RATIO * face_level):
        return Hint.BACKLIT
    if face_level < DARK_BELOW:
        return Hint.DARK
    has_glare = any(np.mean(_sampled(image, eye) >= GLARE_FROM) > GLARE_SHARE for eye in eyes)
    return Hint.GLARE if has_glare else None


def seat_hint(image: Image, seen: Observation) -> Hint | None:
    if seen.eyes_px is None:
        return Hint.NO_FACE
    if seen.head and not NEAREST_MM <= seen.head.z_mm <= FURTHEST_MM:
        return Hint.CLOSER if seen.head.z_mm > FURTHEST_MM else Hint.FURTHER
    guide = seat_guide(image)
    across, down = 2 * (seen.eyes_px.mean(axis=0) - guide.centre) / (guide.width, guide.height)
    if abs(across) > 1:  # The picture's right is the person's left.
        return Hint.RIGHT if across > 0 else Hint.LEFT
    if abs(down) > 1:
        return Hint.UP if down > 0 else Hint.DOWN
    return None

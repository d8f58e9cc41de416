"""What every way of finding the eyes takes and gives."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol, Self

import numpy as np

from gazefinder.errors import InputError
from gazefinder.face.images import MAX_SIDE_PX
from gazefinder.rectangles import Box
from gazefinder.values import Floats, Image

# An average face in eye distances: its width, and its extent above and below the eyes.
FACE_WIDTH, FACE_ABOVE_EYES, FACE_BELOW_EYES = 2.2, 1.0, 1.8


def parse_box(text: object) -> Box:
    numbers = split_numbers(text, 4)
    if not numbers or min(numbers[2:]) < 8 or max(map(abs, numbers)) > MAX_SIDE_PX:
        raise InputError(f"the box is {text!r}; write its left, top, width and height in pixels: 214,208,213,63")
    return Box(*numbers)


@dataclass(frozen=True, slots=True, eq=False)
class Finding:
    """Where the eyes are, or the reason why that is not known."""

    eyes_px: Floats | None = None
    """(2, 2): x and y of the eye on the picture's left, which is the person's right, then of the other."""
    reason: str = ""
    image: Image | None = None
    """The picture, with open eyes, that the positions belong to."""
    closed_image: Image | None = None
    """The picture with closed eyes, where the method saw one."""
    face_box: Box | None = None
    frames_read: int = 1
    details: Mapping[str, Any] = field(default_factory=dict)
    """Whatever else the method knows, fit for JSON."""

    @classmethod
    def of_eyes(cls, eyes_px: Floats, image: Image, closed_image: Image | None = None, **details: Any) -> Self:
        """These eyes, in the box of an average face."""
        (x, y), distance = eyes_px.mean(axis=0).tolist(), eye_distance(eyes_px)
        height = (FACE_ABOVE_EYES + FACE_BELOW_EYES) * distance
        face = Box(x - FACE_WIDTH * distance / 2, y - FACE_ABOVE_EYES * distance, FACE_WIDTH * distance, height)
        return cls(eyes_px, image=image, closed_image=closed_image, face_box=face, details=details)

    def to_json(self) -> dict[str, Any]:
        """The person's own `left` and `right` eye, or None with a `reason`, then whatever else is known."""
        right, left = (None, None) if self.eyes_px is None else np.round(self.eyes_px.astype(float), 2).tolist()
        known = {"reason": self.reason, "face": self.face_box and [round(float(side), 1) for side in self.face_box]}
        return {
            "left": left,
            "right": right,
            **{name: value for name, value in known.items() if value},
            "frames_read": self.frames_read,
            **self.details,
        }


class Finder(Protocol):
    def look(self, image: Image) -> Finding:
        """Take the next frame, and say where the eyes are once that is known."""

    def reset(self) -> None:
        """Forget the frames so far, because the next one does not follow from them."""


class OneFrameFinder:
    """The base of finders that judge each picture alone."""

    def reset(self) -> None:
        """There is nothing to forget."""


def eye_distance(eyes_px: Floats) -> float:
    return float(np.linalg.norm(eyes_px[1] - eyes_px[0]))


def split_numbers(text: object, count: int) -> list[float] | None:
    """This many finite numbers from a list, or from text such as 50x40 or 10,0,40,30; None for anything else."""
    parts = text if isinstance(text, list | tuple) else re.split(r"[\s,x×]+", str(text).strip().lower())
    try:
        numbers = [float(part) for part in parts]
    except (TypeError, ValueError, OverflowError):
        return None
    return numbers if len(numbers) == count and all(map(math.isfinite, numbers)) else None

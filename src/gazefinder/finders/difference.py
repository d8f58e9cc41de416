"""Two eyes from the difference between open and closed lids: the step that `blink` and `box` share."""

import math
from collections.abc import Sequence
from functools import reduce
from itertools import combinations
from typing import NamedTuple

import cv2
import numpy as np

from gazefinder.face.images import Window
from gazefinder.values import Floats, Image

# Brightness is in steps of `log_brightness`, where 10 is about a fifth brighter.
MIN_PEAK, MIN_EYE_CHANGE, MIN_DARKNESS = 9, 4.0, 4.0
MIN_CLEARNESS = 2.0
MAX_SPOTS = 8
MIN_EYE_DISTANCE_PX = 12
MAX_TILT = math.tan(math.radians(30))
_LOG_TABLE = np.round(64 * np.log1p(np.arange(256) / 16)).astype(np.uint8)

# A pair of spots is judged in a 41×25 cut that puts them in row 12, at columns 10 and 30.
_EYES = np.s_[11:14, 8:13], np.s_[11:14, 28:33]
_CHEEKS = np.s_[18:23, 8:15], np.s_[18:23, 26:33]
_BRIDGE = np.s_[10:15, 18:23]
_AROUND_EYES = np.ones((25, 41), bool)
_AROUND_EYES[8:17, 4:17] = _AROUND_EYES[8:17, 24:37] = False


class Spot(NamedTuple):
    x: int
    y: int
    peak: float


class Blink(NamedTuple):
    """Two eyes, (2, 2), with the indices of the frames that show them most open and most closed."""

    eyes: Floats
    open_index: int
    closed_index: int


def log_brightness(grey: Image) -> Image:
    """A smoothed picture in which a lid changes a dim face as much as a bright one."""
    return cv2.LUT(cv2.GaussianBlur(grey, (5, 5), 0), _LOG_TABLE)


def without_lighting(brightness: Image, span: int) -> Floats:
    """Each pixel less the mean of the square around it."""
    values = brightness.astype(np.float32)
    return np.asarray(values - cv2.blur(values, (span, span)))


def find_blink(frames: Sequence[Image]) -> Blink | None:
    """The blink in frames of `log_brightness`, if the first and the last show open eyes.

    Only what turns brighter and then dark again counts, as a pupil does under its lid. That leaves out whatever has
    moved and stayed, which is most of what wins over the eyes in a plain count of changed pixels.
    """
    first, *inner, last = frames
    eyes = pair_of_eyes(cv2.max(first, last), reduce(cv2.max, inner))
    if eyes is None:
        return None
    columns, rows = np.round(eyes).astype(int).T
    at_eyes = np.array([frame[rows, columns] for frame in frames], int).sum(axis=1)
    return Blink(eyes, 0 if at_eyes[0] <= at_eyes[-1] else len(frames) - 1, int(at_eyes.argmax()))


def pair_of_eyes(opened: Image, closed: Image, min_clearness: float = MIN_CLEARNESS) -> Floats | None:
    """The two spots (2, 2) that turn brighter between two pictures of `log_brightness` as closing eyes do."""
    change = cv2.subtract(closed, opened)
    pairs = [pair for pair in combinations(sorted(_spots(change)), 2) if _lie_like_eyes(*pair, change)]
    clearness, pair = max(((_clearness(*pair, change, opened), pair) for pair in pairs), default=(0, None))
    if pair is None or clearness < min_clearness:
        return None
    return np.array([_middle(spot, pair[1].x - pair[0].x, change) for spot in pair])


def _spots(change: Image) -> list[Spot]:
    rest = change.copy()
    spots: list[Spot] = []
    while len(spots) < MAX_SPOTS:
        y, x = divmod(int(rest.argmax()), rest.shape[1])
        if rest[y, x] < MIN_PEAK:
            break
        spots.append(Spot(x, y, float(rest[y, x])))
        cv2.circle(rest, (x, y), MIN_EYE_DISTANCE_PX * 2 // 3, 0, cv2.FILLED)
    return spots


def _lie_like_eyes(left: Spot, right: Spot, change: Image) -> bool:
    across, (weaker, stronger) = right.x - left.x, sorted([left.peak, right.peak])
    between = int(change[(left.y + right.y) // 2, (left.x + right.x) // 2])
    level = abs(right.y - left.y) <= MAX_TILT * across
    return level and across >= MIN_EYE_DISTANCE_PX and weaker > 0.4 * stronger and between < 0.4 * weaker


def _clearness(left: Spot, right: Spot, change: Image, opened: Image) -> float:
    """How many times more the spots change than their surroundings; 0 unless they are dark places in a face."""
    across, down = right.x - left.x, right.y - left.y
    window = Window(
        left.x + across / 2, left.y + down / 2, math.hypot(across, down) * 41 / 20, math.atan2(down, across)
    )
    changed = window.cut(change, 41, 25)
    eye_change = min(cv2.mean(changed[eye])[0] for eye in _EYES)
    if eye_change < MIN_EYE_CHANGE:
        return 0.0
    face = window.cut(opened, 41, 25)
    eyes, cheeks = ([cv2.mean(face[part])[0] for part in parts] for parts in (_EYES, _CHEEKS))
    if min(cheeks[0] - eyes[0], cheeks[1] - eyes[1]) < MIN_DARKNESS or cv2.mean(face[_BRIDGE])[0] < max(eyes):
        return 0.0
    around = np.sort(changed[_AROUND_EYES])
    return eye_change / (int(around[len(around) * 97 // 100]) + 1)


def _middle(spot: Spot, eye_distance: int, change: Image) -> tuple[float, float]:
    """The middle of the changed area around a peak."""
    reach_x, reach_y = math.ceil(0.25 * eye_distance), math.ceil(0.15 * eye_distance)
    left, top = max(spot.x - reach_x, 0), max(spot.y - reach_y, 0)
    area = change[top : spot.y + reach_y + 1, left : spot.x + reach_x + 1]
    moments = cv2.moments(np.maximum(area - spot.peak / 2, 0))
    return left + moments["m10"] / moments["m00"], top + moments["m01"] / moments["m00"]

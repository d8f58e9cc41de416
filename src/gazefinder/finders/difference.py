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
MIN_CLEARNESS, MAX_EDGES_LEFT = 2.0, 0.85
STILL_SHARE = 0.95
"""This much of the face changes less than the eyes do."""
MAX_SPOTS, MAX_MOVERS = 8, 8
MAX_SPOT_SIDE_PX = 40
MIN_EYE_DISTANCE_PX = 12
MAX_TILT = math.tan(math.radians(30))
_LOG_TABLE = np.round(64 * np.log1p(np.arange(256) / 16)).astype(np.uint8)

# A pair of spots is judged in a 41×25 cut that puts them in row 12, at columns 10 and 30.
_EYES = np.s_[11:14, 8:13], np.s_[11:14, 28:33]
_CHEEKS = np.s_[18:23, 8:15], np.s_[18:23, 26:33]
_BRIDGE = np.s_[10:16, 18:23]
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


def edge_strengths(grey: Image) -> tuple[Floats, Floats]:
    """Squared, of upright edges and of level ones. An iris has upright edges; shut lashes are as dark, but level."""
    brightness = cv2.GaussianBlur(np.log(grey + np.float32(16)), (0, 0), 0.8)
    return cv2.Sobel(brightness, -1, 1, 0, ksize=1) ** 2, cv2.Sobel(brightness, -1, 0, 1, ksize=1) ** 2


def whites_as_pupils(brightness: Image) -> Image:
    """On dark skin a lid is no brighter than an iris, and the whites show a blink. This makes each eye's a dark bar."""
    return cv2.bitwise_not(cv2.morphologyEx(brightness, cv2.MORPH_CLOSE, np.ones((1, 9), np.uint8)))


def find_blink(frames: Sequence[Image], by_whites: bool = False) -> Blink | None:
    """The blink in frames of `log_brightness`, if the first and the last show open eyes.

    Only what turns brighter and then dark again counts, as a pupil does under its lid. That leaves out whatever has
    moved and stayed, which is most of what wins over the eyes in a plain count of changed pixels.
    """
    first, *inner, last = frames
    if by_whites:
        eyes = pair_of_eyes(whites_as_pupils(cv2.min(first, last)), whites_as_pupils(reduce(cv2.min, inner)))
    else:
        eyes = pair_of_eyes(cv2.max(first, last), reduce(cv2.max, inner))
    if eyes is None:
        return None
    window = _window_on(*eyes.ravel())
    edges = [_upright_edges(window.cut(frame, 41, 25)) for frame in frames]
    opened, closed = 0 if edges[0] >= edges[-1] else len(frames) - 1, int(np.argmin(edges))
    # A glance aside and back also makes spots that come and go, but leaves the iris in view.
    if edges[closed] > MAX_EDGES_LEFT * edges[opened]:
        return None
    # So does someone who walks past, but nothing around those spots keeps still.
    moved = window.cut(cv2.absdiff(frames[opened], frames[closed]), 41, 49)
    keeps_still = np.quantile(moved, STILL_SHARE) < min(moved[12:][eye].mean() for eye in _EYES)
    return Blink(eyes, opened, closed) if keeps_still else None


def _upright_edges(cut: Image) -> float:
    steps = np.diff(cut[11:14].astype(float))
    return float(np.linalg.norm([steps[:, 6:14], steps[:, 26:34]]))


def pair_of_eyes(opened: Image, closed: Image, min_clearness: float = MIN_CLEARNESS) -> Floats | None:
    """The two spots (2, 2) that turn brighter between two pictures of `log_brightness` as closing eyes do."""
    change = cv2.subtract(closed, opened)
    pairs = [pair for pair in combinations(sorted(_spots(change)), 2) if _lie_like_eyes(*pair, change)]
    clearness, pair = max(((_clearness(*pair, change, opened), pair) for pair in pairs), default=(0, None))
    if pair is None or clearness < min_clearness:
        return None
    return np.array([_middle(spot, pair[1].x - pair[0].x, change) for spot in pair])


def _spots(change: Image) -> list[Spot]:
    """The strongest peaks, apart from those of anything too large for an eye, such as a waving hand."""
    rest = change.copy()
    spots: list[Spot] = []
    for _ in range(MAX_SPOTS + MAX_MOVERS):
        y, x = divmod(int(rest.argmax()), rest.shape[1])
        peak = float(rest[y, x])
        if peak < MIN_PEAK or len(spots) == MAX_SPOTS:
            break
        *_, (_, _, width, height) = cv2.floodFill(rest, None, (x, y), 0, peak * 2 / 3, 0, cv2.FLOODFILL_FIXED_RANGE)
        if max(width, height) <= MAX_SPOT_SIDE_PX:
            spots.append(Spot(x, y, peak))
        cv2.circle(rest, (x, y), MIN_EYE_DISTANCE_PX * 2 // 3, 0, cv2.FILLED)
    return spots


def _lie_like_eyes(left: Spot, right: Spot, change: Image) -> bool:
    across, (weaker, stronger) = right.x - left.x, sorted([left.peak, right.peak])
    between = int(change[(left.y + right.y) // 2, (left.x + right.x) // 2])
    level = abs(right.y - left.y) <= MAX_TILT * across
    return level and across >= MIN_EYE_DISTANCE_PX and weaker > 0.4 * stronger and between < 0.4 * weaker


def _window_on(left_x: float, left_y: float, right_x: float, right_y: float) -> Window:
    across, down = right_x - left_x, right_y - left_y
    return Window(left_x + across / 2, left_y + down / 2, math.hypot(across, down) * 41 / 20, math.atan2(down, across))


def _clearness(left: Spot, right: Spot, change: Image, opened: Image) -> float:
    """How many times more the spots change than their surroundings; 0 unless they are dark places in a face."""
    window = _window_on(left.x, left.y, right.x, right.y)
    changed = window.cut(change, 41, 25)
    eye_change = min(cv2.mean(changed[eye])[0] for eye in _EYES)
    if eye_change < MIN_EYE_CHANGE:
        return 0.0
    face = window.cut(opened, 41, 25)
    eyes, cheeks = ([cv2.mean(face[part])[0] for part in parts] for parts in (_EYES, _CHEEKS))
    if min(cheeks[0] - eyes[0], cheeks[1] - eyes[1]) < MIN_DARKNESS or face[_BRIDGE].mean(axis=1).max() < max(eyes):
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

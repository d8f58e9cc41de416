"""Both eyes in one picture, as the pair of dark blobs that sits in something like the upper half of a face."""

import math
from collections.abc import Iterable
from itertools import combinations, islice

import numpy as np

from gazefinder.face.images import Window
from gazefinder.finders.blobs import PAPER_EYE_DISTANCE_PX, PAPER_FRAME_PX, WINDOW_PX, pupil_candidates
from gazefinder.finders.difference import log_brightness
from gazefinder.finders.protocol import Finding, OneFrameFinder
from gazefinder.finders.views import View, centred_box, paper_scale
from gazefinder.rectangles import Box
from gazefinder.values import Floats, Image, Point

ZOOMS = (1.25, 2.0, 3.0)
"""The paper's camera saw a face that filled the frame; a webcam sees one that is up to three times smaller."""
PAIR_DISTANCE_PX = (40, 85)
MAX_TILT = math.tan(math.radians(20))
MAX_CANDIDATES = 200
MAX_VIEW_PIXELS = 300_000
MIN_LIKENESS, SURE_LIKENESS = 0.63, 0.75
"""Short of the second, a pair in the centred window may be the mouth's corners, under eyes that are outside it."""

# A pair is judged in a 35×25 cut that puts it in row 10, at columns 7 and 27. Each half is compared with a sketch.
_CUT = (35, 25)
_HALF, _EYE, _CHEEK, _BRIDGE = np.s_[..., :18], np.s_[..., 7:16, 1:14], np.s_[..., 15:20, 4:12], np.s_[:, 8:15, 16:19]


def _sketch() -> Floats:
    rows, columns = np.indices(_CUT[::-1])
    across, down = (columns - 7) / 20, (rows - 10) / 20

    def shade(y: float, width: float, height: float) -> Floats:
        return np.asarray(np.exp(-((across / width) ** 2) - ((down - y) / height) ** 2))

    pupil, eye = shade(0, 0.1, 0.08), shade(0, 0.25, 0.08)
    socket, brow = shade(-0.05, 0.35, 0.25), shade(-0.27, 0.35, 0.08)
    return -(0.7 * pupil + 0.4 * eye + 0.5 * socket + 0.4 * brow)


_SKETCH = _sketch()


def _correlation(first: Floats, second: Floats) -> Floats:
    first, second = (pictures - pictures.mean(axis=(-2, -1), keepdims=True) for pictures in (first, second))
    lengths = np.linalg.norm(first, axis=(-2, -1)) * np.linalg.norm(second, axis=(-2, -1))
    return np.asarray(np.sum(first * second, axis=(-2, -1)) / (lengths + 1e-6))


def _cut(brightness: Image, left: Point, right: Point) -> Image:
    across, down = right[0] - left[0], right[1] - left[1]
    x, y = left[0] + across / 2 - 0.1 * down, left[1] + down / 2 + 0.1 * across
    return Window(x, y, math.hypot(across, down) * _CUT[0] / 20, math.atan2(down, across)).cut(brightness, *_CUT)


def _face_likeness(cuts: Floats) -> Floats:
    """The fourth heuristic: eyes lie under brows, above bright cheeks, and alike on both sides of a bright nose."""
    sides = np.stack([cuts, cuts[..., ::-1]])
    half, eye = (_correlation(sides[part], _SKETCH[part]).min(axis=0) for part in (_HALF, _EYE))
    symmetry = _correlation(sides[0][_HALF], sides[1][_HALF])
    pupil, cheek = sides[..., 10, 7].max(axis=0), sides[_CHEEK].mean(axis=(-2, -1)).min(axis=0)
    bridge = np.clip((cuts[_BRIDGE].mean(axis=2).min(axis=1) - pupil) / np.maximum(cheek - pupil, 5), -1, 1)
    return np.asarray((2 * half + eye + symmetry + bridge) / 5)


def _lie_like_eyes(left: Point, right: Point) -> bool:
    across = right[0] - left[0]
    return PAIR_DISTANCE_PX[0] <= across <= PAIR_DISTANCE_PX[1] and abs(right[1] - left[1]) <= MAX_TILT * across


def find_pupils(
    image: Image, box: Box, eye_distances_px: Iterable[float], min_likeness: float = MIN_LIKENESS
) -> Finding:
    """The best pair of pupils in a box, for faces of about these sizes."""
    best_likeness, best_px = min_likeness, None
    for distance_px in eye_distances_px:
        step_px = distance_px / PAPER_EYE_DISTANCE_PX
        if box.width * box.height > MAX_VIEW_PIXELS * step_px**2:
            continue
        view = View.of_box(image, box, step_px)
        pupils = sorted((blob.x, blob.y) for blob in islice(pupil_candidates(view.grey), MAX_CANDIDATES))
        if pairs := [pair for pair in combinations(pupils, 2) if _lie_like_eyes(*pair)]:
            brightness = log_brightness(view.grey)
            likeness = _face_likeness(np.array([_cut(brightness, *pair) for pair in pairs], np.float32))
            if likeness.max() > best_likeness:
                best_likeness, best_px = float(likeness.max()), view.to_frame(pairs[likeness.argmax()])
    if best_px is None:
        return Finding(reason="no two dark pupils lie like eyes in the search window")
    return Finding.of_eyes(best_px, image, likeness=round(best_likeness, 2))


class PupilFinder(OneFrameFinder):
    """Searches `box`; or else the paper's centred window, and then the whole frame."""

    def __init__(self, box: Box | None = None) -> None:
        self._box = box

    def look(self, image: Image) -> Finding:
        distances_px = [PAPER_EYE_DISTANCE_PX * paper_scale(image.shape, PAPER_FRAME_PX) / zoom for zoom in ZOOMS]
        if self._box:
            return find_pupils(image, self._box, distances_px)
        finding = find_pupils(image, centred_box(image.shape, WINDOW_PX, PAPER_FRAME_PX), distances_px, SURE_LIKENESS)
        if finding.eyes_px is not None:
            return finding
        return find_pupils(image, Box(0, 0, image.shape[1], image.shape[0]), distances_px)

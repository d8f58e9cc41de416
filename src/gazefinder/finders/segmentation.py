"""The 40×15 image of one eye that Xu, Machin and Sheppard's network reads (sections 2.1 and 2.2)."""

import math
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from gazefinder.face.images import Window, check_image
from gazefinder.finders.blobs import PAPER_EYE_DISTANCE_PX, PAPER_FRAME_PX, WINDOW_PX, Blob, pupil_candidates
from gazefinder.finders.difference import edge_strengths
from gazefinder.finders.protocol import eye_distance
from gazefinder.finders.views import View, paper_scale
from gazefinder.values import Floats, Image, Observation, Observer, Status, follows

EYE_IMAGE_PX = (40, 15)
MAX_FROM_PLACE_PX = (14, 8)
"""How far across and down a pupil can be from the middle of its eye. Brows and nostrils are further."""
MAX_STEP_PX = 16
MIN_GREY_RANGE = 10
MIN_MEDIAN_SHARE = 0.15
MIN_UPRIGHT_SHARE, MIN_USUAL_SHARE = 0.55, 0.6
"""An open eye's upright edges, against its level ones and against what they have lately been."""
_WINDOW_CENTRE = (np.array(WINDOW_PX) - 1) / 2


def has_eye_histogram(eye_image: Image) -> bool:
    """An eye's histogram has a main peak of skin and white, well above a short dark tail."""
    ordered = np.sort(eye_image, axis=None)
    lower, median, upper = (int(ordered[index]) for index in (0, len(ordered) // 2, -1))
    return upper - lower >= MIN_GREY_RANGE and median - lower >= MIN_MEDIAN_SHARE * (upper - lower)


def pupils_at_place(grey: Image) -> Iterator[Blob]:
    """The fourth heuristic, where another finder has put the middle of the window on the eye."""
    for blob in pupil_candidates(grey):
        if math.hypot(*(np.array([blob.x, blob.y]) - _WINDOW_CENTRE) / MAX_FROM_PLACE_PX) <= 1:
            yield blob


def pupils_by_layout(grey: Image, eye: int) -> Iterator[Blob]:
    """The fourth heuristic in a fixed window, from how the blobs lie. `eye` is 0 for the picture's left, else 1."""
    blobs = [blob for blob in pupil_candidates(grey) if _lies_between_whites(blob, grey)]
    for blob in blobs:
        offsets = [(other.x - blob.x, other.y - blob.y) for other in blobs if other is not blob]
        is_brow = any(abs(across) < 15 and 7 < down < 28 for across, down in offsets)
        is_nostril = any(10 < abs(across) < 30 and abs(down) < 5 for across, down in offsets)
        is_other_eye = any(40 < (across if eye else -across) < 85 and abs(down) < 15 for across, down in offsets)
        if not (is_brow or is_nostril or is_other_eye):
            yield blob


def _lies_between_whites(blob: Blob, grey: Image) -> bool:
    """A piece of a brow or of shut lashes goes on sideways, where a pupil has brighter things on both sides."""
    area = cv2.getRectSubPix(grey, (25, 15), (blob.x, blob.y)).astype(float)
    level = area[7:9].mean(axis=0)
    dark = level[10:15].min()
    return bool(min(level[:10].max(), level[15:].max()) - dark > 0.6 * (np.median(area) - dark))


def socket_centre(grey: Image, pupil: Blob) -> Floats:
    """Grows outward from the pupil: the middle of the darkness around it, which takes in the lids and the corners."""
    across, down = np.arange(-20, 21), np.arange(-9, 10)
    nearness = np.exp(-((across / 17) ** 2) - (down[:, None] / 7) ** 2)
    centre = np.array([pupil.x, pupil.y])
    for _ in range(6):
        area = cv2.getRectSubPix(grey, (41, 19), centre.tolist(), patchType=cv2.CV_32F)
        weights = np.maximum(np.median(area) - area, 0) * nearness
        centre += np.array([weights.sum(axis=0) @ across, weights.sum(axis=1) @ down]) / max(weights.sum(), 1e-6)
    return centre


class EyeSegmenter:
    """An observer that gives the image of one eye: 0 for the picture's left, which is the paper's right eye, or 1.

    A `placer` puts the search window on that eye in every frame, level and at the paper's scale. With none, the
    window stays in the middle of the frame, which the face must fill as in the paper. The eye image lies
    `socket_share` of the way from the window's middle to that of the socket found around the pupil.
    """

    def __init__(self, placer: Observer | None = None, eye: int = 0, socket_share: float = 1.0) -> None:
        self._placer, self._eye, self._socket_share = placer, eye, socket_share
        self.reset()

    def reset(self) -> None:
        self._pupil: Blob | None = None
        self._pupil_seconds = self._t_seconds = math.nan
        self._usual_edges = 0.0
        if self._placer:
            self._placer.reset()

    def observe(self, image: Image, t_seconds: float) -> Observation:
        check_image(image)
        height_px, width_px = image.shape[:2]
        lost = Observation(t_seconds, Status.NO_EYES, (width_px, height_px))
        if not follows(self._t_seconds, t_seconds):
            self._usual_edges = 0.0
        self._t_seconds = t_seconds
        last = self._pupil if follows(self._pupil_seconds, t_seconds) else None
        if self._placer:
            placed = self._placer.observe(image, t_seconds)
            lost = replace(
                lost,
                head=placed.head,
                openness=placed.openness if placed.openness is None else placed.openness[[self._eye]],
            )
            if placed.status is not Status.OK or placed.eyes_px is None:
                return replace(lost, status=placed.status)
            view = View.of_window(image, _window_on(placed.eyes_px, self._eye), *WINDOW_PX)
            pupils = pupils_at_place(view.grey)
        else:
            window_px = WINDOW_PX[0] * paper_scale(image.shape, PAPER_FRAME_PX)
            view = View.of_window(image, Window((width_px - 1) / 2, (height_px - 1) / 2, window_px), *WINDOW_PX)
            pupils = pupils_by_layout(view.grey, self._eye)
        # The fifth heuristic: the pupil is near where it was a moment ago.
        pupil = next((p for p in pupils if not last or math.hypot(p.x - last.x, p.y - last.y) <= MAX_STEP_PX), None)
        if not self._placer and self._is_shut(view.grey, pupil, was_seen=last is not None):
            return replace(lost, status=Status.BLINK)
        if pupil is None:
            return lost
        to_socket = self._socket_share and self._socket_share * (socket_centre(view.grey, pupil) - _WINDOW_CENTRE)
        centre_px = view.to_frame([_WINDOW_CENTRE + to_socket])
        (x_px, y_px), eye_px = centre_px[0], view.window.width_px * EYE_IMAGE_PX[0] / WINDOW_PX[0]
        eye_window = Window(x_px, y_px, eye_px, view.window.angle_rad)
        eye_image = View.of_window(image, eye_window, *EYE_IMAGE_PX).grey
        if not has_eye_histogram(eye_image):
            return lost
        self._pupil, self._pupil_seconds = pupil, t_seconds
        return replace(lost, status=Status.OK, eye_patches=np.array([eye_image]), eyes_px=centre_px)

    def _is_shut(self, grey: Image, blob: Blob | None, was_seen: bool) -> bool:
        """Whether the pupil has just gone, or the blob is a piece of shut lashes."""
        if blob is None:
            return was_seen
        upright, level = edge_strengths(cv2.getRectSubPix(grey, (25, 15), (blob.x, blob.y)))
        edges = math.sqrt(upright[4:11].mean())
        is_shut = edges < max(MIN_UPRIGHT_SHARE * math.sqrt(level.mean()), MIN_USUAL_SHARE * self._usual_edges)
        # It sinks slowly even while the eye seems shut, or a dimmer lamp would shut the eye for good.
        self._usual_edges += (0.002 if is_shut else 0.05) * (edges - self._usual_edges) if self._usual_edges else edges
        return is_shut


def _window_on(eyes_px: Floats, eye: int) -> Window:
    (x_px, y_px), (across, down) = eyes_px[eye].tolist(), (eyes_px[1] - eyes_px[0]).tolist()
    return Window(x_px, y_px, eye_distance(eyes_px) * WINDOW_PX[0] / PAPER_EYE_DISTANCE_PX, math.atan2(down, across))

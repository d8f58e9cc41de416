"""Follows the eyes from a finder's result by their look alone, so that no face network is needed."""

import base64
import math
from typing import NamedTuple, Self

import cv2
import numpy as np

from gazefinder.face.images import Window, check_image, to_grey
from gazefinder.face.patches import cut_patches, unit_vectors
from gazefinder.finders.difference import edge_strengths, log_brightness, without_lighting
from gazefinder.finders.protocol import eye_distance
from gazefinder.finders.views import View
from gazefinder.values import Floats, Image, Observation, Status, follows

# The strip runs from the brows to below the eyes.
STRIP_WIDTH, STRIP_HEIGHT, STRIP_EYE_DISTANCE, STRIP_EYE_ROW = 72, 32, 40, 19
STRIP_EYES = np.array([[(STRIP_WIDTH - 1 + side * STRIP_EYE_DISTANCE) / 2, STRIP_EYE_ROW] for side in (-1, 1)])
_STRIP_CENTRE = (STRIP_WIDTH - 1) / 2, (STRIP_HEIGHT - 1) / 2
MIN_LIKENESS_FOLLOWING, MIN_LIKENESS_FINDING = 0.45, 0.6
SCALES = (1.0, 0.87, 1.15, 0.75, 1.32)
MAX_SCALE, MAX_ANGLE_RAD = 1.6, 0.6
PLACES_TRIED = 4
MAX_SEARCH_PIXELS = 1_000_000
OPEN_ABOVE, MIN_LID_RANGE, OPEN_SHARE_RATE = 0.35, 0.25, 0.02
USUAL_SHUT_SHARE, MAX_SHUT_SHARE = 0.4, 0.65
SHUT_NEARNESS = 0.6
"""Eyes are also shut where they differ from the shut picture by this share of how they differ from the open one."""
EYE_WEIGHT, DETAIL_LIMIT = 0.2, 8
SEARCH_AGAIN_SECONDS = 0.5


class Template(NamedTuple):
    """How one person's eyes and brows look, and where they were."""

    strip: Image
    width_share: float
    """The strip's width over the frame's."""
    angle_rad: float
    shut_share: float = USUAL_SHUT_SHARE
    """How much of the eyes' edges is left when they close."""
    shut_strip: Image | None = None

    @classmethod
    def cut(cls, image: Image, eyes_px: Floats, closed_image: Image | None = None) -> Self:
        window = _window_around(eyes_px)
        template = cls(_strip(image, window), window.width_px / image.shape[1], window.angle_rad)
        if closed_image is None:
            return template
        shut = EyeFollower(template._replace(shut_share=0)).observe(closed_image, math.nan)
        # A glance to the side and back also shows where the eyes are, but not how they look when shut.
        if shut.openness is None or shut.eyes_px is None or shut.openness.mean() > 0.85:
            return template
        shut_strip = _strip(closed_image, _window_around(shut.eyes_px))
        return template._replace(shut_share=min(float(shut.openness.mean()), MAX_SHUT_SHARE), shut_strip=shut_strip)

    def to_text(self) -> str:
        pixels = b"".join(strip.tobytes() for strip in (self.strip, self.shut_strip) if strip is not None)
        numbers = self.width_share, self.angle_rad, self.shut_share
        return " ".join([*(f"{number:.6f}" for number in numbers), base64.b64encode(pixels).decode()])

    @classmethod
    def from_text(cls, text: str) -> Self:
        """Raises ValueError where the text is damaged."""
        *numbers, pixels = text.split()
        width_share, angle_rad, shut_share = map(float, numbers)
        if not (0.001 <= width_share <= 10 and abs(angle_rad) <= 3.15 and 0 <= shut_share <= MAX_SHUT_SHARE):
            raise ValueError("the stored eyes have an impossible size, tilt or lid")
        strip, *others = np.frombuffer(base64.b64decode(pixels), np.uint8).reshape(-1, STRIP_HEIGHT, STRIP_WIDTH)
        return cls(strip, width_share, angle_rad, shut_share, others[0] if others else None)


class Match(NamedTuple):
    likeness: float
    window: Window


def _window_around(eyes_px: Floats) -> Window:
    across, down = (eyes_px[1] - eyes_px[0]).tolist()
    at_origin = Window(0, 0, eye_distance(eyes_px) / STRIP_EYE_DISTANCE * STRIP_WIDTH, math.atan2(down, across))
    x_px, y_px = (eyes_px - at_origin.to_picture(STRIP_EYES, STRIP_WIDTH, STRIP_HEIGHT))[0].tolist()
    return at_origin._replace(x_px=x_px, y_px=y_px)


def _strip(image: Image, window: Window) -> Image:
    return View.of_window(image, window, STRIP_WIDTH, STRIP_HEIGHT).grey


def _detail(grey: Image, span: int = 13) -> Floats:
    """Limited, or one stark thing, such as a ribbed hose, would outweigh the face."""
    return np.asarray(np.tanh(without_lighting(log_brightness(grey), span) / DETAIL_LIMIT))


def _in_each_eye(values: Floats, rows_each_side: int) -> list[Floats]:
    return [values[y - rows_each_side : y + rows_each_side + 1, x - 8 : x + 10] for x, y in STRIP_EYES.astype(int)]


def _iris_edges(strip: Image) -> Floats:
    return np.sqrt([edges.mean() for edges in _in_each_eye(edge_strengths(strip)[0], 2)])


def _eye_shades(strip: Image) -> Floats:
    """The light and dark within both eyes, as one unit vector."""
    brightness = cv2.GaussianBlur(np.log(strip + np.float32(16)), (0, 0), 0.7)
    eyes = np.array(_in_each_eye(brightness, 3))
    return unit_vectors((eyes - eyes.mean(axis=(1, 2), keepdims=True)).ravel())


class EyeFollower:
    """An observer for any model that reads eye patches. It knows no head pose."""

    def __init__(self, template: Template) -> None:
        self._template = template
        self._open_edges = np.maximum(_iris_edges(template.strip), 0.02)
        self._open_shades = _eye_shades(template.strip)
        self._shut_shades = None if template.shut_strip is None else _eye_shades(template.shut_strip)
        self._coarse = _detail(cv2.pyrDown(template.strip), 7)
        detail = _detail(template.strip)
        rows, columns = np.indices(detail.shape)
        # The irises and lids move with the gaze, so they must have little say in where the face is.
        in_eye = [np.hypot((columns - x) / 11, (rows - y) / 6) < 1 for x, y in STRIP_EYES]
        self._weights = np.where(in_eye[0] | in_eye[1], EYE_WEIGHT, 1.0).ravel()
        self._wanted = self._unit(detail)
        # Gauss-Newton for shift, scale and turn, with the template's own gradients (Baker and Matthews' inverse form).
        down, across = np.gradient(detail / max(np.linalg.norm(detail.ravel() * self._weights), 1e-6))
        x, y = columns - _STRIP_CENTRE[0], rows - _STRIP_CENTRE[1]
        motions = np.stack([across, down, across * x + down * y, down * x - across * y]).reshape(4, -1) * self._weights
        self._solver = np.linalg.pinv(np.vstack([motions, self._wanted]).T)[:4]
        self.reset()

    def reset(self) -> None:
        self._window: Window | None = None
        self._t_seconds = self._sure_seconds = math.nan
        self._open_share = 1.0

    def observe(self, image: Image, t_seconds: float) -> Observation:
        check_image(image)
        size_px = image.shape[1], image.shape[0]
        last = self._window if follows(self._t_seconds, t_seconds) else None
        match = last and self._align(image, last, MIN_LIKENESS_FOLLOWING)
        # Eyes that stay shut may be no eyes at all, but something like them that the follower has slid onto.
        if not match or t_seconds - self._sure_seconds > SEARCH_AGAIN_SECONDS:
            match = max(filter(None, (match, *self._search(image))), default=None)
            self._sure_seconds = t_seconds
        window = self._window = match.window if match else None
        self._t_seconds = t_seconds
        if window is None:
            return Observation(t_seconds, Status.NO_FACE, size_px)
        eyes_px = window.to_picture(STRIP_EYES, STRIP_WIDTH, STRIP_HEIGHT)
        if not np.all((eyes_px >= 0) & (eyes_px < size_px)):
            return Observation(t_seconds, Status.NO_EYES, size_px)
        strip = _strip(image, window)
        shares, shut = _iris_edges(strip) / self._open_edges, self._template.shut_share
        openness = np.maximum(shares - shut, 0) / max(self._open_share - shut, MIN_LID_RANGE)
        status = Status.OK if openness.mean() > OPEN_ABOVE and not self._looks_shut(strip) else Status.BLINK
        if status is Status.OK:
            # The template is one frame, which may be sharper or wider-eyed than the rest.
            self._open_share += OPEN_SHARE_RATE * (float(shares.mean()) - self._open_share)
            self._sure_seconds = t_seconds
        return Observation(t_seconds, status, size_px, cut_patches(image, eyes_px), eyes_px, openness)

    def _looks_shut(self, strip: Image) -> bool:
        """Glasses and their glints keep their edges when the lids close."""
        if self._shut_shades is None:
            return False
        from_shut, from_open = np.linalg.norm(_eye_shades(strip) - [self._shut_shades, self._open_shades], axis=1)
        return bool(from_shut < SHUT_NEARNESS * from_open)

    def _unit(self, detail: Floats) -> Floats:
        weighted = detail.ravel() * self._weights
        return np.asarray(weighted / max(np.linalg.norm(weighted), 1e-6))

    def _align(self, image: Image, window: Window, min_likeness: float) -> Match | None:
        """The nearby window that shows the template best, if that is well enough."""
        for _ in range(12):
            seen = self._unit(_detail(_strip(image, window)))
            likeness = float(seen @ self._wanted)
            shift_x, shift_y, growth, turn = (self._solver @ seen / -max(likeness, 0.5)).tolist()
            centre = np.add(_STRIP_CENTRE, [[shift_x, shift_y]])
            x_px, y_px = window.to_picture(centre, STRIP_WIDTH, STRIP_HEIGHT)[0].tolist()
            window = Window(x_px, y_px, window.width_px * math.exp(growth), window.angle_rad + turn)
            if math.hypot(shift_x, shift_y, 20 * growth, 20 * turn) < 0.03:
                break
        scale = window.width_px / (self._template.width_share * image.shape[1])
        plausible = (
            1 / MAX_SCALE < scale < MAX_SCALE and abs(window.angle_rad - self._template.angle_rad) < MAX_ANGLE_RAD
        )
        return Match(likeness, window) if plausible and likeness >= min_likeness else None

    def _search(self, image: Image) -> list[Match | None]:
        """The best matches in the whole frame, at several sizes."""
        grey, matches = to_grey(image), []
        height_px, width_px = grey.shape
        for scale in SCALES:
            strip_px = scale * self._template.width_share * width_px
            step_px = strip_px / STRIP_WIDTH
            width, height = round(width_px / step_px), round(height_px / step_px)
            if width < STRIP_WIDTH or height < STRIP_HEIGHT or width * height > MAX_SEARCH_PIXELS:
                continue
            everything = Window((width_px - 1) / 2, (height_px - 1) / 2, width * step_px, self._template.angle_rad)
            view = View.of_window(grey, everything, width, height)
            scores = cv2.matchTemplate(_detail(cv2.pyrDown(view.grey), 7), self._coarse, cv2.TM_CCOEFF_NORMED)
            for _ in range(PLACES_TRIED):
                _, score, _, corner = cv2.minMaxLoc(scores)
                cv2.circle(scores, corner, 3, -1, cv2.FILLED)
                x_px, y_px = view.to_frame([2 * np.array(corner) + _STRIP_CENTRE])[0].tolist()
                matches.append(Match(score, Window(x_px, y_px, strip_px, self._template.angle_rad)))
        places: list[Window] = []
        for _, window in sorted(matches, reverse=True):
            if all(math.dist(window[:2], place[:2]) > 0.08 * place.width_px for place in places):
                places.append(window)
        return [self._align(image, window, MIN_LIKENESS_FINDING) for window in places[:PLACES_TRIED]]

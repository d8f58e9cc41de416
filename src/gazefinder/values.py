"""The small immutable values that flow through the pipeline.

Screen positions are fractions of the screen from its top left. Pairs of eyes are in picture order: the eye on the
picture's left (the person's right, in an unmirrored picture) comes first.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gazefinder.errors import InputError

Point: TypeAlias = tuple[float, float]
Image: TypeAlias = NDArray[Any]
"""Grey (h, w), BGR (h, w, 3) or BGRA (h, w, 4), of 8 or 16 bits."""
Floats: TypeAlias = NDArray[Any]

MAX_GAP_SECONDS = 0.5
"""Frames further apart than this share no following or smoothing."""
TYPICAL_MM_PER_PX = 25.4 / 96
TYPICAL_DISTANCE_MM = 600.0


class Status(StrEnum):
    """Whether a frame gave a point, and why not."""

    OK = "ok"
    BLINK = "blink"
    NO_FACE = "no_face"
    NO_EYES = "no_eyes"
    NO_CAMERA = "no_camera"


@dataclass(frozen=True, slots=True)
class Screen:
    """A screen in device pixels, with its physical size and the viewing distance where they are known."""

    width_px: int
    height_px: int
    width_mm: float | None = None
    height_mm: float | None = None
    distance_mm: float | None = None

    def __post_init__(self) -> None:
        if self.width_px is None or self.height_px is None or (self.width_mm is None) != (self.height_mm is None):
            raise InputError("a screen needs both its width and its height")
        for name in self.__slots__:
            value = getattr(self, name)
            if value is not None and not 10 <= value <= 100_000:
                raise InputError(f"the screen's {name} is {value}; it must be from 10 to 100000")

    @property
    def size_px(self) -> Point:
        return self.width_px, self.height_px

    @property
    def size_mm(self) -> Point | None:
        return None if self.width_mm is None or self.height_mm is None else (self.width_mm, self.height_mm)

    @property
    def diagonal_px(self) -> float:
        return math.hypot(*self.size_px)

    def or_typical(self) -> Screen:
        """This screen with a desktop's typical values where it has none: for thresholds, never for reported figures."""
        size_mm = self.size_mm or (self.width_px * TYPICAL_MM_PER_PX, self.height_px * TYPICAL_MM_PER_PX)
        return Screen(self.width_px, self.height_px, *size_mm, self.distance_mm or TYPICAL_DISTANCE_MM)

    def to_px(self, points: ArrayLike) -> Floats:
        """Fractions, of shape (..., 2), in pixels."""
        return np.asarray(np.multiply(points, self.size_px))

    def to_mm(self, points: ArrayLike) -> Floats:
        """Fractions, of shape (..., 2), in millimetres."""
        if self.size_mm is None:
            raise InputError("the screen's size in millimetres is not known; give --screen-mm")
        return np.asarray(np.multiply(points, self.size_mm))

    def to_degrees(self, points: ArrayLike) -> Floats:
        """Azimuth and elevation (right and down) of fractions (..., 2), for an eye in front of the screen's centre."""
        x_mm, y_mm, z_mm = np.moveaxis(self._rays_mm(points), -1, 0)
        angles_rad = np.stack([np.arctan2(x_mm, z_mm), np.arctan2(y_mm, np.hypot(x_mm, z_mm))], axis=-1)
        return np.asarray(np.degrees(angles_rad))

    def degrees_between(self, first: ArrayLike, second: ArrayLike) -> Floats:
        """The visual angle between fractions (..., 2), for an eye in front of the screen's centre."""
        a, b = self._rays_mm(first), self._rays_mm(second)
        return np.asarray(np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), np.sum(a * b, axis=-1))))

    def fractions_per_degree(self) -> Point:
        """How much of the screen's width and height one degree covers at its centre."""
        x_mm, y_mm, z_mm = self._rays_mm((1.5, 1.5))
        degree_mm = z_mm * math.tan(math.radians(1))
        return float(degree_mm / x_mm), float(degree_mm / y_mm)

    def _rays_mm(self, points: ArrayLike) -> Floats:
        on_screen_mm = self.to_mm(np.subtract(points, 0.5))
        if self.distance_mm is None:
            raise InputError("the viewing distance is not known; give --distance-mm")
        return np.concatenate([on_screen_mm, np.full((*on_screen_mm.shape[:-1], 1), self.distance_mm)], axis=-1)


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    """One picture from a source.

    `image` is None while a camera has failed. `t_seconds` is NaN for a separate still; live sources use
    `time.perf_counter`. `starts_run` is set where nothing carries over from the frame before, such as a new video.
    `target` is where the person was asked to look, if anywhere.
    """

    image: Image | None
    t_seconds: float = math.nan
    starts_run: bool = False
    target: Point | None = None


class HeadPose(NamedTuple):
    """The head as the camera sees it: x to the picture's right, y down, z away, at the point between the eyes.

    Yaw grows as the face turns to the picture's right, pitch as it turns down, roll as it tilts clockwise. The
    position assumes an average face and lens, so changes in it are more exact than its value.
    """

    yaw_deg: float
    pitch_deg: float
    roll_deg: float
    x_mm: float
    y_mm: float
    z_mm: float


@dataclass(frozen=True, slots=True, eq=False)
class Observation:
    """What one frame shows of the eyes. The optional fields are None where the observer found or measures none."""

    t_seconds: float
    status: Status
    frame_size_px: tuple[int, int] = (0, 0)
    eye_patches: NDArray[np.uint8] | None = None
    """Grey, (eyes, height, width)."""
    eyes_px: Floats | None = None
    """Where the patches' centres are in the frame, (eyes, 2)."""
    openness: Floats | None = None
    """(eyes,): near 1 for this person's open eye, near 0 for a closed or hidden one."""
    head: HeadPose | None = None
    landmarks_px: Floats | None = None
    """Points of the face mesh, (points, 3)."""
    eye_geometry_mm: Floats | None = None
    """Where each iris and lid is in the face, (eyes, `face.eyes.Geometry`)."""
    eye_activations: Floats | None = None
    """The iris network's inner view of each eye, (eyes, activations)."""
    eye_textures: Floats | None = None
    """`face.patches.textures` of the patches, where the observer has worked them out already."""
    eye_detail: Floats | None = None
    """The same for `face.patches.fine_detail`, which may be of a frame shortly before."""
    texture_changes: Floats | None = None
    """How the textures have changed since geometry and activations were measured, where those are older."""


class Observer(Protocol):
    """Turns frames into observations, following the eyes from one frame to the next."""

    def observe(self, image: Image, t_seconds: float) -> Observation: ...

    def reset(self) -> None:
        """Forget the frames so far, because the next one does not follow from them."""


@dataclass(frozen=True, slots=True)
class GazeSample:
    """Where the person looked in one frame. `x` and `y` are None unless `status` is `ok`."""

    t_seconds: float
    status: Status
    x: float | None = None
    y: float | None = None
    confidence: float = 0.0
    head: HeadPose | None = None

    @property
    def point(self) -> Point | None:
        return None if self.x is None or self.y is None else (self.x, self.y)


def follows(earlier_seconds: float, later_seconds: float) -> bool:
    """Whether two times belong to one run of frames. A still, whose time is NaN, belongs to none."""
    return 0 <= later_seconds - earlier_seconds <= MAX_GAP_SECONDS

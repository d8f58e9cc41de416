"""The iris and the lids in an eye patch, from Google's iris network."""

import math
import threading
from enum import IntEnum
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from gazefinder.face.images import Window, check_image
from gazefinder.face.mesh import EYE_CORNERS, UPPER_LIDS
from gazefinder.face.patches import PATCH_SIDE, cut_patches, patch_windows
from gazefinder.face.pose import SKULL, mm_per_px
from gazefinder.face.runtime import Network
from gazefinder.face.search import FaceSearch
from gazefinder.values import Floats, Image

TRUNK_TENSOR = 147
"""The last layer that the network's two heads share, 8×8×128."""
TRUNK_CELLS = (slice(2, 6), slice(1, 7))
ACTIVATION_COUNT = 4 * 6 * 128
PATCH_MM_PER_PX = 1.03
"""For an average face."""
CONTOUR_CORNERS, CONTOUR_LOWER_LID, CONTOUR_UPPER_LID = [0, 8], slice(3, 6), slice(11, 14)


class Geometry(IntEnum):
    """Columns of millimetres, along the line between the eyes (X) and down from it (Y)."""

    IRIS_FROM_MESH_X, IRIS_FROM_MESH_Y = 0, 1
    """From between the corners that the mesh found."""
    IRIS_FROM_CORNERS_X, IRIS_FROM_CORNERS_Y = 2, 3
    """From between the corners that the iris network found."""
    IRIS_FROM_SKULL_X, IRIS_FROM_SKULL_Y = 4, 5
    LID_GAP = 6
    MESH_LID_Y = 7


class EyeReading(NamedTuple):
    iris_px: Floats
    geometry_mm: Floats
    activations: Floats
    iris_contrast: float
    look_mm: complex
    """The iris across the eye, plus i times the gap between the lids."""


def iris_contrast(patch: Image, geometry_mm: Floats) -> float:
    """How much darker the iris is than what lies on each side of it, in log brightness."""
    offsets_px = (
        float(geometry_mm[axis]) / PATCH_MM_PER_PX for axis in (Geometry.IRIS_FROM_MESH_X, Geometry.IRIS_FROM_MESH_Y)
    )
    x, y = (min(max((PATCH_SIDE - 1) / 2 + offset_px, 0), PATCH_SIDE - 1) for offset_px in offsets_px)
    across = np.log(cv2.getRectSubPix(patch, (21, 3), (x, y)).sum(axis=0) + 24.0).tolist()
    return float(sum(across[:4] + across[-4:]) / 8 - sum(across[7:14]) / 7)


class IrisReader:
    def __init__(self) -> None:
        self._network = Network("iris_landmark", (TRUNK_TENSOR,))

    def run(self, eye: int, patch: Image) -> tuple[Floats, Floats, Floats]:
        """The network's contour, iris and activations for the first (0) or the second (1) eye."""
        # The network knows one side only, and eyes in deep shadow lose it unless their contrast is stretched.
        seen = cv2.flip(patch, 1) if eye else patch
        levels = np.sort(seen[16:48, 8:56], axis=None, kind="stable")
        dark, bright = int(levels[len(levels) // 100]), int(levels[-len(levels) // 100])
        stretch = np.clip((np.arange(256, dtype=np.float32) - dark) * (0.7 / (bright - dark + 1)) + 0.08, 0, 1)
        contour, iris, trunk = self._network.run(cv2.cvtColor(cv2.LUT(seen, stretch), cv2.COLOR_GRAY2RGB), gain=1)
        return contour, iris, trunk[TRUNK_CELLS].ravel()

    def read(self, eye: int, patch: Image, window: Window, mesh_px: Floats) -> EyeReading:
        """Measures an eye, whose patch was cut from this window."""
        contour, iris, activations = self.run(eye, patch)
        to_centre = np.array([-1 if eye else 1, 1])
        contour, iris = (
            (points - PATCH_SIDE / 2) * to_centre for points in (contour.reshape(-1, 3)[:16, :2], iris[:2])
        )
        px_per_step, scale = window.width_px / PATCH_SIDE, mm_per_px(mesh_px)
        cos, sin = math.cos(window.angle_rad), math.sin(window.angle_rad)
        level = np.array([[cos, sin], [-sin, cos]])
        iris_px = window[:2] + iris @ level * px_per_step
        eyes_px = eye_centres(mesh_px)[:, :2]
        from_mesh_px = level @ (iris_px - eyes_px[eye])
        geometry_px = [
            *from_mesh_px,
            *(iris - contour[CONTOUR_CORNERS].mean(axis=0)) * px_per_step,
            *from_mesh_px + level @ (eyes_px.mean(axis=0) - mesh_px[SKULL, :2].mean(axis=0)),
            (contour[CONTOUR_LOWER_LID, 1] - contour[CONTOUR_UPPER_LID, 1]).mean() * px_per_step,
            level[1] @ (mesh_px[UPPER_LIDS[eye], :2].mean(axis=0) - eyes_px[eye]),
        ]
        geometry_mm = np.multiply(geometry_px, scale)
        look_mm = complex(geometry_mm[Geometry.IRIS_FROM_CORNERS_X], geometry_mm[Geometry.LID_GAP])
        return EyeReading(iris_px, geometry_mm, activations, iris_contrast(patch, geometry_mm), look_mm)


def eye_centres(mesh_px: Floats) -> Floats:
    """Between each eye's corners, (2, 3)."""
    return np.asarray((mesh_px[EYE_CORNERS[:, 0]] + mesh_px[EYE_CORNERS[:, 1]]) / 2)


_networks_lock = threading.Lock()
_shared_search, _shared_reader = cache(FaceSearch), cache(IrisReader)


def activations_of(patches: Image) -> Floats:
    """The activations (2, ACTIVATION_COUNT) for a pair of patches."""
    with _networks_lock:
        return np.array([_shared_reader().run(eye, patch)[2] for eye, patch in enumerate(patches)])


def locate_eyes(image: Image) -> Floats | None:
    """The iris centres (2, 2) of the nearest face, in picture order; None if there is no face."""
    check_image(image)
    with _networks_lock:
        mesh_px = _shared_search().find(image)
        if mesh_px is None:
            return None
        eyes_px = eye_centres(mesh_px)
        patches, windows = cut_patches(image, eyes_px), patch_windows(eyes_px)
        return np.array([_shared_reader().read(eye, patches[eye], windows[eye], mesh_px).iris_px for eye in (0, 1)])

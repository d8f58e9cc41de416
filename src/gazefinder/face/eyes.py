"""The iris and the lids in an eye patch, from Google's iris network."""

from functools import cache

import cv2
import numpy as np

from gazefinder.face.mesh import EYE_CORNERS
from gazefinder.face.patches import PATCH_HEIGHT, PATCH_WIDTH, cut_patches, patch_windows
from gazefinder.face.runtime import Network
from gazefinder.face.search import FaceSearch
from gazefinder.values import Floats, Image


class IrisReader:
    def __init__(self) -> None:
        self._network = Network("iris_landmark")

    def read(self, patches: Image) -> Floats:
        points = []
        for eye, patch in enumerate(patches):
            contour, iris = self._network.run(cv2.cvtColor(patch[:, ::-1] if eye else patch, cv2.COLOR_GRAY2RGB))
            found = np.concatenate([iris.reshape(-1, 3), contour.reshape(-1, 3)[:16]])[:, :2] - 0.5
            if eye:
                found[:, 0] = PATCH_WIDTH - 1 - found[:, 0]
            points.append(found)
        return np.stack(points)


@cache
def _readers() -> tuple[FaceSearch, IrisReader]:
    return FaceSearch(), IrisReader()


def locate_eyes(image: Image) -> Floats | None:
    """The iris centres (2, 2) of the nearest face, in picture order; None if there is no face."""
    search, reader = _readers()
    mesh_px = search.find(image)
    if mesh_px is None:
        return None
    eyes_px = mesh_px[EYE_CORNERS, :2].mean(axis=1)
    points = reader.read(cut_patches(image, eyes_px))
    return np.stack(
        [w.to_picture(p[0], PATCH_WIDTH, PATCH_HEIGHT) for w, p in zip(patch_windows(eyes_px), points, strict=True)]
    )

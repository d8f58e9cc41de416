"""Frames in, observations out, by the face networks."""

import math

import numpy as np

from gazefinder.face.eyes import IrisReader
from gazefinder.face.images import check_image
from gazefinder.face.mesh import EYE_CORNERS, face_window
from gazefinder.face.patches import cut_patches
from gazefinder.face.pose import head_pose
from gazefinder.face.search import FaceSearch
from gazefinder.values import Floats, Image, Observation, Status, follows


class FaceObserver:
    def __init__(self) -> None:
        self._search = FaceSearch()
        self._reader = IrisReader()
        self.reset()

    def reset(self) -> None:
        self._mesh_px: Floats | None = None
        self._t_seconds = math.nan
        self._gaps: list[Floats] = []

    def observe(self, image: Image, t_seconds: float) -> Observation:
        check_image(image)
        if not follows(self._t_seconds, t_seconds):
            self.reset()
        self._t_seconds = t_seconds
        size_px = (image.shape[1], image.shape[0])
        mesh_px = None if self._mesh_px is None else self._search.mesher.fit(image, face_window(self._mesh_px))
        self._mesh_px = mesh_px = self._search.find(image) if mesh_px is None else mesh_px
        if mesh_px is None:
            return Observation(t_seconds, Status.NO_FACE, size_px)
        eyes_px = mesh_px[EYE_CORNERS, :2].mean(axis=1)
        patches = cut_patches(image, eyes_px)
        points = self._reader.read(patches)
        gaps = points[:, 9, 1] - points[:, 17, 1]
        self._gaps = [*self._gaps[-150:], gaps]
        openness = gaps / np.maximum(np.quantile(self._gaps, 0.7, axis=0), 1)
        status = Status.OK if openness.max() > 0.6 else Status.BLINK
        head = head_pose(mesh_px, size_px)
        return Observation(
            t_seconds, status, size_px, patches, eyes_px, openness, head, mesh_px[::8], points.reshape(2, -1)
        )

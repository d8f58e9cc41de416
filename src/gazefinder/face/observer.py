"""Frames in, observations out, by the face networks, which run only when the picture calls for them."""

import math
from collections import deque

import numpy as np

from gazefinder.face.blinks import LidWatcher
from gazefinder.face.detector import views
from gazefinder.face.eyes import EyeReading, Geometry, IrisReader, eye_centres
from gazefinder.face.flow import MeshFlow
from gazefinder.face.images import Window, check_image
from gazefinder.face.mesh import EYE_CORNERS, UPPER_LIDS, face_window
from gazefinder.face.patches import cut_patches, patch_windows, textures
from gazefinder.face.pose import SKULL, head_pose
from gazefinder.face.search import FaceSearch
from gazefinder.values import Floats, Image, Observation, Status, follows

KEPT_LANDMARKS = np.concatenate([EYE_CORNERS.ravel(), UPPER_LIDS.ravel(), SKULL])

MESH_SECONDS, MESH_MOVE_MM = 0.6, 6.0
"""The mesh runs again after this time or this move of the head, or a mix of the two."""
NEW_MESH_SHARE = 0.5
"""The network jitters and the flow does not, so each new mesh is averaged with the one carried here."""
EYE_SECONDS, EYE_CHANGE = 0.6, 0.06
"""The same for an eye, whose change is one less the correlation with the patch last measured."""
FIRST_LOOKS = 16
USER_SECONDS, NEARER = 10.0, 1.4
"""For this long after the user's face is lost, one smaller by this factor is someone behind."""
NEARER_FACE_SECONDS = 3.0


class FaceObserver:
    """Follows the nearest face. Once it has one, a frame costs at most one network, unless `thorough` runs them all."""

    def __init__(self, thorough: bool = False) -> None:
        self._thorough = thorough
        self._search = FaceSearch()
        self._reader = IrisReader()
        self._size_px = (0, 0)
        self.reset()

    def reset(self) -> None:
        self._t_seconds = self._meshed_seconds = self._looked_seconds = math.nan
        self._face: Window | None = None
        self._flow: MeshFlow | None = None
        self._looks: deque[Window] = deque()
        self._readings: dict[int, EyeReading] = {}
        self._read_textures: dict[int, Floats] = {}
        self._read_seconds = [math.nan, math.nan]
        self._lids = LidWatcher()

    def observe(self, image: Image, t_seconds: float) -> Observation:
        check_image(image)
        size_px = (image.shape[1], image.shape[0])
        if size_px != self._size_px or not follows(self._t_seconds, t_seconds):
            self.reset()
        self._t_seconds, self._size_px = t_seconds, size_px
        followed = self._flow.follow(image) if self._flow else None
        may_run = followed is not None and not self._thorough
        mesh_px = followed.mesh_px if followed and may_run else self._fit_mesh(image, followed and followed.mesh_px)
        if mesh_px is None:
            return Observation(t_seconds, Status.NO_FACE, size_px)

        eyes_px = eye_centres(mesh_px)
        patches = cut_patches(image, eyes_px)
        seen = textures(patches)
        if self._thorough or not self._readings:
            changes, due_eyes = [0.0, 0.0], [0, 1]
        else:
            changes = [1 - float(seen[eye] @ self._read_textures[eye]) for eye in (0, 1)]
            urgencies = [
                (t_seconds - self._read_seconds[eye]) / EYE_SECONDS + changes[eye] / EYE_CHANGE for eye in (0, 1)
            ]
            most = max(urgencies)
            due_eyes = [urgencies.index(most)] if most >= 1 else []
            if followed:
                urgency = (t_seconds - self._meshed_seconds) / MESH_SECONDS + followed.moved_mm / MESH_MOVE_MM
                if urgency >= max(most, 1):
                    due_eyes = []
                    if self._fit_mesh(image, mesh_px) is None:
                        return Observation(t_seconds, Status.NO_FACE, size_px)
                elif not due_eyes and t_seconds - self._looked_seconds > NEARER_FACE_SECONDS:
                    self._look_for_nearer_face(image, mesh_px)
        for eye in due_eyes:
            self._readings[eye] = self._reader.read(eye, patches[eye], patch_windows(eyes_px)[eye], mesh_px)
            self._read_textures[eye], self._read_seconds[eye], changes[eye] = seen[eye], t_seconds, 0.0
        _, geometry_mm, activations = map(np.array, zip(self._readings[0], self._readings[1], strict=True))
        openness, is_blink = self._lids.watch(t_seconds, geometry_mm[:, Geometry.LID_GAP].tolist(), changes)
        return Observation(
            t_seconds,
            Status.BLINK if is_blink else Status.OK,
            size_px,
            patches,
            eyes_px[:, :2],
            np.array(openness),
            head_pose(mesh_px, size_px),
            mesh_px[KEPT_LANDMARKS],
            geometry_mm,
            activations,
            seen,
            None if len(due_eyes) == 2 else seen - [self._read_textures[0], self._read_textures[1]],
        )

    def _fit_mesh(self, image, carried_px):
        mesh_px = None
        if self._flow and self._face:
            mesh_px = self._search.mesher.fit(image, self._face if carried_px is None else face_window(carried_px))
        if mesh_px is None:
            self._flow, self._readings = None, {}
            mesh_px = self._search.find(image)
            self._looked_seconds = self._t_seconds
            if mesh_px is None:
                return None
        elif carried_px is not None:
            mesh_px = carried_px + NEW_MESH_SHARE * (mesh_px - carried_px)
        self._face, self._flow, self._meshed_seconds = face_window(mesh_px), MeshFlow(image, mesh_px), self._t_seconds
        return mesh_px

    def _look_for_nearer_face(self, image, mesh_px):
        self._looked_seconds = self._t_seconds

"""Frames in, observations out, by the face networks, which run only when the picture calls for them."""

import math

import numpy as np

from gazefinder.face.blinks import LidWatcher
from gazefinder.face.eyes import Geometry, IrisReader, eye_centres
from gazefinder.face.follower import FaceFollower
from gazefinder.face.images import check_image
from gazefinder.face.mesh import EYE_CORNERS, UPPER_LIDS
from gazefinder.face.patches import cut_patches, patch_windows, textures
from gazefinder.face.pose import SKULL, head_pose
from gazefinder.face.readings import RecentReadings
from gazefinder.values import Floats, Image, Observation, Status, follows

KEPT_LANDMARKS = np.concatenate([EYE_CORNERS.ravel(), UPPER_LIDS.ravel(), SKULL])
EYE_SECONDS, EYE_CHANGE = 0.6, 0.07
"""An eye is due for the iris network after this time or this change, which is 1 less the correlation of textures."""
MESH_PATIENCE = 5.0
NETWORKS_PER_FRAME, BUDGET_FRAMES = 0.3, 60
"""Where the networks have lately run more often than this, as for a restless head, they wait for larger changes."""


class FaceObserver:
    """Follows the nearest face. While it does, a frame costs at most one network, unless `thorough` runs them all."""

    def __init__(self, thorough: bool = False) -> None:
        self._thorough = thorough
        self._face = FaceFollower()
        self._reader = IrisReader()
        self._size_px = (0, 0)
        self._recent = (RecentReadings(), RecentReadings())
        self.reset()

    def reset(self) -> None:
        self._t_seconds = math.nan
        self._face.reset()
        self._lids = LidWatcher()
        self._spent_per_frame = NETWORKS_PER_FRAME

    def observe(self, image: Image, t_seconds: float) -> Observation:
        check_image(image)
        size_px = (image.shape[1], image.shape[0])
        if size_px != self._size_px or not follows(self._t_seconds, t_seconds):
            self.reset()
        self._t_seconds, self._size_px = t_seconds, size_px
        mesh_px = self._face.follow(image, t_seconds)
        if self._thorough and mesh_px is not None and self._face.urgency:
            mesh_px = self._face.refresh(image, t_seconds, mesh_px)
        if mesh_px is None:
            return Observation(t_seconds, Status.NO_FACE, size_px)

        eyes_px = eye_centres(mesh_px)
        patches = cut_patches(image, eyes_px)
        seen = textures(patches)
        if self._face.has_new_face or self._thorough:
            self._recent, changes, due_eyes = (RecentReadings(), RecentReadings()), [0.0, 0.0], [0, 1]
        else:
            changes = [recent.choose(texture) for recent, texture in zip(self._recent, seen, strict=True)]
            due_eyes = self._spend_frame(image, mesh_px, changes)
        for eye in due_eyes:
            reading = self._reader.read(eye, patches[eye], patch_windows(eyes_px)[eye], mesh_px)
            self._recent[eye].add(reading, seen[eye], t_seconds)
            changes[eye] = 0.0
        readings = [recent.reading for recent in self._recent]
        for eye, reading in enumerate(readings):
            self._lids.measure(eye, float(reading.geometry_mm[Geometry.LID_GAP]), reading.iris_contrast)
        openness, is_blink = self._lids.judge(t_seconds, changes)
        return Observation(
            t_seconds,
            Status.BLINK if is_blink else Status.OK,
            size_px,
            eye_patches=patches,
            eyes_px=eyes_px[:, :2],
            openness=np.array(openness),
            head=head_pose(mesh_px, size_px),
            landmarks_px=mesh_px[KEPT_LANDMARKS],
            eye_geometry_mm=np.array([reading.geometry_mm for reading in readings]),
            eye_activations=np.array([reading.activations for reading in readings]),
            eye_textures=seen,
            texture_changes=None if len(due_eyes) == 2 else seen - [recent.texture for recent in self._recent],
        )

    def _spend_frame(self, image: Image, mesh_px: Floats, changes: list[float]) -> list[int]:
        """Gives this frame's one network to whatever is most overdue. Returns the eye, if that is one."""
        t_seconds = self._t_seconds
        urgencies = [
            (t_seconds - self._recent[eye].read_seconds) / EYE_SECONDS + changes[eye] / EYE_CHANGE for eye in (0, 1)
        ]
        # The mesh sinks with the lids, and would stay too low after they have opened.
        patience = 0 if self._lids.are_up else MESH_PATIENCE
        bar = max((self._spent_per_frame / NETWORKS_PER_FRAME) ** 4, 1)
        is_mesh_due, is_eye_due = self._face.urgency >= max(*urgencies, bar) + patience, max(urgencies) >= bar
        self._spent_per_frame += ((is_mesh_due or is_eye_due) - self._spent_per_frame) / BUDGET_FRAMES
        if is_mesh_due:
            self._face.refresh(image, t_seconds, mesh_px)
        elif is_eye_due:
            return [urgencies.index(max(urgencies))]
        else:
            self._face.look_for_nearer_face(image, t_seconds)
        return []

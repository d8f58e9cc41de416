"""Frames in, observations out, by the face networks, which run only when the picture calls for them."""

import math
from typing import NamedTuple, Self

import numpy as np

from gazefinder.face.blinks import LidWatcher
from gazefinder.face.eyes import IrisReader, eye_centres
from gazefinder.face.follower import FaceFollower
from gazefinder.face.images import check_image
from gazefinder.face.mesh import EYE_CORNERS, UPPER_LIDS
from gazefinder.face.patches import cut_patches, fine_detail, patch_windows, textures
from gazefinder.face.pose import SKULL, head_pose
from gazefinder.face.readings import RecentReadings
from gazefinder.values import Floats, Image, Observation, Status, follows

KEPT_LANDMARKS = np.concatenate([EYE_CORNERS.ravel(), UPPER_LIDS.ravel(), SKULL])
EYE_SECONDS, EYE_CHANGE = 0.6, 0.07
"""An eye is due for the iris network after this time or this change, which is 1 less the correlation of textures."""
GLANCE_MM = 1.0
"""The mesh is also due once the iris or the lids have moved this far."""
MESH_PATIENCE = 5.0
"""The mesh also sinks in a blink, and would stay too low after it."""
NETWORKS_PER_FRAME, BUDGET_FRAMES = 0.3, 60
"""Where the networks have lately run more often than this, as for a restless head, they wait for larger changes."""


class _Cut(NamedTuple):
    mesh_px: Floats
    eyes_px: Floats
    patches: Image
    textures: Floats

    @classmethod
    def make(cls, image: Image, mesh_px: Floats) -> Self:
        eyes_px = eye_centres(mesh_px)
        patches = cut_patches(image, eyes_px)
        return cls(mesh_px, eyes_px, patches, textures(patches))


class FaceObserver:
    """Follows the nearest face. Most frames then cost no network, unless `thorough` runs them all on each."""

    def __init__(self, thorough: bool = False) -> None:
        self._thorough = thorough
        self._face = FaceFollower()
        self._reader = IrisReader()
        self._size_px = (0, 0)
        self._recent = (RecentReadings(), RecentReadings())
        self._detail: Floats | None = None
        self._looks_when_meshed: list[complex] = []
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

        reads_both = self._face.has_new_face or self._thorough
        cut = self._read_both(_Cut.make(image, mesh_px)) if reads_both else self._read_if_due(image, mesh_px)
        if cut is None:
            return Observation(t_seconds, Status.NO_FACE, size_px)
        return Observation(
            t_seconds,
            Status.BLINK if self._lids.is_blink else Status.OK,
            size_px,
            eye_patches=cut.patches,
            eyes_px=cut.eyes_px[:, :2],
            openness=np.array(self._lids.openness),
            head=head_pose(cut.mesh_px, size_px),
            landmarks_px=cut.mesh_px[KEPT_LANDMARKS],
            eye_geometry_mm=np.array([recent.reading.geometry_mm for recent in self._recent]),
            eye_activations=np.array([recent.reading.activations for recent in self._recent]),
            eye_textures=cut.textures,
            eye_detail=self._detail,
            texture_changes=None if reads_both else cut.textures - [recent.texture for recent in self._recent],
        )

    def _read_both(self, cut: _Cut) -> _Cut:
        self._recent = (RecentReadings(), RecentReadings())
        self._read([0, 1], cut)
        self._looks_when_meshed = [recent.reading.look_mm for recent in self._recent]
        self._watch_lids([0.0, 0.0])
        return cut

    def _read_if_due(self, image: Image, mesh_px: Floats) -> _Cut | None:
        """Runs the iris network on the eye that needs it most, and then the mesh, if they are due."""
        t_seconds, cut = self._t_seconds, _Cut.make(image, mesh_px)
        changes = [recent.choose(texture) for recent, texture in zip(self._recent, cut.textures, strict=True)]
        ages = [(t_seconds - recent.read_seconds) / EYE_SECONDS for recent in self._recent]
        urgency, eye = max((ages[eye] + changes[eye] / EYE_CHANGE, eye) for eye in (0, 1))
        bar = max((self._spent_per_frame / NETWORKS_PER_FRAME) ** 4, 1)
        self._spent_per_frame *= 1 - 1 / BUDGET_FRAMES
        if reads_eye := urgency >= bar:
            self._read([eye], cut)
            self._spent_per_frame, changes[eye] = self._spent_per_frame + 1 / BUDGET_FRAMES, 0.0
        self._watch_lids(changes)

        fresher = changes.index(min(changes))
        glance_mm = self._recent[fresher].reading.look_mm - self._looks_when_meshed[fresher]
        has_glanced = abs(glance_mm) >= GLANCE_MM and self._lids.are_steady
        if has_glanced or self._face.urgency >= bar + reads_eye + (0 if self._lids.are_steady else MESH_PATIENCE):
            self._spent_per_frame += 1 / BUDGET_FRAMES
            self._looks_when_meshed = [
                recent.reading.look_mm if change < EYE_CHANGE / 2 else look_mm + glance_mm
                for recent, change, look_mm in zip(self._recent, changes, self._looks_when_meshed, strict=True)
            ]
            refreshed_px = self._face.refresh(image, t_seconds, mesh_px, has_glanced)
            return None if refreshed_px is None else _Cut.make(image, refreshed_px)
        if not reads_eye:
            self._face.look_for_nearer_face(image, t_seconds)
        return cut

    def _read(self, eyes: list[int], cut: _Cut) -> None:
        windows = patch_windows(cut.eyes_px)
        for eye in eyes:
            reading = self._reader.read(eye, cut.patches[eye], windows[eye], cut.mesh_px)
            self._recent[eye].add(reading, cut.textures[eye], self._t_seconds)
        self._detail = fine_detail(cut.patches)

    def _watch_lids(self, changes: list[float]) -> None:
        lids = [(recent.reading.look_mm.imag, recent.reading.iris_contrast) for recent in self._recent]
        self._lids.watch(self._t_seconds, lids, changes)

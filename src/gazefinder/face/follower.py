"""Keeps a mesh on the user's face: by optical flow in most frames, and by the networks in the rest."""

import math
from collections.abc import Iterator
from itertools import cycle, islice

from gazefinder.face.detector import views
from gazefinder.face.flow import MeshFlow
from gazefinder.face.images import Window
from gazefinder.face.mesh import face_window
from gazefinder.face.search import FaceSearch
from gazefinder.values import Floats, Image

MESH_SECONDS, MESH_MOVE_MM = 0.6, 8.0
"""The mesh network is due after this time or this move of the head, or a mix of the two."""
NEW_MESH_SHARE, SHARE_AFTER_GLANCE = 0.4, 0.75
"""The network jitters and the flow does not, so each new mesh is averaged with the one carried here.
After a glance the carried one is out of date, since the network's eye corners move with the iris and the lids."""
LIKELY_VIEWS, FIRST_VIEWS = 3, 16
USER_SECONDS, NEARER = 10.0, 1.4
"""For this long after the user's face is lost, one smaller by this factor is someone behind."""
NEARER_FACE_SECONDS = 3.0
VIEW_OF_FACE = 3.0


class FaceFollower:
    def __init__(self) -> None:
        self._search = FaceSearch()
        self._size_px = (0, 0)
        self._views: list[Window] = []
        self._next_views: Iterator[Window] = iter(())
        self.reset()

    def reset(self) -> None:
        self._face: Window | None = None
        self._flow: MeshFlow | None = None
        self._meshed_seconds = self._looked_seconds = math.nan
        self._frames_lost = 0
        self.urgency = 0.0
        """The mesh network is due from 1 up."""
        self.has_new_face = True
        """Whether the latest mesh came from a search, and so does not follow from the one before."""

    def follow(self, image: Image, t_seconds: float) -> Floats | None:
        """The mesh in this frame. It runs networks only where the flow fails, and then `urgency` is 0."""
        self.has_new_face = False
        if self._flow and (followed := self._flow.follow(image)):
            self.urgency = (t_seconds - self._meshed_seconds) / MESH_SECONDS + followed.moved_mm / MESH_MOVE_MM
            return followed.mesh_px
        mesh_px = self._search.settle(image, self._face) if self._flow and self._face else None
        if mesh_px is None:
            mesh_px, self.has_new_face = self._find(image, t_seconds), True
        return self._hold(image, t_seconds, mesh_px)

    def refresh(self, image: Image, t_seconds: float, carried_px: Floats, has_glanced: bool = False) -> Floats | None:
        """Runs the mesh network where the flow has put the face."""
        mesh_px = self._search.mesher.fit(image, face_window(carried_px))
        share = SHARE_AFTER_GLANCE if has_glanced else NEW_MESH_SHARE
        return self._hold(image, t_seconds, None if mesh_px is None else carried_px + share * (mesh_px - carried_px))

    def look_for_nearer_face(self, image: Image, t_seconds: float) -> None:
        """Now and then: the face followed may be of someone who was in the room before the user sat down."""
        if self._face and t_seconds - self._looked_seconds > NEARER_FACE_SECONDS:
            self._looked_seconds = t_seconds
            if (mesh_px := self._search.find(image, self._views[:1], NEARER * self._face.width_px)) is not None:
                self._face, self._flow = face_window(mesh_px), None

    def _hold(self, image: Image, t_seconds: float, mesh_px: Floats | None) -> Floats | None:
        self.urgency, self._flow = 0.0, None
        if mesh_px is not None:
            self._face, self._meshed_seconds, self._frames_lost = face_window(mesh_px), t_seconds, 0
            self._flow = None if math.isnan(t_seconds) else MeshFlow(image, mesh_px)
        return mesh_px

    def _find(self, image: Image, t_seconds: float) -> Floats | None:
        """A still is searched all over. In a video the search is spread over frames, so that an empty seat is cheap."""
        if (size_px := (image.shape[1], image.shape[0])) != self._size_px:
            self._size_px, self._views = size_px, views(*size_px)
            self._next_views = cycle(self._views)
        user = self._face if t_seconds - self._meshed_seconds < USER_SECONDS else None
        if math.isnan(t_seconds):
            looks = self._views
        elif not self._face and not self._frames_lost:
            looks = [*self._views[:LIKELY_VIEWS], *islice(self._next_views, FIRST_VIEWS)]
        elif self._frames_lost % 2:
            looks = [next(self._next_views)]
        else:
            looks = [user._replace(width_px=VIEW_OF_FACE * user.width_px) if user else self._views[0]]
            looks += self._views[: not self._frames_lost]
        self._frames_lost, self._looked_seconds = self._frames_lost + 1, t_seconds
        return self._search.find(image, looks, user.width_px / NEARER if user else 0)

"""Looks for the user's face when it is not being followed."""

from collections.abc import Sequence

from gazefinder.face.detector import Detector, views
from gazefinder.face.images import Window
from gazefinder.face.mesh import Mesher, face_window
from gazefinder.values import Floats, Image

MAX_CANDIDATES = 3
SURE_PRESENCE_LOGIT = 3.0
"""Searching many views turns up lettering and clouds that the mesh network faintly takes for a face."""
BOX_OF_MESH = 0.75
"""The detector's box is seldom narrower than this share of the mesh's window."""


class FaceSearch:
    def __init__(self) -> None:
        self.mesher = Mesher()
        self._detector = Detector()

    def settle(self, image: Image, near: Window) -> Floats | None:
        """The mesh from a rough place. It is exact only from a window that a mesh placed."""
        rough_px = self.mesher.fit(image, near)
        return None if rough_px is None else self.mesher.fit(image, face_window(rough_px), SURE_PRESENCE_LOGIT)

    def find(self, image: Image, looks: Sequence[Window] = (), min_width_px: float = 0) -> Floats | None:
        """The mesh of the nearest face in the first of these views that shows one; by default, in any view."""
        for view in looks or views(image.shape[1], image.shape[0]):
            faces = [face for face in self._detector.find(image, view) if face.width_px >= BOX_OF_MESH * min_width_px]
            for face in sorted(faces, key=lambda face: -face.width_px)[:MAX_CANDIDATES]:
                mesh_px = self.settle(image, face)
                if mesh_px is not None and face_window(mesh_px).width_px >= min_width_px:
                    return mesh_px
        return None

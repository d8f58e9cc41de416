"""Looks for the user's face when it is not being followed."""

import math
from itertools import islice

from gazefinder.face.detector import Detector, views
from gazefinder.face.images import Window
from gazefinder.face.mesh import Mesher, face_window
from gazefinder.values import Floats, Image


class FaceSearch:
    def __init__(self) -> None:
        self.mesher = Mesher()
        self._detector = Detector()

    def find(self, image: Image, looks: list[Window] | None = None) -> Floats | None:
        """The mesh of the nearest face in the first of these views that shows one; by default, in any view."""
        for view in looks or views(image.shape[1], image.shape[0]):
            for face in islice(sorted(self._detector.find(image, view), key=lambda face: -face.width_px), 3):
                # The detector's box is rough, and the mesh is exact only from a window that a mesh placed.
                rough_px = self.mesher.fit(image, face)
                if rough_px is not None and (mesh_px := self.mesher.fit(image, face_window(rough_px))) is not None:
                    return mesh_px
        return None

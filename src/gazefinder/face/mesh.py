"""The 468 points of a face, from Google's face mesh network."""

import math

import cv2
import numpy as np

from gazefinder.face.images import Window, to_bgr
from gazefinder.face.runtime import Network
from gazefinder.values import Floats, Image

SIDE = 192
POINT_COUNT = 468
MARGIN = 1.5
MIN_PRESENCE_LOGIT = 0.0
EYE_CORNERS = np.array([[33, 133], [263, 362]])
"""For each eye in picture order, the outer and the inner corner."""
UPPER_LIDS = np.array([[158, 159, 160], [385, 386, 387]])


def face_window(mesh_px: Floats) -> Window:
    """The square that a mesh fills, levelled by its eyes."""
    across_x, across_y = (mesh_px[EYE_CORNERS[1, 0], :2] - mesh_px[EYE_CORNERS[0, 0], :2]).tolist()
    angle_rad = math.atan2(across_y, across_x)
    cos, sin = math.cos(angle_rad), math.sin(angle_rad)
    level = np.array([[cos, sin], [-sin, cos]]) @ mesh_px[:, :2].T
    low, high = level.min(axis=1), level.max(axis=1)
    x, y = ((low + high) / 2).tolist()
    return Window(cos * x - sin * y, sin * x + cos * y, float((high - low).max()), angle_rad)


class Mesher:
    def __init__(self) -> None:
        self._network = Network("face_landmark")

    def fit(self, image: Image, face: Window, min_logit: float = MIN_PRESENCE_LOGIT) -> Floats | None:
        """The points (468, 3) of the face in this window, depth in pixels too; None if no face is there."""
        window = face._replace(width_px=face.width_px * MARGIN)
        cut = cv2.cvtColor(to_bgr(window.sample(image, SIDE, SIDE)), cv2.COLOR_BGR2RGB)
        points, presence = self._network.run(cut)
        if presence.item() < min_logit:
            return None
        points = points.reshape(-1, 3)
        in_picture = window.to_picture(points[:, :2] - 0.5, SIDE, SIDE)
        return np.column_stack([in_picture, points[:, 2] * (window.width_px / SIDE)])

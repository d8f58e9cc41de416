"""Head rotation and position from the parts of the face mesh that expressions barely move."""

import math

import numpy as np

from gazefinder.face.mesh import EYE_CORNERS, POINT_COUNT
from gazefinder.values import Floats, HeadPose

SKULL = np.array(
    [1, 4, 6, 8, 9, 10, 151, 168, 197, 21, 251, 50, 280, 108, 337, 116, 345, 117, 346, 118, 347, 127, 356, 234, 454]
)
SKULL_RADIUS_MM = 58.0
"""The root mean square distance of those points from their centre, where the outer eye corners are 90 mm apart."""
FOCAL_LENGTH_OF_DIAGONAL = 0.75
"""That of a webcam with a diagonal field of view of 67 degrees."""
MIRRORED_PAIRS = np.array([[33, 263], [133, 362], [127, 356], [234, 454], [116, 345], [21, 251], [98, 327], [50, 280]])
FOREHEAD, NOSE_BASE = [9, 10, 151, 109, 338], [2, 164, 98, 327]

# Rows: across the face, down it, and the point between the eyes.
_AXES = np.zeros((3, POINT_COUNT))
_AXES[0, MIRRORED_PAIRS] = -1, 1
_AXES[1, FOREHEAD], _AXES[1, NOSE_BASE] = -1 / len(FOREHEAD), 1 / len(NOSE_BASE)
_AXES[2, EYE_CORNERS] = 1 / 4


def mm_per_px(mesh_px: Floats) -> float:
    skull_px = mesh_px[SKULL]
    from_centre_px = (skull_px - skull_px.sum(axis=0) / len(SKULL)).ravel()
    return SKULL_RADIUS_MM / math.sqrt(from_centre_px @ from_centre_px / len(SKULL))


def head_pose(mesh_px: Floats, frame_size_px: tuple[int, int]) -> HeadPose:
    (ax, ay, az), (dx, dy, dz), (x_px, y_px, _) = (_AXES @ mesh_px).tolist()
    right, down, nearer = dy * az - dz * ay, dz * ax - dx * az, dy * ax - dx * ay
    roll_rad, scale = math.atan2(ay, ax), mm_per_px(mesh_px)
    # Yaw and pitch are about the head's own axes, so that a tilt does not mix them.
    cos, sin = math.cos(roll_rad), math.sin(roll_rad)
    right, down = cos * right + sin * down, cos * down - sin * right
    return HeadPose(
        math.degrees(math.atan2(right, nearer)),
        math.degrees(math.atan2(down, math.hypot(right, nearer))),
        math.degrees(roll_rad),
        (x_px - frame_size_px[0] / 2) * scale,
        (y_px - frame_size_px[1] / 2) * scale,
        FOCAL_LENGTH_OF_DIAGONAL * math.hypot(*frame_size_px) * scale,
    )

"""Head rotation and position from points of the face mesh."""

import math

import numpy as np

from gazefinder.values import Floats, HeadPose

OUTER_CORNERS_MM = 90.0
FOCAL_LENGTH_OF_DIAGONAL = 0.75
"""That of a webcam with a diagonal field of view of 67 degrees."""

MIRRORED_PAIRS = np.array([[33, 263], [133, 362], [127, 356], [234, 454], [116, 345], [21, 251], [98, 327], [50, 280]])
UPPER, LOWER = [10, 151, 9, 109, 338], [2, 164, 98, 327]


def head_pose(mesh_px: Floats, frame_size_px: tuple[int, int]) -> HeadPose:
    right = (mesh_px[MIRRORED_PAIRS[:, 1]] - mesh_px[MIRRORED_PAIRS[:, 0]]).sum(axis=0)
    down = mesh_px[LOWER].mean(axis=0) - mesh_px[UPPER].mean(axis=0)
    forward = np.cross(down, right)
    focal_px = FOCAL_LENGTH_OF_DIAGONAL * math.hypot(*frame_size_px)
    mm_per_px = OUTER_CORNERS_MM / float(np.linalg.norm(mesh_px[263] - mesh_px[33]))
    x, y = (mesh_px[[33, 133, 362, 263], :2].mean(axis=0) - np.divide(frame_size_px, 2)) * mm_per_px
    return HeadPose(
        math.degrees(math.atan2(forward[0], -forward[2])),
        math.degrees(math.atan2(forward[1], math.hypot(forward[0], forward[2]))),
        math.degrees(math.atan2(right[1], right[0])),
        float(x),
        float(y),
        focal_px * mm_per_px,
    )

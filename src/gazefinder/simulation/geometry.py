"""The room in three dimensions.

Millimetres from the screen's centre: x to the user's left (the picture's right), y down, z from the screen to the user.
A head's own axes are the same when it faces the screen squarely, and start midway between its eyeballs' centres.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from gazefinder.simulation.settings import Scene
from gazefinder.values import Floats, Point, Screen

BEZEL_MM = 12.0
EYE_LEVEL = 0.3
"""The fraction of the screen, from its top, that is level with the seated user's eyes."""
NECK_MM = np.array([0.0, 60.0, 75.0])
"""The point in the head about which it turns."""


def rotation(yaw_deg: float, pitch_deg: float, roll_deg: float) -> Floats:
    """The matrix that turns a face, which looks along -z, to the right, then down, then clockwise in the picture."""
    angles = np.radians([yaw_deg, pitch_deg, roll_deg])
    (cy, cp, cr), (sy, sp, sr) = np.cos(angles), np.sin(angles)
    yaw = np.array([[cy, 0, -sy], [0, 1, 0], [sy, 0, cy]])
    pitch = np.array([[1, 0, 0], [0, cp, -sp], [0, sp, cp]])
    roll = np.array([[cr, -sr, 0], [sr, cr, 0], [0, 0, 1]])
    return np.asarray(roll @ yaw @ pitch)


def direction(yaw_deg: float, pitch_deg: float) -> Floats:
    """The unit vector along which a face or an eye with these angles looks."""
    yaw, pitch = math.radians(yaw_deg), math.radians(pitch_deg)
    return np.array([math.sin(yaw) * math.cos(pitch), math.sin(pitch), -math.cos(yaw) * math.cos(pitch)])


def angles_deg(vector: Floats) -> Point:
    """The inverse of `direction`, for a vector of any length."""
    x, y, z = vector
    return math.degrees(math.atan2(x, -z)), math.degrees(math.atan2(y, math.hypot(x, z)))


def on_screen_mm(screen: Screen, point: ArrayLike) -> Floats:
    """Where a point given in fractions of the screen is in the room."""
    right_mm, down_mm = screen.to_mm(np.subtract(point, 0.5))
    return np.array([-right_mm, down_mm, 0.0])


def seat_mm(screen: Screen, scene: Scene) -> Floats:
    """Where the eyes of a user who sits still are."""
    return np.asarray(
        on_screen_mm(screen, (0.5, EYE_LEVEL)) + np.array([0, 0, scene.distance_mm or screen.distance_mm])
    )


@dataclass(frozen=True, slots=True, eq=False)
class Pose:
    """A body's own axes, as the columns of `turn`, and its origin."""

    turn: Floats
    origin_mm: Floats

    @classmethod
    def of_head(cls, unturned_mm: Floats, turn_deg: Floats) -> Self:
        turn = rotation(*turn_deg)
        return cls(turn, unturned_mm + NECK_MM - turn @ NECK_MM)

    def to_own(self, room_mm: Floats) -> Floats:
        return np.asarray((room_mm - self.origin_mm) @ self.turn)


@dataclass(frozen=True, slots=True, eq=False)
class Camera:
    """A pinhole camera. Pixel centres are at whole numbers."""

    pose: Pose
    focal_px: float
    centre_px: Floats

    @classmethod
    def in_scene(cls, screen: Screen, scene: Scene, frame_size_px: tuple[int, int]) -> Self:
        edge = {"above": (0.5, 0.0), "below": (0.5, 1.0), "left": (0.0, 0.5), "right": (1.0, 0.5)}[scene.camera]
        edge_mm = on_screen_mm(screen, edge)
        origin_mm = edge_mm * (1 + BEZEL_MM / np.linalg.norm(edge_mm))
        nose_mm = seat_mm(screen, scene) + np.array([0, 25, 0])
        focal_px = math.hypot(*frame_size_px) / 2 / math.tan(math.radians(scene.field_of_view_deg / 2))
        pose = Pose(rotation(*angles_deg(origin_mm - nose_mm), 0), origin_mm)
        return cls(pose, focal_px, (np.array(frame_size_px) - 1) / 2)

    def seen_by(self, body: Pose) -> "Camera":
        """This camera in a body's own axes."""
        pose = Pose(body.turn.T @ self.pose.turn, body.to_own(self.pose.origin_mm))
        return Camera(pose, self.focal_px, self.centre_px)

    @property
    def px_per_mm(self) -> float:
        """The picture's scale at the origin."""
        return self.focal_px / float(np.linalg.norm(self.pose.origin_mm))

    def project(self, points_mm: Floats) -> Floats:
        """Points (..., 3) as pixels (..., 2)."""
        own = self.pose.to_own(points_mm)
        return np.asarray(self.centre_px + self.focal_px * own[..., :2] / np.maximum(own[..., 2:], 1.0))

    def slopes(self, columns_px: Floats, rows_px: Floats) -> tuple[Floats, Floats]:
        """How far the ray through each pixel moves in x, and in y, for each millimetre of z. The inputs broadcast."""
        across = ((columns_px - self.centre_px[0]) / self.focal_px).astype(np.float32)
        down = ((rows_px - self.centre_px[1]) / self.focal_px).astype(np.float32)
        x, y, z = (a * across + (b * down + c) for a, b, c in self.pose.turn.tolist())
        z = np.maximum(z, 0.05)
        return x / z, y / z

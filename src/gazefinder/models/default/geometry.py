"""Gaze from a few measures of iris, lid and head, added up in their physical proportions.

It is coarse, but it holds in any light and beyond the calibrated area. Points here are in screen diagonals.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from gazefinder.face.eyes import Geometry
from gazefinder.values import Floats, HeadPose

POSE_COUNT = 6
SIN_YAW, SIN_PITCH, BEARING_X, BEARING_Y, ROLL, NEARNESS = range(len(Geometry), len(Geometry) + POSE_COUNT)
MEASURE_COUNT = len(Geometry) + POSE_COUNT
OUTLIER_MEDIANS, REWEIGHTINGS = 2.0, 20
TURN_AT_CAMERA_MM = np.array([0.0, -5.9])
"""The main term of an average face that looks into the lens."""
FREE, HELD, FIRM = 1e-6, 0.25, 1.5

MESH_X, _, CORNERS_X, CORNERS_Y, SKULL_X, SKULL_Y, LID_GAP, MESH_LID_Y = Geometry

# For each axis: terms, each with the penalty on its weight. The first is the whole turn of the gaze, as the
# millimetres that it moves an iris; the others let a person differ from those proportions.
_TERMS: tuple[list[tuple[float, dict[int, float]]], ...] = (
    [
        (FREE, {MESH_X: 1 / 3, CORNERS_X: 1 / 3, SKULL_X: 1 / 3, SIN_YAW: 8}),
        (HELD, {MESH_X: 1, CORNERS_X: -1}),
        (HELD, {SKULL_X: 1, MESH_X: -1}),
        (HELD, {SIN_YAW: 10}),
        (HELD, {BEARING_X: 10}),
        (FIRM, {NEARNESS: 10}),
    ],
    [
        (FREE, {CORNERS_Y: 1, SKULL_Y: 1 / 2, LID_GAP: -1 / 4, SIN_PITCH: 6}),
        (HELD, {CORNERS_Y: 1}),
        (HELD, {SKULL_Y: 1}),
        (HELD, {LID_GAP: 1 / 2}),
        (HELD, {MESH_LID_Y: 1}),
        (HELD, {SIN_PITCH: 10}),
        (HELD, {BEARING_Y: 10}),
        (FIRM, {NEARNESS: 10}),
    ],
)
_PENALTIES = [np.diag([penalty for penalty, _ in terms]) for terms in _TERMS]
_MIXES = [np.array([[term.get(row, 0.0) for _, term in terms] for row in range(MEASURE_COUNT)]) for terms in _TERMS]


def pose_measures(head: HeadPose, usual_distance_mm: float) -> list[float]:
    turn = [math.sin(math.radians(angle_deg)) for angle_deg in (head.yaw_deg, head.pitch_deg)]
    bearing = [head.x_mm / head.z_mm, head.y_mm / head.z_mm]
    return [*turn, *bearing, math.radians(head.roll_deg), usual_distance_mm / head.z_mm]


class Seat(NamedTuple):
    """Undoes what leaning and tilting do to the gaze point: they scale and turn it about the camera's place."""

    camera_x: float
    camera_y: float
    usual_sin_yaw: float
    usual_roll_rad: float
    roll_gain: float
    """1 or -1, as the picture is mirrored or not."""

    def move(self, point: Any, roll_rad: Any, nearness: Any, power: int = 1) -> Any:
        """From the usual seat's point to this seat's, or back with a power of -1. Points are x + iy, one or many."""
        camera = complex(self.camera_x, self.camera_y)
        scale_and_turn = math.e ** (1j * self.roll_gain * (roll_rad - self.usual_roll_rad)) / nearness
        return camera + (point - camera) * scale_and_turn**power


def trust(misses: Floats) -> Floats:
    """1 for an ordinary miss, and less the further it lies beyond: a saccade, a look away or a wrong landmark."""
    usual = OUTLIER_MEDIANS * np.median(misses) + 1e-9
    return np.asarray((usual / np.maximum(misses, usual)) ** 2)


def _fit_axis(axis: int, measures: Floats, targets: Floats) -> tuple[Floats, Floats]:
    """The weights of an axis's terms, and each example's share in them."""
    terms, shares = measures @ _MIXES[axis], np.full(len(targets), 1 / len(targets))
    for _ in range(REWEIGHTINGS):
        centred, wanted = terms - shares @ terms, targets - shares @ targets
        weighted = centred.T * shares
        weights = np.linalg.solve(weighted @ centred + _PENALTIES[axis], weighted @ wanted)
        shares = trust(np.abs(centred @ weights - wanted))
        shares /= shares.sum()
    return weights, shares


def fit_geometry(measures: Floats, targets: Floats) -> tuple[Floats, Floats]:
    """Weights (measures, 2) and biases (eyes, 2), from measures (n, eyes, measures)."""
    weights, biases = [], []
    for axis in (0, 1):
        term_weights, shares = _fit_axis(axis, measures.mean(axis=1), targets[:, axis])
        weights.append(_MIXES[axis] @ term_weights)
        biases.append(shares @ (targets[:, axis, None] - measures @ weights[-1]))
    return np.transpose(weights), np.transpose(biases)


def find_seat(measures: Floats, targets: Floats, screen_size: Floats) -> Seat:
    """Places the camera where a look into the lens would meet the screen, from measures (n, measures) of both eyes."""
    turns_mm = np.column_stack([measures @ mix[:, 0] for mix in _MIXES])
    slopes = np.array([_fit_axis(axis, measures, targets[:, axis])[0][0] for axis in (0, 1)])
    camera = np.median(targets + slopes * (TURN_AT_CAMERA_MM - turns_mm), axis=0)
    camera_x, camera_y = camera.clip(0, screen_size).tolist()
    sin_yaw, roll_rad = np.median(measures[:, [SIN_YAW, ROLL]], axis=0).tolist()
    return Seat(camera_x, camera_y, sin_yaw, roll_rad, float(np.sign(slopes[0])))

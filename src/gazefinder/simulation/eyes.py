"""Draws the eyes by casting a ray through each pixel, so that their edges fall between pixels where they should.

Both eyes are drawn at once, in arrays of shape (2, height, width), because NumPy's calls cost more than the sums.
"""

import math
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import ArrayLike

from gazefinder.simulation.geometry import Camera, angles_deg, direction
from gazefinder.simulation.painting import skin_colour
from gazefinder.simulation.settings import Looks, Scene
from gazefinder.values import Floats, Image

IRIS_FROM_CENTRE_MM = 10.5
IRIS_RADIUS_MM = 5.9
PUPIL_RADIUS_MM = 2.0
CORNEA_FROM_CENTRE_MM = 5.3
"""From the eyeball's centre to the centre of the cornea's curve."""
CORNEA_RADIUS_MM = 7.8
GLINT_RADIUS_MM = 0.35
LIDS_FROM_CENTRE_MM = 12.5
LID_CURVE_RADIUS_MM = 18.0
UPPER_LID_FOLLOWS, LOWER_LID_FOLLOWS = 0.85, 0.3
SCLERA, PUPIL, LASHES = (212, 218, 228), (10, 10, 12), (16, 18, 24)
EXTENT_MM = np.array([(x, y, -9.0) for x in (-17, 17) for y in (-12, 10)])
SIDES = np.array([-1, 1], np.float32)[:, None, None]


@dataclass(frozen=True, slots=True, eq=False)
class Eyes:
    """The two eyes at one moment, in the head's axes."""

    centres_mm: Floats
    axes: Floats
    """The optical axes, (2, 3): through the middle of each pupil."""
    openness: Floats

    @classmethod
    def looking_at(cls, point_mm: Floats, looks: Looks, openness: float) -> Self:
        centres_mm = np.array([(side * looks.eye_distance_mm / 2, 0, 0) for side in (-1, 1)])
        axes = []
        for side, centre_mm, state in zip((-1, 1), centres_mm, looks.eyes, strict=True):
            yaw_deg, pitch_deg = (0.0, 0.0) if state == "fixed" else angles_deg(point_mm - centre_mm)
            axes.append(direction(yaw_deg + side * looks.kappa_deg[0], pitch_deg + looks.kappa_deg[1]))
        return cls(centres_mm, np.array(axes), np.array([0 if state == "closed" else openness for state in looks.eyes]))

    @property
    def irises_mm(self) -> Floats:
        return np.asarray(self.centres_mm + IRIS_FROM_CENTRE_MM * self.axes)

    def draw(self, frame: Image, camera: Camera, looks: Looks, scene: Scene) -> None:
        corners_px = camera.project(self.centres_mm[:, None] + EXTENT_MM)
        size = np.array(frame.shape[1::-1])
        first = corners_px.min(axis=1).astype(int)
        width, height = np.minimum((corners_px.max(axis=1) - first).max(axis=0).astype(int) + 2, size).tolist()
        first = np.minimum(np.maximum(first, 0), size - (width, height))
        columns, rows = first[:, :1, None] + np.arange(width), first[:, 1:, None] + np.arange(height)[:, None]
        areas = [frame[top : top + height, left : left + width] for left, top in first.tolist()]
        face = np.array([area.transpose(2, 0, 1) for area in areas], np.float32).swapaxes(0, 1)
        self._paint(
            face, camera, camera.slopes(columns, rows), self._glints(camera, columns, rows, scene), looks, scene
        )
        for eye, area in enumerate(areas):
            area[:] = cv2.convertScaleAbs(cv2.merge(list(face[:, eye])))

    def _paint(
        self, face: Floats, camera: Camera, slopes: tuple[Floats, Floats], glints: Floats, looks: Looks, scene: Scene
    ) -> None:
        sharpness = camera.px_per_mm / 1.5

        def within(depth_mm: Floats) -> Floats:
            return np.asarray((depth_mm * sharpness + 0.5).clip(0, 1))

        colours = [SCLERA, skin_colour(looks) * (0.75, 0.7, 0.85), looks.iris_colour, PUPIL, LASHES]
        sclera, corner, iris, pupil, lash = np.array(colours, np.float32)[..., None, None, None] * scene.light_level
        along_squared, below_upper_mm, above_lower_mm, below_crease_mm = self._lids(camera, slopes, looks)
        in_iris_mm = IRIS_RADIUS_MM - self._from_axes_mm(camera, slopes)

        ball = sclera + along_squared * along_squared * (corner - sclera)
        ball += within(in_iris_mm) * (iris * np.minimum(1, 0.55 + 0.4 * abs(in_iris_mm)) - ball)
        ball += within(in_iris_mm - (IRIS_RADIUS_MM - PUPIL_RADIUS_MM)) * (pupil - ball)
        ball *= np.minimum(0.6 + 0.1 * abs(below_upper_mm), 0.92)  # The upper lid's shadow.
        ball += glints * (255 - ball)

        middle = np.maximum(1 - along_squared, 0)
        between_corners = within((1 - along_squared) * (looks.eye_width_mm / 4))
        face *= 1 - 0.3 * middle * (within(0.45 - abs(below_crease_mm)) + within(0.4 - abs(above_lower_mm + 0.3)))
        face += np.maximum(within(below_upper_mm) + within(above_lower_mm) - 1, 0) * between_corners * (ball - face)
        face += 0.85 * within(0.35 + 0.4 * middle - abs(below_upper_mm + 0.5)) * between_corners * (lash - face)

    def _lids(self, camera: Camera, slopes: tuple[Floats, Floats], looks: Looks) -> tuple[Floats, ...]:
        """Each ray's squared place along the eye (1 at the corners), and its distances from the lids and the crease."""
        from_x, from_y, from_z = _per_eye(camera.pose.origin_mm - self.centres_mm)
        run = -LIDS_FROM_CENTRE_MM - from_z
        x = flat_x = from_x + run * slopes[0]
        for _ in range(2):  # The lids curve back towards the corners.
            recess_mm = np.minimum(x * x / (2 * LID_CURVE_RADIUS_MM), 8)
            x = flat_x + recess_mm * slopes[0]
        outward_mm = SIDES * x - 0.5
        y = from_y + (run + recess_mm) * slopes[1] + outward_mm * math.tan(math.radians(looks.eye_slant_deg))
        along_squared = np.minimum((outward_mm / (looks.eye_width_mm / 2)) ** 2, 1.4)
        arch = 1 - along_squared
        upper_mm, lower_mm, crease_mm = _per_eye([self._lid_heights_mm(eye, looks) for eye in range(2)])
        return along_squared, y - upper_mm * arch, lower_mm * arch - y, y + 2.5 - crease_mm * arch

    def _lid_heights_mm(self, eye: int, looks: Looks) -> tuple[float, float, float]:
        """How far below the corners the middles of the upper lid, the lower lid and the crease are."""
        iris_down_mm, openness = IRIS_FROM_CENTRE_MM * float(self.axes[eye, 1]), float(self.openness[eye])
        resting_mm = -0.48 * looks.eye_opening_mm
        lower_mm = 0.45 * looks.eye_opening_mm + LOWER_LID_FOLLOWS * iris_down_mm - 1.2 * (1 - openness)
        gap_mm = max(lower_mm - resting_mm - UPPER_LID_FOLLOWS * iris_down_mm, 0)
        return lower_mm - openness * gap_mm, lower_mm, resting_mm + 0.25 * iris_down_mm - 1

    def _from_axes_mm(self, camera: Camera, slopes: tuple[Floats, Floats]) -> Floats:
        """How far from the iris's centre each ray crosses the iris's plane."""
        from_mm = camera.pose.origin_mm - self.irises_mm
        (from_x, from_y, from_z), (axis_x, axis_y, axis_z) = _per_eye(from_mm), _per_eye(self.axes)
        (height_mm,) = _per_eye((from_mm * self.axes).sum(axis=1, keepdims=True))
        run = height_mm / np.maximum(-axis_x * slopes[0] - axis_y * slopes[1] - axis_z, 0.05)
        squared = (from_x + run * slopes[0]) ** 2 + (from_y + run * slopes[1]) ** 2 + (from_z + run) ** 2
        return np.asarray(np.sqrt(squared))

    def _glints(self, camera: Camera, columns: Floats, rows: Floats, scene: Scene) -> Floats:
        """The lamp's reflection in each cornea, which is a convex mirror."""
        corneas_mm = self.centres_mm + CORNEA_FROM_CENTRE_MM * self.axes
        x_px, y_px = _per_eye(camera.project(corneas_mm + CORNEA_RADIUS_MM / 2 * direction(*scene.light_from_deg)))
        radius_px = GLINT_RADIUS_MM * camera.px_per_mm
        spread_px = math.hypot(radius_px, 0.6)
        across, down = (
            np.exp(-np.minimum((away_px / spread_px) ** 2, 20), dtype=np.float32)
            for away_px in (columns - x_px, rows - y_px)
        )
        return np.asarray(min(scene.light_level, 1) * radius_px / spread_px * down * across)


def _per_eye(rows: ArrayLike) -> Floats:
    """A row of values for each eye, as values that each broadcast over both eyes' pixels."""
    return np.asarray(rows, np.float32).T[..., None, None]

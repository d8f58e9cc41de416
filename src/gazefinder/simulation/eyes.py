"""Draws an eye by casting a ray through each pixel, so that its edges fall between pixels where they should."""

import math
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from gazefinder.simulation.geometry import Camera, angles_deg, direction
from gazefinder.simulation.layers import frame_area
from gazefinder.simulation.painting import skin_colour
from gazefinder.simulation.settings import Looks, Scene
from gazefinder.values import Floats, Image

IRIS_FROM_CENTRE_MM = 10.5
IRIS_RADIUS_MM = 5.9
PUPIL_RADIUS_MM = 2.0
CORNEA_FROM_CENTRE_MM = 5.3
"""From the eyeball's centre to the centre of the cornea's curve."""
CORNEA_RADIUS_MM = 7.8
LIDS_FROM_CENTRE_MM = 12.5
LID_CURVE_RADIUS_MM = 18.0
UPPER_LID_FOLLOWS, LOWER_LID_FOLLOWS = 0.85, 0.3
SCLERA, PUPIL, LASHES = (212, 218, 228), (10, 10, 12), (16, 18, 24)
EXTENT_MM = np.array([(x, y, -9.0) for x in (-18, 18) for y in (-13, 11)])


@dataclass(frozen=True, slots=True, eq=False)
class Eye:
    """One eye at one moment, in the head's axes."""

    centre_mm: Floats
    axis: Floats
    """The optical axis: through the middle of the pupil."""
    openness: float

    @classmethod
    def pair(cls, looks: Looks, looked_at_mm: Floats, openness: float) -> list[Self]:
        eyes = []
        for side, state in zip((-1, 1), looks.eyes, strict=True):
            centre_mm = np.array([side * looks.eye_distance_mm / 2, 0, 0])
            yaw_deg, pitch_deg = (0.0, 0.0) if state == "fixed" else angles_deg(looked_at_mm - centre_mm)
            axis = direction(yaw_deg + side * looks.kappa_deg[0], pitch_deg + looks.kappa_deg[1])
            eyes.append(cls(centre_mm, axis, 0.0 if state == "closed" else openness))
        return eyes

    @property
    def iris_mm(self) -> Floats:
        return np.asarray(self.centre_mm + IRIS_FROM_CENTRE_MM * self.axis)

    def draw(self, frame: Image, camera: Camera, looks: Looks, scene: Scene) -> None:
        area = frame_area(frame, camera.project(self.centre_mm + EXTENT_MM))
        if area is None:
            return
        slopes = camera.slopes(np.r_[area[1]][None, :], np.r_[area[0]][:, None])
        sharpness = camera.px_per_mm / 1.5

        def within(depth_mm: Floats) -> Floats:
            return np.asarray(np.minimum(np.maximum(depth_mm * sharpness + 0.5, 0), 1))

        def colour(bgr: tuple[float, float, float] | Floats) -> Floats:
            return np.array(bgr, np.float32)[:, None, None] * scene.light_level

        along, below_upper_mm, above_lower_mm, below_crease_mm = self._lids(camera, slopes, looks)
        middle = np.maximum(1 - along**2, 0)
        radius_mm = self._from_axis_mm(camera, slopes)
        ball = colour(SCLERA) + along**4 * (colour(skin_colour(looks) * (0.75, 0.7, 0.85)) - colour(SCLERA))
        iris = colour(looks.iris_colour) * np.minimum(1, 0.55 + 0.4 * np.abs(IRIS_RADIUS_MM - radius_mm))
        ball += within(IRIS_RADIUS_MM - radius_mm) * (iris - ball)
        ball += within(PUPIL_RADIUS_MM - radius_mm) * (colour(PUPIL) - ball)
        ball *= np.minimum(0.6 + 0.1 * np.abs(below_upper_mm), 0.92)
        ball += self._glint(camera, area, scene) * (255 - ball)

        face = np.moveaxis(frame[area], -1, 0).astype(np.float32, order="C")
        folds = 0.3 * within(0.45 - np.abs(below_crease_mm)) + 0.3 * within(0.4 - np.abs(above_lower_mm + 0.3))
        face *= 1 - folds * np.sqrt(middle)
        corners = within((1 - np.abs(along)) * looks.eye_width_mm / 2)
        face += np.maximum(within(below_upper_mm) + within(above_lower_mm) - 1, 0) * corners * (ball - face)
        lashes = within(0.35 + 0.4 * middle - np.abs(below_upper_mm + 0.5)) * corners
        face += 0.85 * lashes * (colour(LASHES) - face)
        frame[area] = cv2.convertScaleAbs(cv2.merge(list(face)))

    def _lids(self, camera: Camera, slopes: tuple[Floats, Floats], looks: Looks) -> tuple[Floats, ...]:
        """For each ray: how far along the eye it is, from -1 to 1, and its distances from the lids and the crease."""
        side = math.copysign(1, self.centre_mm[0])
        from_x, from_y, from_z = (camera.pose.origin_mm - self.centre_mm).tolist()
        run = -LIDS_FROM_CENTRE_MM - from_z
        x, y = from_x + run * slopes[0], from_y + run * slopes[1]
        recess_mm = np.zeros_like(x)
        for _ in range(2):
            recess_mm = np.minimum((x + recess_mm * slopes[0]) ** 2 / (2 * LID_CURVE_RADIUS_MM), 8)
        outward_mm = side * (x + recess_mm * slopes[0]) - 0.5
        y = y + recess_mm * slopes[1] + outward_mm * math.tan(math.radians(looks.eye_slant_deg))
        along = np.clip(outward_mm / (looks.eye_width_mm / 2), -1.2, 1.2)
        arch = 1 - along**2

        iris_down_mm = IRIS_FROM_CENTRE_MM * float(self.axis[1])
        lower_mm = 0.45 * looks.eye_opening_mm + LOWER_LID_FOLLOWS * iris_down_mm
        open_upper_mm = min(-0.48 * looks.eye_opening_mm + UPPER_LID_FOLLOWS * iris_down_mm, lower_mm)
        lower_mm -= 1.2 * (1 - self.openness)
        upper_mm = lower_mm + self.openness * (open_upper_mm - lower_mm)
        crease_mm = -0.48 * looks.eye_opening_mm + 0.25 * iris_down_mm - 1
        return along, y - upper_mm * arch, lower_mm * arch - y, y + 2.5 - crease_mm * arch

    def _from_axis_mm(self, camera: Camera, slopes: tuple[Floats, Floats]) -> Floats:
        """How far from the iris's centre each ray crosses the iris's plane."""
        from_x, from_y, from_z = (camera.pose.origin_mm - self.iris_mm).tolist()
        axis_x, axis_y, axis_z = self.axis.tolist()
        towards = np.minimum(axis_x * slopes[0] + axis_y * slopes[1] + axis_z, -0.05)
        run = -(axis_x * from_x + axis_y * from_y + axis_z * from_z) / towards
        return np.asarray(
            np.sqrt((from_x + run * slopes[0]) ** 2 + (from_y + run * slopes[1]) ** 2 + (from_z + run) ** 2)
        )

    def _glint(self, camera: Camera, area: tuple[slice, slice], scene: Scene) -> Floats:
        """The lamp's reflection in the cornea, which is a convex mirror."""
        glint_mm = self.centre_mm + CORNEA_FROM_CENTRE_MM * self.axis
        glint_mm += CORNEA_RADIUS_MM / 2 * direction(*scene.light_from_deg)
        spread_px = math.hypot(0.35 * camera.px_per_mm, 0.6)
        across, down = (
            np.exp(-np.minimum(((np.r_[span] - centre_px) / spread_px) ** 2, 20), dtype=np.float32)
            for span, centre_px in zip(area[::-1], camera.project(glint_mm), strict=True)
        )
        return np.outer(down * min(scene.light_level, 1) * 0.35 * camera.px_per_mm / spread_px, across)

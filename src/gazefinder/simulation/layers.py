"""Painted reliefs, and drawing them in perspective."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from gazefinder.simulation.geometry import Camera
from gazefinder.values import Floats, Image

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in a head's millimetres."""
TRACED_EVERY_MM = 4.0
TRACING_STEPS = 6
EXTENT_EVERY_MM = 5.0


class Canvas:
    """A transparent sheet to paint on, measured in millimetres. A shape is an array of opacities."""

    def __init__(self, box: Box, px_per_mm: float) -> None:
        self.box, self.px_per_mm = box, px_per_mm
        self.x = np.arange(box[0], box[2], 1 / px_per_mm, dtype=np.float32)[None, :]
        self.y = np.arange(box[1], box[3], 1 / px_per_mm, dtype=np.float32)[:, None]
        self.planes = np.zeros((4, self.y.size, self.x.size), np.float32)
        """Blue, green, red and opacity; the colours are multiplied by the opacity."""

    def within(self, depth_mm: Floats, soft_mm: float = 0.0) -> Floats:
        """The shape where `depth_mm`, the distance inside its edge, is positive."""
        return np.asarray(np.clip(0.5 + depth_mm / (soft_mm + 1.5 / self.px_per_mm), 0, 1))

    def oval(self, x_mm: float, y_mm: float, half_width_mm: float, half_height_mm: float, soft_mm: float = 0) -> Floats:
        """An ellipse and its mirror image in the middle of the face."""
        radius = np.sqrt(((abs(self.x) - x_mm) / half_width_mm) ** 2 + ((self.y - y_mm) / half_height_mm) ** 2)
        return self.within((1 - radius) * min(half_width_mm, half_height_mm), soft_mm)

    def bump(self, x_mm: float, y_mm: float, width_mm: float, height_mm: float) -> Floats:
        """A Gaussian and its mirror image."""
        across, down = ((abs(self.x) - x_mm) / width_mm) ** 2, ((self.y - y_mm) / height_mm) ** 2
        return np.asarray(np.exp(-np.minimum(across, 20)) * np.exp(-np.minimum(down, 20)))

    def paint(self, shape: Floats, colour: ArrayLike) -> None:
        self.planes += shape * (np.append(colour, 255).astype(np.float32)[:, None, None] - self.planes)

    def shade(self, brightness: Floats | float) -> None:
        self.planes[:3] *= brightness

    def to_layer(self, depth_mm: Floats | float) -> "Layer":
        self.planes[:3] = np.minimum(self.planes[:3], self.planes[3])
        picture = cv2.convertScaleAbs(cv2.merge(list(self.planes)))
        cell = np.s_[:: max(1, round(EXTENT_EVERY_MM * self.px_per_mm))]
        painted = cv2.dilate(picture[cell, cell, 3].copy(), np.ones((3, 3), np.uint8)) > 0
        points_mm = np.stack(np.broadcast_arrays(self.x, self.y, depth_mm), axis=-1)[cell, cell]
        relief_mm = np.atleast_2d(np.asarray(depth_mm, np.float32))
        return Layer(picture, relief_mm, self.box, self.px_per_mm, points_mm[painted])


@dataclass(frozen=True, slots=True, eq=False)
class Layer:
    """A picture laid over a relief, which gives z at each of its pixels, or one z for all."""

    picture: Image
    depth_mm: Floats
    box: Box
    px_per_mm: float
    extent_mm: Floats
    """Points (n, 3) that enclose the paint from any side."""

    def draw(self, frame: Image, camera: Camera) -> None:
        """Rays are traced on a coarse grid, and the pixels between them are interpolated."""
        area = _frame_area(frame, camera.project(self.extent_mm))
        if area is None or not len(self.extent_mm):
            return
        rows, columns = area
        width, height = columns.stop - columns.start, rows.stop - rows.start
        step = min(max(1, round(TRACED_EVERY_MM * camera.px_per_mm)), width)
        # One more cell on each side, because resizing does not extrapolate.
        across, down = (
            span.start + (np.arange(-1, (span.stop - span.start) // step + 2) + 0.5) * step - 0.5
            for span in (columns, rows)
        )
        places = (
            cv2.resize(axis, None, fx=step, fy=step)[step : step + height, step : step + width]
            for axis in self._trace(camera, across[None, :], down[:, None])
        )
        seen = cv2.remap(self.picture, next(places), next(places), cv2.INTER_LINEAR)
        clear = cv2.cvtColor(cv2.bitwise_not(cv2.extractChannel(seen, 3)), cv2.COLOR_GRAY2BGR)
        behind = cv2.multiply(frame[area], clear, scale=1 / 255)
        frame[area] = cv2.add(behind, cv2.cvtColor(seen, cv2.COLOR_BGRA2BGR))

    def _trace(self, camera: Camera, columns_px: Floats, rows_px: Floats) -> tuple[Floats, Floats]:
        """Where in the picture each ray meets the relief."""
        slope_x, slope_y = (slope * self.px_per_mm for slope in camera.slopes(columns_px, rows_px))
        from_x, from_y, from_z = camera.pose.origin_mm.tolist()
        x = (from_x - self.box[0]) * self.px_per_mm - from_z * slope_x
        y = (from_y - self.box[1]) * self.px_per_mm - from_z * slope_y
        z = np.full_like(x, self.extent_mm[:, 2].min())
        for _ in range(TRACING_STEPS if self.depth_mm.size > 1 else 0):
            under = cv2.remap(
                self.depth_mm, x + z * slope_x, y + z * slope_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
            )
            z += 0.65 * (under - z)  # Full steps would overshoot on steep slopes.
        return x + z * slope_x, y + z * slope_y


def _frame_area(frame: Image, points_px: Floats) -> tuple[slice, slice] | None:
    """The rows and columns of the frame that the points span, if any."""
    left, top, width, height = cv2.boundingRect(points_px.astype(np.float32))
    right, bottom = min(left + width + 1, frame.shape[1]), min(top + height + 1, frame.shape[0])
    left, top = max(left, 0), max(top, 0)
    return (slice(top, bottom), slice(left, right)) if right > left and bottom > top else None

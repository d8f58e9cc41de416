"""AlKassim and Memon's third method: a line laser is brightest on the nearest thing, which is the user's face."""

from dataclasses import replace

import cv2
import numpy as np
from scipy.ndimage import median_filter

from gazefinder.face.images import to_bgr
from gazefinder.finders.protocol import Finding, OneFrameFinder
from gazefinder.finders.pupil import find_pupils
from gazefinder.finders.views import paper_scale
from gazefinder.rectangles import Box
from gazefinder.values import Image

WORKING_SIZE_PX = (320, 240)
MAX_THICKNESS_PX = 7
MIN_LENGTH_PX = 21
MAX_BEND_PX = 6
MIN_STRENGTH = 25
END_SHARE = 0.5
"""The stretch ends where the line has fallen to this share of its peak."""
STRETCH_EYE_DISTANCES = 1.85
MIN_LIKENESS = 0.45
"""Lower than in a free search, since the line has already shown that a face is there."""
FACE_ABOVE_LINE, FACE_BELOW_LINE = 1.15, 0.35
"""In lengths of the stretch, for a line anywhere between the tip of the nose and the chin."""


def brightest_stretch(image: Image) -> tuple[float, float, float] | None:
    """The left end, the right end and the row of the brightest part of a thin, level, red or green line."""
    shrink = max(paper_scale(image.shape, WORKING_SIZE_PX), 1)
    size = max(round(image.shape[1] / shrink), 1), max(round(image.shape[0] / shrink), 1)
    blue, green, red = cv2.split(cv2.resize(to_bgr(image), size, interpolation=cv2.INTER_AREA))
    upright = np.ones((MAX_THICKNESS_PX, 1), np.uint8)
    blue, green, red = (cv2.morphologyEx(channel, cv2.MORPH_TOPHAT, upright) for channel in (blue, green, red))
    # Lamps and blinds make bright lines too, but in every colour at once.
    line = cv2.subtract(cv2.max(red, green), cv2.max(cv2.min(red, green), blue))
    near_line = cv2.dilate(line, np.ones((2 * MAX_BEND_PX + 1, 1), np.uint8))
    row, middle = np.unravel_index(cv2.medianBlur(near_line, 9).argmax(), line.shape)
    profile = median_filter(near_line[max(row - MAX_BEND_PX, 0) : row + 2 * MAX_BEND_PX].max(axis=0), 9)
    dim = np.flatnonzero(np.concatenate([[True], profile < END_SHARE * profile[middle], [True]])) - 1
    left, right = dim[dim < middle].max() + 1, dim[dim > middle].min()
    if profile[middle] < MIN_STRENGTH or right - left < MIN_LENGTH_PX:
        return None
    return float(left * shrink), float(right * shrink), float(np.median(line[:, left:right].argmax(axis=0)) * shrink)


class LaserFinder(OneFrameFinder):
    def look(self, image: Image) -> Finding:
        stretch = brightest_stretch(image)
        if stretch is None:
            return Finding(reason="no red or green laser line is visible")
        left, right, row = stretch
        length = right - left
        face = Box(left, row - FACE_ABOVE_LINE * length, length, (FACE_ABOVE_LINE + FACE_BELOW_LINE) * length)
        above_line = Box(left - 0.1 * length, face.top, 1.2 * length, row - face.top)
        finding = find_pupils(
            image, above_line, [length / STRETCH_EYE_DISTANCES * share for share in (0.85, 1.1)], MIN_LIKENESS
        )
        reason = finding.reason and "the laser line shows a face, but no two pupils were found above it"
        line = [round(value, 1) for value in stretch]
        return replace(finding, reason=reason, face_box=face, details={**finding.details, "line": line})

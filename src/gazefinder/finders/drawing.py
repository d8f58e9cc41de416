"""A finder's result, drawn on its picture."""

import cv2
import numpy as np

from gazefinder.face.images import to_bgr
from gazefinder.finders.protocol import Finding
from gazefinder.rectangles import Box
from gazefinder.values import Image

GREEN, YELLOW, WHITE = (80, 220, 80), (0, 220, 255), (255, 255, 255)


def draw_finding(finding: Finding) -> Image | None:
    """The picture with the face, the guide box, and the person's own L and R eye; None where nothing was found."""
    if finding.image is None or finding.eyes_px is None:
        return None
    picture = to_bgr(finding.image).copy()
    stroke = max(round(picture.shape[1] / 500), 1)
    guide = finding.details.get("box")
    for box, colour in ((finding.face_box, GREEN), (guide and Box(*guide), WHITE)):
        if box:
            cv2.rectangle(picture, [round(side) for side in box], colour, stroke)
    for x, y in finding.details.get("nose_level", ()):
        cv2.circle(picture, (round(x), round(y)), 2 * stroke, YELLOW, cv2.FILLED)
    for letter, (x, y) in zip("RL", np.round(finding.eyes_px).astype(int).tolist(), strict=True):
        cv2.drawMarker(picture, (x, y), YELLOW, cv2.MARKER_CROSS, 9 * stroke, stroke)
        cv2.putText(picture, letter, (x - 4 * stroke, y - 12 * stroke), 0, 0.45 * stroke, YELLOW, stroke, cv2.LINE_AA)
    return picture

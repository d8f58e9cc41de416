"""Which eyes a calibration can use: one may be closed, covered, or not follow the target."""

import numpy as np

from gazefinder.errors import CalibrationError
from gazefinder.face.eyes import iris_contrast
from gazefinder.models.default.measures import Eyes
from gazefinder.values import Floats, Image

MIN_IRIS_CONTRAST = 0.03
MIN_CONTRAST_OF_OTHER = 0.15
MIN_RESPONSE_OF_OTHER = 0.35


def following_eyes(eyes: Eyes, patches: Image, targets: Floats) -> list[int]:
    """From the eyes and patches of all examples."""
    seen = [0, 1]
    if eyes.activations.size:
        pairs = zip(patches, eyes.measures, strict=True)
        contrasts = np.median([list(map(iris_contrast, *pair)) for pair in pairs], axis=0)
        seen = [
            eye for eye in seen if contrasts[eye] >= max(MIN_IRIS_CONTRAST, MIN_CONTRAST_OF_OTHER * contrasts.max())
        ]
        if not seen:
            raise CalibrationError("no iris can be seen in most frames: the eyes are covered, shut, or in the dark")
    # How much each eye's texture changes as the target goes across, which the lids barely share in.
    across = np.linalg.pinv(targets - targets.mean(axis=0))[0]
    responses = np.linalg.norm(np.tensordot(across.astype(np.float32), eyes.textures, 1), axis=1)
    return [eye for eye in seen if responses[eye] >= MIN_RESPONSE_OF_OTHER * responses[seen].max()]

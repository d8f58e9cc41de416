"""From examples to a profile."""

from collections.abc import Iterable

import numpy as np

from gazefinder.calibration.evidence import Example, pack_examples
from gazefinder.calibration.methods import Method, fit_model
from gazefinder.calibration.profile import Profile
from gazefinder.calibration.quality import assess
from gazefinder.errors import CalibrationError
from gazefinder.models.protocol import Training
from gazefinder.values import Screen, Status


def fit_profile(
    examples: Iterable[Example], screen: Screen, method: Method | None = None, earlier: Profile | None = None
) -> Profile:
    method = method or Method()
    usable = [e for e in [*(earlier.examples if earlier else []), *examples] if e.observation.status is Status.OK]
    if len({e.target for e in usable}) < 4:
        raise CalibrationError("too few usable frames")
    targets = np.array([e.target for e in usable])
    groups = np.arange(len(usable)) * 16 // len(usable)
    fit = fit_model(method, Training([e.observation for e in usable], targets, groups, screen, method.settings))
    quality = assess(fit.left_out_points, targets, screen)
    return Profile(screen, usable[-1].observation.frame_size_px, method, fit.model, quality, 0.0, pack_examples(usable))

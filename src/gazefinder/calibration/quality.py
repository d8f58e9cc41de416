"""How good a set of estimates is, in numbers and in plain words."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gazefinder.errors import CalibrationError
from gazefinder.values import Floats, Screen

# Of the screen's diagonal. A good profile tells the cells of a 4×3 grid apart; a poor one barely tells its halves.
GOOD_ERROR, POOR_ERROR = 0.06, 0.13
MAX_MISSES = 48
ADVICE = {
    "good": "",
    "fair": "Large buttons will work. For more, sit closer, light the face from the front, and calibrate again.",
    "poor": "Calibrate again: keep the eyes on each target, light the face from the front, and avoid glare on glasses.",
}


@dataclass(frozen=True, eq=False)
class Quality:
    """Mean distances from estimate to target. Millimetres and degrees are None where the geometry is not known."""

    error_fraction: float
    """Of the screen's diagonal."""
    error_px: float
    error_mm: float | None
    error_deg: float | None
    frames: int
    misses: Floats
    """One row for each target, or each area where there are many: target x, y and mean estimate x, y."""

    @property
    def verdict(self) -> str:
        return "good" if self.error_fraction <= GOOD_ERROR else "fair" if self.error_fraction <= POOR_ERROR else "poor"

    @property
    def advice(self) -> str:
        return ADVICE[self.verdict]

    def summary(self, which_frames: str = "that the fit left out") -> str:
        units = ((self.error_px, "{:.0f} px"), (self.error_mm, "{:.0f} mm"), (self.error_deg, "{:.1f} degrees"))
        errors = ", ".join(form.format(error) for error, form in units if error is not None)
        return (
            f"Mean error {errors} ({self.error_fraction:.1%} of the diagonal), over {self.frames} frames "
            f"{which_frames}. Verdict: {self.verdict}. {self.advice}"
        ).strip()


def assess(points: ArrayLike, targets: ArrayLike, screen: Screen) -> Quality:
    """Scores estimates (n, 2) of targets that the model was not fitted to. Rows with NaN are passed over."""
    pairs = np.hstack([np.reshape(targets, (-1, 2)), np.reshape(points, (-1, 2))]).astype(float)
    pairs = pairs[np.isfinite(pairs).all(axis=1)]
    if not len(pairs):
        raise CalibrationError("no frame gave a point to compare with its target")
    wanted, got = pairs[:, :2], pairs[:, 2:]
    error_px = float(np.linalg.norm(screen.to_px(got - wanted), axis=1).mean())
    error_mm = error_deg = None
    if screen.size_mm:
        error_mm = float(np.linalg.norm(screen.to_mm(got - wanted), axis=1).mean())
        error_deg = float(screen.degrees_between(got, wanted).mean()) if screen.distance_mm else None
    places = np.unique(wanted, axis=0, return_inverse=True)[1]
    if places.max() >= MAX_MISSES:
        places = np.unique(np.floor(wanted.clip(0, 0.999) * (8, 6)), axis=0, return_inverse=True)[1]
    misses = np.array([pairs[places == place].mean(axis=0) for place in range(places.max() + 1)])
    return Quality(error_px / screen.diagonal_px, error_px, error_mm, error_deg, len(pairs), misses)

"""The default model: each eye's appearance where the calibration reached, and its geometry beyond."""

from gazefinder.models.default.fitting import fit
from gazefinder.models.default.model import load

__all__ = ["fit", "load"]

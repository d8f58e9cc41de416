"""The iris network's latest readings of one eye, so that a look seen a moment ago needs no new one."""

import math

import numpy as np

from gazefinder.face.eyes import EyeReading
from gazefinder.face.patches import TEXTURE_SIZE
from gazefinder.values import Floats

KEPT = 12
CHANGE_PER_SECOND = 0.02
"""An older reading must match this much better, since the head and the light move on."""


class RecentReadings:
    def __init__(self) -> None:
        self._readings: dict[int, EyeReading] = {}
        self._textures = np.zeros((KEPT, TEXTURE_SIZE), np.float32)
        self._ageing = np.full(KEPT, -np.inf)
        self._count = self._row = 0
        self.read_seconds = math.nan

    def add(self, reading: EyeReading, texture: Floats, t_seconds: float) -> None:
        self._row, self._count, self.read_seconds = self._count % KEPT, self._count + 1, t_seconds
        self._readings[self._row], self._textures[self._row] = reading, texture
        self._ageing[self._row] = CHANGE_PER_SECOND * t_seconds

    def choose(self, texture: Floats) -> float:
        """Chooses the reading most like this texture. Returns the change from it: 1 less their correlation."""
        likeness = np.vecdot(self._textures, texture)
        self._row = int((likeness + self._ageing).argmax())
        return 1 - float(likeness[self._row])

    @property
    def reading(self) -> EyeReading:
        return self._readings[self._row]

    @property
    def texture(self) -> Floats:
        return np.asarray(self._textures[self._row])

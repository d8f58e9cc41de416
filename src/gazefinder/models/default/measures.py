"""The numbers that the default model reads from an observation."""

from typing import NamedTuple

import numpy as np

from gazefinder.face.eyes import Geometry
from gazefinder.face.patches import textures
from gazefinder.models.default.geometry import MEASURE_COUNT, NEARNESS, pose_measures
from gazefinder.values import Floats, Observation


class Eyes(NamedTuple):
    """A row for each eye. Without the face networks, the measures are constant and there are no activations."""

    measures: Floats
    activations: Floats
    textures: Floats

    @property
    def looks(self) -> Floats:
        """What tells this eye from anything else."""
        return self.activations if self.activations.size else self.textures


def resample(rows: Floats, count: int) -> Floats:
    """Exactly this many rows, evenly spread, with repeats where there are fewer."""
    return np.asarray(rows[np.linspace(0, len(rows) - 1, count).astype(int)])


def read_eyes(observation: Observation, usual_distance_mm: float) -> Eyes:
    assert observation.eye_patches is not None
    measures = np.zeros((2, MEASURE_COUNT))
    if observation.head is None or observation.eye_geometry_mm is None:
        measures[:, NEARNESS] = 1
    else:
        measures[:, : len(Geometry)] = observation.eye_geometry_mm
        measures[:, len(Geometry) :] = pose_measures(observation.head, usual_distance_mm)
    return Eyes(
        measures,
        np.empty((2, 0), np.float32) if observation.eye_activations is None else observation.eye_activations,
        textures(observation.eye_patches) if observation.eye_textures is None else observation.eye_textures,
    )

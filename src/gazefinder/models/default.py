"""The default model."""

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from gazefinder.models.protocol import Estimate, Fit, Training
from gazefinder.values import Floats, Observation


def _features(observation: Observation) -> Floats:
    assert observation.eye_patches is not None
    small = [
        cv2.resize(p[20:44, 12:52], (20, 12), interpolation=cv2.INTER_AREA).ravel() for p in observation.eye_patches
    ]
    pixels = np.concatenate([(p - p.mean()) / (p.std() + 1) for p in small])
    return np.concatenate([pixels, np.divide(observation.head or np.zeros(6), 3)])


@dataclass(frozen=True)
class DefaultModel:
    weights: Floats
    bias: Floats

    def predict(self, observation: Observation) -> Estimate | None:
        x, y = (_features(observation) @ self.weights + self.bias).tolist()
        return Estimate(x, y, 0.5)

    def to_arrays(self) -> Mapping[str, Floats]:
        return {"weights": self.weights, "bias": self.bias}


def load(arrays: Mapping[str, Floats]) -> DefaultModel:
    return DefaultModel(**arrays)


def fit(training: Training) -> Fit:
    features = np.array([_features(observation) for observation in training.observations])

    def ridge(rows: Floats) -> DefaultModel:
        x, y = features[rows], training.targets[rows]
        centred = x - x.mean(axis=0)
        weights = np.linalg.solve(centred.T @ centred + 30 * np.eye(x.shape[1]), centred.T @ y)
        return DefaultModel(weights, y.mean(axis=0) - x.mean(axis=0) @ weights)

    left_out = np.empty_like(training.targets)
    for fold in np.unique(training.groups % 8):
        held = training.groups % 8 == fold
        model = ridge(~held)
        left_out[held] = features[held] @ model.weights + model.bias
    return Fit(ridge(training.groups >= 0), left_out)

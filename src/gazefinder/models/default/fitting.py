"""Fits the default model: geometry first, whose misses say which examples to trust, and then appearance."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gazefinder.face.blinks import SHUT_BELOW
from gazefinder.face.eyes import Geometry, activations_of
from gazefinder.face.patches import PATCH_SIDE, TEXTURE_SIZE
from gazefinder.models.default import geometry
from gazefinder.models.default.appearance import fit_appearance
from gazefinder.models.default.familiarity import usual_asymmetry, usual_directions
from gazefinder.models.default.jitter import jitter_filter
from gazefinder.models.default.measures import Eyes, read_eyes
from gazefinder.models.default.model import SIGNS, DefaultModel
from gazefinder.models.default.reach import Reach, hull_of
from gazefinder.models.protocol import Fit, Training
from gazefinder.values import TYPICAL_DISTANCE_MM, Floats, Observation


WORSE_EYE_MISSES = 1.8
"""An eye that misses this many times as far as the other is closed, covered or not following."""
TURN_PRIOR_SHARE = 0.5
CHANGE_PENALTY = 0.01
NARROWEST_QUANTILE = 0.03


class _Weights(NamedTuple):
    measures: Floats
    activations: Floats
    textures: Floats
    biases: Floats
    left_out_by_eye: Floats
    """(eyes, n, 4)."""


@dataclass(frozen=True)
class _Problem:
    eyes: Eyes
    """Each part is (n, 2, features)."""
    targets: Floats
    """As from the usual seat."""
    places: Floats
    groups: Floats
    texture_filter: Floats

    def solve(self, used: list[int], trusts: Floats | None = None) -> _Weights:
        measures = self.eyes.measures[:, used]
        by_geometry, geometry_biases = geometry.fit_geometry(measures, self.targets)
        if trusts is None:
            trusts = geometry.trust(self.misses((measures @ by_geometry + geometry_biases).mean(axis=1)))
        left_out_by_geometry = np.empty((len(self.targets), len(used), 2))
        for held in self.folds:
            weights, biases = geometry.fit_geometry(measures[~held], self.targets[~held])
            left_out_by_geometry[held] = measures[held] @ weights + biases

        # Activations and texture get the same say, whatever their counts and sizes.
        filtered = (self.eyes.textures.reshape(-1, TEXTURE_SIZE) @ self.texture_filter).reshape(
            self.eyes.textures.shape
        )
        parts = [part[:, used] for part in (self.eyes.activations, filtered)]
        features = np.concatenate(parts, axis=2).swapaxes(0, 1).copy()
        means = features.mean(axis=1)
        features -= means[:, None]
        split = parts[0].shape[2]
        spreads = [
            np.sqrt(np.vecdot(part, part).mean() * (2 if split else 1)) for part in np.split(features, [split], axis=2)
        ]
        scales = 1 / (np.repeat(spreads, [split, TEXTURE_SIZE]) + np.float32(1e-6))
        features *= scales
        poses = measures[:, 0, len(Geometry) :]
        # Where the head follows the target by habit, the examples cannot say what a turn of the head alone does.
        by_turn = np.zeros((geometry.POSE_COUNT, 2))
        by_turn[:2] = TURN_PRIOR_SHARE * by_geometry[[geometry.SIN_YAW, geometry.SIN_PITCH]]
        rest = self.targets - poses @ by_turn
        found = fit_appearance(features, SIGNS[used, 0], poses, rest, self.places, trusts, self.groups)

        by_looks = np.pad(found.feature_weights * scales[:, None], ((0, 0), (0, 2)))
        biases = np.zeros((2, 4))
        biases[used] = np.hstack([found.biases, geometry_biases]) - SIGNS[used] * (means @ by_looks)
        by_measures = np.hstack([np.pad(found.pose_weights + by_turn, ((len(Geometry), 0), (0, 0))), by_geometry])
        left_out = np.concatenate(
            [found.left_out_points + poses @ by_turn, left_out_by_geometry.swapaxes(0, 1)], axis=2
        )
        return _Weights(by_measures, by_looks[:split], self.texture_filter @ by_looks[split:], biases, left_out)

    @property
    def folds(self) -> list[Floats]:
        return [self.groups == group for group in np.unique(self.groups)]

    def misses(self, points: Floats) -> Floats:
        return np.asarray(np.linalg.norm(points - self.targets, axis=-1))


def _with_activations(observation: Observation) -> Observation:
    """A profile keeps the patches alone, from which the activations follow."""
    if observation.eye_geometry_mm is None or observation.eye_activations is not None:
        return observation
    assert observation.eye_patches is not None
    return replace(observation, eye_activations=activations_of(observation.eye_patches))


def _change_weights(eyes: Eyes, weights: _Weights, used: list[int]) -> Floats:
    """Learns to tell from texture alone what the iris network adds, since it does not run on every frame."""
    own = slice(len(Geometry))
    added = eyes.activations @ weights.activations + SIGNS * (eyes.measures[..., own] @ weights.measures[own])
    seen, added = ((part - part.mean(axis=0))[:, used].reshape(-1, part.shape[2]) for part in (eyes.textures, added))
    scatter = (seen.T @ seen).astype(float)
    penalty = CHANGE_PENALTY * np.trace(scatter) / np.sqrt(len(seen)) + 1e-6
    return np.asarray(np.linalg.solve(scatter + penalty * np.eye(TEXTURE_SIZE), seen.T @ added), np.float32)


def _lid_gaps_mm(gaps_mm: Floats) -> Floats:
    """The narrowest and the usual gap of an open eye. Blinks may be left in where the other eye is covered."""
    return np.asarray(np.quantile(gaps_mm[gaps_mm >= SHUT_BELOW * np.median(gaps_mm)], [NARROWEST_QUANTILE, 0.5]))


def _usual_distance_mm(observations: Sequence[Observation]) -> float:
    return float(np.median([seen.head.z_mm if seen.head else TYPICAL_DISTANCE_MM for seen in observations]))


def fit(training: Training) -> Fit:
    distance_mm = _usual_distance_mm(training.observations)
    rows = (read_eyes(_with_activations(observation), distance_mm) for observation in training.observations)
    eyes = Eyes(*map(np.array, zip(*rows, strict=True)))
    has_geometry = bool(eyes.activations.size)
    screen_size = np.divide(training.screen.size_px, training.screen.diagonal_px)
    targets = training.targets * screen_size
    seat = geometry.find_seat(eyes.measures.mean(axis=1), targets, screen_size)

    def moved(points: Floats, power: int) -> Floats:
        places = seat.move(points @ (1, 1j), *eyes.measures[:, 0, [geometry.ROLL, geometry.NEARNESS]].T, power)
        return np.column_stack([places.real, places.imag])

    patches = np.array([observation.eye_patches for observation in training.observations])
    problem = _Problem(eyes, moved(targets, -1), targets @ (1, 1j), training.groups, jitter_filter(patches))

    def hull(points: Floats) -> Floats:
        return hull_of(points) if has_geometry else np.empty((0, 2))

    def left_out(both: Floats) -> Floats:
        points = np.empty_like(targets)
        for held in problem.folds:
            reach = Reach(hull(problem.targets[~held]), screen_size)
            points[held] = [reach.blend(*estimates) for estimates in both[held].tolist()]
        return points

    used = [0, 1]
    weights = problem.solve(used, None if has_geometry else np.ones(len(targets)))
    eye_misses = np.array([np.median(problem.misses(left_out(by_eye))) for by_eye in weights.left_out_by_eye])
    if eye_misses.max() > WORSE_EYE_MISSES * eye_misses.min():
        used = [int(eye_misses.argmin())]
    if len(used) == 1 or not has_geometry:
        weights = problem.solve(
            used, geometry.trust(problem.misses(left_out(weights.left_out_by_eye[used].mean(axis=0))))
        )
    left_out_points = left_out(weights.left_out_by_eye.mean(axis=0))

    blank_patches = np.zeros((2, PATCH_SIDE, PATCH_SIDE), np.uint8)
    blank_looks = activations_of(blank_patches)[0] if has_geometry else np.zeros(TEXTURE_SIZE, np.float32)
    model = DefaultModel(
        measure_weights=weights.measures,
        activation_weights=weights.activations,
        texture_weights=weights.textures,
        change_weights=_change_weights(eyes, weights, used),
        biases=weights.biases,
        follows_targets=np.isin([0, 1], used),
        blank_looks=blank_looks,
        directions=usual_directions(eyes.looks - blank_looks),
        asymmetry=usual_asymmetry(patches),
        lid_gaps_mm=np.array([_lid_gaps_mm(gaps_mm) for gaps_mm in eyes.measures[..., Geometry.LID_GAP].clip(0).T]),
        seat=np.array(seat),
        hull=hull(problem.targets),
        screen_size=screen_size,
        usual_distance_mm=np.array([distance_mm]),
        usual_miss=np.median(problem.misses(left_out_points), keepdims=True),
    )
    return Fit(model, moved(left_out_points, 1) / screen_size)

"""Fits the default model: geometry first, whose misses say which examples to trust, and then appearance."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gazefinder.face.blinks import SHUT_BELOW
from gazefinder.face.eyes import Geometry, activations_of
from gazefinder.face.patches import TEXTURE_SIZE
from gazefinder.models.default import geometry
from gazefinder.models.default.appearance import fit_appearance
from gazefinder.models.default.eye_choice import following_eyes
from gazefinder.models.default.familiarity import usual_asymmetry, usual_directions
from gazefinder.models.default.focus import least_sharpness
from gazefinder.models.default.jitter import jitter_filter
from gazefinder.models.default.measures import Eyes, read_eyes
from gazefinder.models.default.model import SIGNS, DefaultModel
from gazefinder.models.default.reach import Reach, hull_of
from gazefinder.models.protocol import Fit, Training
from gazefinder.values import TYPICAL_DISTANCE_MM, Floats, Observation

TURN_PRIOR_SHARE = 0.5
CHANGE_PENALTY = 0.01
NARROWEST_QUANTILE = 0.03


class _Weights(NamedTuple):
    """The last axis of each is x and y by appearance, then x and y by geometry."""

    measures: Floats
    activations: Floats
    textures: Floats
    biases: Floats
    left_out_estimates: Floats


class _Problem:
    """A calibration's examples as arrays. Targets are in screen diagonals, and as from the usual seat."""

    def __init__(self, training: Training) -> None:
        observations = training.observations
        self.distance_mm = np.median([seen.head.z_mm if seen.head else TYPICAL_DISTANCE_MM for seen in observations])
        rows = (read_eyes(_with_activations(seen), float(self.distance_mm)) for seen in observations)
        self.eyes = Eyes(*map(np.array, zip(*rows, strict=True)))
        self.has_geometry = bool(self.eyes.activations.size)
        self.patches = np.array([seen.eye_patches for seen in observations])
        self.screen_size = np.divide(training.screen.size_px, training.screen.diagonal_px)
        shown = training.targets * self.screen_size
        self.used = following_eyes(self.eyes, self.patches, shown)
        self._measures = self.eyes.measures[:, self.used]
        self.seat = geometry.find_seat(self._measures.mean(axis=1), shown, self.screen_size)
        self._targets, self._places = self.moved(shown, -1), shown @ (1, 1j)
        self._groups = training.groups
        self._folds = [training.groups == group for group in np.unique(training.groups)]

    def moved(self, points: Floats, power: int) -> Floats:
        roll_rad, nearness = self._measures[:, 0, [geometry.ROLL, geometry.NEARNESS]].T
        places = self.seat.move(points @ (1, 1j), roll_rad, nearness, power)
        return np.column_stack([places.real, places.imag])

    def hull(self, rows: Floats | slice = slice(None)) -> Floats:
        return hull_of(self._targets[rows]) if self.has_geometry else np.empty((0, 2))

    def misses(self, points: Floats) -> Floats:
        return np.asarray(np.linalg.norm(points - self._targets, axis=-1))

    def left_out_points(self, weights: _Weights) -> Floats:
        points = np.empty_like(self._targets)
        for held in self._folds:
            reach = Reach(self.hull(~held), self.screen_size)
            points[held] = [reach.blend(*estimates) for estimates in weights.left_out_estimates[held].tolist()]
        return points

    def solve(self, trusts: Floats | None = None) -> _Weights:
        by_geometry, geometry_biases = geometry.fit_geometry(self._measures, self._targets)
        if trusts is None:
            trusts = geometry.trust(self.misses((self._measures @ by_geometry + geometry_biases).mean(axis=1)))
        # Where the head follows the target by habit, the examples cannot say what a turn of the head alone does.
        poses, by_turn = self._measures[:, 0, len(Geometry) :], np.zeros((geometry.POSE_COUNT, 2))
        by_turn[:2] = TURN_PRIOR_SHARE * by_geometry[[geometry.SIN_YAW, geometry.SIN_PITCH]]
        texture_filter = jitter_filter(self.patches)
        features, means, scales = self._features(texture_filter)
        rest = self._targets - poses @ by_turn
        found = fit_appearance(features, SIGNS[self.used, 0], poses, rest, self._places, trusts, self._groups)

        by_looks = np.pad(found.feature_weights * scales[:, None], ((0, 0), (0, 2)))
        biases = np.zeros((2, 4))
        biases[self.used] = np.hstack([found.biases, geometry_biases]) - SIGNS[self.used] * (means @ by_looks)
        return _Weights(
            np.hstack([np.pad(found.pose_weights + by_turn, ((len(Geometry), 0), (0, 0))), by_geometry]),
            by_looks[:-TEXTURE_SIZE],
            texture_filter @ by_looks[-TEXTURE_SIZE:],
            biases,
            np.hstack([found.left_out_points + poses @ by_turn, self._left_out_by_geometry()]),
        )

    def _features(self, texture_filter: Floats) -> tuple[Floats, Floats, Floats]:
        """Centred and scaled, so that activations and texture get the same say; with their means and scales."""
        activations, textures = (part.swapaxes(0, 1)[self.used] for part in self.eyes[1:])
        features = np.concatenate([activations, textures @ texture_filter], axis=2)
        means = features.mean(axis=1)
        features -= means[:, None]
        parts = [part for part in np.split(features, [-TEXTURE_SIZE], axis=2) if part.size]
        spreads = [np.sqrt(np.vecdot(part, part).mean() * len(parts)) for part in parts]
        scales = 1 / (np.repeat(spreads, [part.shape[2] for part in parts]) + np.float32(1e-6))
        features *= scales
        return features, means, scales

    def _left_out_by_geometry(self) -> Floats:
        points = np.empty_like(self._targets)
        for held in self._folds:
            weights, biases = geometry.fit_geometry(self._measures[~held], self._targets[~held])
            points[held] = (self._measures[held] @ weights + biases).mean(axis=1)
        return points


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


def fit(training: Training) -> Fit:
    problem = _Problem(training)
    eyes = problem.eyes
    if problem.has_geometry:
        weights, blank_looks = problem.solve(), activations_of(np.zeros_like(problem.patches[0]))[0]
    else:
        trusting = problem.solve(np.ones(len(training.targets)))
        weights = problem.solve(geometry.trust(problem.misses(problem.left_out_points(trusting))))
        blank_looks = np.zeros(TEXTURE_SIZE, np.float32)
    left_out_points = problem.left_out_points(weights)
    model = DefaultModel(
        measure_weights=weights.measures,
        activation_weights=weights.activations,
        texture_weights=weights.textures,
        change_weights=_change_weights(eyes, weights, problem.used),
        biases=weights.biases,
        follows_targets=np.isin([0, 1], problem.used),
        blank_looks=blank_looks,
        directions=usual_directions(eyes.looks - blank_looks),
        asymmetry=usual_asymmetry(problem.patches),
        least_sharpness=least_sharpness(problem.patches),
        lid_gaps_mm=np.array([_lid_gaps_mm(gaps_mm) for gaps_mm in eyes.measures[..., Geometry.LID_GAP].clip(0).T]),
        seat=np.array(problem.seat),
        hull=problem.hull(),
        screen_size=problem.screen_size,
        usual_distance_mm=np.array([problem.distance_mm]),
        usual_miss=np.median(problem.misses(left_out_points), keepdims=True),
    )
    return Fit(model, problem.moved(left_out_points, 1) / problem.screen_size)

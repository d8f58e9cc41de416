"""A network with one sigmoid hidden layer and linear outputs, and AlKassim and Memon's two ways to train it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve
from scipy.special import expit

from gazefinder.values import Floats

HIDDEN = 20
MAX_ITERATIONS = 1030
MAX_JACOBIAN_ROWS = 1600
PATIENCE = {"lm": 6, "scg": 100}
"""Iterations with no better validation error before training stops."""


def layers(weights: Floats, inputs: int) -> tuple[Floats, Floats]:
    """A flat vector as the hidden layer (inputs + 1, 20) and the output layer (21, outputs), biases last."""
    split = (inputs + 1) * HIDDEN
    return weights[:split].reshape(-1, HIDDEN), weights[split:].reshape(HIDDEN + 1, -1)


def forward(weights: Floats, inputs: Floats) -> tuple[Floats, Floats]:
    """The hidden units and the outputs for rows of inputs."""
    first, second = layers(weights, inputs.shape[1])
    hidden = expit(inputs @ first[:-1] + first[-1])
    return hidden, hidden @ second[:-1] + second[-1]


@dataclass(frozen=True)
class Problem:
    inputs: Floats
    wanted: Floats

    def error(self, weights: Floats) -> float:
        """Half the summed squared error."""
        return float(np.sum((forward(weights, self.inputs)[1] - self.wanted) ** 2, dtype=float) / 2)

    def back_propagate(self, weights: Floats, hidden: Floats, residuals: Floats) -> Floats:
        """The transposed Jacobian times residuals (n, outputs)."""
        deltas = residuals @ layers(weights, self.inputs.shape[1])[1][:-1].T * hidden * (1 - hidden)
        parts = self.inputs.T @ deltas, deltas.sum(axis=0), hidden.T @ residuals, residuals.sum(axis=0)
        return np.concatenate([part.ravel() for part in parts])

    def gradient(self, weights: Floats) -> Floats:
        hidden, outputs = forward(weights, self.inputs)
        return self.back_propagate(weights, hidden, outputs - self.wanted)

    def gram(self, weights: Floats, hidden: Floats) -> Floats:
        """The Jacobian times its transpose, built from the layers without ever forming the Jacobian."""
        count, outputs = self.wanted.shape
        second = layers(weights, self.inputs.shape[1])[1][:-1]
        slopes = ((hidden * (1 - hidden))[:, None, :] * second.T).reshape(-1, HIDDEN).astype(float)
        gram = (slopes @ slopes.T).reshape(count, outputs, count, outputs)
        gram *= (self.inputs @ self.inputs.T + 1)[:, None, :, None]
        through_outputs = hidden.astype(float) @ hidden.T + 1
        for output in range(outputs):
            gram[:, output, :, output] += through_outputs
        return np.asarray(gram.reshape(count * outputs, -1))


def levenberg_marquardt(problem: Problem, weights: Floats, rng: np.random.Generator) -> Iterator[Floats]:
    """Yields the weights after each step, until none helps.

    The step is solved over the residuals, J'(JJ' + damping)⁻¹r, since they are far fewer than the 12,604 weights.
    In a large set it comes from a random part of the examples, and is kept only if it helps the whole.
    """
    damping, error = 1.0, problem.error(weights)
    while True:
        rows = rng.permutation(len(problem.inputs))[: MAX_JACOBIAN_ROWS // problem.wanted.shape[1]]
        part = Problem(problem.inputs[rows], problem.wanted[rows])
        hidden, outputs = forward(weights, part.inputs)
        gram, residuals = part.gram(weights, hidden), (outputs - part.wanted).ravel()
        while True:
            try:
                factor = cho_factor(gram + damping * np.eye(len(gram)), overwrite_a=True, check_finite=False)
                shares = cho_solve(factor, residuals).reshape(outputs.shape).astype(weights.dtype)
                trial = weights - part.back_propagate(weights, hidden, shares)
                if (trial_error := problem.error(trial)) < error:
                    break
            except LinAlgError:
                pass
            damping *= 10
            if damping > 1e10:
                return
        weights, error, damping = trial, trial_error, damping / 3
        yield weights


def scaled_conjugate_gradient(problem: Problem, weights: Floats) -> Iterator[Floats]:
    """Møller's method: conjugate directions, with a damped curvature in place of a line search."""
    damping, error = 1e-6, problem.error(weights)
    downhill = direction = -problem.gradient(weights)
    while (length_squared := float(direction @ direction)) > 1e-20 and damping < 1e20:
        probe = 1e-3 / math.sqrt(length_squared)
        curvature = float(direction @ (problem.gradient(weights + probe * direction) + downhill)) / probe
        if curvature + damping * length_squared <= 0:
            damping = -2 * curvature / length_squared
        curvature += damping * length_squared
        slope = float(direction @ downhill)
        trial = weights + slope / curvature * direction
        trial_error = problem.error(trial)
        agreement = 2 * curvature * (error - trial_error) / max(slope**2, 1e-30)
        if agreement >= 0:
            weights, error, earlier, downhill = trial, trial_error, downhill, -problem.gradient(trial)
            conjugate = downhill + float(downhill @ (downhill - earlier)) / slope * direction
            direction = conjugate if conjugate @ downhill > 0 else downhill
        if agreement > 0.75:
            damping /= 4
        elif agreement < 0.25:
            damping += curvature * (1 - agreement) / length_squared
        yield weights


def train(training: Problem, validation: Problem, trainer: str, rng: np.random.Generator) -> tuple[Floats, int]:
    """The weights with the least validation error, and the iteration that gave them."""
    inputs, outputs = training.inputs.shape[1], training.wanted.shape[1]
    best = rng.normal(0, 0.03, (inputs + 1) * HIDDEN + (HIDDEN + 1) * outputs).astype(np.float32)
    steps = levenberg_marquardt(training, best, rng) if trainer == "lm" else scaled_conjugate_gradient(training, best)
    least_error, best_iteration = validation.error(best), 0
    for iteration, weights in enumerate(islice(steps, MAX_ITERATIONS), 1):
        if (error := validation.error(weights)) < least_error:
            best, least_error, best_iteration = weights, error, iteration
        if iteration - best_iteration >= PATIENCE[trainer]:
            break
    return best, best_iteration

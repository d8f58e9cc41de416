"""The two phases of training (section 3.2)."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gazefinder.models.xu.coding import Grid
from gazefinder.models.xu.network import Network
from gazefinder.values import Floats

MOMENTUM = 0.6
DERIVATIVE_OFFSET = 0.05
WILD_CARD_SHARE = 0.02
EPOCH_EXAMPLES = 3000
"""The paper's rates suit its 3,000 examples, so every epoch draws this many, whatever the size of the set."""
CHECK_EVERY_EPOCHS = 10
MIN_GAIN = 0.02


class Phase(NamedTuple):
    rate: float
    examples_per_update: int
    noise: float
    min_epochs: int
    max_epochs: int


SEARCH = Phase(rate=0.4, examples_per_update=20, noise=0.05, min_epochs=50, max_epochs=80)
FINE_TUNING = Phase(rate=0.002, examples_per_update=EPOCH_EXAMPLES, noise=0.03, min_epochs=20, max_epochs=40)


def average_grid_deviation(estimates: Floats, cells: Floats, wild_card_share: float = WILD_CARD_SHARE) -> float:
    """The mean distance in grid units, without the wild cards: the worst few, where the eye had strayed."""
    distances = np.sort(np.linalg.norm(estimates - cells, axis=1))
    return float(distances[: len(distances) - int(wild_card_share * len(distances))].mean())


def run_epochs(
    network: Network, inputs: Floats, wanted: Floats, phase: Phase, rng: np.random.Generator
) -> Iterator[int]:
    """Trains the network in place, and yields each epoch's number, from 1."""
    steps = [np.zeros_like(weights) for weights in network]
    # Equation 3. Drawing afresh would take most of the time, so each epoch reads one long draw from a new place.
    size = EPOCH_EXAMPLES * inputs.shape[1]
    factors = 1 + phase.noise * rng.standard_normal(size + size // 4, np.float32)
    for epoch in range(1, phase.max_epochs + 1):
        order = rng.permutation(np.resize(rng.permutation(len(inputs)), EPOCH_EXAMPLES))
        noisy, aims, start = inputs[order], wanted[order], rng.integers(size // 4)
        noisy *= factors[start : start + size].reshape(noisy.shape)
        for first in range(0, EPOCH_EXAMPLES, phase.examples_per_update):
            batch = slice(first, first + phase.examples_per_update)
            gradients = network.gradients(noisy[batch], aims[batch], DERIVATIVE_OFFSET)
            for weights, step, gradient in zip(network, steps, gradients, strict=True):
                fan_in = len(weights)
                step *= MOMENTUM
                step -= phase.rate / fan_in * gradient
                weights += step
        yield epoch


def train(
    inputs: Floats, cells: Floats, grid: Grid, seed: int = 0, phases: Sequence[Phase] = (SEARCH, FINE_TUNING)
) -> Network:
    """Each phase stops once the average grid deviation has stopped falling, and hands on its best weights."""
    rng, wanted = np.random.default_rng(seed), grid.encode(cells)
    network = best = Network.random(*grid.size, rng)
    least_deviation = math.inf
    for phase in phases:
        network = Network(*map(np.copy, best))
        for epoch in run_epochs(network, inputs, wanted, phase, rng):
            if epoch % CHECK_EVERY_EPOCHS:
                continue
            deviation = average_grid_deviation(grid.decode(network.outputs(inputs)), cells)
            has_settled = deviation >= (1 - MIN_GAIN) * least_deviation
            if deviation <= least_deviation:
                best, least_deviation = Network(*map(np.copy, network)), deviation
            if has_settled and epoch >= phase.min_epochs:
                break
    return best

"""The network of section 2.3: 600 inputs, and for each axis 8 hidden units that feed that axis's outputs alone."""

from typing import NamedTuple, Self

import numpy as np

from gazefinder.values import Floats

INPUTS = 600
HIDDEN_EACH = 8
INITIAL_WEIGHT = 0.1


def transfer(x: Floats) -> Floats:
    """The paper's (1 - e^-x) / (1 + e^-x), in a form that cannot overflow."""
    return np.asarray(np.tanh(x / 2))


class Network(NamedTuple):
    """Each matrix has a column for each unit, and its last row holds the biases."""

    hidden: Floats
    """(601, 16): the horizontal group, then the vertical."""
    horizontal: Floats
    """(9, columns)."""
    vertical: Floats
    """(9, rows)."""

    @staticmethod
    def shapes(columns: int, rows: int) -> list[tuple[int, int]]:
        return [(INPUTS + 1, 2 * HIDDEN_EACH), (HIDDEN_EACH + 1, columns), (HIDDEN_EACH + 1, rows)]

    @classmethod
    def random(cls, columns: int, rows: int, rng: np.random.Generator) -> Self:
        shapes = cls.shapes(columns, rows)
        return cls(*(rng.uniform(-INITIAL_WEIGHT, INITIAL_WEIGHT, shape).astype(np.float32) for shape in shapes))

    def activations(self, inputs: Floats) -> tuple[Floats, Floats]:
        """The hidden units (n, 16) and the outputs (n, columns + rows)."""
        hidden = transfer(inputs @ self.hidden[:-1] + self.hidden[-1])
        across = hidden[:, :HIDDEN_EACH] @ self.horizontal[:-1] + self.horizontal[-1]
        down = hidden[:, HIDDEN_EACH:] @ self.vertical[:-1] + self.vertical[-1]
        return hidden, transfer(np.concatenate([across, down], axis=1))

    def outputs(self, inputs: Floats) -> Floats:
        return self.activations(inputs)[1]

    def gradients(self, inputs: Floats, wanted: Floats, derivative_offset: float) -> list[Floats]:
        """Of half the summed squared error, by back-propagation, with an offset added to every unit's derivative."""
        hidden, outputs = self.activations(inputs)
        output_deltas = (outputs - wanted) * (0.5 + derivative_offset - 0.5 * outputs**2)
        columns = self.horizontal.shape[1]
        across, down = output_deltas[:, :columns], output_deltas[:, columns:]
        hidden_deltas = np.concatenate([across @ self.horizontal[:-1].T, down @ self.vertical[:-1].T], axis=1)
        hidden_deltas *= 0.5 + derivative_offset - 0.5 * hidden**2
        layers = (inputs, hidden_deltas), (hidden[:, :HIDDEN_EACH], across), (hidden[:, HIDDEN_EACH:], down)
        return [np.concatenate([below.T @ deltas, deltas.sum(axis=0, keepdims=True)]) for below, deltas in layers]

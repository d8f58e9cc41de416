"""The paper's network behind the protocol of all models."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from gazefinder.errors import CalibrationError
from gazefinder.models.protocol import Estimate, Fit, Training
from gazefinder.models.xu.coding import Grid, normalise
from gazefinder.models.xu.network import Network
from gazefinder.models.xu.training import train
from gazefinder.values import Floats, Observation, Status

FOLDS = 4


@dataclass(frozen=True)
class XuModel:
    network: Network
    grid: Grid

    def predict(self, observation: Observation) -> Estimate | Status:
        if observation.eye_patches is None:
            return Status.NO_EYES
        outputs = self.network.outputs(normalise(observation.eye_patches))
        cells = self.grid.decode(outputs)
        # An unfamiliar eye gives low or scattered outputs, which share little with the one Gaussian that fits best.
        found, ideal = outputs[0] + 1, self.grid.encode(cells)[0] + 1
        overlap = float(np.minimum(found, ideal).sum() / np.maximum(found, ideal).sum())
        x, y = self.grid.to_fractions(cells)[0].tolist()
        return Estimate(x, y, overlap)

    def to_arrays(self) -> Mapping[str, Floats]:
        return self.network._asdict()


def load(arrays: Mapping[str, Floats], grid: Grid) -> XuModel:
    network = Network(**arrays)
    if [weights.shape for weights in network] != Network.shapes(*grid.size):
        raise ValueError("its weights do not fit its grid")
    return XuModel(network, grid)


def fit(training: Training, grid: Grid) -> Fit:
    """Learns the targets inside the grid's used area."""
    left, top, right, bottom = grid.used_fractions
    inside = np.all((training.targets >= (left, top)) & (training.targets <= (right, bottom)), axis=1)
    rows = np.flatnonzero(inside)
    groups, group_of_row = np.unique(training.groups[rows], return_inverse=True)
    if len(groups) < 2:
        raise CalibrationError("too few targets lie inside the used area of the grid; widen the 'area' setting")
    inputs = normalise(np.array([training.observations[row].eye_patches for row in rows.tolist()]))
    cells = grid.to_cells(training.targets[rows])
    left_out = np.full(training.targets.shape, np.nan)
    for fold in range(min(FOLDS, len(groups))):
        held = group_of_row % FOLDS == fold
        network = train(inputs[~held], cells[~held], grid)
        left_out[rows[held]] = grid.to_fractions(grid.decode(network.outputs(inputs[held])))
    return Fit(XuModel(train(inputs, cells, grid), grid), left_out)

"""What every gaze model takes and gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from gazefinder.values import Floats, Observation, Screen, Status


class Estimate(NamedTuple):
    """A point in fractions of the screen, and how far to trust it, from 0 to 1."""

    x: float
    y: float
    confidence: float


class Model(Protocol):
    def predict(self, observation: Observation) -> Estimate | Status:
        """The point for an `ok` observation, or the status that says why there is none."""

    def to_arrays(self) -> Mapping[str, NDArray[Any]]:
        """Numeric arrays from which the model's `load` builds it again."""


@runtime_checkable
class KnowsLids(Protocol):
    def sees_open_eyes(self, observation: Observation) -> bool:
        """Whether what the observer took for a blink is a look, far down the screen, that the calibration saw."""


@dataclass(frozen=True, slots=True, eq=False)
class Training:
    """Open-eyed observations with their targets, already corrected for the eye's lag."""

    observations: Sequence[Observation]
    targets: Floats
    """(n, 2)."""
    groups: NDArray[np.int64]
    """(n,): whole targets or stretches of time, numbered from 0. An honest test leaves out whole groups."""
    screen: Screen
    settings: Mapping[str, Any] = field(default_factory=dict)


class Fit(NamedTuple):
    model: Model
    left_out_points: Floats
    """(n, 2): each observation's estimate by a model that never saw its group; NaN where there is none."""

"""Which observer and model a profile uses."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from gazefinder.errors import InputError
from gazefinder.face.observer import FaceObserver
from gazefinder.models import default
from gazefinder.models.protocol import Fit, Model, Training
from gazefinder.values import Floats, Frame, Observer


@dataclass(frozen=True)
class Method:
    model: str = "default"
    finder: str = "landmarks"
    settings: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if (self.model, self.finder) != ("default", "landmarks"):
            raise InputError(f"there is no model {self.model!r} with a finder {self.finder!r}")


def start(method: Method, frames: Iterable[Frame]) -> tuple[Method, Iterable[Frame]]:
    return method, frames


def make_observer(method: Method) -> Observer:
    return FaceObserver()


def fit_model(method: Method, training: Training) -> Fit:
    return default.fit(training)


def load_model(method: Method, arrays: Mapping[str, Floats]) -> Model:
    return default.load(arrays)

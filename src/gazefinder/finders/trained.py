"""The finders that learn from pictures, and their files."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gazefinder import archive
from gazefinder.errors import InputError
from gazefinder.extras import require_extra
from gazefinder.files import data_folder, replace_atomically
from gazefinder.finders.labelled import Labelled
from gazefinder.finders.network import CODINGS, TRAINERS, NetworkFinder, train_network
from gazefinder.finders.svm import SvmFinder, train_svm

FORMAT_NAME, FORMAT_VERSION = "gazefinder finder", 1
MAX_FILE_BYTES = 2**20
TrainedFinder = NetworkFinder | SvmFinder
KINDS: dict[str, type[TrainedFinder]] = {"network": NetworkFinder, "svm": SvmFinder}


def check_training(name: str, coding: str, trainer: str) -> None:
    options = ("trainable finder", name, tuple(KINDS)), ("coding", coding, CODINGS), ("trainer", trainer, TRAINERS)
    for option, value, choices in options:
        if value not in choices:
            raise InputError(f"there is no {option} {value!r}; choose {' or '.join(choices)}")
    if name == "svm":
        require_extra("svm")


def train_finder(
    name: str, examples: Sequence[Labelled], coding: str = "separate", trainer: str = "scg", seed: int = 0
) -> tuple[TrainedFinder, str]:
    """A `network` or `svm` finder, and a summary of its training. The coding and the trainer are the network's."""
    check_training(name, coding, trainer)
    return train_svm(examples, seed) if name == "svm" else train_network(examples, coding, trainer, seed)


def finder_path(name: str, path: Path | None = None) -> Path:
    return path or data_folder() / "finders" / f"{name}.finder"


def check_replaceable(path: Path) -> None:
    if path.exists() and path.suffix != ".finder":
        raise InputError(f"{path} exists, and only a .finder file is replaced; choose another path")


def save_finder(finder: TrainedFinder, path: Path | None = None) -> Path:
    """Writes to `path`, or to where the finder is looked for by default."""
    name = next(name for name, kind in KINDS.items() if isinstance(finder, kind))
    check_replaceable(path := finder_path(name, path))
    path.parent.mkdir(parents=True, exist_ok=True)
    with replace_atomically(path, private=True) as file:
        file.write(archive.pack({"format": FORMAT_NAME, "version": FORMAT_VERSION, "method": name}, finder.to_arrays()))
    return path


def load_finder(name: str, path: Path | None = None) -> TrainedFinder:
    if not (file := finder_path(name, path)).is_file():
        problem = f"there is no trained finder at {path}" if path else f"the {name} finder is not trained"
        raise InputError(f"{problem}; train it with 'gazefinder train-finder --method {name} PICTURES'")
    try:
        if file.stat().st_size > MAX_FILE_BYTES:
            raise ValueError("it is too large")
        header, arrays = archive.unpack(file.read_bytes())
        if header["format"] != FORMAT_NAME:
            raise ValueError("it is another kind of file")
        if header["version"] > FORMAT_VERSION:
            raise InputError(f"{file} is from a newer gazefinder (format {header['version']}); upgrade to open it")
        if header["method"] != name:
            raise InputError(f"{file} holds a trained {header['method']!r}, not {name!r}")
        if not all((np.abs(array) < 1e6).all() for array in arrays.values()):
            raise ValueError("it holds an impossible weight")
        return KINDS[name].load(arrays)
    except archive.DAMAGE as error:
        raise InputError(f"{file} is damaged or is not a trained finder ({error})") from error

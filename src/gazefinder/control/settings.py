"""What the user can adjust, and the file that keeps it."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

from gazefinder.errors import InputError
from gazefinder.files import data_folder, replace_atomically

FORMAT_VERSION = 1
MAX_FILE_BYTES = 10_000
# No value within these limits leaves the bar out of reach.
RANGES = {"dwell_seconds": (0.4, 3.0), "button_scale": (0.8, 2.0), "target_px": (8, 96)}
WORDS = {
    "select_by": ("dwell", "blink", "switch"),
    "bar_edge": ("top", "bottom"),
    "switch_key": ("space", "enter", *(f"f{number}" for number in range(1, 21))),
}


@dataclass(frozen=True, slots=True)
class Settings:
    dwell_seconds: float = 0.7
    button_scale: float = 1.0
    target_px: float = 24
    """The smallest thing to click, in logical pixels. It decides how far to magnify."""
    select_by: str = "dwell"
    switch_key: str = "f8"
    bar_edge: str = "top"
    head_tuning: bool = False
    pointer_follows: bool = False

    def __post_init__(self) -> None:
        for field in fields(self):
            name, value = field.name, getattr(self, field.name)
            if name in RANGES:
                low, high = RANGES[name]
                fits, wanted = type(value) in (int, float) and low <= value <= high, f"a number from {low} to {high}"
            elif name in WORDS:
                fits, wanted = value in WORDS[name], f"one of {', '.join(WORDS[name])}"
            else:
                fits, wanted = isinstance(value, bool), "true or false"
            if not fits:
                raise InputError(f"{name} is {value!r:.40}; it must be {wanted}")


def settings_path() -> Path:
    return data_folder() / "control.json"


def load_settings(path: Path) -> Settings:
    """The saved settings, with defaults for those left out, or for all where there is no file yet."""
    try:
        with path.open("rb") as file:
            return _parse(file.read(MAX_FILE_BYTES + 1))
    except FileNotFoundError:
        return Settings()
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def save_settings(settings: Settings, path: Path) -> None:
    """A file that cannot be read may hold someone's work, so it is moved aside and not overwritten."""
    try:
        load_settings(path)
    except InputError:
        path.replace(path.with_name(f"{path.name}.unreadable"))
    path.parent.mkdir(parents=True, exist_ok=True)
    with replace_atomically(path) as file:
        file.write(json.dumps({"version": FORMAT_VERSION, **asdict(settings)}, indent=2).encode() + b"\n")


def _parse(content: bytes) -> Settings:
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"a settings file has at most {MAX_FILE_BYTES} bytes")
    try:
        values = json.loads(content, object_pairs_hook=_tidy)
    except (ValueError, RecursionError) as error:
        raise InputError(f"this is not valid JSON: {error}") from error
    if not isinstance(values, dict):
        raise InputError('the settings must stand in braces, such as {"dwell_seconds": 1.0}')
    version = values.pop("version", FORMAT_VERSION)
    if version != FORMAT_VERSION:
        raise InputError(f"its format version is {version!r:.40}, and this gazefinder reads version {FORMAT_VERSION}")
    names = [field.name for field in fields(Settings)]
    if unknown := [name for name in values if name not in names]:
        raise InputError(f"there is no setting {unknown[0]!r:.40}; the settings are {', '.join(names)}")
    return replace(Settings(), **values)


def _tidy(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for written_name, value in pairs:
        name = written_name.strip().lower()
        if name in values:
            raise InputError(f"{name!r:.40} is given twice")
        values[name] = _unquoted(value.strip().lower()) if isinstance(value, str) else value
    return values


def _unquoted(text: str) -> object:
    """People put numbers and true in quotes too."""
    with suppress(ValueError):
        return json.loads(text)
    return text

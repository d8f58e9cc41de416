"""Profiles on disk, by name or by path."""

import glob
import os
import re
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from gazefinder import __version__, archive
from gazefinder.calibration.methods import Method, load_model
from gazefinder.calibration.offsets import MAX_PAIRS, OffsetTable
from gazefinder.calibration.profile import Profile
from gazefinder.calibration.quality import Quality
from gazefinder.errors import InputError, ProfileError
from gazefinder.files import data_folder, replace_atomically
from gazefinder.values import Floats, Screen

FORMAT_NAME, FORMAT_VERSION = "gazefinder profile", 1
SUFFIX = ".profile"
NameOrPath = str | os.PathLike[str]


def profile_path(name_or_path: NameOrPath) -> Path:
    """A word with no dot or slash is a name in the user's data folder; anything else is a path."""
    if not isinstance(name_or_path, str) or re.search(r"[./\\]", name_or_path):
        return Path(name_or_path).expanduser()
    if not re.fullmatch(r"\w[\w -]{0,99}", name_or_path):
        raise InputError(f"{name_or_path!r} cannot name a profile; use up to 100 letters, digits, spaces, - and _")
    return data_folder() / "profiles" / f"{name_or_path}{SUFFIX}"


def previous_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.previous")


def list_profiles() -> list[str]:
    return sorted(path.stem for path in (data_folder() / "profiles").glob(f"*{SUFFIX}"))


def _existing_path(name_or_path: NameOrPath) -> Path:
    path = profile_path(name_or_path)
    if not path.is_file():
        raise ProfileError(f"there is no profile '{name_or_path}'; make one with 'gazefinder calibrate'")
    return path


def refuse_other_file(path: Path) -> None:
    """A slip in --profile must not cost the user a video or a table. A damaged profile still starts as one."""
    if path.exists() and path.suffix != SUFFIX:
        with path.open("rb") as file:
            start = file.read(200)
        if start and FORMAT_NAME.encode() not in start:
            raise ProfileError(f"{path} exists and is not a profile; choose another path")


def delete_profile(name_or_path: NameOrPath) -> None:
    """Deletes a profile with every copy of it, since they hold pictures of the eyes."""
    path = _existing_path(name_or_path)
    refuse_other_file(path)
    for copy in (*path.parent.glob(f".{glob.escape(path.name)}.*.partial"), previous_path(path), path):
        copy.unlink(missing_ok=True)


def save_profile(profile: Profile, name_or_path: NameOrPath) -> Path:
    """Writes the profile for its owner alone, and keeps the one that it replaces beside it."""
    path = profile_path(name_or_path)
    refuse_other_file(path)
    figures = asdict(profile.quality)
    arrays = {
        "misses": figures.pop("misses"),
        "offsets": profile.offsets.pairs,
        "evidence": np.frombuffer(profile.evidence, np.uint8),
        **{f"model/{name}": array for name, array in profile.model.to_arrays().items()},
    }
    header = {
        "format": FORMAT_NAME,
        "version": FORMAT_VERSION,
        "software": __version__,
        "created": profile.created,
        "screen": asdict(profile.screen),
        "frame_size_px": profile.frame_size_px,
        "method": {**vars(profile.method), "settings": dict(profile.method.settings)},
        "lag_seconds": profile.lag_seconds,
        "quality": figures,
    }
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with replace_atomically(path, private=True) as file:
        file.write(archive.pack(header, arrays))
        file.flush()
        if path.is_file():
            with replace_atomically(previous_path(path), private=True) as previous:
                previous.write(path.read_bytes())
    return path


def load_profile(name_or_path: NameOrPath) -> Profile:
    path = _existing_path(name_or_path)
    if path.stat().st_size > archive.MAX_UNPACKED_BYTES:
        raise ProfileError(f"{path} is not a profile: it is over {archive.MAX_UNPACKED_BYTES >> 20} MB")
    packed = path.read_bytes()
    try:
        header, arrays = archive.unpack(packed)
        if header["format"] != FORMAT_NAME:
            raise ValueError("it is another kind of file")
        if header["version"] > FORMAT_VERSION:
            raise ProfileError(f"{path} is from a newer gazefinder (format {header['version']}); upgrade to open it")
        return _build(header, arrays)
    except (*archive.DAMAGE, InputError) as error:
        remedy = f"; the one before it is {previous_path(path)}" if previous_path(path).exists() else ""
        raise ProfileError(f"{path} is damaged or is not a profile ({error}){remedy}") from error


def _build(header: dict[str, Any], arrays: dict[str, Floats]) -> Profile:
    method = Method(**header["method"])
    weights = {name.removeprefix("model/"): array for name, array in arrays.items() if name.startswith("model/")}
    figures: dict[str, Any] = {
        name: value if value is None else float(value) for name, value in header["quality"].items()
    }
    width_px, height_px = map(int, header["frame_size_px"])
    lag_seconds = float(header["lag_seconds"])
    archive.check_numbers(*weights.values(), arrays["offsets"], arrays["misses"])
    archive.check_numbers(figures["error_fraction"], figures["error_px"], lag_seconds, width_px, height_px)
    return Profile(
        Screen(**header["screen"]),
        (width_px, height_px),
        method,
        load_model(method, weights),
        Quality(**{**figures, "frames": int(figures["frames"]), "misses": arrays["misses"].reshape(-1, 4)}),
        lag_seconds,
        arrays["evidence"].tobytes(),
        OffsetTable(arrays["offsets"].reshape(-1, 4)[-MAX_PAIRS:].astype(float)),
        str(header["created"]),
    )

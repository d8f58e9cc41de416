"""From what a user names to a source of frames."""

import re
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from gazefinder.errors import InputError
from gazefinder.sources.frame_list import FRAME_LIST_SUFFIXES, FrameListSource
from gazefinder.sources.pictures import PictureSource, is_picture
from gazefinder.sources.source import IterableSource, Source
from gazefinder.values import Frame

SourceSpec: TypeAlias = int | str | PathLike[str] | Source | Iterable[Frame]

SIMULATED = "simulated"
_CAMERA_INDEX = re.compile(r"(?:/dev/video)?([0-9]{1,4})")
_FILE_NAME = re.compile(r"[/\\]|\.[A-Za-z0-9]{2,4}$")


def open_source(spec: SourceSpec, *, need_targets: bool = False) -> Source:
    """Open a camera by index or name, a video, a picture, a frame list, "simulated", or the caller's own frames.

    With `need_targets`, a source that cannot say where the person looked is refused.
    """
    if isinstance(spec, Source):
        return spec
    if not isinstance(spec, int | str | PathLike):
        return IterableSource(spec)
    if spec == SIMULATED:
        from gazefinder.sources.simulated import default_source

        return default_source()
    camera = camera_named_by(spec)
    path = Path(str(spec) if isinstance(spec, int) else spec)
    if camera is None:
        if not path.is_file():
            problem = "is not a file; name a video, a picture or a frame list" if path.exists() else "does not exist"
            raise InputError(f"{path} {problem}")
        if path.suffix.lower() in FRAME_LIST_SUFFIXES:
            return FrameListSource(path, need_targets=need_targets)
    if need_targets:
        raise InputError(f"{spec} has no targets; name a frame list: a CSV with the columns file, x and y")
    if camera is not None:
        from gazefinder.sources.camera import CameraSource

        return CameraSource(camera)
    if is_picture(path):
        return PictureSource(path)
    from gazefinder.sources.video import VideoSource

    return VideoSource(path)


def camera_named_by(spec: int | str | PathLike[str]) -> int | str | None:
    """A camera's index or name, or None where `spec` means a file or the simulated user."""
    if not isinstance(spec, str):
        return spec if isinstance(spec, int) else None
    if match := _CAMERA_INDEX.fullmatch(spec):
        return int(match[1])
    return None if spec == SIMULATED or _FILE_NAME.search(spec) or Path(spec).exists() else spec

"""What every source of frames has in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sized
from os import PathLike
from pathlib import Path
from typing import Self

from gazefinder.errors import InputError
from gazefinder.values import Frame


def refuse_overwriting(output: str | PathLike[str], inputs: Iterable[Path]) -> None:
    """Stop if writing to `output` would destroy one of the inputs."""
    if Path(output).is_file() and any(file.exists() and file.samefile(output) for file in inputs):
        raise InputError(f"{output} is an input; write to another file")


class Source(ABC):
    """Frames in order. Use it in a `with` block, and iterate over it."""

    frame_count: int | None = None
    """How many frames to expect, for showing progress, where that is known."""
    is_live: bool = False
    """Whether frames come at their own pace, stamped with `time.perf_counter`."""

    @abstractmethod
    def __iter__(self) -> Iterator[Frame]: ...

    def close(self) -> None:  # noqa: B027
        """Let go of the camera or the files."""

    def files(self) -> Iterable[Path]:
        """The files that this source reads."""
        return ()

    def refuse_overwriting(self, output: str | PathLike[str]) -> None:
        """Stop if writing to `output` would destroy one of this source's own files."""
        if Path(output).exists():
            refuse_overwriting(output, self.files())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class IterableSource(Source):
    """Frames that the caller already has, or makes."""

    def __init__(self, frames: Iterable[Frame]) -> None:
        self._frames = frames
        self.frame_count = len(frames) if isinstance(frames, Sized) else None

    def __iter__(self) -> Iterator[Frame]:
        for frame in self._frames:
            if not isinstance(frame, Frame):
                raise InputError(
                    f"a source gave a {type(frame).__name__}; wrap each picture as Frame(image, t_seconds)"
                )
            yield frame

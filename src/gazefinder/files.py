"""Where the user's files live, and writing them so that a failure never leaves half of one."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from platformdirs import user_data_path


def data_folder() -> Path:
    """The user's data folder for gazefinder, or the one that GAZEFINDER_HOME names."""
    return Path(os.environ.get("GAZEFINDER_HOME") or user_data_path("gazefinder", appauthor=False))


@contextmanager
def replace_atomically(path: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole and on disk. A private one is for its owner alone."""
    path = path.resolve()
    if path.exists() and not path.is_file():  # A device or a pipe must be written to, not replaced.
        with path.open("wb") as stream:
            yield stream
        return
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if private else 0o666)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        if error.errno and error.filename in (None, str(partial), partial):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
    finally:
        partial.unlink(missing_ok=True)

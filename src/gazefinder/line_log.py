"""Files that grow a line at a time and survive a kill, a power cut or a full disk."""

import os
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gazefinder.tables import read_lines

SYNC_SECONDS = 0.5


class LineLog:
    """A new file. Each line goes to the system at once, and a thread has the disk keep it within half a second."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file = path.open("xb", buffering=0)
        self._whole_bytes = 0
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._sync_error: OSError | None = None
        self._syncer = threading.Thread(target=self._keep_syncing, name="sync", daemon=True)
        self._syncer.start()

    def append(self, line: str) -> None:
        """Add all of a line, with its ending, or none of it. Any thread may call this."""
        data = line.encode()
        with self._lock:
            try:
                if self._sync_error:
                    raise self._sync_error
                written = 0
                while written < len(data):
                    written += self._file.write(data[written:])
            except OSError as error:
                with suppress(OSError):
                    self._file.seek(self._whole_bytes)
                    self._file.truncate()
                raise OSError(error.errno, error.strerror, str(self._path)) from error
            self._whole_bytes += written

    def close(self) -> None:
        if not self._closing.is_set():
            self._closing.set()
            self._syncer.join()
            with self._file:
                os.fsync(self._file.fileno())

    def _keep_syncing(self) -> None:
        synced_bytes = 0
        while not self._closing.wait(SYNC_SECONDS):
            if synced_bytes != self._whole_bytes:
                synced_bytes = self._whole_bytes
                try:
                    os.fsync(self._file.fileno())
                except OSError as error:
                    self._sync_error = error


def read_whole_lines(path: Path) -> Iterator[str]:
    """A log's lines, without a last one that a power cut left unfinished."""
    return (line for line in read_lines(path) if line.endswith(("\n", "\r")))

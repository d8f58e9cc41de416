"""What every kind of stream takes, and the limits that they share."""

import asyncio
import logging
import os
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from gazefinder.errors import SetupError
from gazefinder.events.analysis import Event
from gazefinder.events.movements import Fixation
from gazefinder.events.regions import Region
from gazefinder.values import GazeSample

LOOPBACK = "127.0.0.1"
MAX_CLIENTS = 64
MAX_BACKLOG_BYTES = 128 * 1024
"""A client with this much waiting for it misses samples until it catches up."""

log = logging.getLogger("gazefinder.streams")


@dataclass(frozen=True, slots=True)
class Update:
    """One sample, numbered from 1, with what is known at its time."""

    number: int
    sample: GazeSample
    fixation: Fixation | None = None
    events: Sequence[Event] = ()
    attention: Region | None = None
    is_calibrated: bool = True


class Outlet(Protocol):
    """Lives on the server's event loop, and never waits for a client."""

    def send(self, update: Update) -> None: ...

    def mark(self, text: str, t_seconds: float) -> None: ...

    async def close(self) -> None: ...


def listen(port: int, option: str) -> socket.socket:
    """A socket on loopback. Port 0 is any free one."""
    try:
        listener = socket.create_server((LOOPBACK, port), backlog=2 * MAX_CLIENTS)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise SetupError(f"cannot listen on {LOOPBACK}:{port} ({cause}); choose another {option}") from error
    # Connections inherit these. The system would otherwise hold back short lines, and keep megabytes for each.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, MAX_BACKLOG_BYTES // 2)
    return listener


def has_room(transport: asyncio.WriteTransport) -> bool:
    return not transport.is_closing() and transport.get_write_buffer_size() < MAX_BACKLOG_BYTES


class Seats:
    """The connections of one port. When it is full, one that has never spoken gives way to a new one."""

    def __init__(self) -> None:
        self._has_spoken: dict[asyncio.WriteTransport, bool] = {}

    def take(self, transport: asyncio.WriteTransport) -> bool:
        """Whether the connection may stay. One that may not is closed."""
        self._has_spoken = {other: spoke for other, spoke in self._has_spoken.items() if not other.is_closing()}
        self._has_spoken[transport] = False
        if len(self._has_spoken) > MAX_CLIENTS:
            next(other for other, spoke in self._has_spoken.items() if not spoke).abort()
        return not transport.is_closing()

    def confirm(self, transport: asyncio.WriteTransport) -> None:
        self._has_spoken[transport] = True

    def clear(self) -> None:
        for transport in self._has_spoken:
            transport.abort()

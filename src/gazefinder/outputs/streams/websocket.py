"""Gaze and its events as JSON over a WebSocket, for the web pages that the user allows."""

import asyncio
import json
import logging
import re
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from typing import Any, cast

from websockets.asyncio.server import ServerConnection, broadcast, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from gazefinder import __version__
from gazefinder.errors import InputError
from gazefinder.events.analysis import Event, event_fields
from gazefinder.outputs.gaze_file import json_line
from gazefinder.outputs.streams.outlet import MAX_BACKLOG_BYTES, MAX_CLIENTS, Seats, Update, has_room, listen, log
from gazefinder.values import Screen, Status

FORMAT_VERSION = 1
# Clients have nothing to send but the handshake and pings.
FIRST_INCOMING_BYTES, INCOMING_BYTES_PER_SECOND = 32 * 1024, 1024
MAX_REPORTED_ORIGINS = 20

_ORIGIN = re.compile(r"([a-z][a-z0-9+.-]*)://([a-z0-9._-]+|\[[0-9a-f:]+\])(:\d{1,5})?/?")
_USUAL_PORTS = {"http": ":80", "https": ":443"}
# The library logs a traceback for every client that garbles its handshake.
_LIBRARY_LOG = logging.Logger("websockets", logging.CRITICAL)


def parse_origin(text: str) -> str:
    """An origin as a browser sends it. `null` is none: any page can take that one by putting itself in a sandbox."""
    match = _ORIGIN.fullmatch(text.strip().lower())
    if not match or match[1] == "file":
        raise InputError(
            f"{text!r} is not an origin; write a scheme, a host and a port with no path, such as http://localhost:8000"
        )
    scheme, host, port = match.groups("")
    return f"{scheme}://{host}{'' if port == _USUAL_PORTS.get(scheme) else port}"


class _BoundedConnection(ServerConnection):
    """Counts as a client before its handshake, and is dropped if it floods the port."""

    def __init__(self, seats: Seats, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._seats = seats
        self._allowance_bytes, self._allowance_seconds = float(FIRST_INCOMING_BYTES), time.perf_counter()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._seats.take(cast(asyncio.Transport, transport))

    def data_received(self, data: bytes) -> None:
        earned_bytes = (time.perf_counter() - self._allowance_seconds) * INCOMING_BYTES_PER_SECOND
        self._allowance_bytes = min(self._allowance_bytes + earned_bytes, FIRST_INCOMING_BYTES) - len(data)
        self._allowance_seconds = time.perf_counter()
        if self._allowance_bytes < 0:
            self.transport.abort()
        else:
            super().data_received(data)


class WebSocketOutlet:
    """Programs other than browsers send no origin, and are let in as they are on the Open Gaze port."""

    def __init__(self, screen: Callable[[], Screen], origins: Iterable[str]) -> None:
        self._screen = screen
        self._origins, self._reported = {parse_origin(origin) for origin in origins}, set[str]()
        self._seats, self._connections = Seats(), set[ServerConnection]()

    async def open(self, port: int) -> int:
        """Listen, and give the port."""
        listener = listen(port, "--websocket-port")
        self._server = await serve(
            self._serve,
            sock=listener,
            backlog=MAX_CLIENTS,
            process_request=self._check_origin,
            create_connection=cast(type[ServerConnection], partial(_BoundedConnection, self._seats)),
            compression=None,
            close_timeout=0.5,
            max_size=FIRST_INCOMING_BYTES,
            write_limit=MAX_BACKLOG_BYTES,
            logger=_LIBRARY_LOG,
        )
        return int(listener.getsockname()[1])

    def send(self, update: Update) -> None:
        if not self._connections:
            return
        fields = json.loads(json_line(update.sample))
        if not update.is_calibrated and update.sample.status == Status.NO_EYES:
            fields["status"] = "not_calibrated"
        attention = update.attention.name if update.attention else None
        self._broadcast({"type": "sample", "number": update.number, **fields, "attention": attention})
        self.announce(update.events)

    def announce(self, events: Iterable[Event]) -> None:
        for event in events:
            self._broadcast(event_fields(event))

    def mark(self, text: str, t_seconds: float) -> None:
        self._broadcast({"type": "marker", "t": round(t_seconds, 6), "text": text})

    async def close(self) -> None:
        self._server.close()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._server.wait_closed(), 1)
        self._seats.clear()

    def _broadcast(self, message: dict[str, Any]) -> None:
        broadcast(
            [connection for connection in self._connections if has_room(connection.transport)], json.dumps(message)
        )

    def _check_origin(self, connection: ServerConnection, request: Request) -> Response | None:
        for origin in request.headers.get_all("Origin"):
            if origin not in self._origins:
                if origin not in self._reported and len(self._reported) < MAX_REPORTED_ORIGINS:
                    self._reported.add(origin)
                    log.warning("Refused a web page from %r, which no --allow-origin names.", origin[:200])
                return connection.respond(HTTPStatus.FORBIDDEN, "This origin is not allowed.\n")
        return None

    async def _serve(self, connection: ServerConnection) -> None:
        self._seats.confirm(connection.transport)
        hello = {"type": "hello", "format": FORMAT_VERSION, "software": __version__}
        broadcast([connection], json.dumps(hello | {"screen_px": self._screen().size_px}))
        self._connections.add(connection)
        try:
            with suppress(ConnectionClosed):
                async for _ in connection:
                    pass
        finally:
            self._connections.discard(connection)

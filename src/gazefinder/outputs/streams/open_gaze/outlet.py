"""The Open Gaze port: connections, their lines and their limits."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from gazefinder.outputs.streams.calibrating import CalibratingTracker
from gazefinder.outputs.streams.open_gaze.calibration import ClientCalibration
from gazefinder.outputs.streams.open_gaze.records import RecordMaker
from gazefinder.outputs.streams.open_gaze.session import Session
from gazefinder.outputs.streams.open_gaze.wire import MAX_LINE_BYTES, format_line, format_message, parse_command
from gazefinder.outputs.streams.outlet import MAX_BACKLOG_BYTES, MAX_CLIENTS, Seats, Update, has_room, listen
from gazefinder.values import Screen

SECONDS_BETWEEN_LINES = 0.002
"""So that a client that floods the port takes no time from the others."""
PYGAZE_GROUPS = (
    *("COUNTER", "CURSOR", "EYE_LEFT", "EYE_RIGHT", "POG_BEST", "POG_FIX", "POG_LEFT", "POG_RIGHT"),
    *("PUPIL_LEFT", "PUPIL_RIGHT", "TIME", "TIME_TICK", "USER_DATA"),
)
IDLE_PYGAZE = {frozenset(PYGAZE_GROUPS[:count]) for count in range(3, len(PYGAZE_GROUPS) + 1)}
"""It is known by the groups that it has turned on so far, in this order."""
NUDGE = format_message("ACK", "IDLE", {})
"""PyGaze can send only just after it has received. In silence, its commands wait until its calibration times out."""


class OpenGazeOutlet:
    def __init__(
        self, screen: Callable[[], Screen], tracker: CalibratingTracker | None, on_marker: Callable[[str], None]
    ) -> None:
        self._screen, self._tracker, self._on_marker = screen, tracker, on_marker
        self._records, self._seats = RecordMaker(), Seats()
        self._sessions: dict[asyncio.WriteTransport, Session] = {}
        self._fitter = ThreadPoolExecutor(1, "fitter")

    async def open(self, port: int) -> int:
        """Listen, and give the port."""
        listener = listen(port, "--port")
        self._server = await asyncio.start_server(self._serve, sock=listener, limit=MAX_LINE_BYTES, backlog=MAX_CLIENTS)
        return int(listener.getsockname()[1])

    def send(self, update: Update) -> None:
        groups = self._records.groups(update)
        lines: dict[frozenset[str], bytes] = {}
        for transport, session in self._sessions.items():
            wanted = session.groups
            if "DATA" in wanted and has_room(transport):
                if wanted not in lines:
                    lines[wanted] = format_line("REC", "".join(groups[name] for name in groups if name in wanted))
                transport.write(lines[wanted])
            elif wanted in IDLE_PYGAZE and has_room(transport):
                transport.write(NUDGE)

    def mark(self, text: str, t_seconds: float) -> None:
        """Markers start here, so they are in the records already."""

    async def close(self) -> None:
        self._server.close()
        self._seats.clear()
        self._fitter.shutdown(wait=False, cancel_futures=True)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        transport = writer.transport
        if not self._seats.take(transport):
            return
        transport.set_write_buffer_limits(MAX_BACKLOG_BYTES)
        calibration = ClientCalibration(self._tracker, writer.write, self._fitter)
        session = Session(calibration, self._screen(), self._tracker, self._records.markers, self._on_marker)
        try:
            with suppress(OSError, asyncio.IncompleteReadError, asyncio.LimitOverrunError, asyncio.CancelledError):
                await self._converse(reader, writer, session)
        finally:
            calibration.stop()
            self._sessions.pop(transport, None)
            transport.abort()

    async def _converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, session: Session) -> None:
        transport = writer.transport
        while not transport.is_closing():
            line = await reader.readuntil(b"\n")
            if command := parse_command(line):
                self._seats.confirm(transport)
                self._sessions[transport] = session
                writer.write(session.answer(command))
            elif line.strip():
                if transport not in self._sessions:
                    # A web page can make a browser send commands here, but only after a request line of its own.
                    return
                writer.write(format_message("NACK", "UNREADABLE", {}))
            await writer.drain()
            await asyncio.sleep(SECONDS_BETWEEN_LINES)

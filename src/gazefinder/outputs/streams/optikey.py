"""Points for OptiKey, in the datagrams of the ITU Gaze Tracker that it listens for."""

import socket
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta

from gazefinder.outputs.streams.outlet import LOOPBACK, Update
from gazefinder.values import Screen


class OptiKeyOutlet:
    """Sends nothing while there is no point, so that OptiKey's dwell stops."""

    def __init__(self, screen: Callable[[], Screen], port: int) -> None:
        self._screen, self._port = screen, port
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        self._latest_px = (0, 0)

    def send(self, update: Update) -> None:
        if not (point := update.sample.point):
            return
        x_px, y_px = (round(px) for px in self._screen().to_px(point).tolist())
        while (x_px, y_px) in (self._latest_px, (0, 0)):  # OptiKey takes either to mean that the eyes are lost.
            x_px += 1
        self._latest_px = x_px, y_px
        captured = datetime.now() - timedelta(seconds=time.perf_counter() - update.sample.t_seconds)
        local_ms = (captured - datetime.min) // timedelta(milliseconds=1)
        with suppress(OSError):  # OptiKey may not be running yet.
            self._socket.sendto(f"STREAM_DATA {local_ms} {x_px} {y_px}".encode(), (LOOPBACK, self._port))

    def mark(self, text: str, t_seconds: float) -> None:
        """OptiKey takes no markers."""

    async def close(self) -> None:
        self._socket.close()

"""One stream of samples, sent to every kind of client at once."""

import asyncio
import math
import threading
import time
from collections.abc import Coroutine, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from gazefinder.errors import InputError
from gazefinder.events.analysis import EventDetector
from gazefinder.events.attention import Attention
from gazefinder.events.regions import Region
from gazefinder.events.smoothing import Smoother
from gazefinder.events.visits import DWELL_SECONDS
from gazefinder.outputs.streams.calibrating import CalibratingTracker
from gazefinder.outputs.streams.lsl import LslOutlet
from gazefinder.outputs.streams.open_gaze.outlet import OpenGazeOutlet
from gazefinder.outputs.streams.optikey import OptiKeyOutlet
from gazefinder.outputs.streams.outlet import Outlet, Update
from gazefinder.outputs.streams.websocket import WebSocketOutlet
from gazefinder.values import GazeSample, Screen


@dataclass(frozen=True, kw_only=True)
class Streams:
    """Which streams to offer. None turns one off, and port 0 listens on any free port."""

    open_gaze_port: int | None = 4242
    websocket_port: int | None = None
    origins: Sequence[str] = ()
    """Of the web pages that may read the WebSocket."""
    lsl_name: str | None = None
    lsl_on_network: bool = False
    optikey_port: int | None = None
    smoothing: bool = True
    """Of the points alone: events are timed better without it."""


class GazeServer:
    """Inside a `with` block, sends the samples that it is given, and their events, to all clients.

    Open Gaze clients can calibrate only where the samples come from `tracker`.
    """

    def __init__(
        self,
        screen: Screen,
        streams: Streams | None = None,
        regions: Sequence[Region] = (),
        tracker: CalibratingTracker | None = None,
        *,
        dwell_seconds: float = DWELL_SECONDS,
    ) -> None:
        if bound := next((region for region in regions if region.stimulus), None):
            raise InputError(f"the region {bound.name!r} belongs to a stimulus, and a live stream shows none")
        self.streams = streams or Streams()
        """Once open, with the ports that are really in use."""
        self._screen, self._tracker = screen, tracker
        self._detector = EventDetector(screen, regions, dwell_seconds=dwell_seconds)
        self._attention = Attention(regions)
        self._outlets: list[Outlet] = []
        self._websocket: WebSocketOutlet | None = None
        self._smoother = Smoother() if self.streams.smoothing else None
        self._count = 0

    def __enter__(self) -> Self:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="streams", daemon=True)
        self._thread.start()
        try:
            self._wait_for(self._open())
        except BaseException:
            self.__exit__()
            raise
        return self

    def publish(self, sample: GazeSample) -> None:
        """Send an unsmoothed sample, whose time is that of `time.perf_counter`. It never waits for a client."""
        if not math.isfinite(sample.t_seconds):
            raise InputError("a sample with no time cannot be streamed")
        self._count += 1
        events = self._detector.update(sample)
        fixation, attention = self._detector.movements.fixation, self._attention.update(sample)
        sample = self._smoother.smooth(sample) if self._smoother else sample
        is_calibrated = self._tracker is None or self._tracker.profile is not None
        # Waiting leaves the interpreter to the sending thread, which would otherwise queue for it after every write.
        self._wait_for(self._send(Update(self._count, sample, fixation, events, attention, is_calibrated)))

    def __exit__(self, *_: object) -> None:
        self._wait_for(self._close())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _wait_for(self, work: Coroutine[Any, Any, None]) -> None:
        asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def _present_screen(self) -> Screen:
        """A client's calibration may name another."""
        return self._tracker.screen if self._tracker else self._screen

    async def _open(self) -> None:
        wanted = self.streams
        if wanted.open_gaze_port is not None:
            open_gaze = OpenGazeOutlet(self._present_screen, self._tracker, self._mark)
            self.streams = replace(self.streams, open_gaze_port=await open_gaze.open(wanted.open_gaze_port))
            self._outlets.append(open_gaze)
        if wanted.websocket_port is not None:
            self._websocket = websocket = WebSocketOutlet(self._present_screen, wanted.origins)
            self.streams = replace(self.streams, websocket_port=await websocket.open(wanted.websocket_port))
            self._outlets.append(websocket)
        if wanted.optikey_port is not None:
            self._outlets.append(OptiKeyOutlet(self._present_screen, wanted.optikey_port))
        if wanted.lsl_name is not None:
            self._outlets.append(LslOutlet(wanted.lsl_name, on_network=wanted.lsl_on_network))

    async def _send(self, update: Update) -> None:
        for outlet in self._outlets:
            outlet.send(update)

    def _mark(self, text: str) -> None:
        t_seconds = time.perf_counter()
        for outlet in self._outlets:
            outlet.mark(text, t_seconds)

    async def _close(self) -> None:
        if self._websocket:
            self._websocket.announce(self._detector.finish())
        while self._outlets:
            await self._outlets.pop().close()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)

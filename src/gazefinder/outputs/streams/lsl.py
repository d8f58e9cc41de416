"""Gaze and markers on Lab Streaming Layer."""

import math
import platform
import time

from gazefinder import __version__
from gazefinder.extras import require_extra
from gazefinder.outputs.streams.outlet import Update

CHANNELS = (("x", "ScreenX"), ("y", "ScreenY"), ("confidence", "Confidence"))
BACKLOG_SECONDS = 60
THIS_MACHINE_ONLY = """
[ports]
IPv6 = disable
[multicast]
ResolveScope = machine
ListenAddress = 127.0.0.1
[log]
level = -2
"""


class LslOutlet:
    """Announces itself to this machine alone, unless `on_network` leaves that to the user's own lsl_api.cfg.

    The library reads its settings once, so in a program that has used it already, those stand. It has no setting that
    keeps its data ports to loopback.
    """

    def __init__(self, name: str, *, on_network: bool = False) -> None:
        require_extra("lsl")
        import pylsl

        if not on_network:
            pylsl.set_config_content(THIS_MACHINE_ONLY)
        source_id = f"{name}@{platform.node()}"
        # A webcam's rate sags in dim light, and a nominal rate would have recorders space the samples evenly.
        info = pylsl.StreamInfo(name, "Gaze", len(CHANNELS), pylsl.IRREGULAR_RATE, pylsl.cf_float32, source_id)
        channels = info.desc().append_child("channels")
        for label, kind in CHANNELS:
            channel = channels.append_child("channel")
            for key, value in {"label": label, "eye": "both", "type": kind, "unit": "normalized"}.items():
                channel.append_child_value(key, value)
        info.desc().append_child("acquisition").append_child_value("model", f"gazefinder {__version__}")
        marker_info = pylsl.StreamInfo(
            f"{name}-markers", "Markers", 1, pylsl.IRREGULAR_RATE, pylsl.cf_string, f"markers-{source_id}"
        )
        # Gaze comes last: on loopback, the search of a reader older than liblsl 1.18 reaches only the newest stream.
        self._markers, self._gaze = (
            pylsl.StreamOutlet(stream, max_buffered=BACKLOG_SECONDS) for stream in (marker_info, info)
        )
        self._clock = pylsl.local_clock

    def send(self, update: Update) -> None:
        sample = update.sample
        x, y = sample.point or (math.nan, math.nan)
        self._gaze.push_sample([x, y, sample.confidence], self._lsl_seconds(sample.t_seconds))

    def mark(self, text: str, t_seconds: float) -> None:
        self._markers.push_sample([text], self._lsl_seconds(t_seconds))

    async def close(self) -> None:
        del self._gaze, self._markers

    def _lsl_seconds(self, t_seconds: float) -> float:
        return float(t_seconds + self._clock() - time.perf_counter())

"""The fields of Open Gaze data records, in the groups that a client can turn on."""

import time
from collections import deque

from gazefinder.events.movements import Blink, Fixation
from gazefinder.outputs.streams.open_gaze.wire import Fields, format_fields
from gazefinder.outputs.streams.outlet import Update
from gazefinder.values import Point, Status

TICKS_PER_SECOND = 10**9
MAX_WAITING_MARKERS = 256
NO_MARKER = "0"

_ABSENT_SENSORS = {
    "PUPIL_LEFT": "LPCX LPCY LPD LPS LPV",
    "PUPIL_RIGHT": "RPCX RPCY RPD RPS RPV",
    "EYE_LEFT": "LEYEX LEYEY LEYEZ LPUPILD LPUPILV",
    "EYE_RIGHT": "REYEX REYEY REYEZ RPUPILD RPUPILV",
    "CURSOR": "CX CY CS",
    "KB": "KB KBS",
    "PUPILMM": "LPMM LPMMV RPMM RPMMV",
    "DIAL": "DIAL DIALV",
    "GSR": "GSR GSRV",
    "HR": "HR HRV",
    "HR_PULSE": "HRP",
    "HR_IBI": "HRIBI",
    "TTL": "TTL0 TTL1 TTLV",
    "PIX": "PIXX PIXY PIXS PIXV",
}
_ZEROS = {group: format_fields(dict.fromkeys(names.split(), 0)) for group, names in _ABSENT_SENSORS.items()}


def point_fields(form: str, point: Point | None) -> Fields:
    """A point's X, Y and valid flag, under names such as those of "BPOG{}"."""
    x, y = point or (0, 0)
    return {form.format("X"): float(x), form.format("Y"): float(y), form.format("V"): point is not None}


class Markers:
    """The USER field. Each marker is in at least one record, however quickly the next follows it."""

    def __init__(self) -> None:
        self.standing = NO_MARKER
        self._waiting: deque[str] = deque()

    def add(self, text: str, *, once: bool) -> bool:
        """Whether there was room."""
        if len(self._waiting) >= MAX_WAITING_MARKERS:
            return False
        self._waiting.append(text)
        self.standing = NO_MARKER if once else text
        return True

    def for_next_record(self) -> str:
        return self._waiting.popleft() if self._waiting else self.standing


class RecordMaker:
    """Keeps the counts that run through the records. TIME counts from its making."""

    def __init__(self) -> None:
        self.markers = Markers()
        self._zero_seconds = time.perf_counter()
        self._fixation = Fixation(self._zero_seconds, self._zero_seconds, 0.0, 0.0)
        self._fixation_count = self._blink_count = 0
        self._was_blinking = False
        self._blink_seconds = 0.0
        self._recent_blinks_seconds: deque[float] = deque()

    def groups(self, update: Update) -> dict[str, str]:
        """The attributes of each group, in the order of a record."""
        t_seconds, point = update.sample.t_seconds, update.sample.point
        measured: dict[str, Fields] = {
            "COUNTER": {"CNT": update.number},
            "TIME": {"TIME": float(t_seconds - self._zero_seconds)},
            "TIME_TICK": {"TIME_TICK": round(t_seconds * TICKS_PER_SECOND)},
            "POG_FIX": self._fixation_fields(update),
            "POG_LEFT": point_fields("LPOG{}", point),
            "POG_RIGHT": point_fields("RPOG{}", point),
            "POG_BEST": point_fields("BPOG{}", point),
            "POG_AAC": point_fields("APOG{}", point),
            "BLINK": self._blink_fields(update),
        }
        user = format_fields({"USER": self.markers.for_next_record()}, keep_spaces=True)
        return {group: format_fields(fields) for group, fields in measured.items()} | _ZEROS | {"USER_DATA": user}

    def _fixation_fields(self, update: Update) -> Fields:
        if update.fixation:
            self._fixation_count += update.fixation.start_seconds != self._fixation.start_seconds
            self._fixation = update.fixation
        fixation, point = self._fixation, update.sample.point
        # PsychoPy takes this as the gaze position even when it is not valid, so it must never fly to a corner.
        x, y = point if point and not update.fixation else (fixation.x, fixation.y)
        return {
            "FPOGX": float(x),
            "FPOGY": float(y),
            "FPOGS": float(fixation.start_seconds - self._zero_seconds),
            "FPOGD": float(fixation.duration_seconds),
            "FPOGID": self._fixation_count,
            "FPOGV": bool(update.fixation and point),
        }

    def _blink_fields(self, update: Update) -> Fields:
        t_seconds, is_blinking = update.sample.t_seconds, update.sample.status == Status.BLINK
        if is_blinking and not self._was_blinking:
            self._blink_count += 1
            self._recent_blinks_seconds.append(t_seconds)
        self._was_blinking = is_blinking
        while self._recent_blinks_seconds and t_seconds - self._recent_blinks_seconds[0] > 60:
            self._recent_blinks_seconds.popleft()
        for event in update.events:
            if isinstance(event, Blink):
                self._blink_seconds = float(event.duration_seconds)
        blink_id = self._blink_count if is_blinking else 0
        return {"BKID": blink_id, "BKDUR": self._blink_seconds, "BKPMIN": len(self._recent_blinks_seconds)}

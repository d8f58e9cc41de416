"""The answers to one client's commands."""

from collections.abc import Callable

from gazefinder import __version__
from gazefinder.errors import InputError
from gazefinder.outputs.streams.calibrating import CalibratingTracker
from gazefinder.outputs.streams.open_gaze.calibration import DEFAULT_POINTS, MAX_POINTS, ClientCalibration
from gazefinder.outputs.streams.open_gaze.records import TICKS_PER_SECOND, Markers
from gazefinder.outputs.streams.open_gaze.wire import Command, Fields, format_message
from gazefinder.values import Screen

ENABLE = "ENABLE_SEND_"
MAX_GROUPS = 64
MAX_MARKER_CHARACTERS = 1000
MAX_PHASE_SECONDS = 30
FIXED_ANSWERS: dict[str, Fields] = {
    "TIME_TICK_FREQUENCY": {"FREQ": TICKS_PER_SECOND},
    "PRODUCT_ID": {"VALUE": "gazefinder", "BUS": "USB2", "RATE": 30},
    "SERIAL_ID": {"VALUE": __version__},
    "COMPANY_ID": {"VALUE": "gazefinder"},
    "API_ID": {"VALUE": "2.4"},
    "TRACKER_ID": {"ACTIVE_ID": 1, "MAX_ID": 1, "SEARCH": "NONE"},
    "TRACKER_DISPLAY": {"STATE": 0},
    "MARKER_PIX": {"VALUE": 0, "STATE": 0},
    "AAC_FILTER": {"VALUE": 1},
}


class Session:
    """What a client has turned on and set. Only markers and a finished calibration reach beyond it."""

    def __init__(
        self,
        calibration: ClientCalibration,
        screen: Screen,
        tracker: CalibratingTracker | None,
        markers: Markers,
        on_marker: Callable[[str], None],
    ) -> None:
        self.groups: frozenset[str] = frozenset()
        self._calibration, self._tracker, self._markers, self._on_marker = calibration, tracker, markers, on_marker
        self._area_px = {"X": 0, "Y": 0, "WIDTH": screen.width_px, "HEIGHT": screen.height_px}

    def answer(self, command: Command) -> bytes:
        try:
            if command.is_set:
                self._set(command)
            return format_message("ACK", command.id, self._get(command))
        except InputError as error:
            return format_message("NACK", command.id, {"ERROR": str(error).replace(" ", "_")})

    def _set(self, command: Command) -> None:
        calibration = self._calibration
        match command.id:
            case name if name.startswith(ENABLE):
                group = {name.removeprefix(ENABLE)}
                groups = self.groups | group if _state(command) else self.groups - group
                if len(groups) > MAX_GROUPS:
                    raise InputError("too many groups are on")
                self.groups = groups
            case "USER_DATA":
                self._add_marker(command.values.get("VALUE", ""), once=command.values.get("DUR", "").strip() == "1")
            case "SCREEN_SIZE":
                self._area_px = {
                    name: round(_number(command, name, -100_000 if name in ("X", "Y") else 10, 100_000))
                    for name in self._area_px
                }
            case "CALIBRATE_DELAY":
                calibration.delay_seconds = _number(command, "VALUE", 0, MAX_PHASE_SECONDS)
            case "CALIBRATE_TIMEOUT":
                calibration.hold_seconds = _number(command, "VALUE", 0.05, MAX_PHASE_SECONDS)
            case "CALIBRATE_CLEAR":
                calibration.points = []
            case "CALIBRATE_RESET":
                calibration.points = list(DEFAULT_POINTS)
            case "CALIBRATE_ADDPOINT":
                if len(calibration.points) >= MAX_POINTS:
                    raise InputError(f"a calibration has at most {MAX_POINTS} points")
                calibration.points.append((_number(command, "X", 0, 1), _number(command, "Y", 0, 1)))
            case "CALIBRATE_SHOW":
                calibration.wants_window = _state(command)
            case "CALIBRATE_START" if _state(command):
                calibration.start((self._area_px["WIDTH"], self._area_px["HEIGHT"]))
            case "CALIBRATE_START":
                calibration.stop()

    def _get(self, command: Command) -> Fields:
        calibration = self._calibration
        match command.id:
            case name if name.startswith(ENABLE):
                return {"STATE": name.removeprefix(ENABLE) in self.groups}
            case "USER_DATA":
                return {"VALUE": command.values.get("VALUE", "") if command.is_set else self._markers.standing}
            case "SCREEN_SIZE":
                return self._area_px
            case "CAMERA_SIZE":
                width_px, height_px = self._tracker.frame_size_px if self._tracker else (0, 0)
                return {"WIDTH": width_px, "HEIGHT": height_px}
            case "CALIBRATE_DELAY":
                return {"VALUE": calibration.delay_seconds}
            case "CALIBRATE_TIMEOUT":
                return {"VALUE": calibration.hold_seconds}
            case "CALIBRATE_CLEAR" | "CALIBRATE_RESET":
                return {"PTS": len(calibration.points)}
            case "CALIBRATE_ADDPOINT":
                calibration.has_asked_for_points |= not command.is_set
                fields: dict[str, float] = {"PTS": len(calibration.points)}
                for number, (x, y) in enumerate(calibration.points, 1):
                    fields |= {f"X{number}": x, f"Y{number}": y}
                return fields
            case "CALIBRATE_SHOW":
                return {"STATE": calibration.wants_window}
            case "CALIBRATE_START":
                return {"STATE": calibration.is_running}
            case "CALIBRATE_RESULT_SUMMARY":
                return calibration.summary
        # Clients wait for an ACK, and send again without one, so hardware that we lack gets one too.
        return FIXED_ANSWERS.get(command.id, {})

    def _add_marker(self, text: str, *, once: bool) -> None:
        if len(text) > MAX_MARKER_CHARACTERS:
            raise InputError(f"a marker has at most {MAX_MARKER_CHARACTERS} characters")
        if not self._markers.add(text, once=once):
            raise InputError("markers are coming faster than samples")
        self._on_marker(text)


def _number(command: Command, name: str, lowest: float, highest: float) -> float:
    try:
        if lowest <= (value := float(command.values.get(name, "").replace(",", "."))) <= highest:
            return value
    except ValueError:
        pass
    raise InputError(f"{name} must be a number from {lowest} to {highest}")


def _state(command: Command) -> bool:
    text = command.values.get("STATE", command.values.get("VALUE", "")).strip().lower()
    if text not in ("0", "1", "false", "true"):
        raise InputError("STATE must be 0 or 1")
    return text in ("1", "true")

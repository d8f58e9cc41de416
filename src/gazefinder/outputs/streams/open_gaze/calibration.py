"""One client's calibration: its settings, the announcing of its points, and the result."""

import asyncio
import math
import time
from collections.abc import Callable
from concurrent.futures import Executor

from gazefinder.calibration.profile import Profile
from gazefinder.errors import GazefinderError, InputError
from gazefinder.outputs.streams.calibrating import CalibratingTracker, PointRun
from gazefinder.outputs.streams.open_gaze.records import point_fields
from gazefinder.outputs.streams.open_gaze.wire import Fields, format_message
from gazefinder.outputs.streams.outlet import log
from gazefinder.values import Point

DEFAULT_POINTS = ((0.5, 0.5), *((x, y) for x in (0.1, 0.5, 0.9) for y in (0.1, 0.5, 0.9) if (x, y) != (0.5, 0.5)))
MAX_POINTS = 40
MAX_HELD_SECONDS = 120
WINDOW_LEAD_SECONDS = 2.0
"""For our window to open, and the person to read it."""
WINDOW_CHECK_SECONDS = 0.1


class ClientCalibration:
    """With no tracker, as when the caller makes the samples, every calibration ends at once with no valid point."""

    def __init__(self, tracker: CalibratingTracker | None, write: Callable[[bytes], None], fitter: Executor) -> None:
        self.points: list[Point] = list(DEFAULT_POINTS)
        self.delay_seconds, self.hold_seconds = 0.5, 1.25
        self.wants_window = self.has_asked_for_points = False
        self.summary: Fields = {"AVE_ERROR": 0.0, "VALID_POINTS": 0}
        if tracker and tracker.profile:
            quality = tracker.profile.quality
            self.summary = {"AVE_ERROR": quality.error_px, "VALID_POINTS": len(quality.misses)}
        self._tracker, self._write, self._fitter = tracker, write, fitter
        self._task: asyncio.Task[None] | None = None
        self._run: PointRun | None = None
        self._has_had_result = False

    @property
    def is_running(self) -> bool:
        return self._task is not None and not self._task.done()

    def start(self, size_px: tuple[int, int]) -> None:
        self.stop()
        if not self.points or len(self.points) * self.hold_seconds > MAX_HELD_SECONDS:
            raise InputError(f"a calibration needs points, held for at most {MAX_HELD_SECONDS} s in all")
        if self._tracker and self._tracker.run:
            raise InputError("another client is calibrating")
        start_seconds = time.perf_counter() + WINDOW_LEAD_SECONDS * self.wants_window
        self._run = PointRun(
            tuple(self.points), start_seconds, self.delay_seconds, self.hold_seconds, self.wants_window
        )
        if self._tracker:
            self._tracker.run = self._run
        self._task = asyncio.create_task(self._calibrate(self._run, size_px))

    def stop(self) -> None:
        """Give up, leaving the tracker's profile as it was."""
        if self._task:
            self._task.cancel()
        self._release()

    def _release(self) -> None:
        if self._tracker and self._tracker.run is self._run:
            self._tracker.run = None
        self._task = self._run = None

    async def _calibrate(self, run: PointRun, size_px: tuple[int, int]) -> None:
        profile = None
        try:
            if self._tracker is None:
                raise InputError("this server has no frames to calibrate on")
            if run.needs_window and not self._tracker.shows_points:
                raise InputError("it asked us to show its points, but this server draws none")
            await self._announce(run)
            await asyncio.sleep(max(run.lags_seconds))
            profile = await asyncio.wrap_future(self._fitter.submit(self._tracker.fit, run, size_px))
            self._tracker.adopt(profile)
        except GazefinderError as error:
            log.warning("A client's calibration failed, and changed nothing: %s", error)
        self._release()
        self._report(run, profile)

    async def _announce(self, run: PointRun) -> None:
        await _wait_until(run.start_seconds, run)
        for number in range(1, len(run.points) + 1):
            self._say_point("CALIB_START_PT", run, number)
            await _wait_until(run.start_seconds + number * run.seconds_each, run)
            self._say_point("CALIB_RESULT_PT", run, number)
        if self._has_had_result and self.has_asked_for_points:
            # When it calibrates again PyGaze waits for one point too many, which Gazepoint's own server sends.
            self._say_point("CALIB_START_PT", run, 1)

    def _say_point(self, message_id: str, run: PointRun, number: int) -> None:
        x, y = run.points[number - 1]
        self._write(format_message("CAL", message_id, {"PT": number, "CALX": x, "CALY": y}))

    def _report(self, run: PointRun, profile: Profile | None) -> None:
        estimates = [_left_out_estimate(profile, point) if profile else None for point in run.points]
        fields: dict[str, str | float] = {}
        for number, (point, estimate) in enumerate(zip(run.points, estimates, strict=True), 1):
            fields |= {f"CALX{number}": point[0], f"CALY{number}": point[1]}
            fields |= {**point_fields(f"L{{}}{number}", estimate), **point_fields(f"R{{}}{number}", estimate)}
        valid_count = sum(estimate is not None for estimate in estimates)
        self.summary = {"AVE_ERROR": profile.quality.error_px if profile else 0.0, "VALID_POINTS": valid_count}
        self._has_had_result = True
        self._write(format_message("CAL", "CALIB_RESULT", fields))


async def _wait_until(t_seconds: float, run: PointRun) -> None:
    while not run.window_problem and (left_seconds := t_seconds - time.perf_counter()) > 0:
        await asyncio.sleep(min(left_seconds, WINDOW_CHECK_SECONDS))
    if run.window_problem:
        raise InputError(f"it asked us to show its points, but {run.window_problem}")


def _left_out_estimate(profile: Profile, point: Point) -> Point | None:
    """Where a fit without this point's frames put them, or None where the point gave no usable frame."""
    for target_x, target_y, x, y in profile.quality.misses.tolist():
        if math.dist((target_x, target_y), point) < 1e-3:
            return x, y
    return None

"""The Qt application and its monitors. Qt counts logical pixels; a `Screen` counts device pixels."""

import ctypes
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QLibraryInfo, QMessageLogContext, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QScreen
from PySide6.QtWidgets import QApplication, QWidget

from gazefinder.calibration.profile import Profile
from gazefinder.errors import InputError, ProfileError, SetupError
from gazefinder.values import Screen

# Projectors, televisions and virtual machines report sizes such as 0x0 or 16x9 mm.
PLAUSIBLE_MM_PER_PX = (0.05, 1.2)
MAX_PIXEL_SKEW = 0.1


def application() -> QApplication:
    """The one application, started on first use. Qt itself would abort where there is no desktop to draw on."""
    running = QApplication.instance()
    if isinstance(running, QApplication):
        return running
    if sys.platform == "linux" and not os.environ.get("QT_QPA_PLATFORM") and not os.environ.get("WAYLAND_DISPLAY"):
        _require_x11()
    qInstallMessageHandler(_exit_if_fatal)
    app = QApplication(["gazefinder"])
    qInstallMessageHandler(None)
    return app


def _require_x11() -> None:
    if not os.environ.get("DISPLAY"):
        raise SetupError("there is no desktop to open a window on: DISPLAY is not set")
    plugin = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath), "platforms", "libqxcb.so")
    try:
        ctypes.CDLL(str(plugin))
    except OSError as error:  # Qt blames libxcb-cursor0 whichever library is missing; the loader names the right one.
        raise SetupError(f"Qt needs a system library that is not installed: {error}") from error


def _exit_if_fatal(kind: QtMsgType, _context: QMessageLogContext, message: str) -> None:
    if kind == QtMsgType.QtFatalMsg:
        display = os.environ.get("WAYLAND_DISPLAY") or os.environ.get("DISPLAY") or "the desktop"
        print(f"gazefinder: cannot open a window on {display}: {message.split('. ')[0]}", file=sys.stderr, flush=True)
        os._exit(1)


def run_application(takes_interrupt: Callable[[], bool] = lambda: False) -> None:
    """Run until the application quits.

    An exception in a slot ends the run and is raised here. So is Ctrl-C, unless `takes_interrupt` has a use for it.
    """
    app = application()
    failures: list[BaseException] = []

    def stop(_kind: type[BaseException], failure: BaseException, _trace: TracebackType | None) -> None:
        failures.append(failure)
        app.exit(1)

    def interrupt(number: int, _frame: object) -> None:
        if number != signal.SIGINT or not takes_interrupt():
            stop(KeyboardInterrupt, KeyboardInterrupt(), None)

    # Python handles signals only while it runs, so something must wake it.
    waker = QTimer(interval=200)
    waker.timeout.connect(lambda: None)
    waker.start()
    usual_hook, sys.excepthook = sys.excepthook, stop
    usual_handlers = {number: signal.signal(number, interrupt) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        app.exec()
    finally:
        sys.excepthook = usual_hook
        for number, handler in usual_handlers.items():
            signal.signal(number, handler)
    if failures:
        raise failures[0]


def choose_monitor(wanted: str | None = None, like: Screen | None = None) -> QScreen:
    """The monitor of this number (from 1) or name; else the first with the pixels of `like`; else the main one."""
    monitors = application().screens()  # The main one comes first.
    if wanted is None:
        return next((one for one in monitors if like and screen_of(one).size_px == like.size_px), monitors[0])
    for number, monitor in enumerate(monitors, 1):
        if wanted.strip().casefold() in (str(number), monitor.name().casefold()):
            return monitor
    listed = ", ".join(
        "{} ({}, {}x{})".format(number, monitor.name(), *screen_of(monitor).size_px)
        for number, monitor in enumerate(monitors, 1)
    )
    raise InputError(f"there is no monitor {wanted!r}; the monitors are {listed}")


def screen_of(monitor: QScreen) -> Screen:
    """A monitor in device pixels, with its physical size where the one it reports can be true."""
    width_px, height_px = (
        round(side * monitor.devicePixelRatio()) for side in (monitor.size().width(), monitor.size().height())
    )
    width_mm, height_mm = monitor.physicalSize().width(), monitor.physicalSize().height()
    across, down = width_mm / width_px, height_mm / height_px
    if PLAUSIBLE_MM_PER_PX[0] < across < PLAUSIBLE_MM_PER_PX[1] and abs(down / across - 1) < MAX_PIXEL_SKEW:
        return Screen(width_px, height_px, round(width_mm, 1), round(height_mm, 1))
    return Screen(width_px, height_px)


def screen_for(monitor: QScreen, profile: Profile) -> Screen:
    """The monitor, with the size and distance that its profile was given. Raises ProfileError if it is another's."""
    screen, known = screen_of(monitor), profile.screen
    try:
        profile.check_screen(screen)
    except ProfileError:
        if screen.size_px != known.size_px:
            raise
        # It may be another monitor, or the same one, whose wrong size the user mended with --screen-mm.
        sizes = f"reports a width of {screen.width_mm:.0f} mm, and the profile's {known.width_mm:.0f} mm is used"
        print(f"Note: the monitor {sizes}. If it is another one, run 'gazefinder calibrate --fresh'.", file=sys.stderr)
    width_mm, height_mm = known.size_mm or (screen.width_mm, screen.height_mm)
    return Screen(screen.width_px, screen.height_px, width_mm, height_mm, known.distance_mm)


def monitor_for(profile: Profile, wanted: str | None = None) -> tuple[QScreen, Screen]:
    """The monitor to use a profile on, and its screen."""
    monitor = choose_monitor(wanted, profile.screen)
    return monitor, screen_for(monitor, profile)


def cover(window: QWidget, monitor: QScreen) -> None:
    """Show a window over the whole of one monitor."""
    window.setScreen(monitor)
    window.setGeometry(monitor.geometry())
    window.showFullScreen()

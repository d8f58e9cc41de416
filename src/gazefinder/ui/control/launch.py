"""Starting and ending a session: the checks, the one-at-a-time lock, and the watch for a hang."""

import faulthandler
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QLockFile, QTimer

from gazefinder.calibration.profile import Profile
from gazefinder.calibration.store import load_profile, profile_path, refuse_other_file
from gazefinder.control.settings import Settings, load_settings, settings_path
from gazefinder.control.system.checks import check_desktop
from gazefinder.control.system.injection import Injector
from gazefinder.control.system.supervisor import stop_file
from gazefinder.control.view import View
from gazefinder.errors import GazefinderError, SetupError
from gazefinder.files import data_folder
from gazefinder.ui.control.alarm import Alarm
from gazefinder.ui.control.overlay import Overlay
from gazefinder.ui.control.session import Options, Session
from gazefinder.ui.desktop import application, choose_monitor, run_application, screen_for, screen_of
from gazefinder.ui.feed import Feed
from gazefinder.ui.speech import Speaker

HANG_SECONDS = 45
"""Longer than a slow camera takes to open."""
PROBLEM_MILLISECONDS = 10_000


def run_control(options: Options) -> None:
    application()  # Before the lock, which a run left over from a desktop that has gone must not take.
    data_folder().mkdir(parents=True, exist_ok=True)
    lock = QLockFile(str(data_folder() / "control.lock"))
    lock.setStaleLockTime(0)  # It is stale when its process has gone, and never by age.
    if not lock.tryLock(0) and lock.error() == QLockFile.LockError.LockFailedError:
        if options.is_unattended:
            return
        raise SetupError("control is already running; end it with 'gazefinder control --stop'")
    try:
        if options.is_unattended:
            faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        with open_session(options):
            _run_until_stopped(watch_for_hang=options.is_unattended)
    except GazefinderError as error:
        if options.is_unattended:
            _show_problem(str(error))
        raise
    finally:
        lock.unlock()


@contextmanager
def open_session(options: Options) -> Iterator[Session]:
    check_desktop()
    app = application()
    app.setQuitOnLastWindowClosed(False)
    warnings: list[str] = []

    def fail_or_warn(error: Exception) -> None:
        if not options.is_unattended:
            raise error
        warnings.append(str(error))

    settings, profile = _load(options, fail_or_warn)
    try:
        monitor = choose_monitor(options.monitor, profile.screen if profile else None)
    except GazefinderError as error:
        fail_or_warn(error)
        monitor = choose_monitor()
    try:
        if profile:
            screen_for(monitor, profile)
    except GazefinderError as error:
        fail_or_warn(error)
        profile = None
    with ExitStack() as stack:
        speaker = stack.enter_context(closing(Speaker()))
        alarm = stack.enter_context(closing(Alarm(Path(stack.enter_context(TemporaryDirectory())))))
        feed = stack.enter_context(Feed(options.source, monitor, profile.screen if profile else screen_of(monitor)))
        injector = stack.enter_context(Injector())  # Last in, so that a held button is the first thing let go.
        feed.ended.connect(app.quit)
        session = Session(options, feed, profile, settings, injector, speaker, alarm)
        stack.callback(session.overlay.hide)
        if problems := [*warnings, *filter(None, [speaker.problem, alarm.problem])]:
            session.warn("; ".join(problems))
        yield session


def _load(options: Options, fail_or_warn: Callable[[Exception], None]) -> tuple[Settings, Profile | None]:
    settings, profile = Settings(), None
    try:
        settings = load_settings(settings_path())
    except (GazefinderError, OSError) as error:
        fail_or_warn(error)
    path = profile_path(options.profile)
    refuse_other_file(path)
    try:
        profile = load_profile(path) if path.exists() else None
    except (GazefinderError, OSError) as error:
        fail_or_warn(error)
    return settings, profile


def _run_until_stopped(*, watch_for_hang: bool) -> None:
    def check() -> None:
        if stop_file().exists():
            application().exit(0)
        if watch_for_hang:
            faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)

    timer = QTimer(interval=1000)
    timer.timeout.connect(check)
    timer.start()
    run_application()


def _show_problem(text: str) -> None:
    """Started at log-in, the program has no terminal to explain itself in."""
    app = application()
    overlay = Overlay(choose_monitor())
    overlay.present(View(notice=f"gazefinder: {text}"))
    overlay.show()
    QTimer.singleShot(PROBLEM_MILLISECONDS, lambda: app.exit(0))
    _run_until_stopped(watch_for_hang=False)

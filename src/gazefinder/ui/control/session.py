"""A running session: samples go to the controller, its commands to the desktop, its view to the overlay."""

import math
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from gazefinder.calibration.live.plan import Plan
from gazefinder.calibration.profile import Profile
from gazefinder.calibration.store import save_profile
from gazefinder.control.commands import Calibrate, Command, Save, Say, SoundAlarm
from gazefinder.control.controller import Controller
from gazefinder.control.geometry import Sizes
from gazefinder.control.rehearsal import Operator
from gazefinder.control.settings import Settings, save_settings, settings_path
from gazefinder.control.system.injection import Injector
from gazefinder.errors import GazefinderError, ProfileError
from gazefinder.tracker import Tracker
from gazefinder.ui.calibration import start_calibration
from gazefinder.ui.control.alarm import Alarm
from gazefinder.ui.control.overlay import Overlay
from gazefinder.ui.desktop import choose_monitor, screen_for, screen_of
from gazefinder.ui.feed import Feed
from gazefinder.ui.speech import Speaker
from gazefinder.values import Frame, GazeSample, Status

TICK_MILLISECONDS = 250
WARNING_SECONDS = 8.0
RETRY_SECONDS = 15.0
"""Between calibrations that came to nothing. It leaves a carer time to use the desktop."""
KEEP_AWAKE_SECONDS = 20.0


@dataclass(frozen=True, slots=True)
class Options:
    source: str
    profile: str
    monitor: str | None = None
    head_movement: bool = True
    is_unattended: bool = False
    """Nobody reads a terminal, so a file that cannot be used is worked around instead of ending the run."""


class Session(QObject):
    _switch_pressed = Signal()

    def __init__(
        self,
        options: Options,
        feed: Feed,
        profile: Profile | None,
        settings: Settings,
        injector: Injector,
        speaker: Speaker,
        alarm: Alarm,
    ) -> None:
        super().__init__()
        self._options, self.feed, self._profile = options, feed, profile
        self.injector, self._speaker, self._alarm = injector, speaker, alarm
        self.overlay = Overlay(feed.monitor)
        self.controller = Controller(self._sizes(), settings)
        self.operator = Operator(self._sizes()) if feed.viewer else None
        if self.operator:
            self.operator.script = self.operator.tour()
        self._tracker: Tracker | None = None
        self._has_tracked = False
        self._calibration: QWidget | None = None
        self._placement: object = None
        self._switch_key: str | None = None
        self._warning, self._warning_until = "", 0.0
        self._calibrate_at = self._awake_at = self._updated_at = -math.inf
        self._switch_pressed.connect(self._press_switch)
        feed.frame_arrived.connect(self._take)
        self._ticker = QTimer(self, interval=TICK_MILLISECONDS)
        self._ticker.timeout.connect(self._tick)
        self._ticker.start()
        self._follow_monitor()
        self.overlay.show()

    def warn(self, text: str, seconds: float = WARNING_SECONDS) -> None:
        print(f"gazefinder: {text}", file=sys.stderr, flush=True)
        self._warning, self._warning_until = text[:1].upper() + text[1:], time.perf_counter() + seconds

    def _sizes(self) -> Sizes:
        monitor, profile = self.feed.monitor, self._profile
        screen = screen_of(monitor)
        if profile:  # Its millimetres may have been measured, where the monitor's are only reported.
            screen = replace(profile.screen, width_px=screen.width_px, height_px=screen.height_px)
        error_px = profile.quality.error_fraction * screen.diagonal_px if profile else 0.0
        return Sizes.of(screen, error_px, monitor.devicePixelRatio())

    def _take(self, frame: Frame) -> None:
        if self._calibration:
            return
        if self._profile is None:
            if frame.image is not None and time.perf_counter() >= self._calibrate_at:
                self._calibrate(touch_up=False)
            return
        self._tracker = self._tracker or Tracker(self._profile, smoothing=False)  # A look's mean is its own smoothing.
        try:
            sample = self._tracker.process_frame(frame)
        except ProfileError as error:
            # Once the user is at work, a camera that comes back in another mode must not end the run.
            if not (self._options.is_unattended or self._has_tracked):
                raise
            self.warn(str(error))
            self._profile = self._tracker = None
        else:
            self._has_tracked |= frame.image is not None
            self.update(sample)

    def _tick(self) -> None:
        if self._calibration:
            return
        self._follow_monitor()
        self.overlay.raise_()  # Other programs' menus open above everything.
        if time.perf_counter() - self._updated_at > TICK_MILLISECONDS / 2000:
            self.update(None)

    def update(self, sample: GazeSample | None) -> None:
        now = self._updated_at = time.perf_counter()
        self._carry_out(self.controller.update(now, sample, self.injector.pointer))
        if self._calibration:
            return
        view = self.controller.view
        is_warning = now < self._warning_until and not (view.notice and self._profile)
        self.overlay.present(replace(view, notice=self._warning) if is_warning else view)
        self._watch_switch()
        if sample and sample.status == Status.OK and now - self._awake_at > KEEP_AWAKE_SECONDS:
            self._awake_at = now
            self.injector.keep_awake()
        if self.operator and self.feed.viewer and sample:
            self.feed.viewer.point = self.controller.context.measured.to_fractions(self.operator.look(now, view))

    def _carry_out(self, commands: list[Command]) -> None:
        for command in commands:
            match command:
                case Say(text):
                    self._speaker.say(text)
                case SoundAlarm():
                    self._alarm.sound()
                    QTimer.singleShot(1500, self, lambda: self._speaker.say("I need help"))
                case Save(settings):
                    self._try_saving(lambda: save_settings(settings, settings_path()), "the settings")
                case Calibrate(touch_up):
                    self._calibrate(touch_up=touch_up)
                case _:
                    self.injector.send(command)

    def _try_saving(self, save: Callable[[], object], what: str) -> None:
        """A full disk is no reason to take the pointer away."""
        try:
            save()
        except (OSError, GazefinderError) as error:
            self.warn(f"{what} could not be saved: {error}")

    def _watch_switch(self) -> None:
        settings = self.controller.context.settings
        key = settings.switch_key if settings.select_by == "switch" else None
        if key != self._switch_key:
            self._switch_key = key
            self.injector.watch_switch(key, self._switch_pressed.emit)

    def _press_switch(self) -> None:
        self.controller.press_switch(time.perf_counter())

    def _follow_monitor(self) -> None:
        """Monitors come and go as they sleep, and their resolution or scale can change."""
        try:
            monitor = choose_monitor(self._options.monitor, self._profile.screen if self._profile else None)
        except GazefinderError:
            monitor = choose_monitor()
        area = monitor.geometry()
        placement = monitor, area, monitor.devicePixelRatio()
        if placement != self._placement and not area.isEmpty():
            self._placement, self.feed.monitor = placement, monitor
            self._carry_out(self.controller.stand_down())
            self.controller.resize(self._sizes())
            self.injector.place((area.x(), area.y()), monitor.devicePixelRatio())
            self.overlay.place(monitor)

    def _calibrate(self, *, touch_up: bool) -> None:
        self._carry_out(self.controller.stand_down())
        self.overlay.hide()
        screen, earlier = screen_of(self.feed.monitor), None
        with suppress(ProfileError):
            if self._profile:
                screen, earlier = screen_for(self.feed.monitor, self._profile), self._profile
        plan = Plan(head_movement=self._options.head_movement)
        self._calibration = start_calibration(
            self.feed, screen, earlier, self._calibrated, self._speaker, touch_up=touch_up and bool(earlier), plan=plan
        )

    def _calibrated(self, profile: Profile | None) -> None:
        self._calibration = None
        if profile and profile is not self._profile:
            self._profile, self._tracker = profile, None
            self._try_saving(lambda: save_profile(profile, self._options.profile), "the calibration")
            self.controller.resize(self._sizes())
        elif self._profile is None:
            self._calibrate_at = time.perf_counter() + RETRY_SECONDS
            self.warn("not calibrated yet; trying again in a moment", RETRY_SECONDS + 1)
        self.overlay.show()

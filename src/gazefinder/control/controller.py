"""The state machine that joins the rest: samples and times go in, commands and a view come out."""

import math
from dataclasses import replace
from statistics import median

from gazefinder.calibration.drift import DriftCorrector
from gazefinder.control.bar import bar
from gazefinder.control.commands import Click, Command, Hold, Move, SoundAlarm
from gazefinder.control.geometry import Sizes
from gazefinder.control.mode import Context, Go, Mode, Next
from gazefinder.control.resting import OFFER_AFTER_SECONDS, Offer, Tab, home
from gazefinder.control.selector import LINGER_SECONDS, Focus, Rules, Selector
from gazefinder.control.settings import Settings
from gazefinder.control.takeover import MouseWatch
from gazefinder.control.view import View
from gazefinder.events.closure import Closure
from gazefinder.values import MAX_GAP_SECONDS, GazeSample, Point, Status

STALE_SECONDS = 0.3
LONG_BLINK_SECONDS = (0.5, 2.0)
FALLING_LID_SAMPLES = 2
SWITCH_WAITS_SECONDS = 0.25
MOUSE_KEEPS_CONTROL_SECONDS = 3.0
MOUSE_STAYS_IGNORED_SECONDS = 30.0
ANSWERING_MOUSE_PX = 200
"""A mouse that goes this far ends a call for help. A knock against the table must not."""
ALARM_EVERY_SECONDS = 6.0
AIMING_DWELLS = 0.75
"""Each step of aiming is shorter than a dwell on a button: an action is already chosen, and no one step clicks."""
REPEATED_OFFER_SECONDS = 30.0
UNSEEN_SECONDS = 1.5
HEAD_STEADINESS = 0.35
MIN_GROWTH = 1.25
STUCK_NOTICE = "To choose this, look away and back"
TROUBLES = {
    Status.NO_FACE: "The camera cannot see your face",
    Status.NO_EYES: "Your eyes cannot be read. To calibrate again, close them for three seconds",
    Status.NO_CAMERA: "The camera has stopped. Trying to start it again",
}


class Controller:
    """Call `update` for every sample, and a few times a second without one, so that timeouts outlive the camera."""

    def __init__(self, sizes: Sizes, settings: Settings) -> None:
        self.context = Context(sizes, settings)
        self._selector = Selector(sizes.steady_px)
        self._closure = Closure()
        self._mouse = MouseWatch()
        self._mouse_travel_px = 0.0
        self._calibrated, self._drift = sizes, DriftCorrector()
        self._has_just_typed = False
        self._mode: Mode = home(self.context)
        self._focus = Focus()
        self._mark: Point | None = None
        self._trouble: Status | None = Status.NO_CAMERA
        self._now = self._mode_since = self._seen_at = math.nan
        self._point_at = -math.inf
        self._sample_at = self._switch_at = self._mouse_at = self._alarm_at = self._offer_at = -math.inf

    @property
    def view(self) -> View:
        context, mode = self.context, self._mode
        notice = mode.notice or (STUCK_NOTICE if self._focus.is_stuck and mode.scene.panel else "")
        if self._trouble and self._now - self._seen_at > UNSEEN_SECONDS:
            is_resting = context.is_paused or context.mouse_has_control
            notice = notice if is_resting and self._trouble != Status.NO_CAMERA else TROUBLES[self._trouble]
        typed = context.typed if mode.scene.line else ""
        return View(mode.scene, notice, typed, self._focus.button, self._mark, self._focus.progress)

    def update(self, now_seconds: float, sample: GazeSample | None, pointer: Point | None = None) -> list[Command]:
        """`now_seconds` is on the samples' clock, and `pointer` is where the real pointer is."""
        self._now = now_seconds
        if math.isnan(self._mode_since):
            self._mode_since = self._seen_at = now_seconds
        self._watch_mouse(pointer)
        if sample and sample.t_seconds > self._sample_at and now_seconds - sample.t_seconds <= STALE_SECONDS:
            self._see(sample)
        elif now_seconds - self._sample_at > MAX_GAP_SECONDS:
            self._closure.end()
            self._lose_sight(Status.NO_CAMERA)
        self._go(self._mode.advance(now_seconds - self._mode_since), by_choice=False)
        if self.context.is_calling and now_seconds - self._alarm_at >= ALARM_EVERY_SECONDS:
            self._alarm_at = now_seconds
            self.context.send(SoundAlarm())
        return self._commands()

    def press_switch(self, now_seconds: float) -> None:
        """The press selects with the next sample, if that comes at once and shows open eyes."""
        self._switch_at = now_seconds

    def stand_down(self) -> list[Command]:
        """Drop whatever is under way, as before a calibration or an exit."""
        self._go(Go.HOME, by_choice=False)
        self._closure.end()
        self._mouse, self._mode_since = MouseWatch(), math.nan
        return self._commands()

    def resize(self, sizes: Sizes) -> None:
        """Start afresh with another calibration or monitor."""
        self.context.measured, self._calibrated, self._drift = sizes, sizes, DriftCorrector()
        self._go(Go.HOME, by_choice=False)
        self._mode_since = math.nan

    def _commands(self) -> list[Command]:
        commands, self.context.commands = self.context.commands, []
        for command in commands:
            if isinstance(command, Move | Click):
                self._mouse.expect(command.point)
        return commands

    def _watch_mouse(self, pointer: Point | None) -> None:
        context = self.context
        if pointer and (moved_px := self._mouse.moved_by_hand_px(pointer)):
            was_moving = self._now - self._mouse_at < MAX_GAP_SECONDS
            self._mouse_at, self._mouse_travel_px = self._now, moved_px + was_moving * self._mouse_travel_px
            is_answer = context.is_calling and self._mouse_travel_px >= ANSWERING_MOUSE_PX
            if is_answer or not (context.mouse_has_control or context.mouse_is_ignored or context.is_calling):
                context.mouse_has_control, context.is_calling = True, False
                self._go(Go.HOME, by_choice=False)
        still_seconds = self._now - self._mouse_at
        context.mouse_is_ignored &= still_seconds < MOUSE_STAYS_IGNORED_SECONDS
        if context.mouse_has_control and still_seconds > MOUSE_KEEPS_CONTROL_SECONDS:
            context.mouse_has_control = False
            if isinstance(self._mode, Tab):
                self._go(Go.HOME, by_choice=False)

    def _see(self, sample: GazeSample) -> None:
        gap_seconds, self._sample_at = sample.t_seconds - self._sample_at, sample.t_seconds
        if sample.status == Status.NO_EYES and isinstance(self._mode, Offer):
            # Eyes that the profile cannot read are the best reason for a new one, so they count as open here.
            self._lose_look()
            sample = replace(sample, status=Status.OK)
        was_closed = self._closure.is_closed
        closed_seconds = self._closure.update(sample)
        if gap_seconds > MAX_GAP_SECONDS:
            self._selector.look.end()
        if sample.status not in (Status.OK, Status.BLINK):
            self._lose_sight(sample.status)
            return
        if (self._trouble, sample.status) != (Status.NO_EYES, Status.BLINK):  # A blink must not hide that notice.
            self._seen_at, self._trouble = self._now, None
        if self._closure.is_closed:
            self._see_closed_eyes(have_just_closed=not was_closed)
        elif closed_seconds:
            self._see_eyes_open(closed_seconds)
        elif sample.point and math.isfinite(sum(sample.point)):
            # A look goes on through a short blink, and so does its dwell.
            step_seconds, self._point_at = sample.t_seconds - self._point_at, sample.t_seconds
            self._selector.see(self._mode.steer(sample, self.context.measured.to_px(sample.point)), step_seconds)
            by_switch = self.context.settings.select_by == "switch"
            self._select(pressed=by_switch and self._now - self._switch_at <= SWITCH_WAITS_SECONDS)

    def _see_closed_eyes(self, *, have_just_closed: bool) -> None:
        if have_just_closed:
            self._selector.look.forget_newest(FALLING_LID_SAMPLES)
        if isinstance(self._mode, Offer):
            if self._closure.seconds > LONG_BLINK_SECONDS[0]:
                self._mode_since = self._now
        elif self._closure.seconds >= OFFER_AFTER_SECONDS:
            # A gaze that is far out could rest on "Not now" every time, so an offer asked for again has no such button.
            can_decline, self._offer_at = self._now - self._offer_at > REPEATED_OFFER_SECONDS, self._now
            self._mode.leave()
            self._go(Offer(self.context, self._mode, can_decline=can_decline), by_choice=False)

    def _see_eyes_open(self, closed_seconds: float) -> None:
        if closed_seconds < LONG_BLINK_SECONDS[0]:
            return
        mode = self._mode
        self._go(mode.eyes_opened(closed_seconds), by_choice=False)
        if (
            mode is self._mode
            and self.context.settings.select_by == "blink"
            and closed_seconds <= LONG_BLINK_SECONDS[1]
        ):
            self._select(pressed=True)
        self._selector.look.end()

    def _lose_sight(self, trouble: Status) -> None:
        self._trouble = trouble
        self._lose_look()
        if self._mode.is_aiming and self._now - self._seen_at > UNSEEN_SECONDS:
            self._go(Go.HOME, by_choice=False)

    def _lose_look(self) -> None:
        self._focus, self._mark = Focus(), None
        self._selector.look.end()

    def _select(self, *, pressed: bool) -> None:
        mode, centre = self._mode, self._selector.look.centre
        if centre is None:
            self._focus, self._mark = Focus(), None
            return
        sizes = self.context.measured
        point = centre if mode.is_steered else sizes.to_px(self._drift.correct(sizes.to_fractions(centre)))
        mark = mode.mark(point)
        is_wary = not (mode.scene.line or mode.is_steered)  # Keys hide what is under them, so nobody reads there.
        rules = Rules(self._dwell_seconds(), self.context.settings.select_by == "dwell", bool(mark), is_wary)
        focus = self._selector.focus(point, mode.scene.buttons, rules, pressed=pressed)
        self._focus, self._mark = focus, mark if self._selector.look.is_steady and not focus.button else None
        if focus.button and focus.progress > 0 and mode.waits_while_read:
            self._mode_since = self._now
        if focus.is_selected:
            self._switch_at = -math.inf
            self._learn_drift(focus, point)
            typed = self.context.typed
            self._go(mode.take(focus.button) if focus.button else mode.take_point(point), by_choice=True)
            self._has_just_typed = len(self.context.typed) > len(typed)
        elif self._pointer_follows() and self._selector.look.is_steady and sizes.screen.contains(point):
            self.context.send(Move(point))

    def _dwell_seconds(self) -> float:
        mode, settings = self._mode, self.context.settings
        if settings.select_by != "dwell":
            return settings.dwell_seconds * mode.spare_dwells
        # The eyes are still where the button was, or the head has yet to start: either needs a moment.
        is_starting = mode.is_steered or (mode.is_aiming and not mode.scene.lens and self._selector.is_lingering)
        return settings.dwell_seconds * (AIMING_DWELLS if mode.is_aiming else 1) + LINGER_SECONDS * is_starting

    def _pointer_follows(self) -> bool:
        context = self.context
        is_resting = context.is_paused or context.mouse_has_control or context.is_calling
        return context.settings.pointer_follows and isinstance(self._mode, Tab) and not is_resting

    def _learn_drift(self, focus: Focus, corrected: Point) -> None:
        button, sizes = focus.button, self.context.sizes
        if button is None or focus.point is None:
            return
        if button.undoes:
            self._drift.undo()
            return
        if self._has_just_typed:
            self._drift.confirm()
        reach_px = min(button.reach.width, button.reach.height)
        if math.dist(corrected, button.box.centre) <= 0.6 * reach_px and button.again != "steadily":
            estimate, target = sizes.to_fractions(focus.point), sizes.to_fractions(button.box.centre)
            self._drift.suppose(estimate, target, stood_alone=isinstance(self._mode, Tab))

    def _size_for_drift(self) -> None:
        """Where the buttons show a larger error than the calibration did, sizes follow that one."""
        sizes, calibrated_px = self.context.measured, self._calibrated.error_px
        misses_px = [math.dist(*map(sizes.to_px, pair)) for pair in self._drift.trusted]
        error_px = median(misses_px or [0])
        if error_px <= calibrated_px:
            self.context.measured = self._calibrated
        elif not 1 / MIN_GROWTH < error_px / sizes.error_px < MIN_GROWTH:  # Buttons should seldom change places.
            self.context.measured = replace(sizes, error_px=error_px)

    def _go(self, step: Next, *, by_choice: bool) -> None:
        if step is None:
            return
        context = self.context
        if any(isinstance(command, Click | Hold) for command in context.commands):
            self._drift.confirm()
        elif not by_choice:
            self._drift.withdraw()
        self._mode.leave()
        if isinstance(step, Go):
            self._size_for_drift()
            is_free = not (context.is_paused or context.is_calling or context.mouse_has_control)
            is_from_rest = isinstance(self._mode, Tab)
            step = bar(context, is_from_rest=is_from_rest) if step is Go.BAR and is_free else home(context)
        self._mode, self._mode_since = step, self._now
        self._focus, self._mark = Focus(), None
        self._selector.start_over()
        self._selector.look.radius_px = context.sizes.steady_px * (HEAD_STEADINESS if step.is_steered else 1)

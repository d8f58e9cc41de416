"""The modes that wait: a small tab at the screen's edge, and what a look at it opens."""

from collections.abc import Callable
from dataclasses import replace

from gazefinder.control.commands import Calibrate, Say
from gazefinder.control.menu import Buttons, Item
from gazefinder.control.mode import Context, Go, Mode, Next
from gazefinder.control.view import Tone
from gazefinder.rectangles import Box

CONFIRM_SECONDS = 4.0
OFFER_AFTER_SECONDS = 3.0
OFFER_SECONDS = 10.0
ACCEPTING_CLOSURE_SECONDS = (1.5, 6.0)
"""Shorter is a blink, and longer is sleep."""
SLEEP_SECONDS = 15.0


class Tab(Buttons):
    def __init__(self, context: Context, label: str, icon: str, act: Callable[[], Next], tone: Tone = "quiet") -> None:
        sizes = context.sizes
        height = sizes.screen.height / (9 if tone == "urgent" else 12)
        width = height * max(1.6, len(label) / 4.5)
        box = sizes.at_edge(context.settings.bar_edge, sizes.screen.centre[0], width, height)
        super().__init__(context, [(Item("tab", label, act, icon, tone=tone, dwells=2.2, is_amid_text=True), box)])


class Offer(Buttons):
    """A new calibration, which closing the eyes again accepts: that works however wrong the gaze is."""

    notice = "Calibrate again? Close your eyes for two seconds to start."
    waits_while_read = False
    spare_dwells = 1.0
    timeout_seconds = OFFER_SECONDS

    def __init__(self, context: Context, interrupted: Mode, *, can_decline: bool) -> None:
        self._otherwise = interrupted if interrupted.survives_an_offer else Go.HOME
        self._is_announced = False
        items = [Item("calibrate", "Calibrate", self._accept, "target")]
        items += [Item("not_now", "Not now", lambda: self._otherwise, "close", undoes=True)] * can_decline
        screen, side_px = context.sizes.screen, context.sizes.cell_px
        boxes = [Box.around((screen.width * share, screen.centre[1]), side_px, side_px) for share in (0.25, 0.75)]
        super().__init__(context, list(zip(items, boxes, strict=False)))
        self.scene = replace(self.scene, notice_down=0.26)

    def eyes_opened(self, closed_seconds: float) -> Next:
        was_announced, self._is_announced = self._is_announced, True
        if was_announced and ACCEPTING_CLOSURE_SECONDS[0] <= closed_seconds <= ACCEPTING_CLOSURE_SECONDS[1]:
            return self._accept()
        if not was_announced and OFFER_AFTER_SECONDS <= closed_seconds < SLEEP_SECONDS:
            self.context.send(Say(self.notice))
        return None

    def advance(self, elapsed_seconds: float) -> Next:
        return self._otherwise if elapsed_seconds > self.timeout_seconds else None

    def _accept(self) -> Next:
        self.context.send(Calibrate(touch_up=False))
        return Go.HOME


def home(context: Context) -> Mode:
    def resume() -> Next:
        context.is_paused = False
        return Go.BAR

    def ignore_mouse() -> Next:
        context.mouse_has_control, context.mouse_is_ignored = False, True
        return Go.BAR

    def stop_calling() -> Next:
        context.is_calling = False
        return Go.HOME

    if context.is_calling:
        stop = Item("stop", "Stop calling", stop_calling, "close")
        return Tab(context, "Calling for help", "help", lambda: _confirmation(context, stop), "urgent")
    if context.is_paused:
        label, icon, confirm = "Paused", "pause", Item("resume", "Resume", resume, "resume")
    elif context.mouse_has_control:  # A mouse that creeps or shakes by itself must not keep the user out.
        label, icon, confirm = "Mouse in use", "mouse", Item("use_eyes", "Use my eyes", ignore_mouse, "eye")
    else:
        return Tab(context, "Menu", "eye", lambda: Go.BAR)
    return Tab(context, label, icon, lambda: _confirmation(context, confirm, help_item(context)))


def help_item(context: Context) -> Item:
    def call() -> Next:
        context.is_calling = True
        return Go.HOME

    return Item("help", "Call for help", call, "help", tone="urgent", dwells=2.5, is_essential=True)


def _confirmation(context: Context, *items: Item) -> Mode:
    """A second look, well away from the first: watching a film does not make both by chance."""
    sizes = context.sizes
    places = sizes.screen.width * 0.2, sizes.screen.width * 0.8
    boxes = [sizes.at_edge(context.settings.bar_edge, x, sizes.cell_px, sizes.bar_height_px) for x in places]
    mode = Buttons(context, list(zip(items, boxes, strict=False)))
    mode.timeout_seconds = CONFIRM_SECONDS
    return mode

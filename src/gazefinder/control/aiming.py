"""The modes that pick a point of the screen: by eye through the magnifier, then by head where that is wanted."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

from gazefinder.control.magnifier import Magnifier
from gazefinder.control.menu import Buttons, Item
from gazefinder.control.mode import Context, Go, Next
from gazefinder.control.view import Lens
from gazefinder.rectangles import Box
from gazefinder.values import GazeSample, HeadPose, Point

Then: TypeAlias = Callable[[Point], Next]

PATIENCE_SECONDS = 2.5
NOTICE_SECONDS = 1.2
TURN_GAIN = 1.5
"""Degrees that the mark moves over the lens for each degree that the head turns."""
HEAD_SMOOTHING = 0.3


class Aim(Buttons):
    """One dwell of aiming. It gives up by itself, so an action chosen by mistake does not lie in wait."""

    is_aiming = True
    waits_while_read = False

    def __init__(
        self, context: Context, notice: str, then: Then, pin: Point | None = None, magnifier: Magnifier | None = None
    ) -> None:
        screen, cell_px = context.sizes.screen, context.sizes.cell_px
        frame = Box(0, 0, screen.width - cell_px, screen.height)
        self._magnifier = magnifier or Magnifier(context.sizes, frame, context.settings.target_px)
        lens = self._magnifier.lens
        cancel = Item("cancel", "Cancel", lambda: Go.BAR, "close", undoes=True)
        box = Box.around((screen.right - cell_px / 2, screen.centre[1]), cell_px, cell_px)
        super().__init__(context, [(cancel, box)] if lens else [])
        doubt_px = 0 if lens else 1.25 * context.sizes.error_px
        notice_down = 0.04 if context.settings.bar_edge == "top" else 0.96  # Where the eyes are.
        self.scene = replace(self.scene, lens=lens, pin=pin, doubt_px=doubt_px, notice_down=notice_down)
        self.notice, self._then = "" if lens else notice, then
        self.timeout_seconds = PATIENCE_SECONDS + (3 if lens else 5) * context.settings.dwell_seconds

    def mark(self, gaze: Point) -> Point | None:
        if not self.context.sizes.in_sight.contains(gaze):
            return None
        point, lens = self._magnifier.after(gaze).point, self.scene.lens
        return lens.frame.nearest(lens.show(point)) if lens else point

    def advance(self, elapsed_seconds: float) -> Next:
        if elapsed_seconds > NOTICE_SECONDS and not self.scene.lens:
            self.notice = ""  # It may hide the target.
        return super().advance(elapsed_seconds)

    def take_point(self, gaze: Point) -> Next:
        magnifier, lens = self._magnifier.after(gaze), self.scene.lens
        if lens and magnifier.is_done:
            if self.context.settings.head_tuning:
                return Nudge(self.context, self._then, self._magnifier, lens, magnifier.point)
            return self._then(magnifier.point)
        return Go.HOME if magnifier.is_lost else Aim(self.context, "", self._then, self.scene.pin, magnifier)


class Place(Aim):
    """Aiming at something as large as a window, which needs no magnifying."""

    def take_point(self, gaze: Point) -> Next:
        return self._then(self.context.sizes.screen.nearest(gaze))


class Nudge(Aim):
    """The head moves the mark over the last lens, and holding it still selects. The eyes can still cancel."""

    is_steered = True

    def __init__(self, context: Context, then: Then, magnifier: Magnifier, lens: Lens, start: Point) -> None:
        super().__init__(context, "", then, magnifier=magnifier)
        self.notice = "Turn your head to move the mark, then hold still"
        self.timeout_seconds *= 4
        self._lens, self._start = lens, lens.show(start)
        self._neutral: HeadPose | None = None
        self._turn_deg = 0.0, 0.0

    def steer(self, sample: GazeSample, gaze: Point) -> Point:
        if any(button.reach.contains(gaze) for button in self.scene.buttons):
            return gaze
        if head := sample.head:
            self._neutral = self._neutral or head
            # The camera faces the user, so a turn to the picture's right is to the user's left.
            turn_deg = self._neutral.yaw_deg - head.yaw_deg, head.pitch_deg - self._neutral.pitch_deg
            x, y = (old + HEAD_SMOOTHING * (new - old) for old, new in zip(self._turn_deg, turn_deg, strict=True))
            self._turn_deg = x, y
        gain_px = TURN_GAIN * self.context.sizes.degree_px
        moved = self._start[0] + gain_px * self._turn_deg[0], self._start[1] + gain_px * self._turn_deg[1]
        return self._lens.frame.nearest(moved)

    def mark(self, gaze: Point) -> Point | None:
        return gaze

    def take_point(self, gaze: Point) -> Next:
        return self._then(self.context.sizes.screen.nearest(self._lens.look_through(gaze)))

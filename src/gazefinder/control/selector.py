"""Turns looks, long blinks and switch presses into selections."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gazefinder.control.look import Leaps, Look
from gazefinder.control.view import Button
from gazefinder.values import Point

SETTLE_SECONDS = 0.2
"""After the screen changes, the eyes need this long to answer."""
LINGER_SECONDS = 0.6
"""Added to the dwell where the gaze has not moved since the last selection."""
MAX_LINGERING_REPEATS = 4
HOVER_SECONDS = 0.25
"""A look on the border of two buttons must keep to one of them this long."""
REPEAT_SECONDS = 0.2
PRESS_LOOK_SECONDS = 0.15
STUCK_SECONDS = 1.2
UNLEAPT_DWELLS = 3.5
GLANCES_REMEMBERED_SECONDS, MIN_GLANCE_SECONDS = 3.0, 0.1
SECONDS_PER_GLANCE, MAX_GLANCES = 0.3, 4
"""Eyes that read or search make many short looks, and each after the first adds this to the next dwell."""


@dataclass(frozen=True, slots=True)
class Focus:
    """What the user is looking at. `point` is the centre of the look, before any correction."""

    point: Point | None = None
    button: Button | None = None
    progress: float = 0.0
    is_selected: bool = False
    is_stuck: bool = False
    """Whether the user waits on a button that the gaze has to leave first."""


class Rules(NamedTuple):
    dwell_seconds: float
    by_dwell: bool
    """Whether a dwell is the usual way to select, and not only the spare one."""
    takes_places: bool
    """Whether a place off the buttons can be selected."""
    is_wary: bool
    """Whether busy eyes need a longer dwell."""


class Selector:
    def __init__(self, radius_px: float) -> None:
        self.look = Look(radius_px)
        self._settling_seconds = 0.0
        self._hovered: Button | None = None
        self._hovered_seconds = self._carried_seconds = 0.0
        self._leaps = Leaps()
        self._has_leapt = False
        self._glance_ages_seconds: list[float] = []
        self._wary_seconds = 0.0
        self._taken = Focus()
        """The last selection, for as long as the gaze stays on it."""
        self._repeats = 0

    def start_over(self) -> None:
        """The screen has changed. Whatever now lies under the gaze was not chosen by it."""
        if self.look.centre and self._taken.point is None:
            self._taken = Focus(self.look.centre)
        self.look.end()
        self._settling_seconds = SETTLE_SECONDS
        self._count_glances()

    def see(self, point: Point, step_seconds: float) -> None:
        self._settling_seconds -= step_seconds
        self._hovered_seconds += step_seconds
        ages_seconds = (age + step_seconds for age in self._glance_ages_seconds)
        self._glance_ages_seconds = [age for age in ages_seconds if age < GLANCES_REMEMBERED_SECONDS]
        self._leaps.see(point, step_seconds, self.look.radius_px)
        if self._settling_seconds > 0:
            return
        earlier, earlier_seconds = self.look.centre, self.look.seconds
        self.look.add(point, step_seconds)
        centre, taken = self.look.centre, self._taken.point
        if not (earlier and centre) or abs(centre[0] - earlier[0]) > self.look.radius_px:
            self._carried_seconds = 0.0
            if earlier_seconds >= MIN_GLANCE_SECONDS and not self.is_lingering:
                self._glance_ages_seconds.append(0.0)
            self._count_glances()
        elif self._hovered and self.look.seconds < earlier_seconds:
            # A webcam's estimate slips up and down, where reading moves across: such a slip within a button is no move.
            self._carried_seconds += earlier_seconds - self.look.seconds
        if centre and taken and self.look.is_steady and math.dist(centre, taken) > 1.5 * self.look.radius_px:
            self._taken, self._repeats = Focus(), 0

    def _count_glances(self) -> None:
        """Only as a look starts, so that its ring fills evenly."""
        self._wary_seconds = SECONDS_PER_GLANCE * min(max(len(self._glance_ages_seconds) - 1, 0), MAX_GLANCES)

    @property
    def is_lingering(self) -> bool:
        return self._taken.point is not None

    def focus(self, point: Point, buttons: Sequence[Button], rules: Rules, *, pressed: bool) -> Focus:
        """`point` is the look's corrected centre."""
        in_reach = [button for button in buttons if button.reach.contains(point)]
        button = min(in_reach, key=lambda button: math.dist(button.box.centre, point), default=None)
        if button is not self._hovered:
            self._hovered, self._hovered_seconds = button, 0.0
            self._has_leapt, self._carried_seconds = False, 0.0
        if button and (self._has_leapt or self._leaps.has_just_landed):
            self._has_leapt = True
            self._leaps.renew()
        centre, seconds = self.look.centre, self.look.seconds + self._carried_seconds
        if not self.look.is_steady or not (button or rules.takes_places):
            return Focus(centre)
        needed_seconds = self._needed_seconds(button, rules)
        is_repeat = needed_seconds == REPEAT_SECONDS
        progress = seconds / (needed_seconds + self._wary_seconds * (rules.is_wary and not is_repeat))
        has_dwelt = progress >= 1 and self._hovered_seconds >= min(HOVER_SECONDS, seconds)
        if has_dwelt or (pressed and seconds >= PRESS_LOOK_SECONDS):
            return self._take(Focus(centre, button, 1.0, is_selected=True))
        is_stuck = rules.by_dwell and not progress and seconds > STUCK_SECONDS
        return Focus(centre, button, min(progress, 1.0), is_stuck=is_stuck)

    def _needed_seconds(self, button: Button | None, rules: Rules) -> float:
        if not rules.by_dwell and (button is None or button.needs_press):
            return math.inf
        if button is None or not self.is_lingering:
            if button and button.is_amid_text and not self._has_leapt:
                return rules.dwell_seconds * (UNLEAPT_DWELLS * button.dwells if rules.by_dwell else 2)
            return rules.dwell_seconds * (button.dwells if button and rules.by_dwell else 1)
        is_same = self._taken.button is not None and self._taken.button.name == button.name
        if button.again == "steadily" and is_same:
            return REPEAT_SECONDS
        may_repeat = is_same and self._repeats < MAX_LINGERING_REPEATS
        if button.again in ("always", "steadily") or (button.again == "slowly" and may_repeat):
            return rules.dwell_seconds + LINGER_SECONDS
        return math.inf

    def _take(self, focus: Focus) -> Focus:
        self._repeats = self._repeats + 1 if self.is_lingering else 0
        self._taken = focus
        if focus.button and focus.button.again == "steadily":
            self.look.seconds = self._carried_seconds = 0.0
        else:
            self.start_over()
        return focus

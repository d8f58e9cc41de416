"""What every mode of the controller has in common, and the state that outlives a mode."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import TypeAlias

from gazefinder.control.commands import Command
from gazefinder.control.geometry import Sizes
from gazefinder.control.settings import Settings
from gazefinder.control.view import Button, Scene
from gazefinder.values import GazeSample, Point


class Go(Enum):
    """The modes that any other can lead to."""

    HOME = auto()
    BAR = auto()


@dataclass
class Context:
    measured: Sizes
    settings: Settings
    """Those in force, which may be on trial."""
    commands: list[Command] = field(default_factory=list)
    typed: str = ""
    is_paused: bool = False
    mouse_has_control: bool = False
    mouse_is_ignored: bool = False
    is_calling: bool = False

    @property
    def sizes(self) -> Sizes:
        return replace(self.measured, button_scale=self.settings.button_scale)

    def send(self, *commands: Command) -> None:
        self.commands.extend(commands)


class Mode:
    """One screenful of the interface. Its methods return the next mode, or None to stay."""

    scene = Scene()
    notice = ""
    timeout_seconds = math.inf
    waits_while_read = True
    """Whether looking at a button puts the timeout off."""
    spare_dwells = 3.0
    """Where a blink or a switch selects, a look this many times the dwell does too: the switch may fail."""
    is_aiming = False
    is_steered = False
    """Whether the head moves the point, in which case it needs no correction and is much steadier."""
    survives_an_offer = False

    def steer(self, sample: GazeSample, gaze: Point) -> Point:
        return gaze

    def eyes_opened(self, closed_seconds: float) -> Next:
        return None

    def take(self, button: Button) -> Next:
        return None

    def mark(self, gaze: Point) -> Point | None:
        """While aiming: where to show that this look would land, or None where it would land nowhere."""
        return None

    def take_point(self, gaze: Point) -> Next:
        return None

    def advance(self, elapsed_seconds: float) -> Next:
        return Go.HOME if elapsed_seconds > self.timeout_seconds else None

    def leave(self) -> None:
        """Called however the mode ends."""


Next: TypeAlias = Mode | Go | None

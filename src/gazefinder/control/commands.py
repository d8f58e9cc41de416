"""What the state machines ask of the world. Points are logical pixels of the monitor under control."""

from dataclasses import dataclass
from typing import TypeAlias

from gazefinder.control.settings import Settings
from gazefinder.values import Point


@dataclass(frozen=True, slots=True)
class Move:
    point: Point


@dataclass(frozen=True, slots=True)
class Click:
    point: Point
    button: str = "left"
    count: int = 1


@dataclass(frozen=True, slots=True)
class Hold:
    """Press the left button, or let it go."""

    down: bool


@dataclass(frozen=True, slots=True)
class Scroll:
    notches_up: int


@dataclass(frozen=True, slots=True)
class Stroke:
    """One character or named key. The modifier `primary` is Command on macOS and Ctrl elsewhere."""

    key: str
    modifiers: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Say:
    text: str


@dataclass(frozen=True, slots=True)
class SoundAlarm:
    pass


@dataclass(frozen=True, slots=True)
class Calibrate:
    touch_up: bool


@dataclass(frozen=True, slots=True)
class Save:
    settings: Settings


Input: TypeAlias = Move | Click | Hold | Scroll | Stroke
Command: TypeAlias = Input | Say | SoundAlarm | Calibrate | Save

"""What is on the screen at one moment, as plain values for a window to draw."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from gazefinder.rectangles import Box
from gazefinder.values import Point

Tone: TypeAlias = Literal["plain", "quiet", "on", "urgent"]


@dataclass(frozen=True, slots=True)
class Button:
    name: str
    label: str
    box: Box
    reach: Box
    icon: str = ""
    tone: Tone = "plain"
    again: Literal["never", "slowly", "always", "steadily"] = "never"
    """Whether a gaze that stays put after a selection takes this button too: a few times if it was the button just
    taken (slowly), whatever was taken (always), or several times a second (steadily)."""
    undoes: bool = False
    """Taking it suggests that the selection before was a mistake."""
    needs_press: bool = False
    """Where a blink or a switch selects, no length of look stands in for it."""
    dwells: float = 1.0
    """How many times the usual dwell it takes."""
    is_amid_text: bool = False
    """It stays up during reading, so it takes much longer unless the gaze leaps to it from afar."""
    leads_to: frozenset[str] = frozenset()
    """The names of the buttons on the pages that it opens."""


@dataclass(frozen=True, slots=True)
class Lens:
    """The part `source` of the screen, magnified to fill `frame`."""

    source: Box
    frame: Box

    @property
    def power(self) -> float:
        return self.frame.width / self.source.width

    def show(self, point: Point) -> Point:
        """Where a point of the screen appears."""
        return _carry(point, self.source, self.frame)

    def look_through(self, point: Point) -> Point:
        """The point of the screen that appears here."""
        return _carry(point, self.frame, self.source)


@dataclass(frozen=True, slots=True)
class Scene:
    """The part of a view that changes seldom."""

    buttons: tuple[Button, ...] = ()
    panel: Box | None = None
    lens: Lens | None = None
    line: Box | None = None
    """Where to show what was typed."""
    doubt_px: float = 0.0
    """How far the mark may be from where the user looks. A ring this wide surrounds the target, and so does not
    draw the eyes away from it."""
    notice_down: float = 0.92
    """Where a notice goes, as a fraction of the screen's height."""
    pin: Point | None = None
    """Where a drag starts."""


@dataclass(frozen=True, slots=True)
class View:
    scene: Scene = Scene()
    notice: str = ""
    typed: str = ""
    hovered: Button | None = None
    mark: Point | None = None
    """The point that a finished dwell would take, while aiming."""
    progress: float = 0.0


def _carry(point: Point, start: Box, end: Box) -> Point:
    return (
        end.left + (point[0] - start.left) * end.width / start.width,
        end.top + (point[1] - start.top) * end.height / start.height,
    )

"""What a stage wants on the screen. Positions are fractions of the screen."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from gazefinder.calibration.paths import Area
from gazefinder.calibration.quality import Quality
from gazefinder.events.regions import Region
from gazefinder.rectangles import Box
from gazefinder.values import Floats, Image, Point


class Ask(Enum):
    """What the words ask the user to do, for the simulated user, who cannot read."""

    LOOK = auto()
    MOVE_HEAD = auto()
    CLOSE_EYES = auto()
    BLINK = auto()
    LONG_BLINK = auto()


@dataclass(frozen=True, slots=True, eq=False)
class Mirror:
    """The camera's picture. The guide and the eyes are in its unmirrored pixels."""

    image: Image
    guide: Box
    eyes_px: Floats | None = None
    is_ready: bool = False


class Button(NamedTuple):
    label: str
    caption: str
    region: Region
    dwell_progress: float = 0.0

    @property
    def anchor(self) -> Point:
        """The spot to look at."""
        box = self.region
        return (box.left + box.right) / 2, box.top + 0.4 * (box.bottom - box.top)


@dataclass(frozen=True, slots=True, eq=False)
class Picture:
    """A picture at the size, in device pixels, of the box that it fills."""

    image: Image
    box: Area


@dataclass(frozen=True, slots=True, eq=False)
class Readout:
    """What the tracker sees, and named figures about it."""

    eye_patches: Image | None
    figures: tuple[tuple[str, str], ...]


@dataclass(frozen=True, slots=True)
class View:
    title: str = ""
    hint: str = ""
    footer: str = ""
    keys: str = ""
    """A carer's shortcuts, in small print."""
    speech: str = ""
    """Spoken once, when it differs from the view before."""
    ask: Ask = Ask.LOOK
    target: Point | None = None
    target_progress: float = 0.0
    """From 0 to 1 while the eyes should rest on the target."""
    progress: float | None = None
    gaze: Point | None = None
    estimate: Point | None = None
    """Shown joined to the target."""
    mirror: Mirror | None = None
    error_map: Quality | None = None
    buttons: tuple[Button, ...] = ()
    picture: Picture | None = None
    readout: Readout | None = None
    is_hidden: bool = False
    """The window gets out of the way."""

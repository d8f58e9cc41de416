"""Every finder by name."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from gazefinder.errors import InputError
from gazefinder.face.images import check_image
from gazefinder.finders.protocol import Finder, Finding
from gazefinder.rectangles import Box
from gazefinder.values import Frame, Image

MAX_FRAMES = 1800
"""A search gives up after this many frames: a minute of a webcam."""


class Needs(NamedTuple):
    frames: int
    hardware: str = "webcam"
    training: str = "none"
    takes_box: bool = False

    @property
    def is_trained_here(self) -> bool:
        return self.training == "once"


NEEDS = {
    "landmarks": Needs(1, training="pretrained"),
    "blink": Needs(15),
    "box": Needs(2, takes_box=True),
    "laser": Needs(1, hardware="webcam, laser"),
    "network": Needs(1, training="once"),
    "svm": Needs(1, training="once"),
    "pupil": Needs(1, takes_box=True),
}


def check_finder(name: str, box: Box | None = None, trained: Path | None = None) -> None:
    """Refuses an unknown finder, and options that it would ignore."""
    if name not in NEEDS:
        raise InputError(f"there is no finder {name!r}; choose from {', '.join(NEEDS)}")
    if box and not NEEDS[name].takes_box:
        raise InputError(f"the {name} finder takes no box; only box and pupil do")
    if trained and not NEEDS[name].is_trained_here:
        raise InputError(f"the {name} finder takes no trained file; only network and svm do")


def open_finder(name: str = "landmarks", *, box: Box | None = None, trained: Path | None = None) -> Finder:
    """`box` moves the search of `box` and `pupil`; `trained` names the file of `network` or `svm`."""
    check_finder(name, box, trained)
    # Imported here, so that tracking with the default finder loads none of the others.
    match name:
        case "landmarks":
            from gazefinder.finders.landmarks import LandmarkFinder

            return LandmarkFinder()
        case "blink" | "box":
            from gazefinder.finders.blink import BlinkFinder
            from gazefinder.finders.box import BoxFinder

            return BlinkFinder() if name == "blink" else BoxFinder(box)
        case "laser":
            from gazefinder.finders.laser import LaserFinder

            return LaserFinder()
        case "pupil":
            from gazefinder.finders.pupil import PupilFinder

            return PupilFinder(box)
    from gazefinder.finders.trained import load_finder

    return load_finder(name, trained)


def find_eyes(finder: Finder, frames: Iterable[Frame | Image]) -> Finding:
    """Shows frames or pictures to a finder until it has the eyes, they run out, or it has seen 1,800."""
    finder.reset()
    finding, count = Finding(reason="there is no picture"), 0
    for frame in _as_frames(islice(frames, MAX_FRAMES)):
        count += 1
        if frame.starts_run:
            finder.reset()
        if frame.image is not None:
            check_image(frame.image)
            finding = finder.look(frame.image)
            if finding.eyes_px is not None:
                break
    return replace(finding, frames_read=count)


def _as_frames(items: Iterable[Frame | Image]) -> Iterator[Frame]:
    return (item if isinstance(item, Frame) else Frame(item) for item in items)

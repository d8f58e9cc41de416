"""Which finder, observer and model a profile uses, and their settings."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

from gazefinder.calibration.paths import Area
from gazefinder.errors import CalibrationError, InputError
from gazefinder.face.observer import FaceObserver
from gazefinder.finders.box import PAPER_PAUSE_SECONDS, BoxSequence, check_pause
from gazefinder.finders.catalogue import check_finder, find_eyes, open_finder
from gazefinder.finders.follower import EyeFollower, Template
from gazefinder.finders.protocol import Finder, Finding, parse_box, split_numbers
from gazefinder.finders.segmentation import EyeSegmenter
from gazefinder.models import default
from gazefinder.models.protocol import Fit, Model, Training
from gazefinder.models.xu import model as xu
from gazefinder.models.xu.coding import Grid
from gazefinder.rectangles import Box
from gazefinder.values import Floats, Frame, Observer

MODELS = ("default", "xu")
SETTINGS = {
    "grid": ("xu",),
    "area": ("xu",),
    "eye": ("xu",),
    "window": ("xu",),
    "box": ("box", "pupil"),
    "pause": ("box",),
    "trained": ("network", "svm"),
}
"""Each setting, with the models and finders that read it."""
MAX_REPLAYED_BYTES = 256 * 2**20


@dataclass(frozen=True)
class Method:
    """A model, the finder that it starts from, and their settings, as text or as plain numbers and lists."""

    model: str = "default"
    finder: str = "landmarks"
    settings: Mapping[str, Any] = field(default_factory=dict)
    template: str = field(default="", repr=False)
    """How the eyes looked where the finder found them: a small picture, as private as the profile."""

    def __post_init__(self) -> None:
        if self.model not in MODELS:
            raise InputError(f"there is no model {self.model!r}; choose {' or '.join(MODELS)}")
        check_finder(self.finder)
        for name in self.settings:
            if name not in SETTINGS:
                raise InputError(f"there is no setting {name!r}; choose from {', '.join(SETTINGS)}")
            if not {self.model, self.finder} & {*SETTINGS[name]}:
                raise InputError(f"the setting {name!r} is only for {' and '.join(SETTINGS[name])}")
        plain = {name: _plain(value) for name, value in self.settings.items()}
        object.__setattr__(self, "settings", plain)
        # Reading each value now stops a slip before anyone has sat through a calibration.
        _ = self.grid, self.eye, self.box, self.pause_seconds
        if self.is_centred and self.finder != "landmarks":
            raise InputError("a centred window needs no finder; leave out one of the two")
        if self.template:
            Template.from_text(self.template)

    @property
    def needs_finding(self) -> bool:
        """Whether the finder has yet to look. The landmarks need no start: they are found afresh as needed."""
        return self.finder != "landmarks" and not self.template

    @property
    def grid(self) -> Grid:
        columns, rows = self._cells("grid", "50x40", 2) or Grid().size
        if area := self._cells("area", "10,0,40,30", 4):
            left, top, width, height = area
            return Grid(columns, rows, (left, top, width, height))
        return Grid(columns, rows)

    @property
    def eye(self) -> int:
        """In picture order."""
        return self._choice("eye", ("right", "left"))

    @property
    def is_centred(self) -> bool:
        return bool(self._choice("window", ("placed", "centred")))

    @property
    def box(self) -> Box | None:
        return parse_box(self.settings["box"]) if "box" in self.settings else None

    @property
    def pause_seconds(self) -> float:
        if not (numbers := split_numbers(self.settings.get("pause", PAPER_PAUSE_SECONDS), 1)):
            raise InputError(f"the pause is {self.settings['pause']!r}; write a number of seconds, such as 2.5")
        check_pause(numbers[0])
        return numbers[0]

    def _cells(self, name: str, example: str, count: int) -> list[int] | None:
        if name not in self.settings:
            return None
        numbers = split_numbers(self.settings[name], count)
        if not numbers or not all(number.is_integer() for number in numbers):
            raise InputError(f"the {name} is {self.settings[name]!r}; write {count} whole numbers, such as {example}")
        return [int(number) for number in numbers]

    def _choice(self, name: str, choices: tuple[str, ...]) -> int:
        if (value := str(self.settings.get(name, choices[0])).strip().lower()) not in choices:
            raise InputError(f"the {name} is {value!r}; choose {' or '.join(choices)}")
        return choices.index(value)


def _plain(value: object) -> str:
    """A setting as the text that `--set` takes, which survives a profile unchanged."""
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def used_area(method: Method) -> Area:
    """The part of the screen that the model serves."""
    return method.grid.used_fractions


def make_finder(method: Method) -> Finder:
    trained = method.settings.get("trained")
    return open_finder(method.finder, box=method.box, trained=Path(trained).expanduser() if trained else None)


def make_box_sequence(method: Method) -> BoxSequence:
    return BoxSequence(method.pause_seconds, method.box)


def with_finding(method: Method, finding: Finding) -> Method:
    """The method, ready to follow the eyes that its finder found."""
    if finding.eyes_px is None or finding.image is None:
        raise CalibrationError(f"the {method.finder} finder did not find the eyes: {finding.reason}")
    return replace(method, template=Template.cut(finding.image, finding.eyes_px, finding.closed_image).to_text())


def start(method: Method, frames: Iterable[Frame]) -> tuple[Method, Iterable[Frame]]:
    """Lets the finder look at the first frames, and hands them on with the rest, as far as memory allows."""
    if not method.needs_finding:
        return method, frames
    rest = iter(frames)
    seen: deque[Frame] = deque()

    def remembered() -> Iterator[Frame]:
        for frame in rest:
            seen.append(frame)
            while frame.image is not None and (len(seen) - 1) * frame.image.nbytes > MAX_REPLAYED_BYTES:
                seen.popleft()
            yield frame

    def replayed() -> Iterator[Frame]:
        while seen:
            yield seen.popleft()

    return with_finding(method, find_eyes(make_finder(method), remembered())), chain(replayed(), rest)


def make_observer(method: Method) -> Observer:
    if method.is_centred:
        return EyeSegmenter(None, method.eye)
    if method.needs_finding:
        raise CalibrationError(f"the {method.finder} finder has not found the eyes yet")
    placer = EyeFollower(Template.from_text(method.template)) if method.template else FaceObserver()
    # The landmarks know the eye's corners. The follower goes by brows or a mask, which slide past as the head turns.
    socket_share = 0.5 if method.template else 0.0
    return EyeSegmenter(placer, method.eye, socket_share) if method.model == "xu" else placer


def fit_model(method: Method, training: Training) -> Fit:
    return xu.fit(training, method.grid) if method.model == "xu" else default.fit(training)


def load_model(method: Method, arrays: Mapping[str, Floats]) -> Model:
    return xu.load(arrays, method.grid) if method.model == "xu" else default.load(arrays)

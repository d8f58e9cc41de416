"""The choices that shape a live calibration, and the paths that its dot takes."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gazefinder.calibration.live.view import Ask
from gazefinder.calibration.methods import Method
from gazefinder.calibration.paths import Area, TargetPath, grid_points, stills, zigzag
from gazefinder.errors import InputError
from gazefinder.values import Point

ROUTINES = ("zigzag", "5", "9", "13", "paper")
MARGIN = 0.05
STILL_SECONDS, CHECK_SECONDS, GLIDE_SECONDS = 1.8, 1.3, 1.2
PAPER_RUN_SECONDS = 40.0
"""The paper's 1,200 frames a run, at 30 a second."""
VALIDATION_POINTS = ((0.5, 0.42), (0.12, 0.18), (0.64, 0.9), (0.88, 0.18), (0.12, 0.8), (0.42, 0.1), (0.9, 0.66))
VALIDATION_JITTER = 0.05
TOUCH_UP_POINTS = ((0.5, 0.45), (0.2, 0.75), (0.5, 0.15), (0.8, 0.75))


@dataclass(frozen=True)
class Plan:
    routine: str = "zigzag"
    head_movement: bool = True
    method: Method | None = None
    """None goes on with the earlier profile's."""
    adds_to_earlier: bool = True
    record_folder: Path | None = None
    seed: int | None = None
    """For the validation's targets, which otherwise differ each time."""

    def __post_init__(self) -> None:
        if self.routine not in ROUTINES:
            raise InputError(f"there is no routine {self.routine!r}; choose from {', '.join(ROUTINES)}")


class Leg(NamedTuple):
    """A path, which starts after a lead-in with the dot at rest and the words shown."""

    path: TargetPath
    title: str
    lead_in_seconds: float
    hint: str = ""
    ask: Ask = Ask.LOOK

    @property
    def duration_seconds(self) -> float:
        return self.lead_in_seconds + self.path.duration_seconds


def within(area: Area, point: Point) -> Point:
    left, top, right, bottom = area
    return left + point[0] * (right - left), top + point[1] * (bottom - top)


def with_margins(area: Area) -> Area:
    """The part of an area in which the whole dot is on the screen."""
    left, top, right, bottom = np.clip(area, MARGIN, 1 - MARGIN).tolist()
    return left, top, right, bottom


def _gliding(start: Point, *paths: TargetPath, end: Point | None = None) -> TargetPath:
    def glide(first: Point, last: Point) -> TargetPath:
        return TargetPath(np.array([0, GLIDE_SECONDS]), np.array([first, last]))

    back = [glide(paths[-1].at(np.inf), end)] if end else []
    return TargetPath.joined([glide(start, paths[0].at(0)), *paths, *back])


def routine_legs(plan: Plan, area: Area) -> list[Leg]:
    left, top, right, bottom = area
    centre = within(area, (0.5, 0.5))
    if plan.routine == "paper":
        # Each run has its own lines, and the later two go the other way.
        backwards = (right, bottom, left, top)
        runs = ((12, False, area), (15, True, area), (11, False, backwards), (16, True, backwards))
        return [
            Leg(zigzag(PAPER_RUN_SECONDS, sweeps, vertical=vertical, area=corners), "Follow the dot", 4, hint)
            for number, (sweeps, vertical, corners) in enumerate(runs, 1)
            for hint in [f"Run {number} of {len(runs)}. Keep your head still."]
        ]
    if plan.routine == "zigzag":
        across, down = zigzag(13, 4, area=area), zigzag(10, 5, vertical=True, area=(left, bottom, right, top))
        legs = [Leg(_gliding(centre, across, down, end=centre), "Follow the dot with your eyes", 2.5)]
    else:
        legs = [Leg(stills(grid_points(int(plan.routine), area), STILL_SECONDS), "Look at each dot", 2.5)]
    if plan.head_movement:
        hint = "Gently turn and nod your head."
        legs.append(Leg(stills([centre], 4.5), "Keep looking at the dot", 2, hint, Ask.MOVE_HEAD))
    return legs


def repeat_leg(points: list[Point]) -> Leg:
    return Leg(stills(points, STILL_SECONDS), "A few more", 1.2)


def validation_leg(area: Area, rng: np.random.Generator) -> Leg:
    """Targets that no fit and no offset table has seen."""
    shaken = VALIDATION_POINTS + rng.uniform(-VALIDATION_JITTER, VALIDATION_JITTER, (len(VALIDATION_POINTS), 2))
    points = [within(area, (x, y)) for x, y in shaken.tolist()]
    return Leg(stills(points, CHECK_SECONDS), "A check: look at each dot", 1.5)


def touch_up_leg(area: Area) -> Leg:
    return Leg(stills([within(area, point) for point in TOUCH_UP_POINTS], 1.0), "Look at each dot", 1.0)

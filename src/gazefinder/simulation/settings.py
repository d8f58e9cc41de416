"""What can be set about the simulated user: looks, habits and the scene. Pairs of eyes are in picture order."""

from dataclasses import dataclass
from typing import Literal, Self, TypeAlias, get_args

import numpy as np

from gazefinder.errors import InputError

Colour: TypeAlias = tuple[float, float, float]
"""Blue, green and red, from 0 to 255."""
Triple: TypeAlias = tuple[float, float, float]
EyeState: TypeAlias = Literal["normal", "closed", "covered", "fixed"]
"""A `fixed` eye is open and blinks, but does not follow the gaze."""
CameraSide: TypeAlias = Literal["above", "below", "left", "right"]

IRIS_COLOURS: dict[str, Colour] = {
    "dark": (24, 30, 44),
    "brown": (38, 62, 98),
    "green": (78, 112, 92),
    "blue": (150, 122, 92),
}


def _check_ranges(settings: object, **ranges: tuple[float, float]) -> None:
    for name, (least, most) in ranges.items():
        value = getattr(settings, name)
        if value is not None and not least <= value <= most:
            raise InputError(f"the simulated user's {name} is {value}; it must be from {least} to {most}")


def _check_choice(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"the simulated user's {name} cannot be {value!r}; choose from {', '.join(choices)}")


@dataclass(frozen=True, slots=True)
class Looks:
    """One person's face."""

    skin_tone: float = 0.3
    """From 0, the lightest, to 1, the darkest."""
    iris_colour: Colour = IRIS_COLOURS["brown"]
    hair_colour: Colour = (34, 42, 58)
    eye_opening_mm: float = 10.0
    """Between the lids when looking ahead: 6.5 is narrow, 12 is wide."""
    eye_width_mm: float = 28.0
    eye_slant_deg: float = 3.0
    """How far the outer corners are raised."""
    eye_distance_mm: float = 63.0
    kappa_deg: tuple[float, float] = (4.0, 1.0)
    """How far each eye's optical axis points outward of, and below, its line of sight."""
    face_width: float = 1.0
    """Relative to an average face."""
    glasses: bool = False
    glare: float = 0.0
    """The opacity of the screen's reflection in the glasses, from 0 to 1."""
    mask: bool = False
    """A ventilator mask with headgear and a hose, which leave only the eyes and defeat the face networks."""
    eyes: tuple[EyeState, EyeState] = ("normal", "normal")

    def __post_init__(self) -> None:
        _check_ranges(self, skin_tone=(0, 1), glare=(0, 1), face_width=(0.8, 1.15))
        _check_ranges(self, eye_opening_mm=(2, 18), eye_width_mm=(20, 32), eye_distance_mm=(50, 75))
        for state in self.eyes:
            _check_choice("eyes", state, get_args(EyeState))

    @classmethod
    def random(cls, seed: int) -> Self:
        """A person with two working eyes and no mask. One in three wears glasses."""
        rng = np.random.default_rng(seed)
        skin_tone, hair = rng.uniform(), rng.uniform(0.4, 2.2)
        irises = list(IRIS_COLOURS.values())[: 2 if skin_tone > 0.5 else None]
        return cls(
            skin_tone=skin_tone,
            iris_colour=irises[rng.integers(len(irises))],
            hair_colour=(30 * hair, 40 * hair, 55 * hair) if skin_tone < 0.5 else (20, 22, 26),
            eye_opening_mm=rng.uniform(6.5, 12),
            eye_width_mm=rng.uniform(26, 30),
            eye_slant_deg=rng.uniform(-2, 9),
            eye_distance_mm=rng.uniform(58, 68),
            kappa_deg=(rng.uniform(2, 6), rng.uniform(-1, 3)),
            face_width=rng.uniform(0.93, 1.07),
            glasses=bool(rng.uniform() < 1 / 3),
            glare=rng.uniform(0, 0.4),
        )


@dataclass(frozen=True, slots=True)
class Habits:
    """How the eyes and the head move."""

    lag_seconds: float = 0.12
    blinks_per_minute: float = 15.0
    jitter_deg: float = 0.15
    """The spread, on each axis, of the small jumps about the target."""
    sway_mm: float = 3.0
    """How far the head drifts on each axis. It also turns, by a degree for every 3 mm."""
    head_follows: float = 0.12
    """The share of each turn of the gaze that the head makes."""

    def __post_init__(self) -> None:
        _check_ranges(self, lag_seconds=(0, 5), blinks_per_minute=(0, 120), head_follows=(0, 1))


@dataclass(frozen=True, slots=True)
class Scene:
    """The camera, the seat and the light. Directions are the picture's: x right, y down, z away."""

    camera: CameraSide = "above"
    """Which edge of the screen the camera is on, as the user sees it. It is aimed at the seat."""
    field_of_view_deg: float = 70.0
    """Across the picture's diagonal."""
    distance_mm: float | None = None
    """From the seat to the screen. None takes the screen's viewing distance."""
    head_shift_mm: Triple = (0.0, 0.0, 0.0)
    head_turn_deg: Triple = (0.0, 0.0, 0.0)
    """Yaw, pitch and roll, signed as in `HeadPose`, from facing the screen squarely."""
    light_level: float = 1.0
    """0.25 is a dim room; 2 burns out light skin."""
    light_from_deg: tuple[float, float] = (-15.0, -20.0)
    """How far the lamp is to the right of, and below, straight ahead of the face."""
    noise: float = 2.0
    """The sensor's standard deviation, in grey levels."""
    passer_by: bool = False
    """Someone else walks to and fro behind the user, facing the camera."""

    def __post_init__(self) -> None:
        _check_choice("camera", self.camera, get_args(CameraSide))
        _check_ranges(self, field_of_view_deg=(5, 130), distance_mm=(150, 10_000), light_level=(0, 20), noise=(0, 100))

"""A drawn person in front of a screen and a camera."""

import math
from dataclasses import replace

import numpy as np

from gazefinder.errors import InputError
from gazefinder.simulation.behaviour import Gaze, Sway, blink_openness
from gazefinder.simulation.drawing import Figure, Posture, Sensor
from gazefinder.simulation.eyes import Eyes
from gazefinder.simulation.geometry import Camera, Pose, angles_deg, on_screen_mm, seat_mm
from gazefinder.simulation.painting import paint_room
from gazefinder.simulation.settings import Habits, Looks, Scene, Triple
from gazefinder.values import Floats, HeadPose, Image, Point, Screen, follows

__all__ = ["Habits", "Looks", "Scene", "SimulatedUser"]

FRAME_SIDES_PX = (64, 8192)
HEAD_SETTLES_SECONDS = 0.3
LIDS_MOVE_SECONDS = 0.06
CLOSED_BELOW_OPENNESS = 0.5
PASSER_BY = Looks(skin_tone=0.15, hair_colour=(60, 90, 120))
PASSER_BY_BEHIND_MM = 450.0
PASSER_BY_RETURNS_SECONDS = 8.0


class SimulatedUser:
    """Looks at the targets it is given, and returns what the camera sees.

    `looks`, `habits` and `scene` may be replaced between frames. After each frame, `gaze`, `eyes_px`, `openness` and
    `head` hold the truth about it. The same seed, targets and times give the same frames.
    """

    def __init__(
        self,
        screen: Screen,
        *,
        seed: int = 0,
        frame_size_px: tuple[int, int] = (640, 480),
        looks: Looks | None = None,
        habits: Habits | None = None,
        scene: Scene | None = None,
    ) -> None:
        if not all(FRAME_SIDES_PX[0] <= side <= FRAME_SIDES_PX[1] for side in frame_size_px):
            raise InputError("a simulated frame's sides must be from {} to {} pixels".format(*FRAME_SIDES_PX))
        if seed < 0:
            raise InputError(f"the seed is {seed}; it must be 0 or more")
        self.screen, self.frame_size_px = screen, frame_size_px
        self.looks, self.habits, self.scene = looks or Looks(), habits or Habits(), scene or Scene()
        self.gaze: Point = (0.5, 0.5)
        """Where the user really looks, which trails the target."""
        self.eyes_px: Floats = np.full((2, 2), np.nan)
        """The centres of the irises in the frame; NaN while the user is away."""
        self.openness = 1.0
        self.head: HeadPose | None = None
        self.is_present = True

        self._seed, self._room_screen = seed, screen.or_typical()
        self._gaze, self._sway = Gaze(self._room_screen, seed), Sway(seed)
        self._rng = np.random.default_rng(seed)
        self._start_seconds = self._last_seconds = math.nan
        self._shut_for_seconds, self._lids = 0.0, 1.0
        self._head_at = np.zeros((2, 3))
        self._set_stage()

    @property
    def eyes_closed(self) -> bool:
        return self.openness < CLOSED_BELOW_OPENNESS

    def close_eyes(self, seconds: float = math.inf) -> None:
        """Keep both eyes shut for this long, or until `open_eyes`."""
        self._shut_for_seconds = seconds

    def open_eyes(self) -> None:
        self._shut_for_seconds = 0.0

    def leave(self) -> None:
        self.is_present = False

    def come_back(self) -> None:
        self.is_present = True

    def move_head(self, shift_mm: Triple = (0, 0, 0), turn_deg: Triple = (0, 0, 0)) -> None:
        """Settle, within a second, at this shift from the seat and this yaw, pitch and roll."""
        self.scene = replace(self.scene, head_shift_mm=shift_mm, head_turn_deg=turn_deg)

    def cover_lower_face(self, covered: bool = True) -> None:
        self.looks = replace(self.looks, mask=covered)

    def frame(self, t_seconds: float, target: Point) -> Image:
        """The BGR picture at a time when the target is here. After a jump in time, eyes and head have settled."""
        if not all(map(math.isfinite, (t_seconds, *target))):
            raise InputError(f"the simulated user needs a finite time and target, not {t_seconds} and {target}")
        if math.isnan(self._start_seconds):
            self._start_seconds = t_seconds
        t_seconds -= self._start_seconds
        if self._staged != self._stage():
            self._set_stage()
        posture = self._advance(t_seconds, target)
        image = self._room.copy()
        if self._passer_by:
            self._passer_by.draw(image, self._camera, self._passer_by_posture(t_seconds))
        self.eyes_px, self.head = np.full((2, 2), np.nan), None
        if self.is_present:
            self._figure.draw(image, self._camera, posture)
            self._note_truth(posture)
        self._sensor.add_noise(image)
        return image

    def _stage(self) -> tuple[Looks, Scene]:
        """All that the paint depends on."""
        return self.looks, replace(self.scene, head_shift_mm=(0, 0, 0), head_turn_deg=(0, 0, 0))

    def _set_stage(self) -> None:
        looks, scene = self._staged = self._stage()
        self._camera = Camera.in_scene(self._room_screen, scene, self.frame_size_px)
        self._seat_mm = seat_mm(self._room_screen, scene)
        self._room = paint_room(scene, self.frame_size_px)
        self._sensor = Sensor(self._rng, self._room.size, scene.noise)
        px_per_mm = self._camera.focal_px / self._seat_mm[2]
        self._figure = Figure(looks, scene, px_per_mm)
        self._passer_by = Figure(PASSER_BY, scene, px_per_mm * 0.6) if scene.passer_by else None

    def _advance(self, t_seconds: float, target: Point) -> Posture:
        elapsed_seconds = t_seconds - self._last_seconds
        step_seconds = elapsed_seconds if follows(self._last_seconds, t_seconds) else math.inf
        self._last_seconds = t_seconds
        self.gaze = self._gaze.advance(t_seconds, target, self.habits)
        looked_at_mm = on_screen_mm(self._room_screen, self.gaze)

        if elapsed_seconds > 0:
            self._shut_for_seconds -= elapsed_seconds
        lid_step = step_seconds / LIDS_MOVE_SECONDS
        self._lids = min(max(self._lids + (-lid_step if self._shut_for_seconds > 0 else lid_step), 0.0), 1.0)
        self.openness = min(self._lids, blink_openness(t_seconds, self.habits, self._seed))

        following_deg = self.habits.head_follows * np.array([*angles_deg(looked_at_mm - self._seat_mm), 0])
        resting = np.array([self.scene.head_shift_mm, self.scene.head_turn_deg + following_deg])
        self._head_at = resting + (self._head_at - resting) * math.exp(-step_seconds / HEAD_SETTLES_SECONDS)
        shift_mm, turn_deg = self._head_at + self._sway.at(t_seconds, self.habits)
        head = Pose.of_head(self._seat_mm + shift_mm, turn_deg)
        return Posture(head, Eyes.looking_at(head.to_own(looked_at_mm), self.looks, self.openness))

    def _passer_by_posture(self, t_seconds: float) -> Posture:
        across_mm = -600 * math.cos(2 * math.pi * t_seconds / PASSER_BY_RETURNS_SECONDS)
        camera = self._camera.pose
        own_mm = np.array([across_mm, -130, self._seat_mm[2] + PASSER_BY_BEHIND_MM])
        head = Pose(camera.turn, camera.origin_mm + camera.turn @ own_mm)
        return Posture(head, Eyes.looking_at(head.to_own(camera.origin_mm), PASSER_BY, 1.0))

    def _note_truth(self, posture: Posture) -> None:
        self.eyes_px = self._camera.seen_by(posture.head).project(posture.eyes.irises_mm)
        turn = self._camera.pose.turn.T @ posture.head.turn
        roll = math.atan2(turn[1, 0], turn[0, 0])
        angles = np.degrees([math.asin(turn[2, 0]), math.atan2(turn[2, 1], turn[2, 2]), roll])
        self.head = HeadPose(*angles.tolist(), *self._camera.pose.to_own(posture.head.origin_mm).tolist())

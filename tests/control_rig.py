"""A controller, a simulated user and a faulty tracker, joined with no window or clock."""

import math
from dataclasses import dataclass, field

import numpy as np

from gazefinder.control.commands import Click, Move, Stroke
from gazefinder.control.controller import Controller
from gazefinder.control.geometry import Sizes
from gazefinder.control.rehearsal import Operator
from gazefinder.control.settings import Settings
from gazefinder.values import GazeSample, Screen, Status

SCREEN = Screen(1920, 1080, 527, 296, 600)
FRAME_SECONDS = 1 / 30
SENTENCE = "Please open the window, it is warm."


@dataclass
class GazeError:
    """An offset, and normal jitter along each axis. The offset turns `swirl_deg` from one corner to the opposite.

    `ripple_deg` is the standard deviation of a further offset that changes within a few degrees, as a tracker's does.
    """

    offset_deg: float = 2.5
    jitter_deg: float = 1.0
    direction_deg: float = 30.0
    swirl_deg: float = 0.0
    ripple_deg: float = 0.0
    seed: int = 0
    random: np.random.Generator = field(init=False)

    def __post_init__(self):
        self.random = np.random.default_rng(self.seed)
        self._waves = np.random.default_rng([self.seed, 1]).normal(0, 12, (3, 2, 8))

    def add_to(self, point, screen=SCREEN):
        angle = math.radians(self.direction_deg + self.swirl_deg * (point[0] + point[1]) / 2)
        error_deg = self.offset_deg * np.array([math.cos(angle), math.sin(angle)])
        error_deg += self.random.normal(0, self.jitter_deg, 2)
        error_deg += self.ripple_deg / 2 * np.sin(np.tensordot((*point, 1), self._waves, 1)).sum(axis=1)
        return tuple((point + error_deg * screen.fractions_per_degree()).tolist())

    def mean_px(self, screen=SCREEN):
        """What a validation would measure."""
        spread_deg = math.hypot(self.jitter_deg, self.ripple_deg)
        offsets_deg = np.random.default_rng(0).normal((self.offset_deg, 0), spread_deg, (10_000, 2))
        return float(np.linalg.norm(offsets_deg, axis=1).mean() * screen.fractions_per_degree()[0] * screen.width_px)


def apply_strokes(strokes):
    text = ""
    for stroke in strokes:
        text = (
            text[:-1] if stroke.key == "backspace" else text + {"space": " ", "enter": "\n"}.get(stroke.key, stroke.key)
        )
    return text


class Rig:
    def __init__(self, error=None, *, screen=SCREEN, measured_px=None, scale_factor=1, **settings):
        self.error, self.screen = error or GazeError(0, 0), screen
        self.sizes = Sizes.of(screen, GazeError().mean_px() if measured_px is None else measured_px, scale_factor)
        self.controller = Controller(self.sizes, Settings(**settings))
        self.user = Operator(self.sizes)
        self.t_seconds, self.commands, self.head, self.pointer = 0.0, [], None, None

    @property
    def view(self):
        return self.controller.view

    @property
    def buttons(self):
        return {button.name: button for button in self.view.scene.buttons}

    def sent(self, kind):
        return [command for command in self.commands if isinstance(command, kind)]

    def written(self):
        return apply_strokes(self.sent(Stroke))

    def frame(self, gaze_px=None, status=Status.OK, age_seconds=0.0):
        self.t_seconds += FRAME_SECONDS
        point = self.error.add_to(self.sizes.to_fractions(gaze_px), self.screen) if gaze_px else (None, None)
        sample = status and GazeSample(self.t_seconds - age_seconds, status, *point, head=self.head)
        for command in self.controller.update(self.t_seconds, sample, self.pointer):
            self.commands.append(command)
            if self.pointer and isinstance(command, Move | Click):
                self.pointer = command.point

    def hold(self, seconds, gaze_px=None, status=Status.OK, **options):
        for _ in range(round(seconds / FRAME_SECONDS)):
            self.frame(gaze_px, status, **options)

    def close_eyes(self, seconds, then_at=None):
        self.hold(seconds, status=Status.BLINK)
        self.hold(0.2, then_at or self.sizes.screen.centre)

    def run(self, script, limit_seconds=600):
        """How long the script took."""
        start_seconds, self.user.script = self.t_seconds, script
        while self.t_seconds - start_seconds < limit_seconds:
            gaze_px = self.user.look(self.t_seconds, self.view)
            if self.user.script is None:
                return self.t_seconds - start_seconds
            self.frame(gaze_px)
        raise TimeoutError(f"the user is stuck among {list(self.buttons)}")

    def press(self, *names):
        for name in names:
            self.run(self.user.press(name))

    def try_targets(self, count, size_px=24):
        """For each of some random targets: whether the first click hit it, and the seconds until that click."""
        results = []
        for target in self.error.random.uniform(size_px / 2, np.subtract(self.screen.size_px, size_px / 2), (count, 2)):
            self.commands, seconds = [], 0.0
            while not self.sent(Click) and seconds < 60:
                seconds += self.run(self.user.click(tuple(target)))
            clicks = [click for click in self.sent(Click) if (click.button, click.count) == ("left", 1)]
            results.append((bool(clicks) and np.abs(clicks[0].point - target).max() <= size_px / 2, seconds))
        return results

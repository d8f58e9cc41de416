"""The whole pipeline on the simulated user: calibrate, track, and compare the result with the true gaze."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gazefinder.calibration.from_frames import Progress, calibrate
from gazefinder.calibration.paths import TargetPath, stills, zigzag
from gazefinder.calibration.quality import Quality, assess
from gazefinder.simulation import page
from gazefinder.simulation.user import Looks, SimulatedUser
from gazefinder.sources.simulated import DEFAULT_SCREEN, SimulatedSource
from gazefinder.tracker import Tracker
from gazefinder.values import Floats, Image, Screen

ZIGZAGS = (zigzag(16, 5), zigzag(14, 5, vertical=True))
CALIBRATION_FPS, TRACKING_FPS = 15, 30
SCAN_PATH = TargetPath.joined(
    [
        stills([shape.centre for shape in page.SHAPES if shape.is_looked_at], page.SECONDS_ON_DETAIL),
        stills([centre for _, centre in page.words()], page.SECONDS_ON_WORD),
    ]
)
TRUE_STYLE: dict[str, Any] = {"color": "#222222", "linewidth": 1.0, "label": "true gaze"}
TRACKED_STYLE: dict[str, Any] = {
    "color": "#d9480f",
    "linestyle": "",
    "marker": ".",
    "alpha": 0.6,
    "label": "tracked gaze",
}


@dataclass(frozen=True, eq=False)
class Demo:
    """What happened while the user looked at the page, which the calibration never saw."""

    screen: Screen
    times_seconds: Floats
    true_points: Floats
    tracked_points: Floats
    """(frames, 2); NaN where the tracker gave no point."""
    eyes_closed: Floats
    camera_image: Image

    @property
    def quality(self) -> Quality:
        return assess(self.tracked_points, self.true_points, self.screen)

    def summary(self) -> str:
        quality, frames = self.quality, len(self.times_seconds)
        return (
            f"Simulated accuracy: mean error {quality.error_deg:.1f} degrees ({quality.error_px:.0f} px, "
            f"{quality.error_mm:.0f} mm), on pictures and text that the calibration never saw.\n"
            f"{quality.frames} of {frames} frames gave a point; the eyes were shut in {self.eyes_closed.sum()}.\n"
            "This user is drawn, and easier to track than a real one."
        )

    def figure(self) -> Figure:
        figure = Figure(figsize=(13, 7.6), layout="constrained")
        axes = figure.subplot_mosaic(
            [["screen", "camera"], ["screen", "zigzag"], ["x", "x"], ["y", "y"]],
            width_ratios=(2.7, 1),
            height_ratios=(2.6, 2, 1, 1),
        )
        figure.suptitle(f"Simulated user: mean error {self.quality.error_deg:.1f}°", fontweight="bold")
        _draw_page(axes["screen"])
        axes["screen"].plot(*self.true_points.T, **TRUE_STYLE)
        axes["screen"].plot(*self.tracked_points.T, **TRACKED_STYLE)
        axes["screen"].legend(loc="lower right")
        axes["zigzag"].plot(*ZIGZAGS[0].corners.T, color="#1c7ed6", linewidth=3)
        axes["zigzag"].plot(*ZIGZAGS[1].corners.T, color="#37b24d", linestyle="--")
        for name, title in (("screen", "The screen"), ("zigzag", "The calibration target's two paths")):
            aspect = self.screen.height_px / self.screen.width_px
            axes[name].set(title=title, xlim=(0, 1), ylim=(1, 0), xticks=[], yticks=[], aspect=aspect)
        axes["camera"].imshow(self.camera_image[..., ::-1])
        axes["camera"].set(title="The camera's picture", xticks=[], yticks=[])
        for column, (name, label, limits) in enumerate((("x", "across", (0, 1)), ("y", "down", (1, 0)))):
            self._draw_trace(axes[name], column)
            axes[name].set(ylabel=label, ylim=limits, xlim=(0, self.times_seconds[-1]))
        axes["y"].set_xlabel("seconds (grey: eyes shut)")
        return figure

    def _draw_trace(self, axes: Axes, column: int) -> None:
        axes.fill_between(self.times_seconds, 0, 1, where=self.eyes_closed.tolist(), color="#dddddd")
        axes.plot(self.times_seconds, self.true_points[:, column], **TRUE_STYLE)
        axes.plot(self.times_seconds, self.tracked_points[:, column], markersize=4, **TRACKED_STYLE)


def _draw_page(axes: Axes) -> None:
    for shape in page.SHAPES:
        axes.fill(*zip(*shape.corners, strict=True), color=shape.colour)
    for word, (x, y) in page.words():
        axes.text(x, y, word, ha="center", va="center", family="monospace", size=21, color="#999999", zorder=1)


def run_demo(person: int = 0, progress: Progress | None = None) -> Demo:
    """Person 0 is the default user; any other number picks a face at random. No profile is read or saved."""
    user = SimulatedUser(DEFAULT_SCREEN, seed=person, looks=Looks.random(person) if person else None)
    path = TargetPath.joined(ZIGZAGS)
    following = SimulatedSource(user, path.at, duration_seconds=path.duration_seconds, fps=CALIBRATION_FPS)
    tracker = Tracker(calibrate(following, user.screen, progress=progress))

    # The user's clock runs on, so that the head does not sway as it did in the calibration.
    start_seconds = path.duration_seconds + 1
    times_seconds = np.arange(0, SCAN_PATH.duration_seconds, 1 / TRACKING_FPS)
    rows = []
    for t_seconds in times_seconds.tolist():
        image = user.frame(start_seconds + t_seconds, SCAN_PATH.at(t_seconds))
        rows.append((user.gaze, tracker.process(image, t_seconds).point or (np.nan, np.nan), user.eyes_closed))
    true_points, tracked_points, eyes_closed = map(np.array, zip(*rows, strict=True))
    return Demo(user.screen, times_seconds, true_points, tracked_points, eyes_closed, user.frame(0, (0.5, 0.5)))

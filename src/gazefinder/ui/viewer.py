"""The simulated user in front of a real window."""

import math
import time

import numpy as np
from PySide6.QtCore import QRect
from PySide6.QtGui import QGuiApplication, QImage, QScreen

from gazefinder.calibration.live.actor import Actor
from gazefinder.simulation.user import SimulatedUser
from gazefinder.sources.simulated import SimulatedSource
from gazefinder.ui import theme
from gazefinder.values import Point, Screen

GLANCE_SIDE = 0.14
"""Of the monitor's shorter side: the patch in which the dot is sought first."""
SEARCH_EVERY_SECONDS = 0.2


class SimulatedViewer(Actor):
    """Always the same person, who looks at `point`."""

    def __init__(self, monitor: QScreen, screen: Screen) -> None:
        super().__init__(SimulatedUser(screen))
        self.source = SimulatedSource(self.user, lambda _t_seconds: self.point, live=True)
        self._monitor = monitor
        self._searched_seconds = -math.inf

    def find_target(self, meant: Point) -> None:
        """Look at the dot where the monitor's pixels show it, wherever the window `meant` to draw it.

        Only X11 lets a program read the monitor unasked. Elsewhere, the window is taken at its word.
        """
        if QGuiApplication.platformName() != "xcb":
            self.point = meant
            return
        found = self._seek_near(meant) or self._seek_near(self.point)
        if found is None and time.perf_counter() - self._searched_seconds > SEARCH_EVERY_SECONDS:
            self._searched_seconds = time.perf_counter()
            found = self._seek(self._whole)
        self.point = found or self.point

    @property
    def _whole(self) -> QRect:
        return QRect(0, 0, self._monitor.size().width(), self._monitor.size().height())

    def _seek_near(self, point: Point) -> Point | None:
        whole = self._whole
        side = round(GLANCE_SIDE * min(whole.width(), whole.height()))
        left, top = round(point[0] * whole.width()) - side // 2, round(point[1] * whole.height()) - side // 2
        return self._seek(QRect(left, top, side, side) & whole)

    def _seek(self, area: QRect) -> Point | None:
        """The centre of the dot, where all of it is inside an area of the monitor."""
        if area.isEmpty():
            return None
        grabbed = self._monitor.grabWindow(0, area.x(), area.y(), area.width(), area.height())
        picture = grabbed.toImage().convertToFormat(QImage.Format.Format_RGB32)
        if picture.isNull():
            return None
        pixels = np.frombuffer(picture.constBits(), np.uint32).reshape(picture.height(), picture.width())
        is_dot = pixels & 0xFFFFFF == theme.TARGET.rgb() & 0xFFFFFF
        columns, rows = np.flatnonzero(is_dot.any(axis=0)), np.flatnonzero(is_dot.any(axis=1))
        if not len(rows) or is_dot[[0, -1]].any() or is_dot[:, [0, -1]].any():
            return None
        x = area.x() + area.width() * (columns[0] + columns[-1] + 1) / 2 / picture.width()
        y = area.y() + area.height() * (rows[0] + rows[-1] + 1) / 2 / picture.height()
        return float(x / self._whole.width()), float(y / self._whole.height())

"""The points of an Open Gaze client's calibration, for clients that leave the drawing to the tracker."""

import time

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QCloseEvent, QPainter, QPaintEvent, QShortcut
from PySide6.QtWidgets import QWidget

from gazefinder.outputs.streams.calibrating import CalibratingTracker, PointRun
from gazefinder.ui import theme
from gazefinder.ui.desktop import application, choose_monitor, cover


class _PointWindow(QWidget):
    def __init__(self, run: PointRun) -> None:
        super().__init__()
        self.run = run
        self.setWindowTitle("gazefinder: calibration")
        self.setCursor(Qt.CursorShape.BlankCursor)
        QShortcut(Qt.Key.Key_Escape, self).activated.connect(self.close)

    def closeEvent(self, _event: QCloseEvent) -> None:
        self.run.window_problem = "the window was closed"

    def paintEvent(self, _event: QPaintEvent) -> None:
        t_seconds, run, height_px = time.perf_counter(), self.run, self.height()
        x, y = run.point_at(t_seconds)
        centre = QPointF(x * self.width(), y * height_px)
        elapsed = (t_seconds - run.start_seconds) / run.seconds_each
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), theme.BACKGROUND)
            if elapsed < 0:
                box = QRectF(0, 0.25 * height_px, self.width(), 0.1 * height_px)
                theme.draw_text(painter, box, "Look at each dot until its ring is full. Esc cancels.", 0.04 * height_px)
            theme.draw_ring(
                painter, centre, 0.03 * height_px, 1.0 if elapsed >= len(run.points) else max(elapsed, 0) % 1
            )
            theme.draw_disc(painter, centre, 0.009 * height_px, theme.TARGET)


class ClientTargets:
    """Opens a window while a calibration needs one. Call `refresh` from the main thread, once a frame."""

    def __init__(self, tracker: CalibratingTracker) -> None:
        self._tracker, self._application = tracker, application()
        self._window: _PointWindow | None = None

    def refresh(self) -> None:
        run = self._tracker.run
        if self._window and self._window.run is not run:
            self._window.close()
            self._window = None
        if run and run.needs_window and not self._window:
            self._window = _PointWindow(run)
            cover(self._window, choose_monitor(like=self._tracker.screen))
        if self._window:
            self._window.update()
        self._application.processEvents()

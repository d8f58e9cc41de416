"""The full-screen window in which calibration, the preview and a study run."""

import sys
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from PySide6.QtCore import QPoint, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QKeyEvent, QKeySequence, QMouseEvent, QPainter, QPaintEvent, QScreen
from PySide6.QtWidgets import QWidget

from gazefinder.calibration.live.flow import Flow
from gazefinder.calibration.live.view import View
from gazefinder.errors import GazefinderError, SetupError
from gazefinder.ui import desktop, theme
from gazefinder.ui.feed import Feed
from gazefinder.ui.painting import Layout, ViewPainter
from gazefinder.ui.speech import Speaker
from gazefinder.values import Frame

Result = TypeVar("Result")
TICK_MS = 16


def _without_moving_parts(view: View) -> View:
    return replace(
        view, target=view.target and (0, round(view.target[1] * 10)), target_progress=0, gaze=None, readout=None
    )


class FlowWindow(QWidget):
    """Shows a flow until it is done, fails, runs out of frames or is closed with Esc."""

    finished = Signal()

    def __init__(self, title: str, flow: Flow[Any], feed: Feed, speaker: Speaker | None = None) -> None:
        # On top, because a desktop may refuse the focus to a new window, and its user cannot bring it forward.
        kind = Qt.WindowType.Window | Qt.WindowType.FramelessWindowHint | Qt.WindowType.WindowStaysOnTopHint
        super().__init__(None, kind)
        self.failure: GazefinderError | None = None
        self._flow, self._feed, self._speaker = flow, feed, speaker
        self._view, self._is_running = View(is_hidden=True), True
        self.setWindowTitle(title)
        self.setCursor(Qt.CursorShape.BlankCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._timer = QTimer(self, interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()
        feed.frame_arrived.connect(self._take)
        feed.ended.connect(self.finish)
        desktop.application().screenRemoved.connect(self._lose_monitor)

    @property
    def _layout(self) -> Layout:
        return Layout(QSizeF(self._feed.monitor.size()))

    @property
    def _origin(self) -> QPoint:
        """The monitor's corner, which is not the window's where a panel or a notch keeps it off the edge."""
        return self.mapFromGlobal(self._feed.monitor.geometry().topLeft())

    def finish(self) -> None:
        if self._is_running:
            self._is_running = False
            self._timer.stop()
            self._feed.frame_arrived.disconnect(self._take)
            self._feed.ended.disconnect(self.finish)
            self.hide()
            self._flow.close()
            self.finished.emit()

    def _lose_monitor(self, monitor: QScreen) -> None:
        if self._is_running and monitor is self._feed.monitor:
            self.failure = SetupError("stopped, because the monitor was unplugged or switched off")
            self.finish()

    def _step(self, action: Callable[[], object]) -> None:
        if self._is_running:
            try:
                action()
            except GazefinderError as failure:
                self.failure = failure
            if self.failure or self._flow.done:
                self.finish()

    def _take(self, frame: Frame) -> None:
        self._step(lambda: self._flow.feed(frame))
        if self._view.readout:  # The live point should not wait for the next tick.
            self._tick()

    def _tick(self) -> None:
        self._step(lambda: self._show(self._flow.view(time.perf_counter())))

    def _show(self, view: View) -> None:
        if self._flow.done:
            return
        before, self._view = self._view, view
        if self._feed.viewer:
            self._feed.viewer.obey(before, time.perf_counter())
        if self._speaker and view.speech and view.speech != before.speech:
            self._speaker.say(view.speech)
        if view.is_hidden:
            self.hide()
        elif before.is_hidden:
            desktop.cover(self, self._feed.monitor)
            self.activateWindow()
        elif _without_moving_parts(view) != _without_moving_parts(before) or (
            view.title and view.target != before.target
        ):
            self.update()
        elif view != before:
            for part in self._layout.moving_parts(before) + self._layout.moving_parts(view):
                self.update(part.toAlignedRect().translated(self._origin))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.BACKGROUND)
            painter.translate(self._origin)
            ViewPainter(painter, self._layout).draw(self._view)
        self._flow.drawn(time.perf_counter(), self._view)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.finish()
        elif not event.isAutoRepeat():
            self._step(lambda: self._flow.press(QKeySequence(event.key()).toString()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._step(lambda: self._flow.press("Click"))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.finish()


def run_flow(
    title: str,
    flow: Flow[Result],
    feed: Feed,
    *,
    speaks: bool = True,
    seconds: float | None = None,
    takes_interrupt: Callable[[], bool] = lambda: False,
) -> Result | None:
    """Run a flow as the whole program, for at most `seconds`. None means that it was stopped before its end."""
    app = desktop.application()
    app.setQuitOnLastWindowClosed(False)
    speaker = Speaker() if speaks else None
    if speaker and speaker.problem:
        print(f"Note: {speaker.problem}.", file=sys.stderr)
    window = FlowWindow(title, flow, feed, speaker)
    window.finished.connect(app.quit)
    if seconds is not None:
        QTimer.singleShot(round(seconds * 1000), window.finish)
    try:
        with feed:
            desktop.run_application(takes_interrupt)
    finally:
        window.finish()
        if speaker:
            speaker.close()
    if window.failure:
        raise window.failure
    return flow.result

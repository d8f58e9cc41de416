"""One window over the whole monitor that takes neither clicks nor the focus, and repaints only what changed.

It is cut to the shape of what it shows, so it needs no compositor and hides nothing else.
"""

from dataclasses import replace

from PySide6.QtCore import QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap, QRegion, QScreen
from PySide6.QtWidgets import QWidget

from gazefinder.control.view import Lens, Scene, View
from gazefinder.ui import theme
from gazefinder.ui.control.drawing import Artist, rect

CLEARING_MILLISECONDS = 70
"""For the desktop to take our own mark off the screen before its picture is taken."""
PROGRESS_STEPS = 16
MARK_STEP_PX = 3


class Overlay(QWidget):
    def __init__(self, monitor: QScreen) -> None:
        kind = Qt.WindowType
        above = kind.Tool | kind.FramelessWindowHint | kind.WindowStaysOnTopHint | kind.X11BypassWindowManagerHint
        super().__init__(
            None, above | kind.WindowTransparentForInput | kind.WindowDoesNotAcceptFocus | kind.NoDropShadowWindowHint
        )
        self.setWindowTitle("gazefinder control")
        for name in ("WA_TranslucentBackground", "WA_ShowWithoutActivating", "WA_MacAlwaysShowToolWindow"):
            self.setAttribute(Qt.WidgetAttribute[name])
        self._wanted = self._shown = View()
        self._picture: tuple[QPixmap, QRect] | None = None
        self._grabber = QTimer(self, singleShot=True, interval=CLEARING_MILLISECONDS)
        self._grabber.timeout.connect(self._grab)
        self._scene_shape = QRegion()
        self._notice_box = QRectF()
        self.place(monitor)

    @property
    def shown(self) -> View:
        return self._shown

    def place(self, monitor: QScreen) -> None:
        self._monitor = monitor
        self.setScreen(monitor)
        self.setGeometry(monitor.geometry())
        self._artist = Artist(self.width(), self.height(), monitor.devicePixelRatio())
        self._cut_to_shape()

    def present(self, view: View) -> None:
        self._wanted = view
        if view.scene.lens is None:
            self._picture = None
            self._grabber.stop()
        elif self._picture is None:
            view = View()
            if not self._grabber.isActive():
                self._grabber.start()
        self._show(self._calmed(view))

    def _calmed(self, view: View) -> View:
        mark, old = view.mark, self._shown.mark
        if mark and old and abs(mark[0] - old[0]) + abs(mark[1] - old[1]) < MARK_STEP_PX:
            mark = old
        return replace(view, mark=mark, progress=round(view.progress * PROGRESS_STEPS) / PROGRESS_STEPS)

    def _show(self, view: View) -> None:
        old, self._shown, artist = self._shown, view, self._artist
        if view.scene is not old.scene or view.notice != old.notice:
            self._lay_out()
            self.update(self.mask())
            self.raise_()
            return
        if view.hovered is not old.hovered:
            for button in filter(None, (old.hovered, view.hovered)):
                self.update(rect(button.box).toAlignedRect())
        elif view.hovered and view.progress != old.progress:
            self.update(artist.ring_area(view.hovered))
        if view.mark != old.mark and not view.scene.lens:
            self._cut_to_shape()
        if (view.mark, view.progress) != (old.mark, old.progress):
            for mark in filter(None, (old.mark, view.mark)):
                self.update(artist.mark_shape(mark, view.scene.doubt_px).boundingRect())
        if view.typed != old.typed and view.scene.line:
            self.update(rect(view.scene.line).toAlignedRect())

    def _lay_out(self) -> None:
        scene, artist = self._shown.scene, self._artist
        boxes = _panels(scene) or [artist.face(button) for button in scene.buttons]
        self._notice_box = QRectF()
        if self._shown.notice:
            # Of these heights, the first that hides no button.
            places = [artist.notice_box(self._shown.notice, down) for down in (scene.notice_down, 0.3, 0.7)]
            self._notice_box = next((one for one in places if not any(map(one.intersects, boxes))), places[0])
            boxes.append(self._notice_box)
        # Qt takes an empty mask for no mask, so one pixel always stays.
        self._scene_shape = QRegion(self.rect() if scene.lens else QRect(0, 0, 1, 1))
        for box in boxes:
            self._scene_shape += artist.shape(box)
        if scene.pin:
            self._scene_shape += artist.mark_shape(scene.pin)
        self._cut_to_shape()

    def _cut_to_shape(self) -> None:
        mark, shape = self._shown.mark, self._scene_shape.united(QRect(0, 0, 1, 1))
        self.setMask(shape.united(self._artist.mark_shape(mark, self._shown.scene.doubt_px)) if mark else shape)

    def _grab(self) -> None:
        if lens := self._wanted.scene.lens:
            # Later lenses are cut from this picture, and may stray outside the first.
            area = rect(lens.source.grown(lens.source.height / 2)).toAlignedRect() & self.rect()
            self._picture = self._monitor.grabWindow(0, area.x(), area.y(), area.width(), area.height()), area
            self.present(self._wanted)

    def paintEvent(self, event: QPaintEvent) -> None:
        view, artist, dirty = self._shown, self._artist, QRectF(event.rect())
        scene = view.scene
        with QPainter(self) as painter:
            if scene.lens:
                self._paint_lens(painter, scene.lens)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for panel in _panels(scene):
                artist.panel(painter, panel)
            for button in scene.buttons:
                if dirty.intersects(rect(button.box)):
                    artist.button(painter, button, view.progress if button is view.hovered else None)
            if scene.line and dirty.intersects(rect(scene.line)):
                artist.line(painter, rect(scene.line), view.typed)
            if dirty.intersects(self._notice_box):
                artist.notice(painter, self._notice_box, view.notice)
            if scene.pin and not scene.lens:
                artist.mark(painter, scene.pin, 1.0, colour=theme.GOOD)
            if view.mark:
                artist.mark(painter, view.mark, view.progress, scene.doubt_px)

    def _paint_lens(self, painter: QPainter, lens: Lens) -> None:
        painter.fillRect(self.rect(), theme.BACKGROUND)
        if self._picture:
            picture, area = self._picture
            left, top = lens.show((area.x(), area.y()))
            painter.save()
            painter.setClipRect(rect(lens.frame))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            shown = QRectF(left, top, area.width() * lens.power, area.height() * lens.power)
            painter.drawPixmap(shown, picture, QRectF(picture.rect()))
            painter.restore()


def _panels(scene: Scene) -> list[QRectF]:
    return [rect(box) for box in (scene.panel, scene.line) if box]

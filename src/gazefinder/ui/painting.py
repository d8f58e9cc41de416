"""Draws a `View` over a whole monitor. Sizes are in hundredths of its shorter side, so any scale factor looks alike."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter, QPainterPath

from gazefinder.calibration.live.measuring import lengths
from gazefinder.calibration.live.view import Button, Mirror, Readout, View
from gazefinder.calibration.paths import Area
from gazefinder.calibration.quality import GOOD_ERROR, POOR_ERROR, Quality
from gazefinder.face.images import to_bgr
from gazefinder.ui import theme
from gazefinder.values import Image, Point, Screen

DOT_RADIUS, HALO_RADIUS, GAZE_RADIUS = 1.25, 3.8, 2.6
MIRROR_AREA, MAP_AREA = (0.1, 0.25, 0.9, 0.85), (0.26, 0.26, 0.74, 0.88)
TITLE_HEIGHT, HINT_HEIGHT = 6.4, 3.6
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


def to_qimage(image: Image) -> QImage:
    pixels = np.ascontiguousarray(to_bgr(image))
    borrowed = QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], QImage.Format.Format_BGR888)
    return borrowed.convertToFormat(QImage.Format.Format_RGB32)


def fitted(size: QSizeF, room: QRectF) -> QRectF:
    """The largest rectangle of this shape in the middle of another."""
    box = QRectF(QPointF(), size.scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio))
    box.moveCenter(room.center())
    return box


class Layout:
    """Where things go on a monitor of this size, in logical pixels."""

    def __init__(self, size: QSizeF) -> None:
        self.size, self.unit = size, min(size.width(), size.height()) / 100

    def point(self, point: Point) -> QPointF:
        return QPointF(point[0] * self.size.width(), point[1] * self.size.height())

    def box(self, area: Area) -> QRectF:
        return QRectF(self.point(area[:2]), self.point(area[2:]))

    def gaze_point(self, point: Point) -> QPointF:
        """A look beyond the edge stays in sight."""
        return self.point((min(max(point[0], 0), 1), min(max(point[1], 0), 1)))

    @property
    def readout(self) -> QRectF:
        return QRectF(self.point((0.5, 0.9)) - QPointF(38, 16) * self.unit, QSizeF(76, 15) * self.unit)

    def moving_parts(self, view: View) -> list[QRectF]:
        """All that changes from frame to frame while the words stay."""
        reach = QPointF(1, 1) * (HALO_RADIUS + 1) * self.unit
        spots = [self.gaze_point(point) for point in (view.target, view.gaze) if point]
        return [QRectF(spot - reach, spot + reach) for spot in spots] + [self.readout] * bool(view.readout)


class ViewPainter:
    def __init__(self, painter: QPainter, layout: Layout) -> None:
        self._painter, self._layout, self._unit = painter, layout, layout.unit
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)

    def draw(self, view: View) -> None:
        if view.picture:
            self._painter.drawImage(self._layout.box(view.picture.box), to_qimage(view.picture.image))
        if view.mirror:
            self._mirror(view.mirror)
        if view.error_map:
            self._error_map(view.error_map)
        if view.readout:
            self._readout(view.readout)
        for button in view.buttons:
            self._button(button, is_default=button.anchor == view.target)
        self._words(view)
        self._footer(view)
        if view.progress is not None:
            self._progress(view.progress)
        if view.target and view.estimate:
            self._miss(self._layout.point(view.target), self._layout.gaze_point(view.estimate), theme.ACCENT)
        if view.target:
            self._dot(self._layout.point(view.target), None if view.buttons else view.target_progress)
        if view.gaze:
            centre = self._layout.gaze_point(view.gaze)
            theme.draw_disc(self._painter, centre, GAZE_RADIUS * self._unit, theme.faded(theme.ACCENT, 0.3))
            theme.draw_disc(self._painter, centre, 0.8 * self._unit, theme.ACCENT)

    def _words(self, view: View) -> None:
        if not view.title:
            return
        box, unit = self._words_box(view), self._unit
        theme.draw_text(
            self._painter, QRectF(box.x(), box.y(), box.width(), 10 * unit), view.title, TITLE_HEIGHT * unit, bold=True
        )
        theme.draw_text(self._painter, box.adjusted(0, 10 * unit, 0, 0), view.hint, HINT_HEIGHT * unit, theme.MUTED)

    def _words_box(self, view: View) -> QRectF:
        """Near the dot where there is one, so that the words can be read without leaving it, and never under it."""
        room, unit = self._layout.box((0.03, 0, 0.97, 1)), self._unit
        box = QRectF(0, 0, room.width(), 18 * unit)
        if view.mirror or view.error_map:
            box.moveCenter(self._layout.point((0.5, 0.125)))
        elif view.target is None:
            box.moveCenter(room.center())
        else:
            needed = max(
                QFontMetricsF(theme.font(height * unit, bold=True)).horizontalAdvance(text)
                for text, height in ((view.title, TITLE_HEIGHT), (view.hint, HINT_HEIGHT))
            )
            box.setWidth(min(needed + 2 * unit, room.width()))
            down = 15 if view.target[1] < 0.3 else -15 if view.hint else -7
            box.moveCenter(self._layout.point(view.target) + QPointF(0, down * unit))
            box.moveLeft(min(max(box.left(), room.left()), room.right() - box.width()))
        return box

    def _footer(self, view: View) -> None:
        top = 0.01 if view.target and view.target[1] > 0.85 else 0.9  # Clear of a dot in the bottom row.
        footer, keys = (self._layout.box((0.05, top + y, 0.95, top + y + 0.045)) for y in (0, 0.045))
        theme.draw_text(self._painter, footer, view.footer, 3.4 * self._unit)
        theme.draw_text(self._painter, keys, view.keys, 2.3 * self._unit, theme.MUTED)

    def _dot(self, centre: QPointF, progress: float | None) -> None:
        """A halo that closes in during a rest draws the eyes to the dot's very centre."""
        if progress is not None:
            radius = HALO_RADIUS - (HALO_RADIUS - DOT_RADIUS) * progress
            theme.draw_disc(self._painter, centre, radius * self._unit, theme.faded(theme.TARGET, 0.16))
        theme.draw_disc(self._painter, centre, DOT_RADIUS * self._unit, theme.TARGET)
        theme.draw_disc(self._painter, centre, 0.3 * self._unit, theme.BACKGROUND)

    def _progress(self, progress: float) -> None:
        track = self._layout.box((0.35, 0.89, 0.65, 0.89)).adjusted(0, 0, 0, 1.2 * self._unit)
        theme.draw_panel(self._painter, track, track.height() / 2)
        track.setWidth(max(track.width() * min(progress, 1), track.height()))
        theme.draw_panel(self._painter, track, track.height() / 2, theme.ACCENT)

    def _mirror(self, mirror: Mirror) -> None:
        painter, (height, width) = self._painter, mirror.image.shape[:2]
        box = fitted(QSizeF(width, height), self._layout.box(MIRROR_AREA))
        scale, colour = box.width() / width, theme.GOOD if mirror.is_ready else theme.TEXT
        painter.save()
        painter.translate(box.topRight())
        painter.scale(-scale, scale)
        painter.drawImage(0, 0, to_qimage(mirror.image))
        unit = self._unit / scale
        # Painting over the corners, unlike clipping, leaves them smooth.
        corners, outside = QPainterPath(), QPainterPath()
        for path, hole in ((outside, QRectF(*mirror.guide)), (corners, QRectF(0, 0, width, height))):
            path.addRect(QRectF(0, 0, width, height).adjusted(-unit, -unit, unit, unit))
            path.addRoundedRect(hole, 2 * unit, 2 * unit)
        painter.fillPath(outside, theme.faded(theme.BACKGROUND, 0.4))
        painter.fillPath(corners, theme.BACKGROUND)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(theme.round_pen(colour, 0.5 * unit))
        painter.drawRoundedRect(QRectF(*mirror.guide), 2 * unit, 2 * unit)
        painter.setPen(theme.round_pen(colour, 0.25 * unit))
        for x, y in [] if mirror.eyes_px is None else mirror.eyes_px.tolist():
            painter.drawEllipse(QPointF(x, y), 2.4 * unit, 2.4 * unit)
        painter.restore()

    def _miss(self, target: QPointF, estimate: QPointF, colour: QColor) -> None:
        self._painter.setPen(theme.round_pen(colour, 0.45 * self._unit))
        self._painter.drawLine(target, estimate)
        theme.draw_disc(self._painter, estimate, 0.9 * self._unit, colour)

    def _error_map(self, quality: Quality) -> None:
        """The screen in small: a ring at each target, joined to the mean estimate."""
        size = self._layout.size
        box = fitted(size, self._layout.box(MAP_AREA))
        theme.draw_panel(self._painter, box, 1.5 * self._unit, theme.BACKGROUND.darker(130), theme.OUTLINE)
        errors = lengths(
            quality.misses[:, 2:] - quality.misses[:, :2], Screen(round(size.width()), round(size.height()))
        )
        small = Layout(box.size())
        for (x, y, estimate_x, estimate_y), error in zip(quality.misses.tolist(), errors, strict=True):
            target = box.topLeft() + small.point((x, y))
            theme.draw_ring(self._painter, target, 1.8 * self._unit, 1, theme.MUTED)
            colour = theme.GOOD if error <= GOOD_ERROR else theme.WARNING if error <= POOR_ERROR else theme.BAD
            self._miss(target, box.topLeft() + small.gaze_point((estimate_x, estimate_y)), colour)

    def _button(self, button: Button, *, is_default: bool) -> None:
        region, unit = button.region, self._unit
        box = self._layout.box((region.left, region.top, region.right, region.bottom))
        anchor = self._layout.point(button.anchor)
        theme.draw_panel(self._painter, box, 2.5 * unit, outline=theme.ACCENT if is_default else None)
        theme.draw_ring(self._painter, anchor, 4.5 * unit, button.dwell_progress)
        theme.draw_disc(self._painter, anchor, 0.9 * unit, theme.MUTED)
        line = QRectF(box.x() + unit, anchor.y() + 5.5 * unit, box.width() - 2 * unit, 11 * unit)
        theme.draw_text(self._painter, line, button.label, 4.4 * unit, bold=True)
        theme.draw_text(self._painter, line.translated(0, 9 * unit), button.caption, 3 * unit, theme.MUTED)

    def _readout(self, readout: Readout) -> None:
        painter, box, unit = self._painter, self._layout.readout, self._unit
        theme.draw_panel(painter, box, 2 * unit)
        patches = [] if readout.eye_patches is None else list(readout.eye_patches[::-1, :, ::-1])  # As in a mirror.
        for place, patch in enumerate(patches):
            room = QRectF(box.topLeft() + QPointF(2 + 18 * place, 2) * unit, QSizeF(17, 11) * unit)
            painter.drawImage(fitted(QSizeF(*patch.shape[::-1]), room), to_qimage(patch))
        for row, (name, value) in enumerate(readout.figures):
            line = QRectF(box.topLeft() + QPointF(40, 1.3 + 3.1 * row) * unit, QSizeF(22, 3.1) * unit)
            theme.draw_text(painter, line, name, 2.1 * unit, theme.MUTED, align=LEFT)
            theme.draw_text(painter, line.translated(13.5 * unit, 0), value, 2.1 * unit, align=LEFT)

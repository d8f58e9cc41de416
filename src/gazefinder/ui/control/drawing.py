"""How each part of the view looks, and how much of the screen it covers."""

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPainterPath, QRegion

from gazefinder.control.view import Button, Tone
from gazefinder.rectangles import Box
from gazefinder.ui import theme
from gazefinder.ui.control.icons import PATHS, icon
from gazefinder.values import Point

FILLS: dict[Tone, QColor] = {
    "plain": theme.PANEL,
    "quiet": theme.BACKGROUND,
    "on": QColor("#1f5f86"),
    "urgent": QColor("#8f3038"),
}
MARK_RADIUS, MARK_BAND = 38, 12


def rect(box: Box) -> QRectF:
    return QRectF(*box)


def inset(box: QRectF, margin: float) -> QRectF:
    return box.adjusted(margin, margin, -margin, -margin)


class Artist:
    """Sizes are in units of a thousandth of the monitor's shorter side, so they look alike at any resolution."""

    def __init__(self, width_px: float, height_px: float, scale_factor: float) -> None:
        self._screen = QRectF(0, 0, width_px, height_px)
        self._unit = min(width_px, height_px) / 1000
        self._scale_factor = scale_factor
        self._corner = 16 * self._unit

    def shape(self, box: QRectF) -> QRegion:
        path = QPainterPath()
        path.addRoundedRect(inset(box, -0.5), self._corner, self._corner)
        return QRegion(path.toFillPolygon().toPolygon())

    def panel(self, painter: QPainter, box: QRectF) -> None:
        theme.draw_panel(painter, box, self._corner, theme.BACKGROUND)

    def face(self, button: Button) -> QRectF:
        return inset(rect(button.box), 5 * self._unit)

    def button(self, painter: QPainter, button: Button, progress: float | None) -> None:
        """`progress` is None unless the button is looked at."""
        face, fill = self.face(button), FILLS[button.tone]
        if progress is None:
            theme.draw_panel(
                painter, inset(face, self._unit), self._corner, fill, theme.OUTLINE if button.tone == "quiet" else None
            )
        else:
            theme.draw_panel(painter, inset(face, self._unit), self._corner, fill.lighter(120), theme.ACCENT)
        ring, label = self._layout(button)
        if progress:
            theme.draw_ring(painter, ring.center(), ring.width() / 2, progress)
        if button.icon in PATHS:
            box = inset(ring, 0.17 * ring.width())
            picture = icon(button.icon, round(box.width() * self._scale_factor), theme.TEXT.name())
            painter.drawPixmap(box, picture, QRectF(picture.rect()))
        is_character = len(button.label) == 1
        height_px = 0.45 * face.height() if is_character else max(28 * self._unit, 0.15 * face.height())
        if button.icon not in PATHS and 1 < len(button.label) <= 6 and " " in button.label:
            height_px *= 1.4
        title, _, value = button.label.partition("\n")
        if value:
            upper, lower = label.adjusted(0, 0, 0, -label.height() / 2), label.adjusted(0, label.height() / 2, 0, 0)
            across = Qt.AlignmentFlag.AlignHCenter
            theme.draw_text(painter, upper, title, 0.85 * height_px, align=across | Qt.AlignmentFlag.AlignBottom)
            theme.draw_text(painter, lower, value, height_px, theme.ACCENT, align=across | Qt.AlignmentFlag.AlignTop)
        else:
            theme.draw_text(painter, label, title, height_px)

    def ring_area(self, button: Button) -> QRect:
        ring = self._layout(button)[0]
        return inset(ring, -ring.width() / 12 - 2).toAlignedRect()

    def _layout(self, button: Button) -> tuple[QRectF, QRectF]:
        """Where the progress ring and the label go. The ring is near the middle, since it draws the eyes."""
        face = self.face(button)
        x, y, height = face.center().x(), face.center().y(), face.height()
        if button.icon not in PATHS:
            side = 0.8 * min(height, face.width())
            return rect(Box.around((x, y), side, side)), inset(face, 8 * self._unit)
        side = min(0.52 * height, 100 * self._unit)
        label_px = min(0.42 * height, 48 * self._unit)
        top = y - (side + label_px) / 2 + 0.03 * height
        label = QRectF(face.left(), top + side, face.width(), label_px)
        return QRectF(x - side / 2, top, side, side), label.adjusted(4 * self._unit, 0, -4 * self._unit, 0)

    def mark_shape(self, point: Point, doubt_px: float = 0) -> QRegion:
        """The desktop shows through the ring even where nothing can be transparent."""
        radius_px, half_band_px = doubt_px or MARK_RADIUS * self._unit, MARK_BAND * self._unit / 2 + 1
        outer, inner, dot = (
            QRegion(rect(Box.around(point, 2 * px, 2 * px)).toAlignedRect(), QRegion.RegionType.Ellipse)
            for px in (radius_px + half_band_px, radius_px - half_band_px - 1, half_band_px)
        )
        return outer.subtracted(inner) if doubt_px else outer.subtracted(inner).united(dot)

    def mark(
        self, painter: QPainter, point: Point, progress: float, doubt_px: float = 0, colour: QColor = theme.ACCENT
    ) -> None:
        """Light on dark, so that it shows over anything."""
        centre, radius_px = QPointF(*point), doubt_px or MARK_RADIUS * self._unit
        circle, band_px = rect(Box.around(point, 2 * radius_px, 2 * radius_px)), MARK_BAND * self._unit
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(theme.round_pen(theme.BACKGROUND, band_px))
        painter.drawEllipse(circle)
        painter.setPen(theme.round_pen(colour, band_px / 2))
        painter.drawArc(circle, 90 * 16, -max(round(360 * 16 * progress), 1))
        if not doubt_px:
            theme.draw_disc(painter, centre, band_px / 2, theme.BACKGROUND)
            theme.draw_disc(painter, centre, band_px / 4, colour)

    def line(self, painter: QPainter, box: QRectF, text: str) -> None:
        inner = box.adjusted(28 * self._unit, 0, -36 * self._unit, 0)
        font = theme.font(round(0.55 * box.height()))
        metrics = QFontMetricsF(font)
        shown = metrics.elidedText(text, Qt.TextElideMode.ElideLeft, inner.width())
        painter.setFont(font)
        painter.setPen(theme.TEXT)
        painter.drawText(inner, Qt.AlignmentFlag.AlignVCenter, shown)
        x = inner.left() + metrics.horizontalAdvance(shown) + 4 * self._unit
        painter.setPen(theme.round_pen(theme.ACCENT, 3 * self._unit))
        painter.drawLine(QPointF(x, box.top() + 0.24 * box.height()), QPointF(x, box.bottom() - 0.24 * box.height()))

    def notice_box(self, text: str, down: float) -> QRectF:
        """`down` is where its middle is, as a fraction of the screen's height."""
        room = QRectF(0, 0, 0.8 * self._screen.width(), self._screen.height())
        needed = QFontMetricsF(theme.font(round(34 * self._unit))).boundingRect(room, Qt.TextFlag.TextWordWrap, text)
        box = needed.adjusted(0, 0, 64 * self._unit, 32 * self._unit)
        box.moveCenter(QPointF(self._screen.center().x(), down * self._screen.height()))
        return box

    def notice(self, painter: QPainter, box: QRectF, text: str) -> None:
        theme.draw_panel(painter, inset(box, self._unit), self._corner, theme.BACKGROUND, theme.OUTLINE)
        theme.draw_text(painter, box.adjusted(28 * self._unit, 0, -28 * self._unit, 0), text, 34 * self._unit)

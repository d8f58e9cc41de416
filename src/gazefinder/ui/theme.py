"""Colours, type and the few shapes that every window shares."""

from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen

BACKGROUND = QColor("#232b36")
PANEL = QColor("#323d4c")
OUTLINE = QColor("#566478")
TEXT = QColor("#f2f5f9")
MUTED = QColor("#aebacb")
ACCENT = QColor("#6cc4ff")
GOOD = QColor("#7bdba6")
WARNING = QColor("#f7d488")
BAD = QColor("#ff9488")
TARGET = QColor("#ffb52e")
"""For the dot to look at and nothing else: the simulated user finds the dot by this colour."""

CENTRED = Qt.AlignmentFlag.AlignCenter


@lru_cache(maxsize=64)
def font(height_px: float, *, bold: bool = False) -> QFont:
    """The desktop's typeface, at a height in logical pixels."""
    chosen = QFont()
    chosen.setPixelSize(max(1, round(height_px)))
    chosen.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return chosen


def faded(colour: QColor, opacity: float) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), round(255 * opacity))


def round_pen(colour: QColor, width_px: float) -> QPen:
    return QPen(colour, width_px, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def draw_text(
    painter: QPainter,
    box: QRectF,
    text: str,
    height_px: float,
    colour: QColor = TEXT,
    *,
    bold: bool = False,
    align: Qt.AlignmentFlag = CENTRED,
) -> None:
    """Plain text, wrapped, and made smaller where it would not fit the box."""
    flags = align | Qt.TextFlag.TextWordWrap
    painter.setPen(colour)
    for shrink in (1.0, 0.88, 0.76, 0.64, 0.52, 0.4):
        painter.setFont(font(round(height_px * shrink), bold=bold))
        needed = painter.boundingRect(box, flags, text)
        if needed.width() <= box.width() and needed.height() <= box.height():
            break
    painter.drawText(box, flags, text)


def draw_panel(
    painter: QPainter, box: QRectF, radius_px: float, fill: QColor = PANEL, outline: QColor | None = None
) -> None:
    painter.setBrush(fill)
    painter.setPen(Qt.PenStyle.NoPen if outline is None else round_pen(outline, max(1.0, radius_px / 6)))
    painter.drawRoundedRect(box, radius_px, radius_px)


def draw_disc(painter: QPainter, centre: QPointF, radius_px: float, colour: QColor) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawEllipse(centre, radius_px, radius_px)


def draw_ring(painter: QPainter, centre: QPointF, radius_px: float, progress: float, colour: QColor = ACCENT) -> None:
    """A faint circle that fills clockwise from the top as `progress` goes from 0 to 1."""
    box = QRectF(centre.x() - radius_px, centre.y() - radius_px, 2 * radius_px, 2 * radius_px)
    width_px = max(2.0, radius_px / 6)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(round_pen(faded(colour, 0.25), width_px))
    painter.drawEllipse(box)
    if progress > 0:
        painter.setPen(round_pen(colour, width_px))
        painter.drawArc(box, 90 * 16, -round(360 * 16 * min(progress, 1.0)))

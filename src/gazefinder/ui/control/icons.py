"""Line icons on a grid of 24, drawn here because no typeface has them on every system."""

from functools import lru_cache

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer


def _circle(x: float, y: float, radius: float) -> str:
    return f"M{x - radius} {y}a{radius} {radius} 0 1 0 {2 * radius} 0a{radius} {radius} 0 1 0 {-2 * radius} 0"


PATHS = {
    "click": "M7 3v15l4-3.6 2.8 6.4 2.6-1.2-2.7-6.1H19z",
    "double_click": "M4 4v13l3.5-3.1 2.4 5.6 2.3-1-2.4-5.4h4.6zM13 4l8.5 8H18l2.4 5.4",
    "right_click": "M3 4v13l3.5-3.1 2.4 5.6 2.3-1-2.4-5.4h4.6zM14 5h7M16 9.5h5M18 14h3",
    "drag": "M3 3h8v8H3zM11 11l9 9M20 13.5V20h-6.5",
    "scroll": "M7 8l5-5 5 5M7 16l5 5 5-5M12 11.5v1",
    "keyboard": "M2 6h20v13H2zM6 10h.1M10 10h.1M14 10h.1M18 10h.1M8 15h8",
    "pause": "M8.5 5v14M15.5 5v14",
    "resume": "M8 4l12 8-12 8z",
    "target": _circle(12, 12, 7) + _circle(12, 12, 0.8) + "M12 2v3M12 19v3M2 12h3M19 12h3",
    "settings": "M3 7h3M12 7h9M3 17h9M18 17h3" + _circle(9, 7, 3) + _circle(15, 17, 3),
    "help": "M4 17h16l-2-3.5V9a6 6 0 0 0-12 0v4.5zM10 21h4",
    "more": _circle(5, 12, 1) + _circle(12, 12, 1) + _circle(19, 12, 1),
    "back": "M9 4L4 9l5 5M4 9h11a5.5 5.5 0 0 1 0 11h-4",
    "close": "M6 6l12 12M18 6L6 18",
    "keep": "M4 13l5.5 5.5L20 6",
    "eye": "M2 12q10-14 20 0q-10 14-20 0z" + _circle(12, 12, 2.8),
    "mouse": "M6 9a6 6 0 0 1 12 0v6a6 6 0 0 1-12 0zM12 7v3",
    "up": "M12 20V4M5 11l7-7 7 7",
    "down": "M12 4v16M5 13l7 7 7-7",
    "left": "M20 12H4M11 5l-7 7 7 7",
    "right": "M4 12h16M13 5l7 7-7 7",
    "arrows": "M12 3v18M3 12h18M9.5 5.5L12 3l2.5 2.5M9.5 18.5L12 21l2.5-2.5M5.5 9.5L3 12l2.5 2.5"
    "M18.5 9.5L21 12l-2.5 2.5",
    "space": "M3 11v5h18v-5",
    "backspace": "M8 5h14v14H8l-6-7zM11.5 9.5l5 5M16.5 9.5l-5 5",
    "enter": "M20 5v9H4M9 9l-5 5 5 5",
    "shift": "M12 3l9 9.5h-5V20H8v-7.5H3z",
    "shortcuts": "M14 2L5 14h6l-1 8 9-12h-6z",
    "speak": "M3 9v6h4l5 4.5v-15L7 9zM16 9q2 3 0 6M19 6q4.5 6 0 12",
    "talk": "M3 4h18v12H11l-5 5v-5H3z",
    "clear": "M4 7h16M9 7V3.5h6V7M6 7l1 14h10l1-14",
}


@lru_cache(maxsize=128)
def icon(name: str, side_px: int, colour: str) -> QPixmap:
    """`side_px` is in device pixels."""
    style = f'fill="none" stroke="{colour}" stroke-width="1.8" stroke-linecap="round" stroke-linejoin="round"'
    drawing = f'<svg viewBox="0 0 24 24"><path d="{PATHS[name]}" {style}/></svg>'
    picture = QPixmap(side_px, side_px)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        QSvgRenderer(QByteArray(drawing.encode())).render(painter)
    return picture

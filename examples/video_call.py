"""A video call's layout that enlarges the tile being watched. It needs the `desktop` extra and a profile.

python examples/video_call.py [SOURCE] [PROFILE]
"""

import sys

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QApplication, QGridLayout, QLabel, QWidget

import gazefinder
from gazefinder.events import Attention, Region
from gazefinder.sources.opening import open_source
from gazefinder.sources.paced import PacedSource

ROWS, COLUMNS = 2, 3


class Call(QWidget):
    def __init__(self):
        super().__init__(windowTitle="Video call", styleSheet="background: #232b36; color: white; font-size: 32px")
        QShortcut(Qt.Key.Key_Escape, self, self.close)
        self.grid = QGridLayout(self)
        self.tiles = {}
        for number in range(ROWS * COLUMNS):
            name = f"Caller {number + 1}"
            self.tiles[name] = tile = QLabel(name, alignment=Qt.AlignmentFlag.AlignCenter)
            tile.setStyleSheet(f"background: hsl({60 * number}, 25%, 32%); border-radius: 16px")
            self.grid.addWidget(tile, *divmod(number, COLUMNS))

    def regions(self):
        screen = self.screen().geometry()
        for name, tile in self.tiles.items():
            corner = tile.mapToGlobal(QPoint()) - screen.topLeft()
            left, top = corner.x() / screen.width(), corner.y() / screen.height()
            yield Region(name, left, top, left + tile.width() / screen.width(), top + tile.height() / screen.height())

    def enlarge(self, name):
        """The tile grows around the place where it was, so the eyes need not chase it."""
        watched_row, watched_column = divmod(list(self.tiles).index(name), COLUMNS)
        for row in range(ROWS):
            self.grid.setRowStretch(row, 2 if row == watched_row else 1)
        for column in range(COLUMNS):
            self.grid.setColumnStretch(column, 3 if column == watched_column else 1)


def main(source_name="0", profile="default"):
    application, call = QApplication(), Call()
    call.showFullScreen()
    attention = Attention([], switch_seconds=0.6)
    source = open_source(source_name)
    for sample in gazefinder.track(source if source.is_live else PacedSource(source), profile):
        application.processEvents()
        if not call.isVisible():
            break
        attention.move_regions(call.regions())
        if watched := attention.update(sample):
            call.enlarge(watched.name)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except gazefinder.GazefinderError as error:
        sys.exit(str(error))

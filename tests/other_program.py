"""A program that knows nothing of gazefinder: a text field, a page of text and one small target.

It fills the monitor that its argument names, reads "x y" lines that move the target, and prints a line of JSON
for each thing that happens to it.
"""

import json
import sys

from PySide6.QtCore import QSocketNotifier, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

TARGET_PX = 24
TARGET_COLOUR = "#d6219c"
PROSE = (
    "The tide goes out a long way here, and by noon the boats lie on their sides in the mud. Herons stand in what is "
    "left of the channel. The path follows the sea wall as far as the old mill, crosses the sluice, and turns inland. "
)


def report(kind, **details):
    print(json.dumps({"kind": kind, **details}), flush=True)


class Page(QWidget):
    def __init__(self):
        super().__init__(windowTitle="other program")
        self.target = QWidget(self, styleSheet=f"background: {TARGET_COLOUR}", visible=False)
        self.target.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.field = QLineEdit(self, styleSheet="font-size: 22px")
        self.field.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.field.textChanged.connect(lambda text: report("text", text=text))
        self.target.raise_()

    def resizeEvent(self, event):
        self.field.setGeometry(self.width() // 8, self.height() // 5, 3 * self.width() // 4, 44)

    def paintEvent(self, event):
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor("#fbfaf7"))
            font = painter.font()
            font.setPixelSize(18)
            painter.setFont(font)
            area = self.rect().adjusted(self.width() // 8, self.height() // 5 + 70, -self.width() // 8, -40)
            painter.drawText(area, Qt.TextFlag.TextWordWrap, (PROSE * 2 + "\n\n") * 6)

    def move_target(self):
        line = sys.stdin.readline()
        if not line:
            QApplication.quit()
            return
        x, y = map(int, line.split())
        self.target.setGeometry(x - TARGET_PX // 2, y - TARGET_PX // 2, TARGET_PX, TARGET_PX)
        self.target.show()

    def report_button(self, kind, event):
        point = event.position().toPoint()
        hit = self.target.geometry().contains(point)
        report(kind, button=event.button().name, point=point.toTuple(), hit=hit)

    def mousePressEvent(self, event):
        self.report_button("press", event)

    def mouseDoubleClickEvent(self, event):
        self.report_button("double", event)

    def mouseReleaseEvent(self, event):
        self.report_button("release", event)

    def mouseMoveEvent(self, event):
        report("dragged")

    def wheelEvent(self, event):
        report("wheel", up=event.angleDelta().y())

    def changeEvent(self, event):
        if event.type() == event.Type.ActivationChange:
            report("focus", has=self.isActiveWindow())


if __name__ == "__main__":
    app = QApplication([])
    app.setCursorFlashTime(0)
    page = Page()
    notifier = QSocketNotifier(sys.stdin.fileno(), QSocketNotifier.Type.Read)
    notifier.activated.connect(page.move_target)
    page.setGeometry(next(monitor for monitor in app.screens() if monitor.name() == sys.argv[1]).geometry())
    page.showFullScreen()
    app.exec()

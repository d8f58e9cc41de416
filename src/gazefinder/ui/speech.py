"""Speech, with the system's own offline voice.

Each utterance is a process of its own: speech engines block, some insist on the main thread, and one that crashes
must not take the user's pointer with it.
"""

import shutil
import sys
from ctypes.util import find_library

from PySide6.QtCore import QObject, QProcess

SPEAK_INPUT = "import sys, pyttsx3; pyttsx3.speak(sys.stdin.buffer.read().decode())"


def speech_problem() -> str | None:
    """What to install where this system cannot speak."""
    if sys.platform == "linux" and not (
        shutil.which("aplay") and (find_library("espeak-ng") or find_library("espeak"))
    ):
        return "nothing will be spoken: install the packages espeak-ng and alsa-utils"
    return None


class Speaker(QObject):
    """Says one thing at a time, and never blocks. Of the texts that arrive meanwhile, it says the newest."""

    def __init__(self) -> None:
        super().__init__()
        self.problem = speech_problem()
        self._waiting = ""
        self._process = QProcess(self)
        self._process.setStandardOutputFile(QProcess.nullDevice())
        self._process.setStandardErrorFile(QProcess.nullDevice())
        self._process.finished.connect(self._say_next)

    def say(self, text: str) -> None:
        self._waiting = text
        self._say_next()

    def close(self) -> None:
        """Let the present utterance end, within reason, and drop any other."""
        self._waiting = ""
        if not self._process.waitForFinished(4000):
            self._process.kill()
            self._process.waitForFinished(1000)

    def _say_next(self) -> None:
        if self._waiting and not self.problem and self._process.state() == QProcess.ProcessState.NotRunning:
            self._process.start(sys.executable, ["-P", "-c", SPEAK_INPUT])
            self._process.write(self._waiting.encode(errors="replace"))
            self._process.closeWriteChannel()
            self._waiting = ""

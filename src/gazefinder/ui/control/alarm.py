"""The sound of a call for help: a chime, which carries further than speech and needs no voice installed."""

import shutil
import sys
import wave
from pathlib import Path

import numpy as np
from PySide6.QtCore import QProcess
from PySide6.QtWidgets import QApplication

RATE_HZ = 22_050
NOTES_HZ = (988, 784, 988, 784)
NOTE_SECONDS = 0.35
PLAYERS = ("afplay", "paplay", "aplay", "pw-play")


class Alarm:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "alarm.wav"
        self._player = next(filter(shutil.which, PLAYERS), None)
        self._process = QProcess()
        has_sound = self._player or sys.platform == "win32"
        self.problem = None if has_sound else "a call for help may be silent: install the package alsa-utils"
        t_seconds = np.arange(round(RATE_HZ * NOTE_SECONDS)) / RATE_HZ
        loudness = np.minimum(t_seconds / 0.01, 1) * np.sqrt(1 - t_seconds / NOTE_SECONDS)
        chime = np.concatenate([loudness * np.sin(2 * np.pi * pitch_hz * t_seconds) for pitch_hz in NOTES_HZ])
        with wave.open(str(self._path), "wb") as file:
            file.setparams((1, 2, RATE_HZ, 0, "NONE", ""))
            file.writeframes((32_000 * chime).astype(np.int16).tobytes())

    def sound(self) -> None:
        if sys.platform == "win32":
            import winsound

            winsound.PlaySound(str(self._path), winsound.SND_FILENAME | winsound.SND_ASYNC)
        elif self._player is None:
            QApplication.beep()
        else:
            self.close()
            self._process.start(self._player, [str(self._path)])

    def close(self) -> None:
        self._process.kill()
        self._process.waitForFinished(500)

"""A private X desktop for tests and benchmarks: Xvfb, a window manager and a compositor."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from importlib.util import find_spec

import cv2
import numpy as np

PROGRAMS = ("Xvfb", "openbox", "xcompmgr", "xdotool", "xprop", "import")
MODULES = ("PySide6", "pynput", "pyttsx3")
# Whatever would lead a program to the real desktop, or change its scale.
HOST_PREFIXES = ("QT_", "WAYLAND_", "XDG_SESSION_", "XDG_CURRENT_DESKTOP", "XAUTHORITY", "DBUS_", "SESSION_MANAGER")


def missing_parts():
    return [name for name in PROGRAMS if not shutil.which(name)] + [name for name in MODULES if not find_spec(name)]


def wait_until(condition, what, timeout_seconds=60):
    """The first true value that `condition` returns."""
    deadline = time.monotonic() + timeout_seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout_seconds} s for {what}")
        time.sleep(0.05)
    return result


class VirtualDesktop(ExitStack):
    """`size_px` is in device pixels, and `scale` is Qt's scale factor. Leaving it ends all that it started."""

    def __init__(self, size_px=(1920, 1080), *, scale=1, compositor=True):
        super().__init__()
        self.size_px, self.scale, self.display = size_px, scale, ""
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            screen = f"{size_px[0]}x{size_px[1]}x24"
            words = ["-displayfd", "1", "-screen", "0", screen, "-dpi", "96", "-nolisten", "tcp", "-noreset"]
            server = self.start("Xvfb", *words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
            self.display = f":{int(server.stdout.readline())}"
            self.start("openbox", "--sm-disable", stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            wait_until(lambda: "window id" in self.run("xprop", "-root", "_NET_SUPPORTING_WM_CHECK"), "openbox")
            if compositor:
                self.start("xcompmgr", stderr=subprocess.DEVNULL)
                wait_until(lambda: self.xdotool("search", "--name", "xcompmgr"), "the compositor")
            on_failure.pop_all()

    @property
    def env(self):
        """This process's present environment, pointed at this desktop."""
        kept = {name: value for name, value in os.environ.items() if not name.startswith(HOST_PREFIXES)}
        return kept | {"DISPLAY": self.display, "QT_QPA_PLATFORM": "xcb", "QT_SCALE_FACTOR": str(self.scale)}

    def start(self, *words, env=None, **options):
        """Starts a program on this desktop. `env` adds to the environment."""
        process = subprocess.Popen(list(map(str, words)), env=self.env | (env or {}), text=True, **options)
        self.enter_context(process)
        self.callback(_end, process)
        return process

    def start_gazefinder(self, *words, **options):
        return self.start(sys.executable, "-m", "gazefinder", *words, **options)

    def run(self, *words):
        """What a short program prints."""
        return subprocess.run(list(map(str, words)), env=self.env, capture_output=True, text=True, timeout=60).stdout

    def xdotool(self, *words):
        return self.run("xdotool", *words).strip()

    def wait_for_window(self, title):
        """The id of a visible window whose title matches this regular expression."""
        return wait_until(lambda: self.xdotool("search", "--onlyvisible", "--name", title), title).split()[0]

    def pointer_px(self):
        place = dict(field.split(":") for field in self.xdotool("getmouselocation").split())
        return int(place["x"]), int(place["y"])

    def screenshot(self):
        """The whole desktop as a BGR picture."""
        words = ["import", "-silent", "-window", "root", "-depth", "8", "ppm:-"]
        picture = subprocess.run(words, env=self.env, capture_output=True, check=True, timeout=60).stdout
        return cv2.imdecode(np.frombuffer(picture, np.uint8), cv2.IMREAD_COLOR)


def _end(process):
    process.terminate()
    try:
        process.wait(10)
    except subprocess.TimeoutExpired:
        process.kill()

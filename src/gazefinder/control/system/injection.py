"""The real pointer and keys."""

import ctypes
import sys
import time
from collections.abc import Callable
from typing import Any

from gazefinder.control.commands import Click, Hold, Input, Move, Scroll, Stroke
from gazefinder.errors import SetupError
from gazefinder.values import Point

ALIASES = {"primary": "cmd", "switcher": "cmd"} if sys.platform == "darwin" else {"primary": "ctrl", "switcher": "alt"}
MODIFIERS = ("shift", "ctrl", "alt", "cmd")
X11_SHIFT_MASK = 1
WINDOWS_DISPLAY_REQUIRED = 2
DOUBLE_CLICK_GAP_SECONDS = 0.02
"""Qt programs take two presses in the same millisecond for two single clicks."""
ECHO_SECONDS = 0.3
BOUNCE_SECONDS = 0.1


class Injector:
    """Carries out commands on one monitor. Leaving its `with` block lets go of everything."""

    def __init__(self) -> None:
        try:
            from pynput import keyboard, mouse
        except ImportError as error:  # pynput connects to the desktop as it is imported.
            raise SetupError(f"cannot reach the desktop's pointer: {str(error).splitlines()[0]}") from error
        self._keys, self._buttons = keyboard, mouse.Button
        self._keyboard, self._mouse = keyboard.Controller(), mouse.Controller()
        self._origin, self._scale = (0.0, 0.0), 1.0
        self._is_holding = False
        self._typed_at = 0.0
        self._listener: Any = None

    def __enter__(self) -> "Injector":
        self._check_pointer_obeys()
        # A run that was killed in the middle of a drag or a shortcut has left these down.
        self._mouse.release(self._buttons.left)
        for name in MODIFIERS:
            self._keyboard.release(self._keys.Key[name])
        return self

    def __exit__(self, *_: object) -> None:
        self.send(Hold(down=False))
        self.watch_switch(None, lambda: None)

    def place(self, origin: Point, scale_factor: float) -> None:
        """Name the monitor, as Qt does: a scale factor shrinks its size but not its origin."""
        # macOS alone counts the pointer in logical pixels.
        self._origin, self._scale = origin, 1.0 if sys.platform == "darwin" else scale_factor

    @property
    def pointer(self) -> Point | None:
        """None while the desktop will not say, as on a Windows lock screen."""
        position = self._mouse.position
        if position is None:
            return None
        return (position[0] - self._origin[0]) / self._scale, (position[1] - self._origin[1]) / self._scale

    def send(self, command: Input) -> None:
        match command:
            case Move(point):
                self._move(point)
            case Click(point, button, count):
                self._move(point)
                self._click(self._buttons[button], count)
            case Hold(down) if down != self._is_holding:
                self._is_holding = down
                (self._mouse.press if down else self._mouse.release)(self._buttons.left)
            case Scroll(notches_up):
                self._mouse.scroll(0, notches_up)
            case Stroke(key, modifiers):
                self._strike(key, [ALIASES.get(name, name) for name in modifiers])

    def keep_awake(self) -> None:
        """Reading makes no input, and a screen that locks for want of any is beyond the user's reach."""
        if sys.platform == "win32":
            ctypes.windll.kernel32.SetThreadExecutionState(WINDOWS_DISPLAY_REQUIRED)
        else:
            self._mouse.move(0, 0)

    def watch_switch(self, key_name: str | None, on_press: Callable[[], None]) -> None:
        """Call `on_press`, on another thread, once for each press of a key. With no key, nothing listens."""
        if self._listener:
            self._listener.stop()
            self._listener = None
        if key_name is None:
            return
        switch = self._keys.Key[key_name]
        released_at = 0.0

        def pressed(key: object) -> None:
            nonlocal released_at
            if key == switch:
                now = time.monotonic()
                if now - released_at > BOUNCE_SECONDS and now - self._typed_at > ECHO_SECONDS:
                    on_press()
                released_at = float("inf")  # A key that is held down repeats.

        def released(key: object) -> None:
            nonlocal released_at
            if key == switch:
                released_at = time.monotonic()

        self._listener = self._keys.Listener(on_press=pressed, on_release=released)
        self._listener.start()

    def _move(self, point: Point) -> None:
        x, y = (round(origin + value * self._scale) for origin, value in zip(self._origin, point, strict=True))
        self._mouse.position = x, y
        if sys.platform == "darwin":
            time.sleep(0.005)  # The move is queued, and a click goes to where the pointer is.

    def _click(self, button: object, count: int) -> None:
        if sys.platform == "darwin":  # There the events themselves carry the count.
            self._mouse.click(button, count)
            return
        for index in range(count):
            time.sleep(DOUBLE_CLICK_GAP_SECONDS * index)
            self._mouse.click(button)

    def _strike(self, key: str, modifiers: list[str]) -> None:
        self._typed_at = time.monotonic()
        code = key if len(key) == 1 else self._keys.Key[key]
        if sys.platform == "linux" and len(key) == 1:
            # pynput sends a character as a made-up event, which terminals and others ignore, but a key symbol for real.
            _, state = self._keyboard.keyboard_mapping.get(ord(key), (None, None))
            if state in (0, X11_SHIFT_MASK):
                code, modifiers = self._keys.KeyCode.from_vk(ord(key)), modifiers + ["shift"] * state
        with self._keyboard.pressed(*(self._keys.Key[name] for name in dict.fromkeys(modifiers))):
            self._keyboard.tap(code)

    def _check_pointer_obeys(self) -> None:
        # Both ways, since it may stand in a corner. A hand on the mouse passes too, which does no harm.
        for step in (1, -1):
            if start := self._mouse.position:
                self._mouse.move(step, step)
                time.sleep(0.05)
                if self._mouse.position != start:
                    self._mouse.move(-step, -step)
                    return
        raise SetupError(
            "the desktop ignores this program's pointer; unlock the screen, close any window that runs as "
            "administrator, and start again outside any sandbox or remote session"
        )

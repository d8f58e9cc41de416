"""Desktops that would drop our input without a word are found out at the start, with the remedy."""

import ctypes
import os
import sys

from gazefinder.errors import SetupError

MAC_SERVICES = "/System/Library/Frameworks/ApplicationServices.framework/ApplicationServices"
MAC_PERMISSIONS = {"AXIsProcessTrusted": "Accessibility", "CGPreflightScreenCaptureAccess": "Screen Recording"}


def check_desktop() -> None:
    if sys.platform == "darwin":
        _check_mac_permissions()
    elif sys.platform != "win32" and _is_wayland():
        raise SetupError(
            "Wayland lets no program click in, draw over or magnify other programs' windows; "
            "log out, and choose an X11 session (often named 'on Xorg') on the log-in screen"
        )


def _is_wayland() -> bool:
    # XWayland accepts injected input, and then hands it to none of the desktop's native windows.
    return os.environ.get("XDG_SESSION_TYPE") == "wayland" or bool(os.environ.get("WAYLAND_DISPLAY"))


def _check_mac_permissions() -> None:
    services = ctypes.CDLL(MAC_SERVICES)
    missing = [
        name
        for function, name in MAC_PERMISSIONS.items()
        if not ctypes.CFUNCTYPE(ctypes.c_bool)((function, services))()
    ]
    if missing:
        raise SetupError(
            f"macOS has not allowed {' or '.join(missing)}; in System Settings > Privacy & Security, allow it for "
            f"the terminal, or for {sys.executable} when started at log-in, and start again"
        )

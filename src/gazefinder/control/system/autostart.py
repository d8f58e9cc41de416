"""Starting at log-in, for this user alone and with no administrator's rights."""

import plistlib
import re
import subprocess
import sys
from pathlib import Path

from platformdirs import user_config_path

from gazefinder.errors import InputError
from gazefinder.files import replace_atomically

NAME = "gazefinder-control"
WINDOWS_RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"
WINDOWS_MAX_COMMAND_CHARACTERS = 260


def set_autostart(command: list[str] | None) -> str:
    """Run this command at each log-in or, given None, nothing. Returns where that is recorded."""
    if command and not all(word.isprintable() for word in command):
        raise InputError("an option holds a line break or another character that a log-in entry cannot")
    if sys.platform == "win32":
        return _set_run_key(command)
    if sys.platform == "darwin":
        path, make = Path.home() / "Library" / "LaunchAgents" / f"{NAME}.plist", launch_agent
    else:
        path, make = user_config_path("autostart") / f"{NAME}.desktop", desktop_entry
    if command is None:
        path.unlink(missing_ok=True)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replace_atomically(path) as file:
            file.write(make(command))
    return str(path)


def desktop_entry(command: list[str]) -> bytes:
    # A word is unescaped twice: as a value of the file, and then as a quoted argument.
    words = (re.sub(r'["`$\\]', r"\\\g<0>", word).replace("\\", "\\\\").replace("%", "%%") for word in command)
    line = " ".join(f'"{word}"' for word in words)
    return f"[Desktop Entry]\nType=Application\nName=gazefinder control\nExec={line}\n".encode()


def launch_agent(command: list[str]) -> bytes:
    return plistlib.dumps({"Label": NAME, "ProgramArguments": command, "RunAtLoad": True, "ProcessType": "Interactive"})


def windows_command(command: list[str]) -> str:
    # pythonw opens no console, which a stray click could close.
    line = subprocess.list2cmdline([re.sub(r"python\.exe$", "pythonw.exe", command[0], flags=re.I), *command[1:]])
    if len(line) > WINDOWS_MAX_COMMAND_CHARACTERS:
        raise InputError(f"Windows starts no command of over {WINDOWS_MAX_COMMAND_CHARACTERS} characters: {line}")
    return line


def _set_run_key(command: list[str] | None) -> str:
    if sys.platform == "win32":
        import winreg
        from contextlib import suppress

        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, WINDOWS_RUN_KEY) as key:
            if command:
                winreg.SetValueEx(key, NAME, 0, winreg.REG_SZ, windows_command(command))
            else:
                with suppress(FileNotFoundError):
                    winreg.DeleteValue(key, NAME)
    return rf"HKEY_CURRENT_USER\{WINDOWS_RUN_KEY}"

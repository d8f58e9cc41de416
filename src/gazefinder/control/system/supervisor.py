"""Running the program again whenever it fails, until it ends well or is asked to stop."""

import signal
import subprocess
import sys
import time
from contextlib import nullcontext
from pathlib import Path

from gazefinder.files import data_folder

FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS = 0.5, 30.0
HEALTHY_SECONDS = 60.0
POLL_SECONDS = 0.25


def stop_file() -> Path:
    """While this file exists, control ends and is not restarted. A signal would not reach it on every system."""
    return data_folder() / "control.stop"


def request_stop() -> None:
    stop_file().parent.mkdir(parents=True, exist_ok=True)
    stop_file().touch()


def keep_running(command: list[str]) -> None:
    """It never gives up, since the user could not start it again. With no terminal, messages go to control.log."""
    data_folder().mkdir(parents=True, exist_ok=True)
    has_terminal = sys.stderr is not None and sys.stderr.isatty()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    wait_seconds = FIRST_WAIT_SECONDS
    with nullcontext() if has_terminal else (data_folder() / "control.log").open("w") as log:
        while not stop_file().exists():
            started = time.monotonic()
            with subprocess.Popen(command, stdout=log, stderr=log) as child:
                try:
                    if child.wait() == 0:
                        return
                finally:
                    child.terminate()
            if time.monotonic() - started > HEALTHY_SECONDS:
                wait_seconds = FIRST_WAIT_SECONDS
            until = time.monotonic() + wait_seconds
            while time.monotonic() < until and not stop_file().exists():
                time.sleep(POLL_SECONDS)
            wait_seconds = min(2 * wait_seconds, LONGEST_WAIT_SECONDS)

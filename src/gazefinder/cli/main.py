"""The `gazefinder` command: gathers the subcommands and turns failures into one line."""

import os
import signal
import sys
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from gazefinder.errors import GazefinderError

# Each is a module of this package that holds a function, or a group of commands, of its own name.
COMMANDS = (
    *("demo", "cameras", "calibrate", "track", "evaluate", "profiles", "preview", "control"),
    *("serve", "events", "record", "report", "export", "batch", "locate", "train_finder", "compare"),
)


def show_version(asked: bool) -> None:
    if asked:
        from gazefinder import __version__

        print(f"gazefinder {__version__}")
        raise typer.Exit


def root(
    version: Annotated[bool, typer.Option("--version", callback=show_version, help="Show the version.")] = False,
) -> None:
    """Tell where on the screen a person is looking, from an ordinary webcam."""


def build_app(first_word: str = "") -> typer.Typer:
    """The application, with one command alone where `first_word` names it, since building each takes time."""
    app = typer.Typer(callback=root, no_args_is_help=True, add_completion=False, rich_markup_mode=None)
    for name in [name for name in COMMANDS if name.replace("_", "-") == first_word] or COMMANDS:
        command = getattr(import_module(f"gazefinder.cli.{name}"), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command()(command)
    return app


def fail(message: str) -> NoReturn:
    sys.exit(f"gazefinder: {' '.join(message.splitlines())}")


def main() -> None:
    # This process is ours, and its matrices are small: idle BLAS threads would only burn CPU time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Being told to stop, or losing the terminal, closes files as Ctrl-C does.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    try:
        build_app(*sys.argv[1:2])(prog_name="gazefinder")
    except GazefinderError as error:
        fail(str(error))
    except OSError as error:
        fail(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error))

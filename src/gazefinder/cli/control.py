"""gazefinder control"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from gazefinder.cli import options


def control(
    source: options.SourceOption = options.DEFAULT_SOURCE,
    profile: options.ProfileOption = options.DEFAULT_PROFILE,
    monitor: options.MonitorOption = None,
    head_movement: Annotated[bool, typer.Option(help="Whether calibration asks for head movement.")] = True,
    keep_running: Annotated[bool, typer.Option("--keep-running", help="Start again after a crash or a hang.")] = False,
    autostart: Annotated[
        bool | None,
        typer.Option(help="From now on start at log-in, with these options and --keep-running; or no longer."),
    ] = None,
    stop: Annotated[bool, typer.Option("--stop", help="End the control that is running.")] = False,
    unattended: Annotated[bool, typer.Option("--unattended", hidden=True)] = False,
) -> None:
    """Click, scroll and type with the eyes alone. With no profile, it calibrates first."""
    from gazefinder.control.system import supervisor
    from gazefinder.control.system.autostart import set_autostart
    from gazefinder.extras import require_extra

    if stop:
        supervisor.request_stop()
        print("Asked control to stop.")
    if autostart is False:
        print(f"Control no longer starts at log-in ({set_autostart(None)}).")
    if stop or autostart is False:
        return
    require_extra("desktop")
    if source == "simulated" and profile == options.DEFAULT_PROFILE:
        profile = "simulated"  # A person's profile would misread the drawn face, and could be replaced by it.
    if autostart:
        from gazefinder.control.system.checks import check_desktop

        check_desktop()
        place = set_autostart([*_command(source, profile, monitor, head_movement), "--keep-running"])
        print(f"Control starts at each log-in, and again after a crash ({place}).")
        print("To start it now, run 'gazefinder control --keep-running'.")
        return
    if not unattended:
        supervisor.stop_file().unlink(missing_ok=True)
    if keep_running:
        supervisor.keep_running([*_command(source, profile, monitor, head_movement), "--unattended"])
        return

    from gazefinder.ui.control.launch import run_control
    from gazefinder.ui.control.session import Options

    run_control(Options(source, profile, monitor, head_movement, unattended))


def _command(source: str, profile: str, monitor: str | None, head_movement: bool) -> list[str]:
    """This run's command, in a form that works from any folder."""
    from gazefinder.calibration.store import profile_path

    source = str(Path(source).absolute()) if Path(source).is_file() else source
    words = [f"--from={source}", f"--profile={profile_path(profile).absolute()}"]
    words += [f"--monitor={monitor}"] * (monitor is not None) + ["--no-head-movement"] * (not head_movement)
    return [sys.executable, "-P", "-m", "gazefinder", "control", *words]

"""The whole of `gazefinder control` on a virtual desktop: real windows, real pointer and key events."""

import json
import os
import signal
import string
import subprocess
import sys
import wave
from itertools import takewhile
from pathlib import Path

import cv2
import numpy as np
import pytest
from control_driver import drive
from virtual_desktop import wait_until

from gazefinder.calibration.store import profile_path, save_profile
from gazefinder.control.settings import Settings, save_settings, settings_path

OVERLAY = "^gazefinder control$"
SMALL_ERROR = {"offset_deg": 1, "jitter_deg": 0.5}
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
WITH_INJECTOR = """
import sys
from gazefinder.control.commands import *
from gazefinder.control.system.injection import Injector
with Injector() as injector:
    {}
"""


@pytest.fixture
def quick_dwell():
    save_settings(Settings(dwell_seconds=0.5), settings_path())


def with_injector(desktop, code, **options):
    return desktop.start(sys.executable, "-c", WITH_INJECTOR.format(code), **options)


def open_other_program(desktop):
    """Its events, one at a time, from when it has the focus."""
    program = Path(__file__).parents[1] / "other_program.py"
    process = desktop.start(sys.executable, program, "screen", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    desktop.callback(process.stdin.close)
    events = map(json.loads, process.stdout)
    assert next(events) == {"kind": "focus", "has": True}
    return events


def test_every_action_reaches_another_program_which_keeps_the_focus(
    desktop, simulated_profile, quick_dwell, tmp_path, monkeypatch
):
    player = tmp_path / "afplay"
    player.write_text('#!/bin/sh\ncp "$1" "$0.wav"\n')
    player.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    run = drive(desktop, simulated_profile, "every_action", error=SMALL_ERROR)
    buttons = [(event["kind"], event["button"]) for event in run["events"] if "button" in event]
    assert ("press", "RightButton") in buttons and ("double", "LeftButton") in buttons
    assert sum(kind == "release" for kind, _ in buttons) == len(buttons) / 2
    assert any(event["kind"] == "dragged" for event in run["events"])
    assert next(event["up"] for event in run["events"] if event["kind"] == "wheel") < 0
    assert run["focus_changes"] == 0
    assert run["written"] == "Hi"
    with wave.open(f"{player}.wav") as chime:
        assert chime.getnframes() > chime.getframerate()


def test_a_second_monitor_at_scale_two_with_no_compositor(open_desktop, simulated_profile, quick_dwell):
    desktop = open_desktop((2720, 1080), scale=2, compositor=False)
    desktop.run("xrandr", "--setmonitor", "*small", "800/211x600/158+0+0", "screen")
    desktop.run("xrandr", "--setmonitor", "large", "1920/527x1080/296+800+0", "none")
    run = drive(desktop, simulated_profile, "click_then_hand", error=SMALL_ERROR)
    press = next(event for event in run["events"] if event["kind"] == "press")
    assert press["point"] == pytest.approx(run["pointer"], abs=1)
    assert press["point"] == pytest.approx(run["target"], abs=24)
    assert desktop.pointer_px()[0] > 800
    assert run["buttons"] == ["Mouse in use"]


def test_every_character_and_shortcut_arrives(desktop):
    events, text = open_other_program(desktop), string.ascii_letters + string.digits + string.punctuation
    keys = "[Stroke('x'), Stroke('a', ('primary',)), *map(Stroke, [*input(), 'space', 'home', 'delete', 'end', '!'])]"
    typist = with_injector(desktop, f"list(map(injector.send, {keys}))", stdin=subprocess.PIPE)
    typist.communicate(text, timeout=60)
    desktop.xdotool("click", 1)
    *_, last = takewhile(lambda event: event["kind"] == "text", events)
    assert last["text"] == f"{text[1:]} !"


def test_a_held_button_is_let_go_at_a_crash_or_after_a_kill(desktop):
    events = open_other_program(desktop)
    for ending in ("1 / 0", "import os; os._exit(1)"):
        code = f"injector.send(Move((50 + len({ending!r}) * 20, 50))); injector.send(Hold(True)); {ending}"
        assert with_injector(desktop, code, stderr=subprocess.DEVNULL).wait(60) == 1
        if "_exit" in ending:
            with_injector(desktop, "pass").wait(60)
        desktop.xdotool("click", 4)
        kinds = iter(lambda: next(events)["kind"], "wheel")
        assert [kind for kind in kinds if kind != "dragged"] == ["press", "release"]


def test_the_switch_key_is_heard_whichever_window_has_the_focus(desktop):
    open_other_program(desktop)
    code = "injector.watch_switch('f8', lambda: __import__('os')._exit(42)); input()"
    listener = with_injector(desktop, code, stdin=subprocess.PIPE)
    assert wait_until(lambda: desktop.xdotool("key", "F8") or listener.poll(), "the switch") == 42


def test_with_no_profile_it_calibrates_first_and_outlives_a_stopped_calibration(desktop, run_cli):
    control = desktop.start_gazefinder("control", "--from", "simulated", **PIPES)
    window = desktop.wait_for_window("gazefinder calibration")
    desktop.xdotool("windowactivate", "--sync", window, "key", "Escape")
    assert any("trying again" in line for line in control.stderr)
    assert "already running" in run_cli("control", "--from", "simulated", env=desktop.env).stderr
    run_cli("control", "--stop")
    assert control.wait(60) == 0


def test_a_camera_that_changes_its_mode_leads_to_a_calibration_and_not_an_exit(desktop, simulated_profile, tmp_path):
    save_profile(simulated_profile, "default")
    for name, height_px in (("before", 480), ("after", 360)):
        cv2.imwrite(str(tmp_path / f"{name}.png"), np.zeros((height_px, 640), np.uint8))
    (tmp_path / "frames.csv").write_text("file\n" + "before.png\n" * 8 + "after.png\n" * 200)
    control = desktop.start_gazefinder("control", "--from", tmp_path / "frames.csv", **PIPES)
    assert any("the frames are 640x360" in line for line in control.stderr)
    assert desktop.wait_for_window("gazefinder calibration")


def test_it_comes_back_after_a_crash_whatever_the_settings_file_holds(
    desktop, simulated_profile, private_home, run_cli
):
    save_profile(simulated_profile, "simulated")
    settings_path().write_text("{")
    supervisor = desktop.start_gazefinder("control", "--from", "simulated", "--keep-running", **PIPES)

    def running_pid():
        return int((private_home / "control.lock").read_text().split()[0]) if desktop.wait_for_window(OVERLAY) else 0

    os.kill(first := running_pid(), signal.SIGKILL)
    wait_until(lambda: (private_home / "control.log").read_text().count("not valid JSON") == 2, "a second start")
    assert running_pid() != first
    run_cli("control", "--stop")
    assert supervisor.wait(60) == 0


@pytest.mark.parametrize(
    ("words", "env", "message"),
    [
        (["--monitor", "7"], {}, "there is no monitor '7'"),
        (["--profile", "damaged"], {}, "is damaged"),
        ([], {"XDG_SESSION_TYPE": "wayland"}, "choose an X11 session"),
        ([], {"DISPLAY": "", "QT_QPA_PLATFORM": ""}, "DISPLAY is not set"),
    ],
)
def test_what_cannot_work_is_said_at_the_start(open_desktop, run_cli, words, env, message):
    profile_path("damaged").parent.mkdir()
    profile_path("damaged").write_text("half a profile")
    result = run_cli("control", "--from", "simulated", *words, env=open_desktop(compositor=False).env | env)
    assert result.returncode == 1
    assert message in result.stderr and result.stderr.count("\n") == 1

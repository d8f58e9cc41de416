"""`calibrate`, `preview` and `record` in real windows, where the simulated user finds the dot by its pixels."""

import os
import shutil
import signal
from subprocess import PIPE

import cv2
import numpy as np
import pytest
from live_driver import true_error_deg
from virtual_desktop import wait_until

from gazefinder.calibration.store import load_profile, profile_path, save_profile
from gazefinder.outputs.recorded import read_recording

DOT_BGR, RED_BGR = (0x2E, 0xB5, 0xFF), (0, 0, 255)


@pytest.fixture
def profile(simulated_profile):
    save_profile(simulated_profile, "P")
    return simulated_profile


def start(desktop, command, *words, profile="P", speaks=False, **options):
    words = (command, "--from", "simulated", "--profile", profile, *words, *([] if speaks else ["--mute"]))
    return desktop.start_gazefinder(*words, stdout=PIPE, stderr=PIPE, **options)


def ending(process, code=0):
    printed = "".join(process.communicate(timeout=400))
    assert process.returncode == code and "Traceback" not in printed, printed
    return printed


def box_of(desktop, colour):
    """Left, top, right and bottom, in device pixels, of all that has this colour."""
    left, top, width, height = cv2.boundingRect(cv2.inRange(desktop.screenshot(), colour, colour))
    return (left, top, left + width, top + height) if width else None


def dot_px(desktop):
    return tuple(np.reshape(wait_until(lambda: box_of(desktop, DOT_BGR), "the dot"), (2, 2)).mean(axis=0))


def test_calibration_finishes_with_no_input_at_scale_factors_1_and_2(open_desktop):
    runs = {
        name: start(open_desktop(scale=scale), "calibrate", "--screen", "1920x1080", profile=name)
        for name, scale in (("plain", 1), ("scaled", 2))
    }
    for name, process in runs.items():
        assert "Verdict: good" in ending(process)
        made = load_profile(name)
        assert made.screen.size_px == (1920, 1080)
        assert true_error_deg(made) < 2.5  # A dot drawn in the wrong place would still pass the window's own check.


@pytest.mark.parametrize("scale", [1.5, 2])
def test_the_dot_is_on_the_right_pixel_and_the_test_feeds_the_profile(open_desktop, profile, scale):
    desktop = open_desktop(scale=scale)
    process = start(desktop, "preview", "--test")
    assert dot_px(desktop) == pytest.approx((960, 540), abs=1)
    wait_until(lambda: dot_px(desktop) == pytest.approx((96, 54), abs=1), "a long blink to bring the second dot")
    desktop.xdotool("key", "Escape")
    assert "frames a second" in ending(process)
    assert len(load_profile("P").offsets.pairs) > len(profile.offsets.pairs)


@pytest.mark.skipif(not shutil.which("xrandr"), reason="needs xrandr")
def test_the_profiles_monitor_is_chosen_and_its_loss_is_reported(open_desktop, profile):
    desktop = open_desktop((2944, 1080))
    desktop.run("xrandr", "--setmonitor", "*small", "1024/271x768/203+0+0", "screen")
    desktop.run("xrandr", "--setmonitor", "large", "1920/527x1080/296+1024+0", "none")
    assert "made for 1920x1080" in ending(start(desktop, "preview", "--monitor", "small"), 1)
    assert "2 (large, 1920x1080)" in ending(start(desktop, "preview", "--monitor", 3), 1)
    process = start(desktop, "preview", "--test")
    assert dot_px(desktop) == pytest.approx((1024 + 960, 540), abs=1)
    desktop.run("xrandr", "--delmonitor", "large")
    assert "unplugged" in ending(process, 1)


def test_prompts_are_spoken_and_esc_changes_nothing(desktop, profile, tmp_path):
    if not shutil.which("espeak-ng"):
        pytest.skip("needs espeak-ng")
    player, heard = tmp_path / "aplay", tmp_path / "heard.wav"
    player.write_text(f'#!/bin/sh\ncp "$1" "{heard}"\n')
    player.chmod(0o755)
    before = profile_path("P").read_bytes()
    process = start(desktop, "calibrate", speaks=True, env={"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"})
    wait_until(lambda: heard.exists() and heard.stat().st_size > 10_000, "speech")
    desktop.xdotool("key", "Escape")
    assert "nothing was changed" in ending(process, 1)
    assert profile_path("P").read_bytes() == before


def test_a_picture_is_where_the_recording_says_and_keys_are_markers(open_desktop, profile, tmp_path):
    cv2.imwrite(str(tmp_path / "red.png"), np.full((300, 400, 3), RED_BGR, np.uint8))
    desktop, out = open_desktop(scale=2), tmp_path / "out"
    process = start(desktop, "record", "--pictures", tmp_path, "--seconds", 300, "--no-validation", "--out", out)
    seen_px = wait_until(lambda: box_of(desktop, RED_BGR), "the picture")
    desktop.xdotool("key", "j", "Escape")
    assert "stopped before its end" in ending(process, 1)
    recording = read_recording(out)
    (shown,) = recording.presentations
    assert np.multiply(shown.box, (1920, 1080) * 2) == pytest.approx(seen_px)
    assert recording.picture_of("red.png").read_bytes() == (tmp_path / "red.png").read_bytes()
    assert [marker.text for marker in recording.markers] == ["key J"]
    assert not recording.finished


def test_just_recording_frees_the_desktop_between_two_validations(desktop, profile, tmp_path, run_cli):
    process = start(desktop, "record", "--out", out := tmp_path / "out")
    events = out / "events.jsonl"
    wait_until(lambda: events.exists() and '"marker"' in events.read_text(), "the first validation", 200)
    wait_until(lambda: not desktop.xdotool("search", "--onlyvisible", "--name", "gazefinder"), "the window to go")
    process.send_signal(signal.SIGINT)
    assert ending(process).count("Verdict: good") == 2
    recording = read_recording(out)
    assert [marker.text for marker in recording.markers] == ["start", "end"]
    assert recording.finished and {one.phase for one in recording.validation_targets} == {"before", "after"}
    assert run_cli("report", out, "--out", tmp_path / "report.html").returncode == 0

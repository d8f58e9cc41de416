import configparser
import plistlib
import signal
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazefinder.control.system import autostart, checks, supervisor
from gazefinder.errors import InputError, SetupError

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads a Linux log-in entry")
WORDS = st.lists(st.text(" \"'`$\\%é&<ab", min_size=1), min_size=1, max_size=4)


def exec_words(entry):
    """Reads an Exec line as the Desktop Entry specification says to."""
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(entry.decode())
    characters = iter(parser["Desktop Entry"]["Exec"].replace("\\\\", "\\").replace("%%", "%"))
    words, is_quoted = [], False
    for character in characters:
        if character == '"':
            is_quoted = not is_quoted
            words += [""] * is_quoted
        elif is_quoted:
            assert character not in "`$"
            words[-1] += next(characters) if character == "\\" else character
    return words


@given(WORDS)
def test_any_path_stays_one_word_of_a_log_in_entry(words):
    assert exec_words(autostart.desktop_entry(words)) == words
    assert plistlib.loads(autostart.launch_agent(words))["ProgramArguments"] == words


def test_windows_starts_with_no_console_or_says_why_not():
    assert autostart.windows_command([r"C:\My Apps\python.exe", "-m"]) == r'"C:\My Apps\pythonw.exe" -m'
    with pytest.raises(InputError, match="260"):
        autostart.windows_command(["python.exe", "x" * 300])


@on_linux
def test_autostart_is_set_and_taken_back(run_cli, tmp_path, monkeypatch):
    pytest.importorskip("PySide6")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    for name in ("WAYLAND_DISPLAY", "XDG_SESSION_TYPE"):
        monkeypatch.delenv(name, raising=False)
    entry = tmp_path / "autostart" / "gazefinder-control.desktop"
    assert run_cli("control", "--autostart", "--profile", "my.profile", "--monitor", 2, cwd=tmp_path).returncode == 0
    words = exec_words(entry.read_bytes())
    assert {f"--profile={tmp_path / 'my.profile'}", "--monitor=2", "--keep-running"} <= set(words)
    assert run_cli("control", "--no-autostart").returncode == 0
    assert not entry.exists()


@on_linux
def test_wayland_is_refused_with_the_remedy(monkeypatch):
    monkeypatch.setenv("XDG_SESSION_TYPE", "wayland")
    with pytest.raises(SetupError, match="choose an X11 session"):
        checks.check_desktop()


def test_a_failing_program_is_run_until_it_ends_well(tmp_path, monkeypatch):
    monkeypatch.setattr(supervisor, "FIRST_WAIT_SECONDS", 0.01)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    runs = tmp_path / "runs"
    program = "import sys; file = open(sys.argv[1], 'a'); file.write('x'); sys.exit(file.tell() < 3)"
    supervisor.keep_running([sys.executable, "-c", program, str(runs)])
    assert runs.read_text() == "xxx"

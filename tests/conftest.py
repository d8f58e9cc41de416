import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from gazefinder import calibrate
from gazefinder.calibration.paths import TargetPath, zigzag
from gazefinder.simulation.user import SimulatedUser
from gazefinder.sources.simulated import DEFAULT_SCREEN, SimulatedSource

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test reads or writes the user's own profiles and settings."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("GAZEFINDER_HOME", str(home))
    return home


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the real recordings in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def run_cli():
    """Runs the real command. Whatever happens, it must not end in a traceback."""

    def run(*words, **options):
        command = [sys.executable, "-m", "gazefinder", *map(str, words)]
        result = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
        assert "Traceback" not in result.stderr, result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def simulated_profile():
    """The default simulated user's profile, from both zig-zags."""
    path = TargetPath.joined([zigzag(16, 5), zigzag(14, 5, vertical=True)])
    user = SimulatedUser(DEFAULT_SCREEN)
    return calibrate(SimulatedSource(user, path.at, duration_seconds=path.duration_seconds, fps=15), DEFAULT_SCREEN)

import shutil
import signal
import subprocess
import sys
from pathlib import Path

import av
import pytest
from hypothesis import settings

from gazefinder import calibrate, track
from gazefinder.calibration.paths import TargetPath, zigzag
from gazefinder.outputs.gaze_file import GazeWriter
from gazefinder.simulation.user import SimulatedUser
from gazefinder.sources.simulated import DEFAULT_SCREEN, SimulatedSource, tour

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")
# A background job ignores Ctrl-C, and would pass that on to the commands that the tests stop with it.
signal.signal(signal.SIGINT, signal.default_int_handler)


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


@pytest.fixture(scope="session")
def _example_files(tmp_path_factory, simulated_profile):
    folder = tmp_path_factory.mktemp("examples")
    frames = list(SimulatedSource(SimulatedUser(DEFAULT_SCREEN, seed=1), tour, duration_seconds=18, fps=15))
    with av.open(str(folder / "video.mp4"), "w") as video:
        stream = video.add_stream("libx264", rate=15, options={"crf": "16", "preset": "veryfast"})
        stream.codec_context.width, stream.codec_context.height = 640, 480
        for frame in [*frames, None]:
            video.mux(stream.encode(frame and av.VideoFrame.from_ndarray(frame.image, format="bgr24")))
    rows = (
        f"video.mp4,{row},{frame.t_seconds},{frame.target[0]},{frame.target[1]}\n" for row, frame in enumerate(frames)
    )
    (folder / "frames.csv").write_text("file,frame,t,x,y\n" + "".join(rows))
    with GazeWriter(folder / "gaze.csv") as writer:
        for sample in track(frames, simulated_profile):
            writer.write(sample)
    return folder


@pytest.fixture
def example_folder(_example_files, tmp_path):
    """A folder with video.mp4, frames.csv and gaze.csv of the simulated user, as the manual's examples assume."""
    return shutil.copytree(_example_files, tmp_path / "examples")

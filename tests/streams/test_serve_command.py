import json
import math
import socket
import statistics
import time
from itertools import pairwise

import pytest
from stream_clients import MAX_TOUR_ERROR, OpenGazeClient, serving
from websockets.sync.client import connect

from gazefinder.calibration.fitting import fit_profile
from gazefinder.calibration.store import list_profiles, load_profile
from gazefinder.outputs.streams.calibrating import CalibratingTracker, PointRun
from gazefinder.outputs.streams.open_gaze.calibration import DEFAULT_POINTS
from gazefinder.simulation.user import SimulatedUser
from gazefinder.sources.recorder import VideoRecorder
from gazefinder.sources.simulated import DEFAULT_SCREEN, SimulatedSource, tour
from gazefinder.values import Observation, Status


def tour_error(client):
    """The median distance from the streamed points to the simulated user's targets."""
    for group in ("TIME_TICK", "POG_BEST", "DATA"):
        client.set(f"ENABLE_SEND_{group}", STATE=1)
    records = [record for record in (client.read("REC") for _ in range(75)) if record["BPOGV"] == "1"]
    assert len(records) > 40
    return statistics.median(
        math.dist((float(record["BPOGX"]), float(record["BPOGY"])), tour(int(record["TIME_TICK"]) / 1e9))
        for record in records
    )


def test_a_client_calibrates_where_there_is_no_profile():
    with serving("--from", "simulated", "--websocket", "--save-profile", "p01", "--screen", "1920x1080") as served:
        with connect(f"ws://127.0.0.1:{served.websocket_port}", proxy=None) as websocket:
            assert "not_calibrated" in [json.loads(websocket.recv(60)).get("status") for _ in range(20)]
        with OpenGazeClient(served.port) as client:
            client.set("SCREEN_SIZE", X=0, Y=0, WIDTH=2560, HEIGHT=1440)
            *steps, result = client.calibrate()
            assert [step["ID"] for step in steps] == ["CALIB_START_PT", "CALIB_RESULT_PT"] * 9
            assert sum(result[f"LV{number}"] == "1" for number in range(1, 10)) >= 7
            assert 0 < float(client.get("CALIBRATE_RESULT_SUMMARY")["AVE_ERROR"]) < 300
            assert tour_error(client) < MAX_TOUR_ERROR
        with connect(f"ws://127.0.0.1:{served.websocket_port}", proxy=None) as websocket:
            assert json.loads(websocket.recv(60))["screen_px"] == [2560, 1440]
    assert list_profiles() == ["p01"]
    assert load_profile("p01").screen.size_px == (2560, 1440)


def test_a_calibration_is_not_saved_unasked_and_a_failed_one_changes_nothing(default_profile):
    saved = default_profile.read_bytes()
    with serving("--from", "simulated") as served, OpenGazeClient(served.port) as client:
        with OpenGazeClient(served.port) as leaver:
            leaver.set("CALIBRATE_START", STATE=1)
            assert client.set("CALIBRATE_START", STATE=1)["tag"] == "NACK"
        while client.set("CALIBRATE_START", STATE=1)["tag"] == "NACK":
            time.sleep(0.05)
        client.set("CALIBRATE_START", STATE=0)
        client.set("CALIBRATE_CLEAR")
        client.set("CALIBRATE_ADDPOINT", X=0.5, Y=0.5)
        assert client.calibrate(0, 0.2)[-1]["LV1"] == "0"
        assert tour_error(client) < MAX_TOUR_ERROR
        for x, y in [(0.1, 0.1), (0.9, 0.1), (0.9, 0.9), (0.1, 0.9)]:
            client.set("CALIBRATE_ADDPOINT", X=x, Y=y)
        client.calibrate(0.2, 0.8)
    assert "calibration failed" in served.errors
    assert "A client calibrated" in served.errors
    assert [path.read_bytes() for path in default_profile.parent.iterdir()] == [saved]


def test_only_frames_of_a_held_point_are_collected():
    run = PointRun([(0, 0), (1, 1)], start_seconds=10, delay_seconds=1, hold_seconds=1)
    for t_seconds in (9.5, 10.5, 11.5, 12.5, 13.5, 15.5):
        run.collect(Observation(t_seconds, Status.OK))
    assert [(seen.t_seconds, target) for seen, target, _ in run.examples(0)] == [(11.5, (0, 0)), (13.5, (1, 1))]


def test_a_client_that_draws_its_points_late_still_calibrates():
    tracker = CalibratingTracker(screen=DEFAULT_SCREEN)
    tracker.run = run = PointRun(DEFAULT_POINTS, start_seconds=0, delay_seconds=0.5, hold_seconds=1)

    def drawn_at(t_seconds):
        """As PsychoPy draws on a slow machine: only after the delay, late from the start, and ever later."""
        return run.point_at(0.98 * t_seconds - run.delay_seconds - 0.5)

    user = SimulatedUser(DEFAULT_SCREEN)
    for frame in SimulatedSource(user, drawn_at, duration_seconds=15, fps=15):
        tracker.process_frame(frame)
    assert fit_profile(run.examples(0), DEFAULT_SCREEN).quality.verdict == "poor"
    assert tracker.fit(run, DEFAULT_SCREEN.size_px).quality.verdict != "poor"


@pytest.fixture
def frame_list(tmp_path):
    with VideoRecorder(tmp_path / "clip") as recorder:
        for frame in SimulatedSource(SimulatedUser(DEFAULT_SCREEN), tour, duration_seconds=0.5, fps=10):
            recorder.write(frame)
    return next((tmp_path / "clip").glob("*.csv"))


def test_a_file_plays_at_its_own_pace_and_can_loop(default_profile, frame_list):
    with serving("--from", frame_list, "--loop") as served, OpenGazeClient(served.port, "TIME", "DATA") as client:
        started_seconds = time.perf_counter()
        times = [float(client.read("REC")["TIME"]) for _ in range(16)]
        assert time.perf_counter() - started_seconds > 0.5
    assert statistics.median(b - a for a, b in pairwise(times)) == pytest.approx(0.1, abs=0.01)


def test_serving_ends_with_its_file(run_cli, default_profile, frame_list):
    assert run_cli("serve", "--from", frame_list, "--port", 0).returncode == 0


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--profile", "absent"], "no profile 'absent'"),
        (["--no-open-gaze"], "nothing to serve"),
        (["--no-open-gaze", "--websocket"], "no profile 'default'"),
        (["--allow-origin", "*"], "not an origin"),
        (["--regions", "regions.csv"], "--websocket"),
        (["--optikey"], "need --screen"),
    ],
)
def test_bad_options_give_one_line(run_cli, words, cause):
    result = run_cli("serve", "--from", "simulated", "--port", 0, *words)
    assert result.returncode == 1
    assert cause in result.stderr
    assert len(result.stderr.splitlines()) == 1


def test_a_port_in_use_is_named(run_cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"cannot listen on 127.0.0.1:{port}" in run_cli("serve", "--from", "simulated", "--port", port).stderr

"""The real PyGaze, PsychoPy and Chromium against `gazefinder serve`, and the examples."""

import json
import math
import os
import shutil
import statistics
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from stream_clients import MAX_TOUR_ERROR, OpenGazeClient, serving
from virtual_desktop import VirtualDesktop, missing_parts, wait_until
from websockets.sync.client import connect

from gazefinder.outputs.streams.server import GazeServer, Streams
from gazefinder.sources.simulated import tour
from gazefinder.values import GazeSample, Screen, Status

PROGRAMS = Path(__file__).parent / "programs"
EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def python():
    """Of the environment that holds PyGaze and PsychoPy."""
    return os.environ.get("GAZEFINDER_CLIENTS_PYTHON") or pytest.skip("needs the real clients; see .ci/clients")


def report_in(printed):
    return json.loads(next(line for line in printed.splitlines() if line.startswith("{")))


@pytest.fixture
def desktop():
    if missing := missing_parts():
        pytest.skip(f"needs {', '.join(missing)}")
    with VirtualDesktop((960, 540), compositor=False) as opened:
        yield opened


def test_pygaze_calibrates_twice_and_records(python, tmp_path):
    marker = "trial 1 <a & b>"
    with serving("--from", "simulated") as served:
        command = [python, PROGRAMS / "pygaze_experiment.py", str(served.port), marker]
        report = report_in(subprocess.check_output(command, cwd=tmp_path, text=True, timeout=500))
    assert report["calibrated"]
    assert served.errors.count("A client calibrated") == 2
    assert int(report["summary"][1]) >= 7
    assert [record["USER"] for record in report["records"]].count(marker) == 1
    errors = [
        math.dist((float(record["BPOGX"]), float(record["BPOGY"])), tour(int(record["TIME_TICK"]) / 1e9))
        for record in report["records"]
    ]
    assert len(errors) > 30
    assert statistics.median(errors) < MAX_TOUR_ERROR


def test_psychopy_calibrates_and_records(python, desktop, tmp_path):
    with serving("--from", "simulated") as served, (tmp_path / "printed").open("w") as printed:
        words = (python, PROGRAMS / "psychopy_experiment.py", served.port)
        psychopy = desktop.start(*words, env={"HOME": str(tmp_path)}, cwd=tmp_path, stdout=printed)

        def has_calibrated_after_a_key():
            desktop.xdotool("key", "space", "sleep", 1)
            return "calibrated" in (tmp_path / "printed").read_text() or psychopy.poll() is not None

        # Once it records, each further space would have PsychoPy throw away its samples.
        wait_until(has_calibrated_after_a_key, "PsychoPy", 300)
        assert psychopy.wait(120) == 0
    report = report_in((tmp_path / "printed").read_text())
    assert report["result"]["SUMMARY"]["VALID_POINTS"] >= 4
    assert len(report["fixations"]) >= 2
    # The plug-in keeps TIME_TICK as the tracker's time less the delay.
    errors = [
        math.dist(
            (0.5 + sample["left_gaze_x"] / 960, 0.5 - sample["left_gaze_y"] / 540),
            tour(sample["logged_time"] - sample["delay"]),
        )
        for sample in report["samples"]
    ]
    assert len(errors) > 30
    assert statistics.median(errors) < MAX_TOUR_ERROR


def test_a_window_shows_the_points_for_a_client_that_asks_and_escape_ends_it(desktop):
    with serving("--from", "simulated", env=desktop.env) as served, OpenGazeClient(served.port) as client:
        client.set("CALIBRATE_CLEAR")
        client.set("CALIBRATE_ADDPOINT", X=0.25, Y=0.75)
        client.set("CALIBRATE_TIMEOUT", VALUE=30)
        client.set("CALIBRATE_SHOW", STATE=1)
        client.set("CALIBRATE_START", STATE=1)
        wait_until(lambda: tuple(desktop.screenshot()[405, 240]) == (0x2E, 0xB5, 0xFF), "the dot")
        desktop.xdotool("key", "Escape")
        while (message := client.read("CAL"))["ID"] != "CALIB_RESULT":
            pass
        assert message["LV1"] == "0"
        wait_until(lambda: not desktop.xdotool("search", "--onlyvisible", "--name", "calibration"), "it to close")
    assert "the window was closed" in served.errors


def test_the_video_call_enlarges_one_tile_after_another(desktop, default_profile):
    def largest_tile():
        colours, areas = np.unique(desktop.screenshot()[::10, ::10].reshape(-1, 3), axis=0, return_counts=True)
        return tuple(colours[areas.argmax()]) if len(colours) > 6 and areas.max() > 0.3 * areas.sum() else None

    desktop.start(sys.executable, EXAMPLES / "video_call.py", "simulated")
    first = wait_until(largest_tile, "a large tile")
    wait_until(lambda: largest_tile() not in (None, first), "another")


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def example_site():
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=EXAMPLES)) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{site.server_port}"
        site.shutdown()


@pytest.fixture
def browse(desktop, tmp_path):
    """Opens an address in Chromium, and gives a function that evaluates JavaScript there."""
    if not shutil.which("chromium"):
        pytest.skip("needs chromium")

    @contextmanager
    def open_page(address):
        words = ["--no-sandbox", "--no-first-run", "--disable-gpu", "--kiosk", "--remote-debugging-port=0"]
        words += ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        desktop.start("chromium", *words, f"--user-data-dir={tmp_path}", "about:blank", stderr=subprocess.DEVNULL)
        found = tmp_path / "DevToolsActivePort"
        port, path = wait_until(lambda: found.exists() and found.read_text().split(), "Chromium", 120)
        with connect(f"ws://127.0.0.1:{port}{path}", proxy=None, open_timeout=60) as browser:

            def call(method, session=None, **params):
                browser.send(json.dumps({"id": 1, "method": method, "params": params, **(session or {})}))
                while "id" not in (answer := json.loads(browser.recv(120))):
                    pass
                return answer.get("result", {})

            def evaluate(script):
                return call("Runtime.evaluate", page, expression=script, awaitPromise=True)["result"].get("value")

            target = call("Target.createTarget", url="about:blank")
            page = call("Target.attachToTarget", **target, flatten=True)
            call("Page.navigate", page, url=address)
            yield evaluate

    return open_page


MESSAGE = "document.getElementById('message')?.textContent ?? ''"


def test_the_example_page_chooses_the_card_that_is_looked_at(browse):
    with (
        example_site() as origin,
        GazeServer(Screen(960, 540), Streams(open_gaze_port=None, websocket_port=0, origins=[origin])) as server,
        browse(f"{origin}/gaze_page.html?port={server.streams.websocket_port}") as evaluate,
    ):

        def chosen_after_a_sample():
            server.publish(GazeSample(time.perf_counter(), Status.OK, 0.85, 0.8))
            return (message := evaluate(MESSAGE)).startswith("You chose") and message

        assert wait_until(chosen_after_a_sample, "a choice") == "You chose Rest."
        server.publish(GazeSample(time.perf_counter(), Status.NO_FACE))
        wait_until(lambda: evaluate("!document.querySelector('.watched')"), "the card to be let go")


def test_another_page_gets_no_gaze_and_cannot_drive_the_open_gaze_port(browse, server, caplog):
    port = server.streams.open_gaze_port
    command = json.dumps('\r\n<SET ID="USER_DATA" VALUE="intruder" />\r\n')
    post = f"fetch('http://127.0.0.1:%d', {{method: 'POST', mode: 'no-cors', body: {command}}})"
    outcome = ".then(() => 'answered', () => 'failed')"
    with example_site() as origin, browse(f"{origin}/gaze_page.html?port={server.streams.websocket_port}") as evaluate:
        wait_until(lambda: evaluate(MESSAGE).startswith("No gaze"), "the refusal")
        assert origin in caplog.text
        assert evaluate(post % int(origin.rpartition(":")[2]) + outcome) == "answered"
        assert evaluate(post % port + outcome) == "failed"
    with OpenGazeClient(port) as client:
        assert client.get("USER_DATA")["VALUE"] == "0"

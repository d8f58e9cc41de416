import json
import math
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from datetime import datetime, timedelta
from importlib.util import find_spec

import pytest
from stream_clients import OpenGazeClient, serving
from websockets.exceptions import ConnectionClosed, InvalidMessage, InvalidStatus
from websockets.sync.client import connect

from gazefinder.errors import InputError
from gazefinder.events.analysis import detect_events, event_fields
from gazefinder.events.regions import Region
from gazefinder.outputs.streams.lsl import THIS_MACHINE_ONLY
from gazefinder.outputs.streams.outlet import MAX_CLIENTS
from gazefinder.outputs.streams.server import GazeServer, Streams
from gazefinder.outputs.streams.websocket import parse_origin
from gazefinder.values import GazeSample, Screen, Status

SCREEN = Screen(1920, 1080)


@contextmanager
def open_websocket(server, **options):
    address = f"ws://127.0.0.1:{server.streams.websocket_port}"
    with connect(address, proxy=None, open_timeout=60, close_timeout=0.1, **options) as websocket:
        assert json.loads(websocket.recv(60))["screen_px"] == [1920, 1080]
        yield websocket


def test_live_events_are_those_of_the_same_samples_in_a_file():
    regions = [Region("left", 0, 0, 0.5, 1)]
    samples = [GazeSample(i / 30, Status.OK, 0.2 if i < 40 else 0.8, 0.5) for i in range(80)]
    samples += [GazeSample(80 / 30, Status.BLINK), GazeSample(81 / 30, Status.NO_FACE)]
    expected = [event_fields(event) for event in detect_events(samples, SCREEN, regions)]
    streams = Streams(open_gaze_port=None, websocket_port=0)
    with GazeServer(SCREEN, streams, regions) as server, open_websocket(server) as websocket:
        for sample in samples:
            server.publish(sample)
        messages = [json.loads(websocket.recv(60)) for _ in range(len(samples) + len(expected))]
    assert [message for message in messages if message["type"] != "sample"] == expected
    assert {fields["type"] for fields in expected} == {"fixation", "saccade", "blink", "enter", "dwell", "leave"}
    sent = [(m["x"], m["status"], m["attention"]) for m in messages if m["type"] == "sample"]
    assert (sent[30], sent[80]) == ((0.2, "ok", "left"), (None, "blink", None))


def test_what_is_going_on_as_the_stream_ends_is_told():
    streams = Streams(open_gaze_port=None, websocket_port=0)
    with ExitStack() as clients:
        with GazeServer(SCREEN, streams, [Region("all", 0, 0, 1, 1)], dwell_seconds=0.2) as server:
            websocket = clients.enter_context(open_websocket(server))
            for i in range(10):
                server.publish(GazeSample(i / 30, Status.OK, 0.5, 0.5))
        kinds = [json.loads(message)["type"] for message in websocket]
    assert [kind for kind in kinds if kind != "sample"] == ["enter", "dwell", "fixation", "leave"]


def test_a_region_of_a_stimulus_cannot_be_watched_live():
    with pytest.raises(InputError, match="belongs to a stimulus"):
        GazeServer(SCREEN, regions=[Region("face", 0, 0, 1, 1, "a.png")])


def test_an_allowed_page_gets_markers(server):
    with open_websocket(server, origin="https://lab.example") as websocket:
        with OpenGazeClient(server.streams.open_gaze_port) as client:
            client.set("USER_DATA", VALUE="trial 1")
        assert json.loads(websocket.recv(60))["text"] == "trial 1"


@pytest.mark.parametrize("origin", ["null", "http://lab.example", "https://lab.example.net", "https://lab.example:8"])
def test_other_pages_are_refused(server, origin, caplog):
    with pytest.raises(InvalidStatus, match="403"), open_websocket(server, origin=origin):
        pass
    assert origin in caplog.text


@pytest.mark.parametrize("text", ["*", "null", "file://", "localhost:8000", "http://localhost/page.html", ""])
def test_what_is_no_single_origin_cannot_be_allowed(text):
    with pytest.raises(InputError, match="not an origin"):
        parse_origin(text)


def test_a_flooding_or_garbled_websocket_client_is_dropped_alone(server, look):
    with open_websocket(server) as healthy, open_websocket(server) as flooding:
        with socket.create_connection(("127.0.0.1", server.streams.websocket_port), 60) as garbled:
            garbled.sendall(b"\xff\0 junk\r\n\r\n")
            garbled.recv(1000)
        with pytest.raises(ConnectionClosed):
            for _ in range(1000):
                flooding.send("x" * 1000)
            flooding.recv(60)
        look()
        assert json.loads(healthy.recv(60))["number"] == 1


def test_websocket_clients_are_limited(server):
    with ExitStack() as websockets:
        for _ in range(MAX_CLIENTS):
            websockets.enter_context(open_websocket(server))
        with pytest.raises((ConnectionClosed, InvalidMessage, ConnectionError)):
            websockets.enter_context(open_websocket(server))


def test_a_stalled_websocket_client_misses_samples_alone(server, look):
    narrow = socket.socket()
    narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    narrow.connect(("127.0.0.1", server.streams.websocket_port))
    with open_websocket(server) as healthy, open_websocket(server, sock=narrow, max_queue=1) as stalled:
        for number in range(1, 3001):
            look()
            assert json.loads(healthy.recv(60))["number"] == number
        kept = 0
        while json.loads(stalled.recv(60))["number"] <= 3000:
            kept += 1
            if kept > 400:
                look()
    assert kept < 2000


def test_optikey_gets_fresh_distinct_points_in_pixels_and_nothing_else():
    with socket.socket(type=socket.SOCK_DGRAM) as optikey:
        optikey.bind(("127.0.0.1", 0))
        optikey.settimeout(60)
        with GazeServer(
            SCREEN, Streams(open_gaze_port=None, smoothing=False, optikey_port=optikey.getsockname()[1])
        ) as server:
            captured, t_seconds = datetime.now() - timedelta(seconds=100), time.perf_counter() - 100
            server.publish(GazeSample(t_seconds, Status.BLINK))
            for point in [(0.25, 0.5), (0.25, 0.5), (0.0, 0.0)]:
                server.publish(GazeSample(t_seconds, Status.OK, *point))
        datagrams = [re.fullmatch(rb"STREAM_DATA (\d+) (-?\d+ -?\d+)", optikey.recv(100)) for _ in range(3)]
    assert [datagram[2] for datagram in datagrams] == [b"480 540", b"481 540", b"1 0"]
    assert abs(datetime.min + timedelta(milliseconds=int(datagrams[0][1])) - captured) < timedelta(seconds=2)


LSL_READER = """
import json, sys, pylsl
from stream_clients import OpenGazeClient
pylsl.set_config_content(sys.argv[1])
gaze, markers = (pylsl.StreamInlet(pylsl.resolve_byprop("type", kind, timeout=60)[0]) for kind in ("Gaze", "Markers"))
markers.open_stream(60)
OpenGazeClient(int(sys.argv[2])).set("USER_DATA", VALUE="trial 1")
samples = [gaze.pull_sample(60) for _ in range(60)]
age_seconds = pylsl.local_clock() - samples[-1][1]
print(json.dumps([gaze.info().as_xml(), samples, age_seconds, markers.pull_sample(60)[0]]))
"""


@pytest.mark.skipif(not find_spec("pylsl"), reason="needs the lsl extra")
def test_pylsl_reads_gaze_and_markers(default_profile, pytestconfig):
    with serving("--from", "simulated", "--lsl") as served:
        command = [sys.executable, "-c", LSL_READER, THIS_MACHINE_ONLY, str(served.port)]
        printed = subprocess.check_output(command, cwd=pytestconfig.rootpath / "tests", timeout=240)
    description, samples, age_seconds, marker = json.loads(printed)
    assert re.findall(r"<type>(\w+)</type>", description) == ["Gaze", "ScreenX", "ScreenY", "Confidence"]
    points = [values for values, _ in samples if not math.isnan(values[0])]
    assert len(points) > 30
    assert all(-0.2 < x < 1.2 and -0.2 < y < 1.2 and 0 <= confidence <= 1 for x, y, confidence in points)
    assert 0 < age_seconds < 10
    assert marker == ["trial 1"]


@pytest.mark.skipif(not find_spec("pylsl") or not shutil.which("ss"), reason="needs the lsl extra, and ss")
def test_lsl_hears_searches_on_loopback_alone_whatever_its_own_settings_say(default_profile, tmp_path):
    (tmp_path / "lsl_api.cfg").write_text(THIS_MACHINE_ONLY.replace("[ports]", "[ports]\nMulticastPort = 16570"))
    with serving("--from", "simulated", "--lsl", env=os.environ | {"LSLAPICFG": tmp_path / "lsl_api.cfg"}) as served:
        listed = subprocess.check_output(["ss", "--udp", "--all", "--numeric", "--processes"], text=True).splitlines()
    addresses = {line.split()[3] for line in listed if f"pid={served.process.pid}," in line}
    assert {address for address in addresses if address.endswith((":16570", ":16571"))} == {"127.0.0.1:16571"}

import random
from contextlib import ExitStack
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stream_clients import OpenGazeClient, mangled_line

from gazefinder.outputs.streams.open_gaze.records import MAX_WAITING_MARKERS
from gazefinder.outputs.streams.open_gaze.wire import MAX_LINE_BYTES, format_message, parse_command
from gazefinder.outputs.streams.outlet import MAX_CLIENTS
from gazefinder.values import Status


@pytest.fixture
def connect(server):
    with ExitStack() as clients:
        port = server.streams.open_gaze_port
        yield lambda *groups, **options: clients.enter_context(OpenGazeClient(port, *groups, **options))


def test_each_client_gets_the_fields_that_it_asked_for(connect, look):
    best, pulse, silent = connect("COUNTER", "POG_BEST", "DATA"), connect("HR", "DATA"), connect("COUNTER")
    look()
    look(Status.NO_FACE)
    assert best.read() == {"tag": "REC", "CNT": "1", "BPOGX": "0.25000", "BPOGY": "0.75000", "BPOGV": "1"}
    assert best.read()["BPOGV"] == "0"
    assert pulse.read() == {"tag": "REC", "HR": "0", "HRV": "0"}
    silent.socket.sendall(b'<GET ID="ENABLE_SEND_DATA" />\r\n')
    assert silent.read() == {"tag": "ACK", "ID": "ENABLE_SEND_DATA", "STATE": "0"}


def test_pygaze_is_not_left_in_silence_while_its_data_is_off(connect, look):
    client = connect("COUNTER", "CURSOR", "EYE_LEFT", "EYE_RIGHT")
    look()
    assert client.read() == {"tag": "ACK", "ID": "IDLE"}
    client.set("ENABLE_SEND_DATA", STATE=1)
    look(samples=2)
    assert [client.read()["tag"] for _ in range(2)] == ["REC", "REC"]


def test_fixations_and_blinks_are_numbered_and_timed(connect, look):
    client = connect("TIME", "POG_FIX", "BLINK", "DATA")
    look((0.2, 0.2), 30)
    look((0.8, 0.8), 30)
    look(Status.BLINK, 6)
    look((0.8, 0.8))
    records = [client.read() for _ in range(67)]
    assert [(records[i]["FPOGID"], records[i]["FPOGV"], records[i]["FPOGX"]) for i in (29, 30, 59, 62)] == [
        ("1", "1", "0.20000"),
        ("1", "0", "0.80000"),
        ("2", "1", "0.80000"),
        ("2", "0", "0.80000"),
    ]
    assert float(records[59]["TIME"]) - float(records[59]["FPOGS"]) == pytest.approx(0.93, abs=0.05)
    assert (records[62]["BKID"], records[66]["BKID"], records[66]["BKDUR"]) == ("1", "0", "0.20000")


def test_markers_reach_every_client_and_none_is_lost_between_samples(connect, look):
    sender, reader = connect(), connect("USER_DATA", "DATA")
    sender.set("USER_DATA", VALUE='é <b> & "x=1"', DUR=1)
    sender.set("USER_DATA", VALUE="trial 2", DUR=1)
    look(samples=3)
    sender.set("USER_DATA", VALUE="block")
    look(samples=2)
    assert [reader.read()["USER"] for _ in range(5)] == ['é <b> & "x=1"', "trial 2", "0", "block", "block"]


def test_markers_past_the_queue_are_refused(connect):
    client = connect()
    tags = [client.set("USER_DATA", VALUE=i)["tag"] for i in range(MAX_WAITING_MARKERS + 1)]
    assert tags == ["ACK"] * MAX_WAITING_MARKERS + ["NACK"]


@pytest.mark.parametrize(
    ("command_id", "values"),
    [
        ("CALIBRATE_ADDPOINT", {"X": "nan", "Y": 0}),
        ("CALIBRATE_TIMEOUT", {"VALUE": 1e9}),
        ("SCREEN_SIZE", {"X": 0, "Y": 0, "WIDTH": 0, "HEIGHT": 0}),
        ("ENABLE_SEND_DATA", {}),
    ],
)
def test_a_bad_value_is_refused_and_changes_nothing(connect, command_id, values):
    client = connect()
    before = client.get(command_id)
    assert client.set(command_id, **values)["tag"] == "NACK"
    assert client.get(command_id) == before


def test_hardware_that_we_lack_is_acknowledged(connect):
    assert connect().set("TTL_WRITE", CHANNEL=1, VALUE=0) == {"tag": "ACK", "ID": "TTL_WRITE"}


def test_without_frames_a_calibration_has_no_valid_point(connect):
    client = connect()
    assert client.calibrate()[-1]["LV1"] == client.get("CALIBRATE_RESULT_SUMMARY")["VALID_POINTS"] == "0"


@pytest.mark.parametrize("start", [b"POST / HTTP/1.1\r\n\r\n", b"\x16\x03\x01\n", b"<" * (MAX_LINE_BYTES + 1)])
def test_a_connection_that_starts_as_something_else_is_dropped_unheard(connect, start):
    stranger = connect()
    stranger.socket.sendall(start + b'<SET ID="USER_DATA" VALUE="intruder" />\r\n')
    assert stranger.is_dropped()
    assert connect().get("USER_DATA")["VALUE"] == "0"


def test_a_first_line_may_carry_the_byte_order_mark_that_dotnet_writes(connect):
    client = connect()
    client.socket.sendall('<GET ID="API_ID" />\r\n'.encode("utf-8-sig"))
    assert client.read()["ID"] == "API_ID"


def test_clients_are_limited_and_silent_ones_give_way(connect):
    silent = connect()
    clients = [connect("TIME") for _ in range(MAX_CLIENTS)]
    assert silent.is_dropped()
    assert connect().is_dropped()
    assert all(client.get("API_ID")["tag"] == "ACK" for client in clients)


def test_a_stalled_client_misses_samples_alone_and_can_catch_up(connect, look):
    groups = ("COUNTER", "TIME", "POG_FIX", "POG_BEST", "POG_LEFT", "POG_RIGHT", "EYE_LEFT", "EYE_RIGHT", "DATA")
    stalled, healthy, dead = connect(*groups, receive_bytes=4096), connect(*groups), connect(*groups)
    dead.__exit__()
    for number in range(1, 3001):
        look()
        assert healthy.read()["CNT"] == str(number)
    stalled.socket.sendall(b'<GET ID="API_ID" />\r\n')
    kept = 0
    while stalled.read()["tag"] == "REC":
        kept += 1
    assert 300 < kept < 1500
    look()
    assert stalled.read()["CNT"] == "3001"


def test_every_mangled_line_gets_one_well_formed_answer(connect, look):
    client, chance = connect("DATA", "USER_DATA"), random.Random(0)
    answers = set()
    for _ in range(600):
        client.socket.sendall(mangled_line(chance))
        answers.add(client.read("ACK", "NACK")["tag"])
        look()
    assert answers == {"ACK", "NACK"}
    assert client.get("API_ID")["ID"] == "API_ID"


@settings(max_examples=300)
@given(st.text(min_size=1))
def test_any_text_goes_out_as_one_line_that_both_kinds_of_parser_read(text):
    line = format_message("ACK", "USER_DATA", {"VALUE": text})
    value = ElementTree.fromstring(line).attrib["VALUE"]
    assert value == text or not text.isprintable()
    assert [word.count(b"=") for word in line.split()] == [0, 1, 1, 0]


@settings(max_examples=300)
@given(st.text(st.characters(codec="utf-8", exclude_characters="&=\n")))
def test_an_unescaped_marker_is_read_as_it_was_sent(text):
    command = parse_command(f'<SET ID="USER_DATA" VALUE="{text}" DUR="1" />\r\n'.encode())
    assert command == (True, "USER_DATA", {"VALUE": text, "DUR": "1"})


@settings(max_examples=300)
@given(st.binary())
def test_any_bytes_after_an_id_leave_it_that_command_or_none(junk):
    command = parse_command(b'<SET ID="A" B="' + junk + b'" />')
    assert command is None or command.id == "A"

"""A running `gazefinder serve`, a plain Open Gaze client, and the lines of a garbled one."""

import re
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from types import SimpleNamespace
from xml.etree import ElementTree

MAX_TOUR_ERROR = 0.15
"""Of the screen. Points that are flipped, stale or from a mislabelled calibration miss by 0.3 or more."""
COMMANDS = (
    *(f'<SET ID="CALIBRATE_ADDPOINT" X="0.{x}" Y="0.{y}" />' for x, y in ("11", "19", "55", "91", "99")),
    '<SET ID="SCREEN_SIZE" X="0" Y="0" WIDTH="1920" HEIGHT="1080" />',
    '<SET ID="USER_DATA" VALUE="a b" DUR="1" />',
    *(f'<SET ID="CALIBRATE_{name}" VALUE="0.1" />' for name in ("DELAY", "TIMEOUT")),
    *(f'<SET ID="CALIBRATE_{name}" STATE="{state}" />' for name in ("START", "SHOW", "CLEAR") for state in "01"),
    *(f'<SET ID="ENABLE_SEND_{name}" STATE="1" />' for name in ("TIME", "USER_DATA", "DATA")),
    *(f'<GET ID="{name}" />' for name in ("CALIBRATE_RESULT_SUMMARY", "CALIBRATE_ADDPOINT", "USER_DATA")),
)
SCRAPS = (
    *(b'"', b"=", b"<", b"/>", b"&", b"&#0;", b"\0", b"\xff", b"\r", b"\xef\xbf\xbe", b"\xed\xa0\x80"),
    *(b"e999", b"-", b"nan", b"9" * 400, b" " * 900, b'" A="' * 200, b'" ' * 500, b"<!DOCTYPE a [<!ENTITY b 'c'>]>"),
)


def mangled_line(chance):
    """A command with up to three random changes, as one line within the limit of length."""
    line = bytearray(chance.choice(COMMANDS).encode())
    for _ in range(chance.randrange(4)):
        at = chance.randrange(len(line))
        line[at : at + chance.randrange(3)] = chance.choice((*SCRAPS, chance.randbytes(3).replace(b"\n", b"?")))
    return bytes(line) + b"\r\n"


@contextmanager
def serving(*words, env=None):
    """Gives the ports. Afterwards `errors` holds the standard error, and the command must have stopped cleanly."""
    command = [sys.executable, "-m", "gazefinder", "serve", "--port", "0", "--websocket-port", "0", *map(str, words)]
    with tempfile.TemporaryFile("w+") as errors:
        served = SimpleNamespace(port=None, websocket_port=None)
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True, env=env) as served.process:
            try:
                served.port = _next_port(served.process)
                if {"--websocket", "--allow-origin"} & set(command):
                    served.websocket_port = _next_port(served.process)
                yield served
                served.process.send_signal(signal.SIGINT)
                served.process.wait(60)
            finally:
                served.process.kill()
                errors.seek(0)
                served.errors = errors.read()
                print(served.errors, file=sys.stderr, end="")
    assert served.process.returncode == 0
    assert "Traceback" not in served.errors


def _next_port(process):
    return int(re.search(r"127\.0\.0\.1:(\d+)", process.stdout.readline())[1])


class OpenGazeClient:
    """Reads with a strict XML parser, so every line that a test sees is well formed."""

    def __init__(self, port, *groups, receive_bytes=None):
        self.socket = socket.socket()
        self.socket.settimeout(120)
        if receive_bytes:
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_bytes)
        self.socket.connect(("127.0.0.1", port))
        self.lines = self.socket.makefile("rb")
        for group in groups:
            self.set(f"ENABLE_SEND_{group}", STATE=1)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.lines.close()
        self.socket.close()

    def read(self, *tags):
        """The next message with one of these tags, or with any."""
        while True:
            line = self.lines.readline()
            assert line.endswith(b"/>\r\n"), line
            element = ElementTree.fromstring(line)
            if not tags or element.tag in tags:
                return {"tag": element.tag, **element.attrib}

    def ask(self, verb, command_id, **values):
        attributes = "".join(f'{name}="{value}" ' for name, value in values.items())
        self.socket.sendall(f'<{verb} ID="{command_id}" {attributes}/>\r\n'.encode())
        return self.read("ACK", "NACK")

    def set(self, command_id, **values):
        return self.ask("SET", command_id, **values)

    def get(self, command_id):
        return self.ask("GET", command_id)

    def calibrate(self, delay_seconds=0.5, hold_seconds=1.0):
        """Every CAL message of a calibration, the result last."""
        self.set("CALIBRATE_DELAY", VALUE=delay_seconds)
        self.set("CALIBRATE_TIMEOUT", VALUE=hold_seconds)
        assert self.set("CALIBRATE_START", STATE=1)["STATE"] == "1"
        messages = [self.read("CAL")]
        while messages[-1]["ID"] != "CALIB_RESULT":
            messages.append(self.read("CAL"))
        return messages

    def is_dropped(self):
        try:
            return self.lines.readline() == b""
        except ConnectionError:
            return True

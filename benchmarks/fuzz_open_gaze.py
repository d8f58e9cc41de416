"""Garbled Open Gaze clients: no crash, hang or growth in memory, and a healthy client beside them loses nothing.

First mangled lines go straight to the reader, and then through sockets to a real `gazefinder serve`. It needs Linux.

    python benchmarks/fuzz_open_gaze.py [--lines 500000] [--seconds 40] [--seed 0]
"""

import argparse
import asyncio
import logging
import os
import random
import re
import socket
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

from gazefinder.outputs.streams.open_gaze.calibration import ClientCalibration
from gazefinder.outputs.streams.open_gaze.records import Markers
from gazefinder.outputs.streams.open_gaze.session import Session
from gazefinder.outputs.streams.open_gaze.wire import parse_command
from gazefinder.values import Screen

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from stream_clients import OpenGazeClient, mangled_line, serving

GARBLED_CLIENTS, LINES_PER_SESSION = 20, 1000
LIMIT_LINE_MS, LIMIT_GROWTH_MB = 50, 100


def resident_mb(pid):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


async def fuzz_reader(count, chance):
    slowest_seconds, answered, start_mb = 0, 0, resident_mb(os.getpid())
    for number in range(count):
        if number % LINES_PER_SESSION == 0:
            calibration = ClientCalibration(None, ElementTree.fromstring, None)
            session = Session(calibration, Screen(1920, 1080), None, Markers(), len)
        line, start_seconds = mangled_line(chance), time.thread_time()
        if command := parse_command(line):
            assert ElementTree.fromstring(session.answer(command)).get("ID") == command.id, line
            answered += 1
        slowest_seconds = max(slowest_seconds, time.thread_time() - start_seconds)
        await asyncio.sleep(0)
    growth_mb = resident_mb(os.getpid()) - start_mb
    print(f"reader: {count} lines, {answered} readable; slowest {1000 * slowest_seconds:.1f} ms; {growth_mb:+.0f} MB")
    return 1000 * slowest_seconds < LIMIT_LINE_MS and growth_mb < LIMIT_GROWTH_MB


def garble(port, until_seconds, seed):
    """Connects again and again, sends lines, noise and halves of lines, reads nothing, and gives the count."""
    chance, count = random.Random(seed), 0
    while time.monotonic() < until_seconds:
        count += 1
        with suppress(OSError), socket.create_connection(("127.0.0.1", port), 2) as client:
            client.sendall(b'<GET ID="API_ID" />\r\n' * chance.randrange(2))
            for _ in range(chance.randrange(60)):
                noise = chance.randbytes(chance.choice((10, 1000))) * chance.choice((1, 100))
                client.sendall(chance.choices((mangled_line(chance), noise, b"<" * 10**5), (50, 1, 0.3))[0])
            time.sleep(chance.expovariate(2))
    return count


def fuzz_server(seconds, seed):
    with tempfile.TemporaryDirectory() as home:
        env = os.environ | {"GAZEFINDER_HOME": home, "QT_QPA_PLATFORM": "offscreen"}
        with (
            serving("--from", "simulated", env=env) as served,
            OpenGazeClient(served.port, "COUNTER", "DATA") as healthy,
            ThreadPoolExecutor(GARBLED_CLIENTS) as pool,
        ):
            until_seconds, numbers, sizes_mb = time.monotonic() + seconds, [], []
            garblers = [pool.submit(garble, served.port, until_seconds, f"{seed} {i}") for i in range(GARBLED_CLIENTS)]
            while time.monotonic() < until_seconds:
                numbers.append(int(healthy.read("REC")["CNT"]))
                sizes_mb.append(resident_mb(served.process.pid))
    lost = sum(second - first - 1 for first, second in pairwise(numbers))
    growth_mb = max(sizes_mb) - sizes_mb[len(sizes_mb) // 4]
    print(
        f"server: {sum(garbler.result() for garbler in garblers)} garbled connections; the healthy client lost {lost} "
        f"of {len(numbers)} samples; {growth_mb:+.0f} MB after the first quarter"
    )
    return not lost and growth_mb < LIMIT_GROWTH_MB


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--lines", type=int, default=500_000)
    parser.add_argument("--seconds", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    passed = asyncio.run(fuzz_reader(options.lines, random.Random(options.seed)))
    sys.exit(int(not (fuzz_server(options.seconds, options.seed) and passed)))

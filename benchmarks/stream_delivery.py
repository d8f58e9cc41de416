"""Fifty clients, one of them stalled: whether the others lose a sample, and how soon each gets it.

The delay runs from `GazeServer.publish` to the moment that a second process, which holds all the clients, has read it.

    python benchmarks/stream_delivery.py [--seconds 20] [--rate 60]
"""

import argparse
import multiprocessing
import re
import selectors
import socket
import sys
import threading
import time
from contextlib import suppress

import numpy as np

from gazefinder.outputs.streams.server import GazeServer, Streams
from gazefinder.values import GazeSample, HeadPose, Screen, Status

CLIENTS, FILLING_SAMPLES, LIMIT_MS = 50, 2500, 5
READ_BYTES = 16384
"""A larger buffer takes longer to allocate than to fill, which would count as delay."""
GROUPS = "COUNTER TIME TIME_TICK POG_FIX POG_LEFT POG_RIGHT POG_BEST PUPIL_LEFT PUPIL_RIGHT EYE_LEFT EYE_RIGHT DATA"
GREETINGS = {
    "Open Gaze": "".join(f'<SET ID="ENABLE_SEND_{group}" STATE="1" />\r\n' for group in GROUPS.split()),
    "WebSocket": "GET / HTTP/1.1\r\nHost: 127.0.0.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n",
}
Process = multiprocessing.get_context("spawn").Process
READY = re.compile(rb'ENABLE_SEND_DATA|"hello"')
SAMPLE_NUMBER = re.compile(rb'(?:CNT="|"number": )(\d+)[",]')


def connect(port, protocol):
    client = socket.create_connection(("127.0.0.1", port), 60)
    client.sendall(GREETINGS[protocol].encode())
    answer = b""
    while not READY.search(answer):
        answer += client.recv(65536)
    return client


def read_as_clients(port, protocol, pipe):
    """Sends back, for each client, the time at which each sample's number arrived."""
    selector, chunks = selectors.DefaultSelector(), [[] for _ in range(CLIENTS - 1)]
    for received in chunks:
        selector.register(connect(port, protocol), selectors.EVENT_READ, received)
    pipe.send("ready")
    while (ready := selector.select(0.5)) or not pipe.poll():
        for key, _ in ready:
            key.data.append((key.fileobj.recv(READ_BYTES), time.perf_counter()))
    pipe.send([{int(n): t for chunk, t in received for n in SAMPLE_NUMBER.findall(chunk)} for received in chunks])


def publish(server):
    t_seconds = time.perf_counter()
    server.publish(GazeSample(t_seconds, Status.OK, int(t_seconds * 3) % 9 / 9, 0.5, 0.9, HeadPose(1, 2, 3, 4, 5, 600)))
    return t_seconds


def count_waiting(client):
    client.settimeout(0.5)
    waiting = b""
    with suppress(TimeoutError):
        while chunk := client.recv(1 << 20):
            waiting += chunk
    return len(SAMPLE_NUMBER.findall(waiting))


def flood(port):
    """A client that sends junk as fast as it can, and reads the answers."""
    client = connect(port, "Open Gaze")
    threading.Thread(target=lambda: all(iter(lambda: client.recv(1 << 20), b"")), daemon=True).start()
    while True:
        client.sendall(b'<SET ID="' + b'" A="' * 700 + b'\xff" />\r\n')


def measure(protocol, seconds, rate_hz, flooded=False):
    with GazeServer(Screen(1920, 1080), Streams(open_gaze_port=0, websocket_port=0)) as server:
        port = server.streams.open_gaze_port if protocol == "Open Gaze" else server.streams.websocket_port
        stalled = connect(port, protocol)
        for _ in range(FILLING_SAMPLES):
            publish(server)
        pipe, far_end = multiprocessing.Pipe()
        readers = Process(target=read_as_clients, args=(port, protocol, far_end))
        flooder = Process(target=flood, args=(port,), daemon=True)
        readers.start()
        if flooded:
            flooder.start()
        pipe.recv()
        sent = {}
        for number in range(FILLING_SAMPLES + 1, FILLING_SAMPLES + 1 + seconds * rate_hz):
            time.sleep(-time.perf_counter() % (1 / rate_hz))
            sent[number] = publish(server)
        pipe.send("done")
        arrivals = pipe.recv()
        readers.join()
        if flooded:
            flooder.terminate()
        kept = count_waiting(stalled)
    lost = sum(len(sent.keys() - arrived.keys()) for arrived in arrivals)
    delays_ms = [1000 * (t_seconds - sent[number]) for arrived in arrivals for number, t_seconds in arrived.items()]
    median_ms, slow_ms = np.percentile(delays_ms, (50, 99))
    print(
        f"{protocol}{', and a client that floods' * flooded}: "
        f"{lost} of {len(sent) * len(arrivals)} samples lost; median {median_ms:.2f} ms, "
        f"99th percentile {slow_ms:.2f} ms; {kept} samples were kept for the stalled client"
    )
    return not lost and slow_ms < LIMIT_MS and kept < FILLING_SAMPLES


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=int, default=20)
    parser.add_argument("--rate", type=int, default=60)
    options = parser.parse_args()
    passed = [measure(protocol, options.seconds, options.rate) for protocol in GREETINGS]
    passed.append(measure("Open Gaze", options.seconds, options.rate, flooded=True))
    sys.exit(int(not all(passed)))

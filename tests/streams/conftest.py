import time
from itertools import count

import pytest

from gazefinder.calibration.store import save_profile
from gazefinder.outputs.streams.server import GazeServer, Streams
from gazefinder.values import GazeSample, Screen, Status


@pytest.fixture
def default_profile(simulated_profile):
    """The path of the simulated user's profile, saved as the default one."""
    return save_profile(simulated_profile, "default")


@pytest.fixture
def server(caplog):
    """A server on free ports, whose event loop must meet no exception."""
    streams = Streams(open_gaze_port=0, websocket_port=0, origins=["HTTPS://Lab.example:443/"])
    with GazeServer(Screen(1920, 1080), streams) as running:
        yield running
    assert not [record for record in (*caplog.get_records("call"), *caplog.records) if record.name == "asyncio"]


@pytest.fixture
def look(server):
    """Publishes samples of a point or a status, 30 to the second, without waiting."""
    times = count(time.perf_counter(), 1 / 30)

    def publish(state=(0.25, 0.75), samples=1):
        for _ in range(samples):
            is_status = isinstance(state, Status)
            server.publish(GazeSample(next(times), state) if is_status else GazeSample(next(times), Status.OK, *state))

    return publish

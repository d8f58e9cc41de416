import json
import math
import os
import select
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazefinder.errors import InputError
from gazefinder.outputs.gaze_file import GazeWriter, read_gaze
from gazefinder.values import GazeSample, HeadPose, Status

SEEN = GazeSample(0.5, Status.OK, 0.25, 0.75, 0.9, HeadPose(1, 2, 3, 4, 5, 600))


def decimals(low, high, digits):
    return st.integers(low * 10**digits, high * 10**digits).map(lambda count: count / 10**digits)


heads = st.none() | st.builds(HeadPose, *[decimals(-900, 900, 2)] * 6)
times, places = decimals(0, 10**6, 6), decimals(-1, 2, 6)
samples = st.builds(GazeSample, times, st.just(Status.OK), places, places, decimals(0, 1, 3), heads) | st.builds(
    GazeSample, times, st.sampled_from(list(Status)[1:]), head=heads
)


@given(st.lists(samples, min_size=1), st.sampled_from(["g.csv", "g.jsonl"]))
def test_samples_survive_writing_and_reading(tmp_path_factory, written, name):
    path = tmp_path_factory.getbasetemp() / name
    with GazeWriter(path) as writer:
        for sample in written:
            writer.write(sample)
    assert list(read_gaze(path)) == written


def test_a_still_has_no_time_and_a_blink_no_point(tmp_path):
    for name in ("g.csv", "g.jsonl"):
        with GazeWriter(tmp_path / name) as writer:
            writer.write(GazeSample(math.nan, Status.BLINK, 0.5, 0.5))
    header, row = (tmp_path / "g.csv").read_text().splitlines()
    assert header.startswith("t,x,y,status,confidence,") and row.startswith(",,,blink,0.0,")
    assert list(json.loads((tmp_path / "g.jsonl").read_text()).values())[:4] == [None, None, None, "blink"]


@pytest.mark.parametrize(
    ("error", "count", "is_replaced"),
    [(InputError, 3, False), (KeyboardInterrupt, 3, True), (KeyboardInterrupt, 0, False)],
)
def test_a_failure_keeps_the_old_file_and_ctrl_c_leaves_a_whole_new_one(tmp_path, error, count, is_replaced):
    path = tmp_path / "g.csv"
    path.write_text("old")
    with pytest.raises(error), GazeWriter(path) as writer:
        for _ in range(count):
            writer.write(SEEN)
        raise error
    assert list(read_gaze(path)) == [SEEN] * count if is_replaced else path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


WRITER = """
import sys
from gazefinder.outputs.gaze_file import GazeWriter
from gazefinder.values import GazeSample, Status
with GazeWriter(*sys.argv[1:]) as writer:
    for line in sys.stdin:
        writer.write(GazeSample(float(line), Status.NO_FACE))
"""


@pytest.mark.skipif(os.name != "posix", reason="limits the size of files")
def test_a_full_disk_keeps_the_old_file(tmp_path):
    path = tmp_path / "g.csv"
    path.write_text("old")
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))"
    command = [sys.executable, "-B", "-c", limit + WRITER, path]
    assert (
        f"File too large: '{path}'"
        in subprocess.run(command, input="1\n" * 5000, text=True, capture_output=True).stderr
    )
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


@pytest.mark.skipif(os.name != "posix", reason="waits on a pipe")
def test_a_pipe_gets_each_sample_at_once():
    command = [sys.executable, "-c", WRITER, "-", "jsonl"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(b"7\n")
        assert select.select([process.stdout], [], [], 120)[0]
        assert json.loads(process.stdout.readline())["t"] == 7


def test_four_columns_are_enough(tmp_path):
    (tmp_path / "g.csv").write_text("Status;T;X;Y\nOK;0,5;0,25;0,75\nNo face;1;0;0\n")
    assert list(read_gaze(tmp_path / "g.csv")) == [
        GazeSample(0.5, Status.OK, 0.25, 0.75, 1),
        GazeSample(1, Status.NO_FACE),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("t,x,y,status\n", "holds no samples"),
        ("t,x,y\n0,0,0\n", "no column 'status'"),
        ("t,x,y,status\n0,,0.5,ok\n", "line 2: x is empty"),
        ("t,x,y,status\n0,960,540,ok\n", "looks like pixels"),
        ("t,x,y,status\n0,0,0,fine\n", "status is 'fine'"),
        ('{"t": 0, "status": "blink"}\n{"t": 1, "sta', "line 2: not a whole JSON object"),
        pytest.param('{"t":' + "[" * 50_000, "not a whole JSON object", id="deep"),
    ],
)
def test_a_bad_gaze_file_is_refused_by_its_cause(tmp_path, text, message):
    (tmp_path / "g.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_gaze(tmp_path / "g.csv")

import csv
import json
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import pytest
from batch_data import film_user, write_table

from gazefinder.batch import running
from gazefinder.batch.jobs import read_jobs
from gazefinder.batch.running import run_batch
from gazefinder.calibration.store import load_profile
from gazefinder.errors import InputError
from gazefinder.outputs.gaze_file import read_gaze
from gazefinder.sources.simulated import DEFAULT_SCREEN, TOUR
from gazefinder.values import Screen


@pytest.fixture(scope="module")
def filmed(tmp_path_factory):
    film_user(folder := tmp_path_factory.mktemp("filmed"), video_seconds=1)
    return folder


def statuses(outcomes):
    return [outcome.status for outcome in outcomes]


def test_bad_participants_are_reported_and_a_second_run_does_only_what_is_left(filmed, tmp_path, run_cli):
    (tmp_path / "broken.mp4").write_text("not a video")
    bad_rows = [f"{name},{filmed}/calibration/frames.csv,{name}.mp4" for name in ("broken", "absent")]
    table, out = write_table(tmp_path / "people.csv", filmed, ["p1"], bad_rows), tmp_path / "out"
    result = run_cli("batch", table, "--out", out, "--screen", "1920x1080")
    assert result.returncode and "2 of 3 participants failed" in result.stderr
    with (out / "summary.csv").open(encoding="utf-8-sig") as file:
        good, broken, absent = csv.DictReader(file)
    assert (good["status"], good["frames"]) == ("done", "30")
    assert "not a video" in broken["problem"] and "line 4: there is no file" in absent["problem"]
    assert np.nanmedian(read_gaze(out / "gaze/p1.csv").points, axis=0) == pytest.approx(TOUR[0], abs=0.12)
    assert load_profile(out / "profiles/p1.profile").screen == Screen(1920, 1080)

    written_ns = (out / "gaze/p1.csv").stat().st_mtime_ns
    (tmp_path / "broken.mp4").write_bytes((filmed / "task/camera-1.mkv").read_bytes())
    assert statuses(run_batch(table, out, Screen(1920, 1080))) == ["kept", "done", "failed"]
    assert (out / "gaze/p1.csv").stat().st_mtime_ns == written_ns

    def is_kept(screen):
        return [bool(job.earlier_outcome()) for job in read_jobs(table, out, screen, "default", "landmarks", False)[:2]]

    os.utime(tmp_path / "broken.mp4", (1, 1))
    assert is_kept(Screen(1920, 1080)) == [True, False]
    assert is_kept(Screen(1280, 720)) == [False, False]
    os.utime(filmed / "calibration/camera-1.mkv", (1, 1))
    assert is_kept(Screen(1920, 1080)) == [False, False], "a file that the frame list names has changed"


def test_a_process_that_dies_fails_its_participant_alone(filmed, tmp_path, monkeypatch):
    def start_and_kill_one(job, start=running.start_process):
        process = start(job)
        if job.participant == "p1":
            process.kill()
        return process

    monkeypatch.setattr(running, "start_process", start_and_kill_one)
    table = write_table(tmp_path / "people.csv", filmed, ["p1", "p2"])
    outcomes = run_batch(table, tmp_path / "out", DEFAULT_SCREEN, workers=1)
    assert statuses(outcomes) == ["failed", "done"] and "ended with code" in outcomes[0].problem


def test_a_row_may_have_its_own_screen(tmp_path):
    table = tmp_path / "t.csv"
    table.write_text("Participant;Calibration;Video;Width px;Distance mm\nZoe\u0308;t.csv;t.csv;800;550,5", "utf-8")
    (job,) = read_jobs(table, tmp_path, DEFAULT_SCREEN, "default", "landmarks", True)
    assert (job.participant, Screen(**job.screen)) == ("Zoë", Screen(800, 1080, 527, 296, 550.5))


@pytest.mark.parametrize(
    ("names", "screen", "message"),
    [
        (["a", "A"], DEFAULT_SCREEN, "there twice"),
        (["../a"], DEFAULT_SCREEN, "cannot name a file"),
        ([], DEFAULT_SCREEN, "no participants"),
        (["a"], None, "give --screen"),
        (["a"], DEFAULT_SCREEN, "holds other files"),
    ],
)
def test_a_mistake_that_concerns_everyone_stops_it_at_once(filmed, tmp_path, names, screen, message):
    with pytest.raises(InputError, match=message):
        run_batch(write_table(tmp_path / "people.csv", filmed, names), tmp_path, screen)


def test_an_unknown_model_is_one_error(filmed, tmp_path):
    with pytest.raises(InputError, match="no model 'best'"):
        run_batch(write_table(tmp_path / "people.csv", filmed, ["a"]), tmp_path / "out", DEFAULT_SCREEN, model="best")


# Dask also runs a web server in each worker, which must stay on loopback.
WORKER = """
import asyncio, sys, distributed
async def main():
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "dashboard": False}
    async with distributed.Worker(sys.argv[1], nthreads=1, local_directory=sys.argv[2], **local) as worker:
        await worker.finished()
asyncio.run(main())
"""


def start_scheduler():
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    return distributed.LocalCluster(n_workers=0, scheduler_port=0, **local)


def test_losing_the_scheduler_is_one_line(filmed, tmp_path, run_cli):
    table = write_table(tmp_path / "people.csv", filmed, ["p1", "p2"])
    with ThreadPoolExecutor(1) as pool:
        with start_scheduler() as cluster:
            words = "--out", tmp_path / "out", "--screen", "1920x1080", "--scheduler", cluster.scheduler_address
            command = pool.submit(run_cli, "batch", table, *words)
            while len(cluster.scheduler.tasks) < 2 and not command.done():
                time.sleep(0.02)
        (line,) = command.result().stderr.splitlines()
    assert command.result().returncode and "lost the Dask scheduler" in line


def test_a_cluster_finishes_though_a_worker_is_killed_midway(filmed, tmp_path, run_cli):
    psutil = pytest.importorskip("psutil")
    table = write_table(tmp_path / "people.csv", filmed, ["p1", "p2", "p3"])
    with ExitStack() as stack:
        cluster = stack.enter_context(start_scheduler())
        command = [sys.executable, "-c", WORKER, cluster.scheduler_address, tmp_path]
        workers = [stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL)) for _ in range(2)]
        for worker in workers:
            stack.callback(worker.kill)
        cluster.wait_for_workers(2, timeout=300)
        processes = [psutil.Process(), *(psutil.Process(worker.pid) for worker in workers)]
        ports = [each for process in processes for each in process.net_connections() if each.status == "LISTEN"]
        assert {port.laddr.ip for port in ports} == {"127.0.0.1"}

        interrupted, over = [], threading.Event()
        stack.callback(over.set)

        def kill_the_first_while_it_works():
            while not over.wait(0.02):
                if arguments := [child.cmdline()[-1] for child in processes[1].children() if "-m" in child.cmdline()]:
                    time.sleep(0.1)
                    workers[0].kill()
                    interrupted.append(json.loads(arguments[0])[0])
                    return

        threading.Thread(target=kill_the_first_while_it_works).start()
        words = "--out", tmp_path / "out", "--screen", "1920x1080", "--scheduler", cluster.scheduler_address
        result = run_cli("batch", table, *words)
    assert result.returncode == 0, result.stderr
    assert interrupted and f"{interrupted[0]}: done" in result.stderr
    assert [len(read_gaze(tmp_path / f"out/gaze/p{number}.csv")) for number in (1, 2, 3)] == [30] * 3

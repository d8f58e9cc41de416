"""How much faster `gazefinder batch` is on two cores than on one. Linux only, since it pins the cores.

python benchmarks/batch_speed.py

Four simulated participants, each with 36 calibration frames and 60 s of video at 640×480.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from batch_data import film_user, write_table

NEEDED_SPEED_UP = 1.7


def seconds_on(cores: list[int], table: Path) -> float:
    os.sched_setaffinity(0, cores)
    with tempfile.TemporaryDirectory() as out:
        start_seconds, start_cpu = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        words = ["batch", str(table), "--out", out, "--screen", "1920x1080"]
        subprocess.run([sys.executable, "-m", "gazefinder", *words], check=True, capture_output=True)
        seconds = time.perf_counter() - start_seconds
    cpu_seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start_cpu
    print(f"{len(cores)} core(s): {seconds:.1f} s ({cpu_seconds:.1f} s of CPU)")
    return seconds


def main() -> None:
    cores = sorted(os.sched_getaffinity(0))[:2]
    with tempfile.TemporaryDirectory() as name:
        film_user(folder := Path(name), video_seconds=60)
        table = write_table(folder / "participants.csv", folder, ["p1", "p2", "p3", "p4"])
        speed_up = seconds_on(cores[:1], table) / seconds_on(cores, table)
    print(f"two cores are {speed_up:.2f} times as fast (needed: {NEEDED_SPEED_UP})")
    sys.exit(speed_up < NEEDED_SPEED_UP)


if __name__ == "__main__":
    main()

"""How long `gazefinder report` and `export` take on one hour and on ten hours of made-up gaze.

python benchmarks/report_speed.py [--hours 1 10] [--fps 30]

The recording shows 60 pictures of 1440×1080 in turn, 10 s each, with a marker in each trial and 10 regions.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from study_data import draw_picture, write_study

REPORT_SECONDS_PER_HOUR = 10
PICTURES, SECONDS_EACH = 60, 10


def timed(label: str, folder: Path, words: str) -> float:
    start_seconds = time.perf_counter()
    command = [sys.executable, "-m", "gazefinder", *words.split()]
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start_seconds
    if status:
        sys.exit(f"gazefinder {words} failed")
    print(f"{label:32}{seconds:6.1f} s ({usage.ru_utime + usage.ru_stime:.1f} s of CPU), {usage.ru_maxrss >> 10} MB")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--fps", type=int, default=30)
    options = parser.parse_args()
    missed = False
    for hours in options.hours:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            pictures = [draw_picture(folder / f"{number}.jpg", number) for number in range(PICTURES)]
            trials = pictures * (hours * 3600 // SECONDS_EACH // PICTURES)
            write_study(folder / "r", trials, seconds_each=SECONDS_EACH, fps=options.fps)
            cells = [f"{x}{y},{x / 5},{y / 2},{(x + 1) / 5},{(y + 1) / 2}\n" for x in range(5) for y in range(2)]
            (folder / "regions.csv").write_text("name,left,top,right,bottom\n" + "".join(cells))
            for label, source in (("recording", "r"), ("gaze file", "r/gaze.csv")):
                seconds = timed(f"report, {hours} h {label}", folder, f"report {source} --regions regions.csv")
                missed |= seconds > REPORT_SECONDS_PER_HOUR * hours
            timed(f"export, {hours} h to BIDS", folder, "export r --bids bids --subject 01 --task view")
            timed(f"export, {hours} h to CSV", folder, "export r --csv samples.csv")
    sys.exit(missed)


if __name__ == "__main__":
    main()

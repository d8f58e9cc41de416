"""What reading a frame costs, in order and through frame lists, and whether memory stays flat.

python benchmarks/video_reading.py
"""

import random
import resource
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import cv2

from gazefinder.sources.opening import open_source
from gazefinder.sources.recorder import VideoRecorder
from gazefinder.values import Frame

MAX_GROWTH_MB = 10
LONG_FRAMES = 108_000


def record(folder: Path, size_px: tuple[int, int], count: int) -> Path:
    images = [cv2.resize(frame.image, size_px) for frame in islice(open_source("simulated"), 5)]
    with VideoRecorder(folder) as recorder:
        for number, image in enumerate(islice(cycle(images), count)):
            recorder.write(Frame(image, number / 30))
    return folder / "camera-1.mkv"


def peak_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def show_cost(label: str, path: Path) -> None:
    start_seconds = time.process_time()
    count = sum(1 for _ in open_source(path))
    print(f"{label:32}{1000 * (time.process_time() - start_seconds) / count:6.1f} ms of CPU a frame")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        record(Path(name, "long"), (64, 48), LONG_FRAMES)
        with open_source(Path(name, "long", "frames.csv")) as source:
            early_mb, *_, late_mb = (peak_mb() for number, _ in enumerate(source, 1) if number % 1000 == 0)
        print(f"peak memory grew by {late_mb - early_mb:.1f} MB over a list of {LONG_FRAMES:,} frames")

        for width, height, count in ((640, 480, 300), (1920, 1080, 90), (3840, 2160, 30)):
            show_cost(f"{width}×{height} video", record(Path(name, str(width)), (width, height), count))
        orders = {"in order": range(300), "backwards": range(299, -1, -1), "shuffled": random.sample(range(300), 300)}
        for label, indexes in orders.items():
            path = Path(name, "640", "order.csv")
            path.write_text("file,frame\n" + "".join(f"camera-1.mkv,{index}\n" for index in indexes))
            show_cost(f"640×480 list, {label}", path)
    sys.exit(late_mb - early_mb > MAX_GROWTH_MB)


if __name__ == "__main__":
    main()

"""What reading a frame costs, in order and through frame lists, and whether memory stays flat.

python benchmarks/video_reading.py

The videos are the simulated user in H.264 with B-frames and a key frame each second, as phones write it.
"""

import random
import resource
import sys
import tempfile
import time
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import av
import cv2
import numpy as np

from gazefinder.sources.opening import open_source
from gazefinder.sources.recorder import VideoRecorder
from gazefinder.values import Frame

MAX_GROWTH_MB = 10
LONG_FRAMES = 108_000


def film(folder: Path, size_px: tuple[int, int], count: int) -> None:
    """Writes video.mp4, and its first 30 frames as JPEG pictures with their list."""
    folder.mkdir()
    with av.open(folder / "video.mp4", "w") as container:
        stream = container.add_stream("libx264", rate=30, options={"preset": "superfast", "crf": "20", "g": "30"})
        stream.codec_context.width, stream.codec_context.height = size_px
        for number, frame in enumerate(islice(open_source("simulated"), count)):
            image = cv2.resize(frame.image, size_px)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, format="bgr24")))
            if number < 30:
                cv2.imwrite(str(folder / f"{number}.jpg"), image)
        container.mux(stream.encode())
    (folder / "pictures.csv").write_text("file\n" + "".join(f"{number}.jpg\n" for number in range(30)))


def peak_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def show_cost(label: str, frames: Iterable[object]) -> None:
    start_seconds = time.process_time()
    count = sum(1 for _ in frames)
    print(f"{label:32}{1000 * (time.process_time() - start_seconds) / count:6.1f} ms of CPU a frame")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        with VideoRecorder(Path(name, "long")) as recorder:
            for number in range(LONG_FRAMES):
                recorder.write(Frame(np.full((48, 64), number % 256, np.uint8), number / 30))
        with open_source(Path(name, "long", "frames.csv")) as source:
            early_mb, *_, late_mb = (peak_mb() for number, _ in enumerate(source, 1) if number % 1000 == 0)
        print(f"peak memory grew by {late_mb - early_mb:.1f} MB over a list of {LONG_FRAMES:,} frames")

        for width, height, count in ((640, 480, 300), (1920, 1080, 90), (3840, 2160, 60)):
            film(folder := Path(name, str(width)), (width, height), count)
            with av.open(folder / "video.mp4") as container:
                show_cost(f"{width}×{height} decoder alone", container.decode(video=0))
            show_cost(f"{width}×{height} video", open_source(folder / "video.mp4"))
            show_cost(f"{width}×{height} JPEG pictures", open_source(folder / "pictures.csv"))
        orders = {
            "in order": range(300),
            "backwards": range(299, -1, -1),
            "shuffled": random.Random(0).sample(range(300), 300),
        }
        for label, indexes in orders.items():
            path = Path(name, "640", "order.csv")
            path.write_text("file,frame\n" + "".join(f"video.mp4,{index}\n" for index in indexes))
            show_cost(f"640×480 list, {label}", open_source(path))
    sys.exit(late_mb - early_mb > MAX_GROWTH_MB)


if __name__ == "__main__":
    main()

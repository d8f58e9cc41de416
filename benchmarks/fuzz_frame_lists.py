"""Reads damaged frame lists, and lists of damaged videos and pictures. Each must give frames or one `InputError`.

python benchmarks/fuzz_frame_lists.py [--cases 20000] [--seed 0]
"""

import argparse
import faulthandler
import random
import resource
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from damage import AWKWARD, edited
from numbered_videos import write_video
from study_data import draw_picture

from gazefinder.errors import InputError
from gazefinder.sources.opening import open_source

HANG_SECONDS = 20
MAX_MB = 500
VIDEOS = {"a.mp4": "libx264", "b.mkv": "libx264", "c.avi": "mpeg4", "d.avi": "mjpeg", "e.webm": "libvpx"}
PICTURES = ("p.png", "q.jpg", "r.tif", "s.bmp", "t.webp")


def with_bad_bytes(content: bytes, rng: random.Random) -> bytes:
    """Half of the changes fall in the first 300 bytes, where the sizes and rates are."""
    damaged = bytearray(content)
    for _ in range(rng.randint(1, 8)):
        damaged[rng.randrange(min(len(content), rng.choice((300, len(content)))))] = rng.randrange(256)
    return bytes(damaged[: rng.choice((len(content), len(content), rng.randrange(len(content))))])


def read(frame_list: Path) -> str:
    try:
        with open_source(frame_list) as source:
            return "read" if all(frame.image.size for frame in source) else "failed: an empty picture"
    except InputError:
        return "refused"
    except Exception as error:
        return f"failed: {error!r}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng, outcomes, slowest_seconds = random.Random(options.seed), Counter[str](), 0.0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        media = [write_video(folder / video, range(26), codec=codec) for video, codec in VIDEOS.items()]
        media += [draw_picture(folder / picture, 0, (32, 24)) for picture in PICTURES]
        for _ in range(options.cases):
            path = rng.choice(media)
            whole = path.read_bytes()
            text = f"file,frame,t,x,y\n{path.name},25,0.1,0.5,0.5\n{path.name},13,0.2,,\np.png,,,0.1,0.9\n".encode()
            if rng.random() < 0.5:
                path.write_bytes(with_bad_bytes(whole, rng))
            elif rng.random() < 0.5:
                text = with_bad_bytes(text, rng)
            else:
                text = edited(text, [(rng.randrange(2000), rng.choice(AWKWARD)) for _ in range(rng.randint(1, 3))])
            (folder / "frames.csv").write_bytes(text)
            faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
            start_seconds = time.process_time()
            outcomes[read(folder / "frames.csv")] += 1
            slowest_seconds = max(slowest_seconds, time.process_time() - start_seconds)
            path.write_bytes(whole)
    faulthandler.cancel_dump_traceback_later()
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    print(f"{dict(outcomes)}; the slowest took {slowest_seconds:.2f} s of CPU; peak memory {peak_mb} MB")
    sys.exit(bool(outcomes.keys() - {"read", "refused"}) or peak_mb > MAX_MB)


if __name__ == "__main__":
    main()

"""Kills a process while it writes a recording or saves a profile, and checks that nothing earlier was lost.

python benchmarks/kills.py [--kills 200]

The writers run flat out, so nearly every kill lands inside a write. Half are of profiles, a quarter of recordings,
and a quarter of recordings with camera video.
"""

import argparse
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from killed_writers import kill_once

from gazefinder.calibration.from_frames import calibrate
from gazefinder.errors import GazefinderError
from gazefinder.sources.simulated import DEFAULT_SCREEN

KINDS = ("profile", "recording", "profile", "video")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    kills = parser.parse_args().kills
    profile, rng = calibrate("simulated", DEFAULT_SCREEN), random.Random(0)
    writes: Counter[str] = Counter()
    losses = 0
    for number in range(kills):
        kind = KINDS[number % len(KINDS)]
        with tempfile.TemporaryDirectory() as folder:
            try:
                writes[kind] += kill_once(kind, Path(folder, kind), rng.uniform(0, 0.2), profile)
            except (AssertionError, GazefinderError) as error:
                losses += 1
                print(f"kill {number}, of a {kind}: {error!r}")
    print(f"{kills} kills, {losses} with a loss; finished writes before them: {dict(writes)}")
    sys.exit(losses > 0)


if __name__ == "__main__":
    main()

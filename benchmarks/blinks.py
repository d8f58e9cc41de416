"""Blink events on the ZJU Eyeblink clips in ../shared/data/blinks.

    python benchmarks/blinks.py

A run of `blink` frames is one detection, and matches at most one labelled blink that it overlaps. Fails under F1 0.95.
"""

import sys
from itertools import groupby
from pathlib import Path

from gazefinder.face.observer import FaceObserver
from gazefinder.sources.opening import open_source
from gazefinder.values import Status

CLIPS = Path(__file__).resolve().parents[2] / "shared" / "data" / "blinks"
NEEDED_F1 = 0.95


def count_events(clip):
    """How many blinks were matched, detected and labelled."""
    rows = [line.split(":") for line in clip.with_suffix(".tag").read_text().splitlines() if line.count(":") >= 18]
    blink_ids = {int(row[0]): row[1] for row in rows if row[1] != "-1"}
    observer = FaceObserver()
    with open_source(clip) as frames:
        shut = [observer.observe(frame.image, frame.t_seconds).status is Status.BLINK for frame in frames]
    runs = [list(run) for is_shut, run in groupby(range(len(shut)), shut.__getitem__) if is_shut]
    matched = set()
    for run in runs:
        matched.update([blink_ids[row] for row in run if row in blink_ids and blink_ids[row] not in matched][:1])
    return len(matched), len(runs), len(set(blink_ids.values()))


def main():
    clips = sorted(CLIPS.glob("*.mp4"))
    matched, detected, labelled = map(sum, zip(*map(count_events, clips), strict=True))
    f1 = 2 * matched / (detected + labelled)
    print(f"{len(clips)} clips: {matched} of {labelled} blinks found, {detected - matched} extra, F1 {f1:.3f}")
    sys.exit(f1 < NEEDED_F1)


if __name__ == "__main__":
    main()

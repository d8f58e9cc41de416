"""AlKassim and Memon's Table 2 on the BioID pictures in ../shared/data/bioid, testing on people not trained on.

    python benchmarks/finders_on_pictures.py [--plot table2.png] [--method NAME ...]
    python benchmarks/finders_on_pictures.py --trainers

Exits non-zero unless landmarks is within 0.05 on 90% of the pictures and within 0.10 on 99%.
"""

import argparse
import sys
import time
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from gazefinder.finders.comparison import compare_finders, describe_scores, eye_error, folds_of
from gazefinder.finders.label_file import read_labels
from gazefinder.finders.network import CODINGS, TRAINERS, train_network
from gazefinder.finders.protocol import eye_distance
from gazefinder.report.finder_plot import plot_scores

LABELS = Path(__file__).resolve().parents[2] / "shared" / "data" / "bioid" / "eyes.csv"
# BioID names no people, and its people return in later runs. These are the first picture of each run and its group,
# model-labelled from contact sheets. Where two runs might show one person, they share a group.
RUNS = """
    0a 10e 11a 16f 18a 19b 46a 50c 90d 98e 145a 146d 170a 180f 222b 241g 308a 322h 373a 374h 375a 377h 418c 449g
    482a 483i 519e 556d 564a 567d 586h 603b 634j 643g 652k 654l 660m 706a 711c 741k
"""


def read_with_people():
    files = read_labels(LABELS)
    for run in RUNS.split():
        for file in files[int(run[:-1]) :]:
            file.person = run[-1]
    return files


def compare_networks(files):
    """Each coding and trainer on one fold, scoring every answer, even those that the finder would withhold."""
    parts = [[], []]
    for file, fold in zip(files, folds_of(files), strict=True):
        parts[fold == 0] += file.examples()
    print(f"\nNetworks trained on {len(parts[0])} pictures and tested on {len(parts[1])} of other people; medians:")
    for coding, trainer in product(CODINGS, TRAINERS):
        started = time.perf_counter()
        finder, _ = train_network(parts[0], coding, trainer)
        seconds = time.perf_counter() - started
        print(f"{coding} {trainer}, trained in {seconds:.0f} s")
        for count, name in enumerate(("the paper's crop", "with close-ups")[: len(finder.weights)], 1):
            stage = replace(finder, weights=finder.weights[:count])
            pairs = [(stage.answer(grey)[0][:2], eyes) for grey, eyes in parts[1]]
            misses = [np.abs(found - eyes).mean(axis=0) / eye_distance(eyes) for found, eyes in pairs]
            error, (across, down) = np.median([eye_error(*pair) for pair in pairs]), np.median(misses, axis=0)
            print(f"  {name}: error {error:.2f}, columns {across:.2f}, rows {down:.2f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--method", nargs="*", default=["svm", "pupil", "network", "network-paper"])
    parser.add_argument("--trainers", action="store_true", help="compare the network's codings and trainers instead")
    options = parser.parse_args()
    files = read_with_people()
    if options.trainers:
        compare_networks(files)
        return
    scores = compare_finders(files, ["landmarks", *options.method])
    print(describe_scores(scores, files))
    if options.plot:
        plot_scores(scores).savefig(options.plot)
    sys.exit(scores[0].share_within(0.05) < 0.90 or scores[0].share_within(0.10) < 0.99)


if __name__ == "__main__":
    main()

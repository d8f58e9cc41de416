"""The comparison of the finders as a figure."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from gazefinder.finders.comparison import LIMITS, METHODS, Score

MAX_ERROR = 0.5


def plot_scores(scores: Sequence[Score]) -> Figure:
    """How often each method is within each error, and how long it takes."""
    scores = [score for score in scores if score.errors]
    figure = Figure(figsize=(11, 4.5), dpi=130, layout="constrained")
    accuracy, speed = figure.subplots(1, 2, width_ratios=(3, 2))
    limits = np.linspace(0, MAX_ERROR, 251)
    colours = [f"C{METHODS.index(score.method)}" for score in scores]
    for score, colour in zip(scores, colours, strict=True):
        accuracy.plot(limits, [100 * score.share_within(limit) for limit in limits], color=colour, label=score.method)
    accuracy.set(xlabel="Error of the worse eye, in eye distances", ylabel="Files within that error (%)")
    accuracy.set(xlim=(0, MAX_ERROR), ylim=(-2, 102), xticks=(0, *LIMITS, MAX_ERROR), title="Success")
    accuracy.grid(alpha=0.3)
    milliseconds = [1000 * np.median(score.seconds) for score in scores]
    speed.bar_label(speed.barh([score.method for score in scores], milliseconds, color=colours), fmt="%.1f", padding=3)
    speed.set(xlabel="Median time for a file (ms)", title="Time")
    speed.margins(x=0.15)
    speed.invert_yaxis()
    if scores:
        figure.legend(loc="outside lower center", ncols=len(scores), frameon=False)
    return figure

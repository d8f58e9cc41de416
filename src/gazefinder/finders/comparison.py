"""AlKassim and Memon's Table 2, measured on a labelled set."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from gazefinder.errors import InputError, SetupError
from gazefinder.finders.catalogue import NEEDS, find_eyes, open_finder
from gazefinder.finders.label_file import LabelledFile, within_limit
from gazefinder.finders.labelled import Labelled
from gazefinder.finders.protocol import Finder, Finding, eye_distance
from gazefinder.finders.trained import train_finder
from gazefinder.sources.opening import open_source
from gazefinder.sources.pictures import is_picture
from gazefinder.values import Floats, Image

METHODS = ("landmarks", "blink", "box", "laser", "network", "network-paper", "svm", "pupil")
"""`network` has separate row and column outputs; `network-paper` has the paper's coding."""
LIMITS = (0.05, 0.10, 0.25)
FOLDS = 4
Progress = Callable[[Iterable[LabelledFile], str, int | None], Iterable[LabelledFile]]


def eye_error(found_px: Floats | None, true_px: Floats) -> float:
    """The worse eye's error over the eye distance; infinite where there was no answer."""
    if found_px is None:
        return math.inf
    return float(np.linalg.norm(found_px - true_px, axis=1).max() / eye_distance(true_px))


@dataclass
class Score:
    """One method's results, with an entry in each list for each file."""

    method: str
    errors: list[float] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    """The finder's own time until it answered or gave up, without decoding."""
    frames_read: list[int] = field(default_factory=list)
    reasons: Counter[str] = field(default_factory=Counter)
    training_seconds: float = 0.0
    """For one fold."""

    @property
    def finder_name(self) -> str:
        return self.method.partition("-")[0]

    def share_within(self, limit: float) -> float:
        return float(np.mean(np.less_equal(self.errors, limit)))

    def cells(self) -> dict[str, str]:
        """The method's row of the table."""
        needs, answered = NEEDS[self.finder_name], [error for error in self.errors if math.isfinite(error)]
        measured = {
            "answered": f"{len(answered) / len(self.errors):.1%}" if self.errors else "",
            **{f"within {limit:.2f}": f"{self.share_within(limit):.1%}" if self.errors else "" for limit in LIMITS},
            "median error": f"{np.median(answered):.3f}" if answered else "",
            "median ms": f"{1000 * np.median(self.seconds):.1f}" if self.errors else "",
            "frames read": f"{np.median(self.frames_read):.0f}" if self.errors else "",
        }
        training = f"once, {self.training_seconds:.0f} s" if self.training_seconds else needs.training
        return {
            "method": self.method,
            **measured,
            "frames used": str(needs.frames),
            "training": training,
            "hardware": needs.hardware,
        }


class _Timed:
    def __init__(self, finder: Finder) -> None:
        self._finder, self.seconds = finder, 0.0

    def reset(self) -> None:
        self._finder.reset()

    def look(self, image: Image) -> Finding:
        started = time.perf_counter()
        finding = self._finder.look(image)
        self.seconds += time.perf_counter() - started
        return finding


def names_people(files: Sequence[LabelledFile]) -> bool:
    return any(file.person for file in files)


def folds_of(files: Sequence[LabelledFile]) -> list[int]:
    """A fold for each file: whole people, evenly spread, or runs of consecutive files where no people are named."""
    if not names_people(files):
        return [index * FOLDS // len(files) for index in range(len(files))]
    sizes, fold_of = [0] * FOLDS, {}
    for person, count in Counter(file.person for file in files).most_common():
        fold_of[person] = sizes.index(min(sizes))
        sizes[fold_of[person]] += count
    return [fold_of[file.person] for file in files]


def compare_finders(
    files: Sequence[LabelledFile], methods: Sequence[str] = METHODS, progress: Progress | None = None
) -> list[Score]:
    """Scores each method. One that learns is trained once for each fold, on the other folds."""
    if unknown := [method for method in methods if method not in METHODS]:
        raise InputError(f"there is no method {unknown[0]!r}; choose from {', '.join(METHODS)}")
    scores, folds = [Score(method) for method in dict.fromkeys(methods)], folds_of(files)
    examples: list[list[Labelled]] = []
    if any(NEEDS[score.finder_name].is_trained_here for score in scores):
        count = 0
        for file in files:
            examples.append(within_limit(file.examples(), already=count))
            count += len(examples[-1])
    for score in scores:
        needs = NEEDS[score.finder_name]
        if needs.frames > 1 and all(is_picture(file.path) for file in files):
            score.reasons["it needs videos"] += 1
            continue
        trained = _train_folds(score, examples, folds) if needs.is_trained_here else {}
        if score.reasons:
            continue
        for index, file in enumerate(progress(files, score.method, len(files)) if progress else files):
            box = file.box if score.method == "box" else None
            _judge(score, trained.get(folds[index]) or open_finder(score.method, box=box), file)
    return scores


def _train_folds(score: Score, examples: Sequence[list[Labelled]], folds: Sequence[int]) -> dict[int, Finder]:
    coding, started = score.method.partition("-")[2] or "separate", time.perf_counter()
    trained: dict[int, Finder] = {}
    try:
        for fold in set(folds):
            others = [example for part, own in zip(examples, folds, strict=True) if own != fold for example in part]
            trained[fold] = train_finder(score.finder_name, others, coding)[0]
        score.training_seconds = (time.perf_counter() - started) / len(trained)
    except (InputError, SetupError) as error:
        score.reasons[f"it could not be trained on the other people: {error}"] += 1
    return trained


def _judge(score: Score, finder: Finder, file: LabelledFile) -> None:
    timed = _Timed(finder)
    with open_source(file.path) as source:
        finding = find_eyes(timed, source)
    true_px = file.eyes_near(finding.details.get("open_frame", finding.frames_read - 1))
    score.errors.append(eye_error(finding.eyes_px, true_px))
    score.seconds.append(timed.seconds)
    score.frames_read.append(finding.frames_read)
    if finding.eyes_px is None:
        score.reasons[finding.reason] += 1


def describe_scores(scores: Sequence[Score], files: Sequence[LabelledFile]) -> str:
    """The table as text, with a column for each method as in the paper, and what a reader must know about it."""
    columns = [list(scores[0].cells()), *([cell or "-" for cell in score.cells().values()] for score in scores)]
    padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
    lines = ["  ".join(row).rstrip() for row in zip(*padded, strict=True)]
    lines += ["", f"{len(files)} files. An error is the worse eye's, over the eye distance; no answer is a failure."]
    if any(score.training_seconds for score in scores):
        lines.append(
            "Trained methods were tested on people that they were not trained on."
            if names_people(files)
            else "Trained methods were tested on quarters of the list; add a person column to keep people apart."
        )
    for score in scores:
        for reason, count in score.reasons.most_common(1):
            lines.append(f"{score.method}: {f'in {count} files, ' if score.errors else 'not run, because '}{reason}")
    return "\n".join(lines)

"""Calibration from frames that carry their targets."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from gazefinder.calibration.evidence import Example
from gazefinder.calibration.fitting import fit_profile
from gazefinder.calibration.methods import Method, make_observer, start
from gazefinder.calibration.profile import Profile
from gazefinder.sources.opening import SourceSpec, open_source
from gazefinder.values import Frame, Observer, Screen

Progress = Callable[[Iterable[Frame], str, int | None], Iterable[Frame]]
"""Passes frames through, given a label and their count where that is known."""


def observe_examples(frames: Iterable[Frame], observer: Observer) -> Iterator[Example]:
    """An example for each frame that has a target. The others only help to follow the face."""
    starts_run = True
    for frame in frames:
        if frame.starts_run:
            observer.reset()
            starts_run = True
        if frame.image is not None:
            observation = observer.observe(frame.image, frame.t_seconds)
            if frame.target is not None:
                yield Example(observation, frame.target, starts_run)
                starts_run = False


def calibrate(
    source: SourceSpec,
    screen: Screen,
    *,
    model: str = "default",
    finder: str = "landmarks",
    settings: Mapping[str, Any] | None = None,
    progress: Progress | None = None,
) -> Profile:
    """Fits a profile to a frame list, or to any frames with targets. Its `quality` says how good it is."""
    method = Method(model, finder, settings or {})
    with open_source(source, need_targets=True) as opened:
        method, frames = start(method, progress(opened, "Reading frames", opened.frame_count) if progress else opened)
        return fit_profile(observe_examples(frames, make_observer(method)), screen, method)

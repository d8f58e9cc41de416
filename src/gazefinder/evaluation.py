"""A profile against frames whose targets are known."""

from dataclasses import dataclass, replace

import numpy as np

from gazefinder.calibration.evidence import Example
from gazefinder.calibration.from_frames import Progress
from gazefinder.calibration.offsets import OffsetTable
from gazefinder.calibration.profile import Profile
from gazefinder.calibration.quality import Quality, assess
from gazefinder.calibration.selection import Timeline
from gazefinder.calibration.store import NameOrPath
from gazefinder.sources.opening import SourceSpec, open_source
from gazefinder.tracker import Tracker
from gazefinder.values import Floats, Observation


@dataclass(frozen=True, eq=False)
class Evaluation:
    profile: Profile
    targets: Floats
    """(frames, 2)."""
    model_points: Floats
    """(frames, 2), unsmoothed and without the offset table; NaN where a frame gave no point."""

    @property
    def answered(self) -> Floats:
        return np.asarray(np.isfinite(self.model_points[:, 0]))

    @property
    def quality(self) -> Quality:
        points = [self.profile.offsets.correct(x, y) for x, y in self.model_points[self.answered].tolist()]
        return assess(points, self.targets[self.answered], self.profile.screen)

    def with_offsets_filled(self) -> Profile:
        """The profile with an offset table made anew from these frames."""
        misses = assess(self.model_points, self.targets, self.profile.screen).misses
        return replace(self.profile, offsets=OffsetTable().with_pairs(misses[:, 2:], misses[:, :2]))


def evaluate(source: SourceSpec, profile: Profile | NameOrPath, *, progress: Progress | None = None) -> Evaluation:
    """Tracks the frames that have targets. The result means something only if the calibration saw none of them.

    In timed frames, as in a calibration, the moments after a target's jump do not count, and the eyes may trail it.
    """
    tracker = Tracker(profile, smoothing=False)
    profile, tracker.profile = tracker.profile, replace(tracker.profile, offsets=OffsetTable())
    examples, points = [], []
    with open_source(source, need_targets=True) as opened:
        for frame in progress(opened, "Tracking", opened.frame_count) if progress else opened:
            sample = tracker.process_frame(frame)
            if frame.target is not None:
                examples.append(Example(Observation(sample.t_seconds, sample.status), frame.target, frame.starts_run))
                points.append(sample.point or (np.nan, np.nan))
    timeline, rows = Timeline.gather(examples), np.arange(len(examples))
    rows = rows[~timeline.is_settling(rows)]
    return Evaluation(profile, timeline.targets_before(rows, profile.lag_seconds), np.reshape(points, (-1, 2))[rows])

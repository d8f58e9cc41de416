"""A profile against frames whose targets are known."""

from dataclasses import dataclass, replace

import numpy as np

from gazefinder.calibration.from_frames import Progress
from gazefinder.calibration.offsets import OffsetTable
from gazefinder.calibration.profile import Profile
from gazefinder.calibration.quality import Quality, assess
from gazefinder.calibration.store import NameOrPath
from gazefinder.sources.opening import SourceSpec, open_source
from gazefinder.tracker import Tracker
from gazefinder.values import Floats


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
    """Tracks the frames that have targets. The result means something only if the calibration saw none of them."""
    tracker = Tracker(profile, smoothing=False)
    profile, tracker.profile = tracker.profile, replace(tracker.profile, offsets=OffsetTable())
    rows = []
    with open_source(source, need_targets=True) as opened:
        for frame in progress(opened, "Tracking", opened.frame_count) if progress else opened:
            sample = tracker.process_frame(frame)
            if frame.target is not None:
                rows.append((*frame.target, *(sample.point or (np.nan, np.nan))))
    table = np.reshape(rows, (-1, 4))
    return Evaluation(profile, table[:, :2], table[:, 2:])

"""One person's calibration at one camera and screen."""

import hashlib
import math
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property

from gazefinder.calibration.evidence import Example, unpack_examples
from gazefinder.calibration.methods import Method
from gazefinder.calibration.offsets import OffsetTable
from gazefinder.calibration.quality import Quality
from gazefinder.errors import ProfileError
from gazefinder.models.protocol import Estimate, KnowsLids, Model
from gazefinder.values import Observation, Point, Screen, Status


def same_shape(first: Point, second: Point) -> bool:
    """Whether two sizes have the same proportions."""
    return math.isclose(first[0] * second[1], first[1] * second[0], rel_tol=0.02)


@dataclass(frozen=True, eq=False)
class Profile:
    screen: Screen
    frame_size_px: tuple[int, int]
    method: Method
    model: Model = field(repr=False)
    quality: Quality
    lag_seconds: float
    """How far the eyes in a frame trail a moving target, the camera's delay included; 0 if no target moved."""
    evidence: bytes = field(repr=False)
    """The examples, packed: tracking never needs them."""
    offsets: OffsetTable = field(default_factory=OffsetTable, repr=False)
    created: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))

    @property
    def examples(self) -> list[Example]:
        return unpack_examples(self.evidence)

    @cached_property
    def identity(self) -> str:
        """A fingerprint of everything that decides this profile's points."""
        arrays = [array for _, array in sorted(self.model.to_arrays().items())]
        return hashlib.sha256(b"".join(array.tobytes() for array in [*arrays, self.offsets.pairs])).hexdigest()[:16]

    def read(self, observation: Observation, with_offsets: bool = True) -> Estimate | Status:
        """The point for an observation, or the status that says why there is none."""
        is_open = observation.status is Status.OK or (
            observation.status is Status.BLINK
            and isinstance(self.model, KnowsLids)
            and self.model.sees_open_eyes(observation)
        )
        estimate = self.model.predict(observation) if is_open else observation.status
        if isinstance(estimate, Status):
            return estimate
        if not math.isfinite(sum(estimate)):
            return Status.NO_EYES
        return Estimate(*self.offsets.correct(*estimate[:2]), estimate.confidence) if with_offsets else estimate

    def estimate(self, observation: Observation, with_offsets: bool = True) -> Estimate | None:
        estimate = self.read(observation, with_offsets)
        return None if isinstance(estimate, Status) else estimate

    def check_frame_size(self, size_px: tuple[int, int]) -> None:
        """Another resolution shows the same view, but other proportions show another."""
        if not same_shape(size_px, self.frame_size_px):
            raise ProfileError(
                "the frames are {}x{}, but the profile was made from {}x{}; ".format(*size_px, *self.frame_size_px)
                + "use a camera mode with the same proportions, or calibrate again"
            )

    def check_screen(self, screen: Screen) -> None:
        """Points are fractions, so they hold at any resolution of the same panel, and on no other."""
        ours, theirs = self.screen.size_mm, screen.size_mm
        if not same_shape(screen.size_px, self.screen.size_px):
            sizes = "{}x{} pixels, but the profile was made for {}x{}".format(*screen.size_px, *self.screen.size_px)
        elif ours and theirs and not math.isclose(math.hypot(*ours), math.hypot(*theirs), rel_tol=0.08):
            sizes = "{:.0f}x{:.0f} mm, but the profile was made for {:.0f}x{:.0f}".format(*theirs, *ours)
        else:
            return
        raise ProfileError(f"the screen is {sizes}; calibrate on this screen")

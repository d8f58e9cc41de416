"""Any source as a live one, for serving."""

from collections.abc import Iterator

from gazefinder.outputs.streams.calibrating import CalibratingTracker
from gazefinder.simulation.user import SimulatedUser
from gazefinder.sources.opening import SIMULATED, SourceSpec, open_source
from gazefinder.sources.paced import PacedSource
from gazefinder.sources.simulated import DEFAULT_SCREEN, SimulatedSource, tour
from gazefinder.sources.source import Source
from gazefinder.values import Frame, Point


def open_live(spec: SourceSpec, tracker: CalibratingTracker) -> Source:
    """A file plays at its own pace. The simulated user tours the screen, or follows a client's calibration."""
    if spec != SIMULATED:
        source = open_source(spec)
        return source if source.is_live else PacedSource(source)

    def look_at(t_seconds: float) -> Point:
        run = tracker.run
        return run.point_at(t_seconds) if run else tour(t_seconds)

    return SimulatedSource(SimulatedUser(tracker.screen if tracker.profile else DEFAULT_SCREEN), look_at, live=True)


def play(source: Source, spec: SourceSpec, tracker: CalibratingTracker, *, loop: bool) -> Iterator[Frame]:
    """The frames of an open source, and with `loop`, those of `spec` again each time that it ends."""
    yield from source
    while loop:
        with open_live(spec, tracker) as again:
            yield from again

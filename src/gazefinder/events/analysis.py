"""All the events of one stream of samples, and one flat form for them."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

from gazefinder.events.movements import Blink, Fixation, Movement, MovementDetector
from gazefinder.events.regions import Region
from gazefinder.events.visits import DWELL_SECONDS, RegionEvent, RegionWatcher
from gazefinder.values import GazeSample, Screen

Event: TypeAlias = Movement | RegionEvent
EVENT_COLUMNS = ("type", "t", "duration", "x", "y", "from_x", "from_y", "region")


class EventDetector:
    """Eye movements and region events together, for live samples and stored ones alike."""

    def __init__(
        self, screen: Screen | None = None, regions: Iterable[Region] = (), *, dwell_seconds: float = DWELL_SECONDS
    ) -> None:
        self.movements = MovementDetector(screen)
        self.visits = RegionWatcher(regions, dwell_seconds=dwell_seconds)

    def update(self, sample: GazeSample) -> list[Event]:
        return [*self.movements.update(sample), *self.visits.update(sample)]

    def finish(self) -> list[Event]:
        return [*self.movements.finish(), *self.visits.finish()]


def detect_events(
    samples: Iterable[GazeSample],
    screen: Screen | None = None,
    regions: Iterable[Region] = (),
    *,
    dwell_seconds: float = DWELL_SECONDS,
) -> Iterator[Event]:
    """Each event of a whole stream or file, as soon as it can be told."""
    detector = EventDetector(screen, regions, dwell_seconds=dwell_seconds)
    for sample in samples:
        yield from detector.update(sample)
    yield from detector.finish()


def event_fields(event: Event) -> dict[str, str | float]:
    """Those of `EVENT_COLUMNS` that apply to an event."""
    numbers: dict[str, float]
    if isinstance(event, RegionEvent):
        names = {"type": event.kind, "region": event.region.name}
        numbers = {"t": event.t_seconds, "duration": event.looked_seconds}
    else:
        names = {"type": type(event).__name__.lower()}
        numbers = {"t": event.start_seconds, "duration": event.duration_seconds}
        if not isinstance(event, Blink):
            numbers |= {"x": event.x, "y": event.y}
            if not isinstance(event, Fixation):
                numbers |= {"from_x": event.from_x, "from_y": event.from_y}
    return {**names, **{name: round(value, 6) for name, value in numbers.items()}}

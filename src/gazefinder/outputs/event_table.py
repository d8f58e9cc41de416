"""The events of a recording or a gaze file, as one table."""

from collections.abc import Sequence
from itertools import chain

from gazefinder.errors import InputError
from gazefinder.events.analysis import EVENT_COLUMNS, detect_events, event_fields
from gazefinder.events.regions import Region
from gazefinder.events.visits import DWELL_SECONDS, detect_visits
from gazefinder.outputs.recorded import Recording
from gazefinder.tables import format_rows
from gazefinder.values import Screen


def event_table(
    recording: Recording, screen: Screen | None, regions: Sequence[Region] = (), dwell_seconds: float = DWELL_SECONDS
) -> str:
    """CSV text in order of time. A region with a stimulus is watched only while that is shown."""
    recording.check_times()
    always = [region for region in regions if not region.stimulus]
    bound = [region for region in regions if region.stimulus]
    names = {shown.name for shown in recording.presentations}
    by_stimulus = {name: [region for region in bound if region.applies_to(name)] for name in names}
    if bound and not any(by_stimulus.values()):
        raise InputError(
            f"the regions name stimuli, such as {bound[0].stimulus!r}, and {recording.path} shows none of them"
        )

    found = list(detect_events(recording.gaze, screen, always, dwell_seconds=dwell_seconds))
    for shown in recording.presentations:
        if own := by_stimulus[shown.name]:
            gaze = recording.between(shown.start_seconds, shown.end_seconds)
            found += detect_visits(gaze, own, dwell_seconds=dwell_seconds)
    rows = sorted(map(event_fields, found), key=lambda fields: fields["t"])
    return format_rows(chain([EVENT_COLUMNS], (map(fields.get, EVENT_COLUMNS) for fields in rows)))

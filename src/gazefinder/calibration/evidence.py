"""What a calibration saw, kept so that a later model can be fitted without calibrating again."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gazefinder import archive
from gazefinder.errors import ProfileError
from gazefinder.values import HeadPose, Observation, Point, Status

ARRAY_FIELDS = ("eye_patches", "eyes_px", "openness", "landmarks_px", "eye_geometry_mm")


class Example(NamedTuple):
    """An observation, and where the target was drawn when its frame was captured."""

    observation: Observation
    target: Point
    starts_run: bool = False


def pack_examples(examples: Sequence[Example]) -> bytes:
    """Packs `ok` examples from one observer, whose targets are already corrected for the eye's lag."""
    observations = [example.observation for example in examples]
    columns = {
        name: [getattr(observation, name) for observation in observations]
        for name in ("t_seconds", "frame_size_px", "head", *ARRAY_FIELDS)
        if getattr(observations[0], name) is not None
    }
    columns["target"] = [example.target for example in examples]
    return archive.pack({}, {name: np.array(column) for name, column in columns.items()})


def unpack_examples(packed: bytes) -> list[Example]:
    try:
        _, columns = archive.unpack(packed)
        examples = []
        for row, (x, y) in enumerate(columns["target"].tolist()):
            width_px, height_px = columns["frame_size_px"][row].tolist()
            observation = Observation(
                float(columns["t_seconds"][row]),
                Status.OK,
                (width_px, height_px),
                head=HeadPose(*columns["head"][row].tolist()) if "head" in columns else None,
                **{name: columns[name][row] for name in ARRAY_FIELDS if name in columns},
            )
            examples.append(Example(observation, (x, y)))
    except archive.DAMAGE as error:
        raise ProfileError(f"the profile's calibration frames are damaged: {error}") from error
    return examples

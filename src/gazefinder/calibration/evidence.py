"""What a calibration saw, kept so that a later model can be fitted without calibrating again."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gazefinder import archive
from gazefinder.errors import ProfileError
from gazefinder.face.eyes import Geometry
from gazefinder.face.patches import PATCH_SIDE
from gazefinder.finders.segmentation import EYE_IMAGE_PX
from gazefinder.values import Floats, HeadPose, Observation, Point, Status

PATCH_SHAPES = ((2, PATCH_SIDE, PATCH_SIDE), (1, *EYE_IMAGE_PX[::-1]))
"""The default model's pair, and the one eye of Xu's network."""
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


def _check(columns: dict[str, Floats]) -> None:
    patches, has_face = columns["eye_patches"], "eye_geometry_mm" in columns
    shapes = {"target": (2,), "t_seconds": (), "frame_size_px": (2,), "head": (len(HeadPose._fields),)}
    shapes["eye_geometry_mm"] = (2, len(Geometry))
    if patches.dtype != np.uint8 or patches.shape[1:] not in PATCH_SHAPES or (has_face and "head" not in columns):
        raise ValueError("their eye pictures or head poses are missing")
    for name in shapes.keys() & columns.keys():
        if columns[name].shape != (len(patches), *shapes[name]):
            raise ValueError(f"{name} has the wrong shape")
        if name != "t_seconds":
            archive.check_numbers(columns[name])
    if columns["frame_size_px"].dtype.kind != "i" or (has_face and not np.all(columns["head"][:, -1] > 1)):
        raise ValueError("they hold a size that cannot be")


def unpack_examples(packed: bytes) -> list[Example]:
    try:
        _, columns = archive.unpack(packed)
        _check(columns)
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

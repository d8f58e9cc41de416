"""Regions from a CSV file."""

import re
from os import PathLike

from gazefinder.errors import InputError
from gazefinder.events.regions import Region
from gazefinder.tables import Row, read_table
from gazefinder.values import Point, Screen

EDGES = ("left", "top", "right", "bottom")
MAX_REGIONS = 20_000
MAX_NAME_CHARACTERS = 200
MAX_OVERHANG = 0.5
"""A region may reach past the screen's edge by this much of the screen, to catch gaze that is measured beyond it."""

_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
_MAYBE_THOUSANDS = re.compile(r"[1-9]\.\d{3}")


def read_regions(path: str | PathLike[str], screen: Screen | None = None) -> list[Region]:
    """The rows of a table with the columns name, left, top, right and bottom, and optionally unit and stimulus.

    The unit is `fraction` where none is given. `px` needs the `screen`.
    """
    regions: dict[tuple[str, str | None], Region] = {}
    for row in read_table(path, ("name", *EDGES)):
        region = _region(row, screen)
        if regions.setdefault((region.name, region.stimulus), region) is not region:
            raise row.error(f"there is already a region named {region.name!r}")
        if len(regions) > MAX_REGIONS:
            raise InputError(f"{path} has more than {MAX_REGIONS:,} regions; split it")
    if not regions:
        raise InputError(f"{path} holds no regions")
    return list(regions.values())


def _region(row: Row, screen: Screen | None) -> Region:
    name = row.required_text("name")
    if len(name) > MAX_NAME_CHARACTERS:
        raise row.error(f"the name is longer than {MAX_NAME_CHARACTERS} characters")
    if _CONTROL_CHARACTER.search(name):
        raise row.error(f"the name {name!r} holds a control character")
    sides = _screen_in_units(row, screen) * 2
    left, top, right, bottom = (row.required_number(edge) / side for edge, side in zip(EDGES, sides, strict=True))
    if min(left, top) < -MAX_OVERHANG or max(right, bottom) > 1 + MAX_OVERHANG:
        raise row.error(f"{name!r} reaches far off the screen; write fractions of it, or pixels with px as the unit")
    try:
        return Region(name, left, top, right, bottom, row.text("stimulus") or None)
    except InputError as error:
        raise row.error(str(error)) from None


def _screen_in_units(row: Row, screen: Screen | None) -> Point:
    unit = row.text("unit").casefold()
    if unit in ("", "fraction", "fractions"):
        return 1, 1
    if unit not in ("px", "pixel", "pixels"):
        raise row.error(f"the unit is {unit[:40]!r}; write fraction or px")
    if screen is None:
        raise row.error("the region is in pixels, but the screen's size is not known; give --screen")
    for edge in EDGES:
        if _MAYBE_THOUSANDS.fullmatch(text := row.text(edge)):
            raise row.error(f"{edge} is {text!r} px, which could mean two numbers; write thousands in digits alone")
    if 0 < min(row.required_number("right"), row.required_number("bottom")) <= 1 + MAX_OVERHANG:
        raise row.error("the unit is px, but the edges look like fractions of the screen")
    return screen.size_px

"""Picture files."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gazefinder.errors import InputError
from gazefinder.sources.source import Source
from gazefinder.values import Frame, Image

if TYPE_CHECKING:
    import PIL.Image

PICTURE_SUFFIXES = frozenset({".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"})
MAX_PIXELS = 80_000_000
_FORMATS = ("JPEG", "PNG", "BMP", "PPM", "TIFF", "WEBP", "GIF")


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in PICTURE_SUFFIXES


@contextmanager
def open_picture(path: Path) -> Iterator[PIL.Image.Image]:
    """A picture that is not decoded yet. Damage that shows inside the block is an `InputError`."""
    # Pillow, because OpenCV fills a truncated picture with grey and lets its decoders print to the terminal.
    import PIL.Image

    with path.open("rb") as file:
        try:
            picture = PIL.Image.open(file, formats=_FORMATS)
            if picture.width * picture.height > MAX_PIXELS:
                raise PIL.Image.DecompressionBombError
            yield picture
        except PIL.Image.DecompressionBombError:
            raise InputError(f"{path} has more than {MAX_PIXELS:,} pixels") from None
        except (OSError, SyntaxError, TypeError, ValueError) as error:
            raise InputError(f"{path} is not a picture, or is damaged or truncated") from error


def laid_on_white(picture: PIL.Image.Image) -> PIL.Image.Image:
    """A picture as a viewer shows it: black text on a clear ground is not all black."""
    import PIL.Image

    if not picture.has_transparency_data:
        return picture
    return PIL.Image.alpha_composite(PIL.Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))


def read_picture(path: Path, *, on_white: bool = False, enough_px: int | None = None) -> Image:
    """A picture, upright, as grey of 8 or 16 bits or as BGR of 8. Alpha is dropped, unless it is laid `on_white`.

    With `enough_px`, a large JPEG is decoded smaller and sooner, with its longer side still at least that long.
    """
    from PIL.ImageOps import exif_transpose

    with warnings.catch_warnings(action="ignore"), open_picture(path) as picture:
        if enough_px:
            width, height = (max(1, side * enough_px // max(picture.size)) for side in picture.size)
            picture.draft(None, (width, height))
        exif_transpose(picture, in_place=True)
        if picture.mode.startswith("I"):
            return np.asarray(picture).clip(0, 65535).astype(np.uint16)
        if on_white:
            picture = laid_on_white(picture)
        if picture.mode in ("1", "L", "LA"):
            return np.array(picture.convert("L"))
        colour = picture if picture.mode == "RGB" else picture.convert("RGB")
        return np.frombuffer(bytearray(colour.tobytes("raw", "BGR")), np.uint8).reshape(colour.height, colour.width, 3)


class PictureSource(Source):
    """One still."""

    frame_count = 1

    def __init__(self, path: Path) -> None:
        self._path = path
        self._image = read_picture(path)

    def __iter__(self) -> Iterator[Frame]:
        yield Frame(self._image, starts_run=True)

    def files(self) -> Iterable[Path]:
        return (self._path,)

"""Picture files."""

import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from gazefinder.errors import InputError
from gazefinder.sources.source import Source
from gazefinder.values import Frame, Image

PICTURE_SUFFIXES = frozenset({".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"})
MAX_PIXELS = 80_000_000
_FORMATS = ("JPEG", "PNG", "BMP", "PPM", "TIFF", "WEBP", "GIF")


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in PICTURE_SUFFIXES


def read_picture(path: Path) -> Image:
    """A picture, upright, as grey of 8 or 16 bits or as BGR of 8."""
    # Pillow, because OpenCV fills a truncated picture with grey and lets its decoders print to the terminal.
    import PIL.Image
    import PIL.ImageOps

    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            picture = PIL.Image.open(file, formats=_FORMATS)
            if picture.width * picture.height > MAX_PIXELS:
                raise PIL.Image.DecompressionBombError
            PIL.ImageOps.exif_transpose(picture, in_place=True)
            if picture.mode.startswith("I"):
                return np.asarray(picture).clip(0, 65535).astype(np.uint16)
            if picture.mode in ("1", "L", "LA"):
                return np.array(picture.convert("L"))
            colour = picture if picture.mode == "RGB" else picture.convert("RGB")
            pixels = np.frombuffer(bytearray(colour.tobytes("raw", "BGR")), np.uint8)
            return pixels.reshape(colour.height, colour.width, 3)
        except PIL.Image.DecompressionBombError:
            raise InputError(f"{path} has more than {MAX_PIXELS:,} pixels") from None
        except (OSError, SyntaxError, TypeError, ValueError) as error:
            raise InputError(f"{path} is not a picture, or is damaged or truncated") from error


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

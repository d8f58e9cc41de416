"""A zip of one JSON header and plain numeric arrays: nothing in it can run, and its size is checked before reading."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

MAX_UNPACKED_BYTES = 256 * 2**20
MAX_HEADER_BYTES = 4 * 2**20
MAX_NUMBER = 1e9
DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, MemoryError),
    *(ValueError, LookupError, TypeError, ArithmeticError, AttributeError),
)
"""What unpacking damaged bytes, or building values from what they held, can raise."""


def pack(header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]], *, compress: bool = False) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(
        buffer, "w", zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED, compresslevel=1
    ) as file:
        file.writestr("header.json", json.dumps(header, indent=1, allow_nan=False))
        for name, array in arrays.items():
            with file.open(f"{name}.npy", "w") as member:
                np.save(member, array, allow_pickle=False)
    return buffer.getvalue()


def check_numbers(*numbers: ArrayLike) -> None:
    """Refuses what no real file holds, and what would overflow in use."""
    if not all(np.all(np.abs(np.asarray(each, float)) < MAX_NUMBER) for each in numbers):
        raise ValueError("it holds a number that is out of range")


def unpack(packed: bytes) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    """The header and the arrays. Raises one of DAMAGE."""
    with zipfile.ZipFile(io.BytesIO(packed)) as file:
        members = file.infolist()
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            raise ValueError("it uses an unknown compression")
        unpacked_bytes = sum(member.file_size for member in members)
        if unpacked_bytes > MAX_UNPACKED_BYTES or file.getinfo("header.json").file_size > MAX_HEADER_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB, or its header is too long")

        def read(name: str) -> bytes:
            with file.open(name) as member:
                return member.read(file.getinfo(name).file_size + 1)

        names = [member.filename for member in members if member.filename.endswith(".npy")]
        arrays = {name[:-4]: np.lib.format.read_array(io.BytesIO(read(name)), allow_pickle=False) for name in names}
        if any(array.dtype.kind not in "biuf" for array in arrays.values()):
            raise ValueError("it holds an array that is not numeric")
        return dict(json.loads(read("header.json"))), arrays

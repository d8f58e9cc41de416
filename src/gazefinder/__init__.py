"""Where on the screen a person is looking, from an ordinary webcam.

The names below load on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gazefinder.errors import GazefinderError as GazefinderError
    from gazefinder.values import Frame as Frame
    from gazefinder.values import GazeSample as GazeSample
    from gazefinder.values import HeadPose as HeadPose
    from gazefinder.values import Screen as Screen
    from gazefinder.values import Status as Status

__version__ = "0.1.0"

_NAMES_BY_MODULE = {
    "errors": ("GazefinderError",),
    "values": ("Frame", "GazeSample", "HeadPose", "Screen", "Status"),
}
__all__ = [name for names in _NAMES_BY_MODULE.values() for name in names]


def __getattr__(name: str) -> Any:
    for module, names in _NAMES_BY_MODULE.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]

"""Where on the screen a person is looking, from an ordinary webcam.

The names below load on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gazefinder.calibration.from_frames import calibrate as calibrate
    from gazefinder.calibration.profile import Profile as Profile
    from gazefinder.calibration.quality import Quality as Quality
    from gazefinder.calibration.store import load_profile as load_profile
    from gazefinder.calibration.store import save_profile as save_profile
    from gazefinder.errors import GazefinderError as GazefinderError
    from gazefinder.evaluation import evaluate as evaluate
    from gazefinder.tracker import Tracker as Tracker
    from gazefinder.tracker import track as track
    from gazefinder.values import Frame as Frame
    from gazefinder.values import GazeSample as GazeSample
    from gazefinder.values import HeadPose as HeadPose
    from gazefinder.values import Screen as Screen
    from gazefinder.values import Status as Status

__version__ = "0.1.0"

_NAMES_BY_MODULE = {
    "calibration.from_frames": ("calibrate",),
    "calibration.profile": ("Profile",),
    "calibration.quality": ("Quality",),
    "calibration.store": ("load_profile", "save_profile"),
    "errors": ("GazefinderError",),
    "evaluation": ("evaluate",),
    "tracker": ("Tracker", "track"),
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

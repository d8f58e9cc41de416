"""Optional dependencies."""

from importlib.util import find_spec

from gazefinder.errors import SetupError

MODULES_BY_EXTRA = {
    "desktop": ("PySide6", "pynput", "pyttsx3"),
    "lsl": ("pylsl",),
    "cluster": ("distributed",),
    "svm": ("sklearn",),
}


def require_extra(extra: str) -> None:
    """Stop with the way to install an extra, unless it is there."""
    if not all(find_spec(module) for module in MODULES_BY_EXTRA[extra]):
        raise SetupError(
            f"this needs the '{extra}' extra: in gazefinder's source folder, run pip install \".[{extra}]\""
        )

"""Every failure that a user can cause or mend. Each message is one line that names the cause."""


class GazefinderError(Exception):
    """The base of all errors that the command line prints without a traceback."""


class InputError(GazefinderError):
    """A file, picture or option that cannot be used."""


class CameraError(GazefinderError):
    """A camera that is absent, busy or refused."""


class ProfileError(GazefinderError):
    """A profile that is missing, damaged, too new, or made for another camera or screen."""


class CalibrationError(GazefinderError):
    """Too little usable evidence to fit a model."""


class SetupError(GazefinderError):
    """Something that this installation or desktop lacks."""

from contextlib import ExitStack

import pytest
from virtual_desktop import VirtualDesktop, missing_parts


@pytest.fixture
def open_desktop():
    """Opens private desktops, with the arguments of `VirtualDesktop`, that last until the test ends."""
    if missing := missing_parts():
        pytest.skip(f"needs {', '.join(missing)}")
    with ExitStack() as desktops:
        yield lambda *arguments, **options: desktops.enter_context(VirtualDesktop(*arguments, **options))


@pytest.fixture
def desktop(open_desktop):
    """1920×1080 at scale factor 1, with a compositor."""
    return open_desktop()

"""Calibration in a window, for a program that is already running."""

import sys
from collections.abc import Callable

from gazefinder.calibration.live.plan import Plan
from gazefinder.calibration.live.session import calibration_flow
from gazefinder.calibration.profile import Profile
from gazefinder.ui.feed import Feed
from gazefinder.ui.speech import Speaker
from gazefinder.ui.window import FlowWindow
from gazefinder.values import Screen

TITLE = "gazefinder calibration"


def start_calibration(
    feed: Feed,
    screen: Screen,
    earlier: Profile | None,
    on_done: Callable[[Profile | None], object],
    speaker: Speaker | None = None,
    *,
    touch_up: bool = False,
    plan: Plan | None = None,
) -> FlowWindow:
    """Open the window, which the caller must keep. It ends by itself, and the feed gives no samples meanwhile.

    `on_done` gets the profile now in force, which is `earlier` itself where nothing changed. Nothing is saved.
    """
    flow = calibration_flow(screen, earlier, plan or Plan(), touch_up=touch_up)
    window = FlowWindow(TITLE, flow, feed, speaker)
    tracker, feed.tracker = feed.tracker, None

    def hand_back() -> None:
        feed.tracker = tracker
        if window.failure:
            print(f"gazefinder: {window.failure}", file=sys.stderr)
        on_done(flow.result.profile if flow.result else earlier)

    window.finished.connect(hand_back)
    return window

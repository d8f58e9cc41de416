"""The simulated user's part in a script."""

import math
from functools import lru_cache

import cv2

from gazefinder.calibration.live.plan import within
from gazefinder.calibration.live.view import Ask, Picture, View
from gazefinder.face.images import to_grey
from gazefinder.simulation.user import SimulatedUser
from gazefinder.sources.simulated import tour
from gazefinder.values import Point

BLINK_SECONDS = {Ask.BLINK: 0.25, Ask.LONG_BLINK: 1.0}
BLINK_EVERY_SECONDS = 2.0
FIXATION_SECONDS = 0.45


@lru_cache(maxsize=1)
def _features(picture: Picture) -> list[Point]:
    """The sharpest corners of a picture, as places on the screen."""
    corners = cv2.goodFeaturesToTrack(cv2.resize(to_grey(picture.image), (100, 100)), 8, 0.05, 15)
    inside = [[50.0, 50.0]] if corners is None else corners.reshape(-1, 2).tolist()
    return [within(picture.box, (x / 100, y / 100)) for x, y in inside]


class Actor:
    """Directs a simulated user, who should be drawn looking at `point`."""

    def __init__(self, user: SimulatedUser) -> None:
        self.user = user
        self.point: Point = (0.5, 0.5)
        self._ask, self._asked_seconds, self._blinks = Ask.LOOK, 0.0, 0

    def obey(self, view: View, t_seconds: float) -> None:
        """Do as a view asks: follow its dot, look about its picture, move the head, close the eyes."""
        if view.ask is not self._ask:
            self._ask, self._asked_seconds, self._blinks = view.ask, t_seconds, 0
            self.user.move_head()
            self.user.close_eyes(math.inf if view.ask is Ask.CLOSE_EYES else 0)
        seconds = t_seconds - self._asked_seconds
        if view.ask is Ask.MOVE_HEAD:
            turn, nod = math.sin(2 * seconds), math.sin(2.9 * seconds)
            self.user.move_head((25 * turn, 12 * nod, 0), (9 * turn, 6 * nod, 0))
        elif view.ask in BLINK_SECONDS and seconds > (self._blinks + 1) * BLINK_EVERY_SECONDS:
            self._blinks += 1
            self.user.close_eyes(BLINK_SECONDS[view.ask])

        if view.target is not None:
            self.find_target(view.target)
        elif view.picture is not None:
            features = _features(view.picture)
            self.point = features[int(t_seconds / FIXATION_SECONDS) % len(features)]
        else:
            self.point = tour(t_seconds) if view.readout or view.is_hidden else (0.5, 0.5)

    def find_target(self, meant: Point) -> None:
        self.point = meant

"""Pictures and clips of the simulated user, with their true eyes."""

import cv2
import numpy as np

from gazefinder.simulation.user import Habits, Looks, Scene, SimulatedUser
from gazefinder.sources.simulated import DEFAULT_SCREEN

AHEAD = (0.5, 0.4)


def seated(looks=None, size_px=(640, 480), seed=0, **scene):
    """A user who blinks only when told to."""
    habits = Habits(blinks_per_minute=0)
    return SimulatedUser(
        DEFAULT_SCREEN, seed=seed, frame_size_px=size_px, looks=looks, habits=habits, scene=Scene(**scene)
    )


def clip(user, closed_at=10, closed_seconds=0.2, frames=30):
    images = []
    for index in range(frames):
        if index == closed_at:
            user.close_eyes(closed_seconds)
        images.append(user.frame(index / 30, AHEAD))
    return images


def portraits(people, each, seed=0):
    """Picture, eyes and person, for people who sit in many places."""
    rng = np.random.default_rng(seed)
    for person in people:
        user = seated(Looks.random(person), (320, 240), seed=person)
        for second in range(each):
            user.move_head(tuple(rng.uniform((-60, -30, -80), (60, 50, 60))), tuple(rng.uniform(-6, 6, 3)))
            yield user.frame(second, AHEAD), user.eyes_px, person


def empty_room():
    user = seated(size_px=(320, 240))
    user.leave()
    return user.frame(0, AHEAD)


def with_line(image, eyes_px, colour=(10, 10, 160)):
    """A laser's line across the mouth, which is a quarter as bright on the wall behind."""
    (x, y), distance = eyes_px.mean(axis=0), np.linalg.norm(eyes_px[1] - eyes_px[0])
    light, row = np.zeros_like(image), round(y + distance)
    cv2.line(light, (0, row - 20), (image.shape[1], row - 20), [part / 4 for part in colour], 3)
    cv2.line(light, (round(x - distance), row), (round(x + distance), row), colour, 3)
    return cv2.add(image, light)

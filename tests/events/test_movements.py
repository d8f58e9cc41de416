import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazefinder.events.movements import Blink, Fixation, MovementDetector, Saccade, detect_movements
from gazefinder.values import GazeSample, Screen, Status

SCREEN = Screen(1920, 1080, 527, 296, 600)
DEGREE = np.array(SCREEN.fractions_per_degree())
HERE, THERE = (0.3, 0.3), (0.6, 0.5)


def gaze(*parts, rate_hz=30, noise_deg=0.0):
    """Each part is a point or a status, with its seconds."""
    random = np.random.default_rng(1)
    states = [state for state, seconds in parts for _ in range(round(seconds * rate_hz))]
    return [
        GazeSample(i / rate_hz, state)
        if isinstance(state, Status)
        else GazeSample(i / rate_hz, Status.OK, *(state + random.normal(0, noise_deg, 2) * DEGREE).tolist())
        for i, state in enumerate(states)
    ]


def kinds(samples):
    return [type(event) for event in detect_movements(samples, SCREEN)]


@pytest.mark.parametrize("rate_hz", [15, 30, 60])
@pytest.mark.parametrize("noise_deg", [0, 0.5, 1])
def test_finds_each_fixation_with_no_threshold_given(rate_hz, noise_deg):
    places = [(0.2 + 0.2 * (i % 4), 0.2 + 0.3 * (i % 3)) for i in range(50)]
    events = list(detect_movements(gaze(*((p, 0.4) for p in places), rate_hz=rate_hz, noise_deg=noise_deg), SCREEN))
    fixations = [event for event in events if isinstance(event, Fixation)]
    assert 50 <= len(fixations) <= 53
    is_matched = [
        any(
            abs(found.start_seconds - 0.4 * i) < 0.08 and SCREEN.degrees_between((found.x, found.y), place) < 2.5
            for found in fixations
        )
        for i, place in enumerate(places)
    ]
    assert sum(is_matched) >= 48


@pytest.mark.parametrize(("noise_deg", "most_a_minute"), [(0.3, 1), (1, 8), (3, 30)])
def test_noise_alone_makes_few_saccades(noise_deg, most_a_minute):
    assert kinds(gaze((HERE, 60), noise_deg=noise_deg)).count(Saccade) <= most_a_minute


def test_a_saccade_joins_its_fixations():
    first, saccade, second = detect_movements(gaze((HERE, 1), (THERE, 1)), SCREEN)
    assert (first.end_seconds, second.start_seconds) == (saccade.start_seconds, saccade.end_seconds)
    assert (saccade.from_x, saccade.from_y, saccade.x, saccade.y) == pytest.approx((*HERE, *THERE))
    assert saccade.start_seconds < 1 < saccade.end_seconds < 1.1


def test_a_sample_caught_in_flight_times_the_saccade():
    def start_seconds(share):
        on_the_way = tuple(np.add(HERE, share * np.subtract(THERE, HERE)))
        return list(detect_movements(gaze((HERE, 1), (on_the_way, 1 / 30), (THERE, 1)), SCREEN))[1].start_seconds

    assert start_seconds(0.08) < start_seconds(0) - 0.002
    assert start_seconds(0.92) > start_seconds(1) + 0.002


def test_a_blink_ends_a_fixation_and_has_its_length():
    _, blink, _ = detect_movements(gaze((HERE, 1), (Status.BLINK, 0.2), (HERE, 1)))
    assert isinstance(blink, Blink)
    assert blink.duration_seconds == pytest.approx(0.2)


def test_a_lost_face_is_neither_a_blink_nor_a_saccade():
    assert kinds(gaze((HERE, 1), (Status.NO_FACE, 0.2), (THERE, 1))) == [Fixation, Fixation]


def test_a_fixation_outlasts_a_dropped_frame():
    assert kinds(gaze((HERE, 1), (Status.NO_EYES, 1 / 30), (HERE, 1))) == [Fixation]


def test_nothing_spans_a_jump_in_time_and_stills_give_nothing():
    assert kinds(gaze((HERE, 1)) * 2) == [Fixation, Fixation]
    assert kinds([GazeSample(math.nan, Status.OK, *HERE)] * 30) == []


def test_the_ongoing_fixation_follows_a_saccade_within_a_third_of_a_second():
    detector = MovementDetector(SCREEN)
    for sample in gaze((HERE, 1), (THERE, 0.33), noise_deg=0.5):
        detector.update(sample)
    assert (detector.fixation.x, detector.fixation.y) == pytest.approx(THERE, abs=0.03)


@given(
    st.lists(
        st.tuples(
            st.sampled_from([0, 1e-9, 1 / 60, 1 / 30, 1 / 15, 0.4, 2]),
            st.sampled_from([*[HERE, THERE, (-9, 9)] * 3, Status.BLINK, Status.NO_FACE]),
            st.integers(1, 8),
        ),
        max_size=30,
    )
)
def test_events_are_in_order_and_never_overlap(parts):
    t_seconds, samples = 0.0, []
    for step_seconds, state, count in parts:
        for _ in range(count):
            t_seconds += step_seconds
            is_status = isinstance(state, Status)
            samples.append(GazeSample(t_seconds, state) if is_status else GazeSample(t_seconds, Status.OK, *state))
    events = list(detect_movements(samples))
    assert all(0 <= event.start_seconds <= event.end_seconds <= t_seconds for event in events)
    assert all(first.end_seconds <= second.start_seconds for first, second in pairwise(events))

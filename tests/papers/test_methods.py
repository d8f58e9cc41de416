import csv
from dataclasses import replace

import numpy as np
import pytest
from finder_scenes import AHEAD, clip, empty_room, seated

from gazefinder import Tracker, calibrate, evaluate, load_profile
from gazefinder.calibration.methods import Method, make_observer, start, used_area
from gazefinder.calibration.paths import TargetPath, grid_points, stills, zigzag
from gazefinder.errors import CalibrationError, InputError
from gazefinder.face.eyes import locate_eyes
from gazefinder.finders.comparison import eye_error
from gazefinder.finders.follower import Template
from gazefinder.simulation.user import Looks, SimulatedUser
from gazefinder.sources.opening import open_source
from gazefinder.sources.recorder import VideoRecorder
from gazefinder.sources.simulated import DEFAULT_SCREEN, SimulatedSource
from gazefinder.values import Frame, Status

MASKED = Looks(mask=True)
BOTH_WAYS = TargetPath.joined([zigzag(24, 6), zigzag(24, 8, vertical=True)])


def following(path, fps=15, **user):
    simulated = SimulatedUser(DEFAULT_SCREEN, **user)
    return SimulatedSource(simulated, path.at, duration_seconds=path.duration_seconds, fps=fps)


def tracking_error_deg(profile, source):
    tracker = Tracker(profile, smoothing=False)
    pairs = [(tracker.process_frame(frame).point, source.user.gaze) for frame in source]
    answered = [pair for pair in pairs if pair[0]]
    assert len(answered) > 0.85 * len(pairs)
    return DEFAULT_SCREEN.degrees_between(*zip(*answered, strict=True)).mean()


@pytest.fixture(scope="module")
def masked(tmp_path_factory, run_cli):
    """A folder with a masked user's frames, and the profile that the command made from a blink in them."""
    folder = tmp_path_factory.mktemp("masked")
    with VideoRecorder(folder) as recorder:
        for frame in following(BOTH_WAYS, looks=MASKED):
            recorder.write(frame)
    words = "--from frames.csv --screen 1920x1080 --screen-mm 527x296 --finder blink --model xu --profile xu.profile"
    result = run_cli("calibrate", *words.split(), cwd=folder)
    assert result.returncode == 0, result.stderr
    return folder


def test_a_user_whose_face_is_not_found_is_tracked_within_3_degrees(masked):
    assert locate_eyes(seated(MASKED).frame(0, AHEAD)) is None
    later = following(zigzag(20, 5), fps=10, seed=1, looks=MASKED)
    assert tracking_error_deg(load_profile(masked / "xu.profile"), later) < 3


def test_track_works_on_such_a_profile(masked, run_cli):
    run_cli("track", "--from", "frames.csv", "--profile", "xu.profile", "--out", "gaze.csv", cwd=masked)
    statuses = [row["status"] for row in csv.DictReader((masked / "gaze.csv").read_text().splitlines())]
    assert len(statuses) == 720 and statuses.count("ok") > 640 and "blink" in statuses


def test_the_offset_table_serves_the_papers_model(masked):
    """The screen has moved, so each look lands elsewhere on it than the profile learnt."""

    def on_moved_screen(path):
        frames = following(path, fps=10, seed=1, looks=MASKED)
        return [replace(frame, target=(frame.target[0] + 0.12, frame.target[1] - 0.1)) for frame in frames]

    profile = load_profile(masked / "xu.profile")
    validation = on_moved_screen(stills(grid_points(9, (0.2, 0.2, 0.8, 0.8)), 1.2))
    corrected = evaluate(validation, profile).with_offsets_filled()
    later = on_moved_screen(zigzag(10, 3, area=(0.25, 0.25, 0.75, 0.75)))
    before, after = (evaluate(later, each).quality.error_px for each in (profile, corrected))
    assert after < 0.5 * before


def test_the_default_model_also_starts_from_a_finder():
    path = TargetPath.joined([zigzag(12, 4), zigzag(12, 5, vertical=True)])
    profile = calibrate(following(path, fps=10, looks=MASKED), DEFAULT_SCREEN, finder="pupil")
    assert tracking_error_deg(profile, following(zigzag(10, 3), fps=10, seed=1, looks=MASKED)) < 3.5


def test_the_follower_reports_closed_eyes_and_an_empty_seat_and_finds_the_user_again():
    user = seated(MASKED)
    frames = [Frame(image, index / 30) for index, image in enumerate(clip(user))]
    method, replayed = start(Method(finder="blink"), frames)
    assert list(replayed) == frames
    assert Template.from_text(method.template).to_text() == method.template
    follower = make_observer(method)

    def status_at(t_seconds):
        return follower.observe(user.frame(t_seconds, AHEAD), t_seconds).status

    assert status_at(2) is Status.OK
    user.close_eyes(1)
    assert status_at(2.3) is Status.BLINK
    user.open_eyes()
    user.leave()
    assert status_at(2.6) is Status.NO_FACE
    user.come_back()
    user.scene = replace(user.scene, head_shift_mm=(70, 30, 60), light_level=0.6)
    seen = follower.observe(user.frame(4, AHEAD), 4)
    assert seen.status is Status.OK and eye_error(seen.eyes_px, user.eyes_px) < 0.15


@pytest.mark.parametrize("name", ["000005M_FBN", "000010M_FBN"])
def test_the_follower_sees_real_eyes_shut_behind_thick_glasses(shared_data, name):
    path = shared_data / "blinks" / f"{name}.mp4"
    rows = [line.split(":") for line in path.with_suffix(".tag").read_text().splitlines() if line.count(":") >= 18]
    method, frames = start(Method(finder="blink"), open_source(path))
    follower = make_observer(method)
    is_ok = [follower.observe(frame.image, frame.t_seconds).status is Status.OK for frame in frames]
    assert np.mean([is_ok[int(row[0])] for row in rows if row[3] == row[5] == "C"]) < 0.25
    assert np.mean([is_ok[int(row[0])] for row in rows if row[1] == "-1" and int(row[0]) < len(is_ok)]) > 0.95


def test_a_finder_that_finds_nothing_stops_the_calibration_with_its_reason():
    frames = [Frame(empty_room(), 0, target=AHEAD)] * 20
    with pytest.raises(CalibrationError, match="blink finder did not find the eyes: no blink"):
        calibrate(frames, DEFAULT_SCREEN, finder="blink")


def test_settings_read_the_same_as_text_and_as_lists():
    typed = Method("xu", settings={"grid": "25 X 20", "area": "5, 0, 20, 15", "eye": "Left"})
    assert typed.grid == Method("xu", settings={"grid": [25, 20], "area": (5, 0, 20, 15)}).grid
    assert np.allclose(used_area(typed), (0.2, 0, 1, 0.75)) and typed.eye == 1


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        (("best",), "no model 'best'"),
        (("default", "landmarks", {"grid": "50x40"}), "only for xu"),
        (("xu", "landmarks", {"grids": "50x40"}), "no setting 'grids'"),
        (("xu", "landmarks", {"area": "0.2,0,1,0.75"}), "whole numbers"),
        (("xu", "blink", {"window": "centred"}), "needs no finder"),
        (("xu", "box", {"pause": 0}), "over 0"),
    ],
)
def test_a_wrong_setting_is_refused_before_calibrating(fields, cause):
    with pytest.raises(InputError, match=cause):
        Method(*fields)

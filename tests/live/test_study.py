"""Which pictures a study shows, and what it leaves in the recording."""

import io
import time
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from live_driver import GREY, SCREEN, Driver, Puppet, at_once, puppet_profile

from gazefinder import tracker
from gazefinder.calibration.live.flow import Flow
from gazefinder.errors import InputError
from gazefinder.outputs.recorded import read_recording
from gazefinder.outputs.recording import MAX_MARKER_CHARACTERS, RecordingWriter
from gazefinder.study import slides as slides_module
from gazefinder.study.recorder import Recorder
from gazefinder.study.script import Study
from gazefinder.study.slides import list_slides, load_slide
from gazefinder.values import Frame, Screen, Status


@pytest.fixture
def pictures(tmp_path):
    folder = tmp_path / "pictures"
    folder.mkdir()
    for name in ("10.png", "2.png", "B.JPG", "a.png"):
        cv2.imwrite(str(folder / name), GREY)
    for name in ("notes.txt", "._a.png"):
        (folder / name).write_text("not a picture")
    return folder


@pytest.fixture
def puppet(monkeypatch):
    puppet = Puppet()
    monkeypatch.setattr(tracker, "make_observer", lambda method: puppet)
    return puppet


@pytest.fixture
def writer(tmp_path):
    with RecordingWriter(tmp_path / "recording", SCREEN) as writer:
        yield writer


def names(slides):
    return [slide.path.name for slide in slides]


def studying(writer, puppet, gain=1.0, **options):
    recorder = Recorder(writer, tracker.Tracker(puppet_profile(gain), smoothing=False))
    study = Study(recorder, SCREEN, **{"submit": at_once, **options})
    return study, Driver(Flow(study.script(), recorder), puppet, fps=50)


def test_the_order_is_by_name_or_by_seed(pictures):
    assert names(list_slides(pictures, 5)) == ["2.png", "10.png", "a.png", "B.JPG"]
    assert names(list_slides(pictures, 5, seed=7)) == ["B.JPG", "10.png", "2.png", "a.png"]  # In every release.
    assert len({tuple(names(list_slides(pictures, 5, seed=seed))) for seed in range(300)}) == 24


@pytest.mark.parametrize("table", ["file,seconds\nb.jpg,2.5\n", "Times\n\nFile;Seconds\r\nB.JPG;2,5\r\n;\r\n"])
def test_a_table_sets_single_durations(pictures, table):
    (pictures / "times.csv").write_text(table)
    assert [slide.seconds for slide in list_slides(pictures, 5, pictures / "times.csv")] == [5, 5, 5, 2.5]


@pytest.mark.parametrize(
    ("rows", "words"),
    [("c.png,1", "no picture 'c.png'"), ("a.png,0", "from 0.05"), ("a.png,1\nA.png,2", "another time")],
)
def test_a_wrong_duration_is_refused(pictures, rows, words):
    (pictures / "times.csv").write_text(f"file,seconds\n{rows}\n")
    with pytest.raises(InputError, match=words):
        list_slides(pictures, 5, pictures / "times.csv")


@pytest.mark.parametrize("name", ["chart.svg", "cat.GIF", "film.mp4"])
def test_a_stimulus_that_cannot_be_shown_is_not_passed_over(pictures, name):
    (pictures / name).touch()
    with pytest.raises(InputError, match=f"{name} cannot be shown"):
        list_slides(pictures, 5)


def test_a_transparent_ground_is_white(tmp_path):
    cv2.imwrite(str(tmp_path / "clear.png"), np.zeros((9, 16, 4), np.uint8))
    assert load_slide(tmp_path / "clear.png", SCREEN).image.min() == 255


@given(picture_px=st.tuples(*[st.integers(1, 400)] * 2), screen_px=st.tuples(*[st.integers(10, 400)] * 2))
def test_a_picture_fills_its_box_pixel_for_pixel_and_keeps_its_shape(picture_px, screen_px):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(slides_module, "read_picture", lambda path, **_: np.zeros(picture_px[::-1], np.uint8))
        picture = load_slide(Path(), screen := Screen(*screen_px))
    first, last = screen.to_px(np.reshape(picture.box, (2, 2)))
    assert last - first == pytest.approx(picture.image.shape[1::-1])
    assert last - first == pytest.approx(np.multiply(picture_px, min(np.divide(screen_px, picture_px))), abs=1)
    assert first + last == pytest.approx(screen_px, abs=1.01)


@pytest.mark.parametrize("gap_seconds", [0, 0.5])
def test_onsets_validations_and_gaze_share_one_clock(writer, puppet, pictures, gap_seconds):
    slides = list_slides(pictures, 1)
    _, driver = studying(writer, puppet, slides=slides, gap_seconds=gap_seconds)
    driver.step()
    while not driver.flow.done:
        puppet.looks_at = (0.3, 0.7) if driver.view.picture else None
        driver.step()
    writer.close()
    recording = read_recording(writer.folder)
    shown = recording.presentations
    assert [one.name for one in shown] == names(slides)
    assert [one.end_seconds - one.start_seconds for one in shown] == pytest.approx([1] * 4, abs=0.021)
    assert [b.start_seconds - a.end_seconds for a, b in pairwise(shown)] == pytest.approx([gap_seconds] * 3, abs=0.021)
    assert shown[0].box == (0.125, 0, 0.875, 1)
    assert all(
        np.allclose(recording.between(one.start_seconds + 0.01, one.end_seconds).points, (0.3, 0.7)) for one in shown
    )
    assert [one.phase for one in recording.validation_targets] == ["before"] * 7 + ["after"] * 7
    for one in recording.validation_targets:
        assert np.allclose(recording.between(one.start_seconds, one.end_seconds).points, one.target, atol=1e-4)


@pytest.mark.parametrize(("gain", "warns"), [(1, False), (0.1, True)])
def test_a_poor_profile_is_pointed_out_before_the_study_goes_on(writer, puppet, gain, warns):
    study, driver = studying(writer, puppet, gain)
    driver.until(lambda: driver.views and driver.view.is_hidden)
    assert any("poorly" in said for said in driver.spoken()) == warns
    assert study.stop_free_recording()
    assert not study.stop_free_recording()  # A second Ctrl-C ends it all.
    assert driver.finish()
    assert list(study.validations) == ["before", "after"]


def test_a_lost_face_or_camera_is_recorded_and_stops_nothing(writer, puppet, pictures):
    _, driver = studying(writer, puppet, slides=list_slides(pictures, 1), validates=False)
    for puppet.status in (Status.OK, Status.NO_FACE, Status.NO_CAMERA):
        driver.run(1)
    assert driver.finish()
    writer.close()
    recording = read_recording(writer.folder)
    assert len(recording.presentations) == 4
    assert np.isfinite(recording.gaze.points[:, 0]).sum() == 50


def test_no_marker_is_lost_and_a_long_one_is_cut(writer, puppet):
    recorder = Recorder(writer, tracker.Tracker(puppet_profile()))
    recorder(Frame(GREY, time.perf_counter()))
    recorder.take_markers_from(io.StringIO(f'one\r\n\n{"x" * 10_000}\n=two, "é"')).join()
    recorder.write_markers()
    writer.close()
    texts = [marker.text for marker in read_recording(writer.folder).markers]
    assert texts == ["one", "x" * MAX_MARKER_CHARACTERS, '=two, "é"']

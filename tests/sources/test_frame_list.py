import math
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import pytest
from numbered_videos import number_in, numbered_image, write_video

from gazefinder.errors import InputError
from gazefinder.sources.opening import camera_named_by, open_source
from gazefinder.sources.pictures import read_picture
from gazefinder.values import Frame


@pytest.fixture
def listed(tmp_path):
    write_video(tmp_path / "a.mp4", range(30))
    write_video(tmp_path / "b.avi", range(30), codec="mpeg4", first_number=100)
    cv2.imwrite(str(tmp_path / "p.png"), numbered_image(7))
    cv2.imwrite(str(tmp_path / "q.png"), numbered_image(8))

    def write(text):
        (tmp_path / "frames.csv").write_text(text)
        return tmp_path / "frames.csv"

    return write


def test_rows_may_alternate_between_videos_and_go_backwards(listed, monkeypatch):
    rows = [(name, index) for index in (29, 3, 4, 20, 0) for name in ("a.mp4", "b.avi")]
    path = listed("file,frame\n" + "".join(f"{name},{index}\n" for name, index in rows))
    expected = [index + 100 * (name == "b.avi") for name, index in rows]
    assert [number_in(frame.image) for frame in open_source(path)] == expected
    monkeypatch.setattr("gazefinder.sources.frame_list.MAX_OPEN_VIDEOS", 1)
    assert [number_in(frame.image) for frame in open_source(path)] == expected


def test_a_run_ends_at_a_still_a_change_of_video_or_a_jump_in_time(listed):
    rows = {
        "a.mp4,0,0.0": True,
        "a.mp4,1,0.1": False,
        "b.avi,2,0.2": True,
        "b.avi,3,1.2": True,
        "b.avi,4,1.1": True,
        "b.avi,5,": True,
        "b.avi,6,": True,
        "p.png,,2.0": True,
        "q.png,,2.1": False,
    }
    with open_source(listed("file,frame,t\n" + "\n".join(rows))) as source:
        frames = list(source)
    assert source.frame_count == len(rows)
    assert [frame.starts_run for frame in frames] == list(rows.values())
    assert [math.isnan(frame.t_seconds) for frame in frames] == [row.endswith(",") for row in rows]


def test_targets_may_be_absent_or_a_little_off_the_screen(listed):
    source = open_source(listed("file,x,y\np.png,-0.05,1.02\nq.png,,\n"), need_targets=True)
    assert [frame.target for frame in source] == [(-0.05, 1.02), None]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("file,x,y\n", "lists no frames"),
        ("path,x,y\np.png,0,0\n", "no column 'file'"),
        ("file,x\np.png,0\n", "no column 'y'"),
        ("file,x,y\np.png,,\n", "has no targets"),
        ("file,x,y\np.png,0.5,\n", "line 2: a target needs both"),
        ("file,x,y\np.png,0,0\np.png,960,540\n", r"line 3: the target \(960, 540\) looks like pixels"),
        ("file,x,y\nnone.png,0,0\n", "line 2: there is no file .*none.png"),
        ("file,x,y\na.mp4,0,0\n", "needs a 'frame'"),
        ("file,frame,x,y\na.mp4,-1,0,0\n", "whole number"),
        ("file,frame,x,y\na.mp4,1.000,0,0\n", "whole number"),
        ("file,t,x,y\np.png,soon,0,0\n", "t is 'soon'"),
    ],
)
def test_a_mistake_anywhere_is_named_before_any_frame_is_read(listed, text, message):
    with pytest.raises(InputError, match=message):
        open_source(listed(text), need_targets=True)


def test_a_frame_past_the_end_names_the_row_and_the_last_frame(listed):
    with pytest.raises(InputError, match=r"line 2: .*a.mp4 has no frame 30; its last is 29"):
        list(open_source(listed("file,frame\na.mp4,30\n")))


def test_no_input_may_be_overwritten(listed, tmp_path):
    source = open_source(listed("file,frame\na.mp4,0\n"))
    source.refuse_overwriting(tmp_path / "b.avi")
    for name in ("a.mp4", "frames.csv"):
        with pytest.raises(InputError, match="is an input"):
            source.refuse_overwriting(tmp_path / ".." / tmp_path.name / name)


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        (np.full((4, 6), 77, np.uint8), np.full((4, 6), 77, np.uint8)),
        (np.full((4, 6), 30000, np.uint16), np.full((4, 6), 30000, np.uint16)),
        (np.full((4, 6, 4), (10, 20, 30, 128), np.uint8), np.full((4, 6, 3), (10, 20, 30), np.uint8)),
        (np.full((4, 6, 3), (2560, 5120, 7680), np.uint16), np.full((4, 6, 3), (10, 20, 30), np.uint8)),
    ],
)
def test_grey_deep_and_alpha_pictures(tmp_path, stored, expected):
    cv2.imencode(".png", stored)[1].tofile(tmp_path / "ü.PNG")
    (frame,) = open_source(tmp_path / "ü.PNG")
    np.testing.assert_array_equal(frame.image, expected, strict=True)
    assert frame.starts_run and math.isnan(frame.t_seconds)


def test_a_stimulus_with_a_clear_ground_is_laid_on_white(tmp_path):
    cv2.imwrite(str(tmp_path / "text.png"), np.array([[(0, 0, 0, 0), (0, 0, 9, 255)]], np.uint8))
    assert read_picture(tmp_path / "text.png", on_white=True).tolist() == [[[255, 255, 255], [0, 0, 9]]]


@pytest.mark.parametrize(("on_disk", "in_list"), [("Zo\xe9", "Zoe\u0301"), ("Zoe\u0301", "Zo\xe9")])
def test_an_accent_may_be_spelled_either_way(tmp_path, on_disk, in_list):
    PIL.Image.fromarray(numbered_image(5)).save(tmp_path / f"{on_disk}.png")
    (tmp_path / "frames.csv").write_text(f"file\n{in_list}.png\n", "utf-8")
    assert [number_in(frame.image) for frame in open_source(tmp_path / "frames.csv")] == [5]


@pytest.mark.parametrize(("enough_px", "shape"), [(200, (100, 200, 3)), (201, (200, 400, 3)), (9000, (400, 800, 3))])
def test_a_large_jpeg_can_be_decoded_smaller(tmp_path, enough_px, shape):
    cv2.imwrite(str(tmp_path / "p.jpg"), numbered_image(5, (800, 400)))
    assert read_picture(tmp_path / "p.jpg", enough_px=enough_px).shape == shape


def test_a_phone_picture_is_upright(tmp_path):
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    PIL.Image.fromarray(np.rot90(numbered_image(37))).save(tmp_path / "p.jpg", exif=exif)
    assert number_in(next(iter(open_source(tmp_path / "p.jpg"))).image) == 37


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
def test_a_truncated_picture_is_an_error_and_prints_nothing(tmp_path, capfd, suffix):
    encoded = cv2.imencode(suffix, np.random.default_rng(0).integers(0, 255, (64, 64), np.uint8))[1]
    encoded[: len(encoded) // 2].tofile(tmp_path / f"p{suffix}")
    with pytest.raises(InputError, match="truncated"):
        open_source(tmp_path / f"p{suffix}")
    assert capfd.readouterr().err == ""


def test_what_means_a_camera():
    cameras = {0: 0, "2": 2, "/dev/video4": 4, "USB 2.0 Camera": "USB 2.0 Camera", "USB2.0": "USB2.0"}
    files = dict.fromkeys(["clip.mp4", "folder/clip", "simulated", Path("0")])
    assert {spec: camera_named_by(spec) for spec in cameras | files} == cameras | files


def test_a_source_with_no_targets_is_refused_for_calibration(listed, tmp_path):
    for spec in (0, tmp_path / "a.mp4"):
        with pytest.raises(InputError, match="has no targets"):
            open_source(spec, need_targets=True)


def test_own_frames_pass_through_and_bare_pictures_are_refused():
    frames = [Frame(numbered_image(1), 0.0)]
    assert list(open_source(frames)) == frames
    with pytest.raises(InputError, match="wrap each picture"):
        list(open_source([numbered_image(1)]))


def test_pictures_do_not_load_the_video_library(listed):
    code = (
        "import sys, gazefinder.sources.opening as o; list(o.open_source(sys.argv[1])); sys.exit('av' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code, listed("file\np.png\n")]).returncode == 0

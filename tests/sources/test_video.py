import random
import select
import socket
import subprocess
import sys

import av
import cv2
import numpy as np
import pytest
from numbered_videos import number_in, numbered_image, write_video

from gazefinder.errors import InputError
from gazefinder.sources.opening import open_source
from gazefinder.sources.video import VideoSource

KINDS = [
    *(("mp4", "libx264"), ("mkv", "libx264"), ("ts", "libx264"), ("avi", "libx264")),
    *(("avi", "mpeg4"), ("avi", "mjpeg"), ("webm", "libvpx")),
]


@pytest.mark.parametrize(("suffix", "codec"), KINDS)
def test_frames_come_in_order_and_by_index_in_any_order(tmp_path, suffix, codec, monkeypatch):
    monkeypatch.setattr("gazefinder.sources.video.REWIND_CACHE_PIXELS", 3 * 160 * 64)
    with VideoSource(write_video(tmp_path / f"v.{suffix}", range(70), codec=codec)) as video:
        indexes = [*random.Random(0).choices(range(70), k=60), *range(69, -1, -1), 5, 5]
        assert [number_in(video.image_at(index)) for index in indexes] == indexes
        frames = list(video)
    assert [number_in(frame.image) for frame in frames] == list(range(70))
    assert [frame.t_seconds for frame in frames] == pytest.approx(np.arange(70) / 30, abs=0.001)
    assert [frame.starts_run for frame in frames] == [True] + [False] * 69


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_variable_rate_keeps_true_times_and_a_jump_starts_a_run(tmp_path, suffix):
    times_ms = [0, 33, 70, 170, 200, 1200, 1233, 1300]
    frames = list(open_source(write_video(tmp_path / f"v.{suffix}", times_ms, rate=1000)))
    assert [1000 * frame.t_seconds for frame in frames] == pytest.approx(times_ms)
    assert [number for number, frame in enumerate(frames) if frame.starts_run] == [0, 5]


def test_an_empty_avi_slot_repeats_the_frame_before_and_keeps_later_indexes(tmp_path):
    slots = [slot for slot in range(60) if slot % 5 != 3]
    expected = [sum(filled <= slot for filled in slots) - 1 for slot in range(60)]
    with VideoSource(write_video(tmp_path / "v.avi", slots, codec="mpeg4")) as video:
        assert [number_in(frame.image) for frame in video] == expected
        assert [number_in(video.image_at(index)) for index in (58, 3, 44, 43)] == [expected[i] for i in (58, 3, 44, 43)]


@pytest.mark.parametrize("rotation_deg", [90, -90, 180])
def test_a_phone_video_is_upright(tmp_path, rotation_deg):
    path = write_video(tmp_path / "v.mp4", range(3), first_number=3, rotation_deg=rotation_deg)
    image = next(iter(open_source(path))).image
    assert np.abs(image.astype(int) - np.rot90(numbered_image(3), rotation_deg // 90)).mean() < 5
    assert np.abs(image.astype(int) - cv2.VideoCapture(str(path)).read()[1]).mean() < 5


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("v.mp4", "libx264", {}),
        ("v.mp4", "libx264", {"movflags": "faststart"}),
        ("v.mkv", "libx264", {}),
        ("v.avi", "mpeg4", {}),
    ],
)
def test_a_truncated_video_is_an_error_and_prints_nothing(tmp_path, capfd, name, codec, options):
    path = write_video(tmp_path / name, range(300), codec=codec, options=options)
    whole = path.read_bytes()
    for share in (0.4, 0.55, 0.7):
        path.write_bytes(whole[: int(share * len(whole))])
        with pytest.raises(InputError, match="truncated"):
            list(open_source(path))
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("content", "problem"), [(None, "does not exist"), (b"", "is empty"), (b"hi\n" * 99, "not a video")]
)
def test_what_is_not_a_video_is_named(tmp_path, content, problem):
    if content is not None:
        (tmp_path / "v.mp4").write_bytes(content)
    with pytest.raises(InputError, match=f"v.mp4.*{problem}"):
        open_source(str(tmp_path / "v.mp4"))


def test_a_phone_hdr_video_reads_and_unknown_colours_are_named(tmp_path):
    hdr = {"pix_fmt": "yuv420p10le", "color_trc": 18, "color_primaries": 9, "colorspace": 9}
    frames = open_source(write_video(tmp_path / "hdr.mov", range(3), colours=hdr))
    assert [number_in(frame.image) for frame in frames] == [0, 1, 2]
    with pytest.raises(InputError, match="colours that cannot be converted"):
        list(open_source(write_video(tmp_path / "ycgco.mp4", range(3), colours={"colorspace": 8})))


def test_a_title_in_another_encoding_does_not_stop_the_video(tmp_path):
    path = write_video(tmp_path / "v.avi", range(3), codec="mpeg4")
    path.write_bytes(path.read_bytes().replace(b"Lavf", "Café".encode("latin-1")))
    assert [number_in(frame.image) for frame in open_source(path)] == [0, 1, 2]


def test_many_frames_are_read_in_a_program_that_has_qt_loaded(tmp_path):
    """A decoder that miscounts its references aborts such a program on Python 3.11, so this takes its own process."""
    pytest.importorskip("PySide6")
    program = """
import sys
import PySide6.QtCore
from gazefinder.sources.opening import open_source
count = 0
for _ in range(20):
    for frame in open_source(sys.argv[1]):
        from os import path  # Qt hooks every import.
        count += 1
print(count)
"""
    path = write_video(tmp_path / "v.mp4", range(1000))
    result = subprocess.run([sys.executable, "-c", program, path], capture_output=True, text=True, timeout=300)
    assert (result.returncode, result.stdout) == (0, "20000\n"), result.stderr


def test_too_large_a_frame_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("gazefinder.sources.video.MAX_PIXELS", 10_000)
    with pytest.raises(InputError, match="more than 10,000 pixels"):
        open_source(write_video(tmp_path / "v.mp4", range(3)))
    with pytest.raises(InputError):  # Here the decoder meets the size first.
        next(iter(open_source(write_video(tmp_path / "v.avi", range(3), codec="mjpeg"))))


def test_a_playlist_opens_no_connection(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/part.ts"
        (tmp_path / "v.m3u8").write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{address}\n#EXT-X-ENDLIST\n")
        with pytest.raises(InputError):
            open_source(tmp_path / "v.m3u8")
        assert not select.select([server], [], [], 0)[0]


def test_damaged_bytes_give_frames_or_one_error(tmp_path, capfd):
    rng = random.Random(1)
    errors = 0
    for suffix, codec in KINDS:
        path = write_video(tmp_path / f"v.{suffix}", range(20), codec=codec)
        whole = path.read_bytes()
        for _ in range(8):
            damaged = bytearray(whole)
            for _ in range(20):
                damaged[rng.randrange(len(whole))] = rng.randrange(256)
            path.write_bytes(damaged)
            try:
                assert all(frame.image.shape[2] == 3 for frame in open_source(path))
            except InputError:
                errors += 1
    assert errors
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("name", ["a", "b", "bad"])
def test_indexes_in_real_avis_match_plain_decoding(shared_data, name):
    path = shared_data / "gaze/media/grid" / f"{name}.avi"
    with av.open(str(path)) as container:
        truth = {frame.pts: frame.to_ndarray(format="bgr24")[::8, ::8].copy() for frame in container.decode(video=0)}
    with VideoSource(path) as video:
        for index in random.Random(2).sample(range(130), 25):
            assert np.array_equal(video.image_at(index)[::8, ::8], truth[index])

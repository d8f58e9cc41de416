import math

import numpy as np
import pytest
from numbered_videos import number_in, numbered_image

from gazefinder.errors import InputError
from gazefinder.sources.opening import open_source
from gazefinder.sources.recorder import VideoRecorder
from gazefinder.values import Frame


def test_frames_replay_with_their_times_and_targets(tmp_path):
    sizes = [(160, 64)] * 20 + [(201, 75)] * 20
    frames = [Frame(numbered_image(n, size), 50 + n / 24, target=(n / 40, 0.5)) for n, size in enumerate(sizes)]
    with VideoRecorder(tmp_path) as recorder:
        recorder.write(Frame(None, 49.0))
        for frame in frames:
            recorder.write(frame)
    replayed = list(open_source(recorder.frame_list))
    assert [number_in(frame.image) for frame in replayed] == list(range(40))
    assert [(f.image.shape, f.target) for f in replayed] == [(f.image.shape, f.target) for f in frames]
    assert [f.t_seconds for f in replayed] == pytest.approx([f.t_seconds for f in frames])
    video_seconds = [frame.t_seconds for frame in open_source(tmp_path / "camera-1.mkv")]
    assert video_seconds == pytest.approx(np.arange(20) / 24, abs=0.001)


def test_stills_of_any_depth_stay_stills(tmp_path):
    images = [
        numbered_image(1)[..., 0].copy(),
        numbered_image(2).astype(np.uint16) * 257,
        numbered_image(3)[..., [0] * 4],
    ]
    with VideoRecorder(tmp_path) as recorder:
        for image in images:
            recorder.write(Frame(image))
    replayed = [(number_in(f.image), math.isnan(f.t_seconds), f.target) for f in open_source(recorder.frame_list)]
    assert replayed == [(number, True, None) for number in (1, 2, 3)]


def test_an_earlier_video_is_never_overwritten(tmp_path):
    VideoRecorder(tmp_path).close()
    with pytest.raises(InputError, match="already holds"):
        VideoRecorder(tmp_path)

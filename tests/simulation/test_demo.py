import os
import re

import cv2
import numpy as np
import pytest


def test_the_demo_tracks_the_simulated_user_and_draws_it(run_cli, tmp_path, private_home):
    no_display = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    result = run_cli("demo", cwd=tmp_path, env=no_display)
    assert result.returncode == 0, result.stderr
    assert float(re.search(r"Simulated accuracy: mean error ([\d.]+) degrees", result.stdout)[1]) < 2.5
    answered, frames = map(int, re.search(r"(\d+) of (\d+) frames", result.stdout).groups())
    assert 0.8 * frames < answered < frames

    assert [path.name for path in tmp_path.iterdir()] == ["gazefinder-demo.png"]
    blue, _, red = cv2.split(cv2.imread(str(tmp_path / "gazefinder-demo.png")))
    assert np.count_nonzero((red > 200) & (blue < 60)) > 300, "the tracked points are missing"
    assert not any(private_home.iterdir())


@pytest.mark.parametrize(("out", "cause"), [("notes.txt", "must end in"), ("absent/demo.png", "No such file")])
def test_a_bad_picture_path_is_refused_before_the_work(run_cli, tmp_path, out, cause):
    (tmp_path / "notes.txt").write_text("mine")
    result = run_cli("demo", "--out", out, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr
    assert (tmp_path / "notes.txt").read_text() == "mine"

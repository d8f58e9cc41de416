import csv
import json
import os
import signal
import subprocess
import sys
import time

import cv2
import numpy as np
import pytest

from gazefinder import load_profile, save_profile
from gazefinder.calibration.store import profile_path


@pytest.fixture
def in_folder(run_cli, example_folder, simulated_profile):
    save_profile(simulated_profile, "default")
    return lambda *words: run_cli(*words, cwd=example_folder)


def test_calibrate_then_track_to_a_file_and_a_pipe(in_folder, example_folder):
    made = in_folder("calibrate", "--from", "frames.csv", "--screen", "1920x1080", "--profile", "new")
    assert "Verdict: good" in made.stdout
    assert "degrees" not in made.stdout
    assert in_folder("track", "--from", "video.mp4", "--profile", "new", "--out", "out.csv").returncode == 0
    rows = list(csv.DictReader((example_folder / "out.csv").read_text().splitlines()))
    piped = in_folder("track", "--from", "video.mp4", "--profile", "new", "--format", "jsonl").stdout.splitlines()
    assert [row["x"] for row in rows] == [str(json.loads(line)["x"] or "") for line in piped]
    assert {(row["status"], bool(row["x"])) for row in rows} == {("ok", True), ("blink", False)}


def test_evaluate_measures_draws_and_fills_the_offsets(in_folder, example_folder):
    rows = list(csv.DictReader((example_folder / "frames.csv").read_text().splitlines()))
    with (example_folder / "shifted.csv").open("w", newline="") as file:
        csv.writer(file).writerows([rows[0], *({**row, "x": float(row["x"]) + 0.2}.values() for row in rows)])
    before = json.loads(in_folder("evaluate", "--from", "shifted.csv", "--json", "--fill-offsets").stdout)
    after = json.loads(in_folder("evaluate", "--from", "shifted.csv", "--json", "--map", "map.png").stdout)
    assert before["error_px"] == pytest.approx(0.2 * 1920, rel=0.1)
    assert after["error_deg"] < 2
    assert cv2.imread(str(example_folder / "map.png")).std() > 5


def test_profiles_are_listed_shown_refitted_and_deleted(in_folder):
    profile_path("broken").write_bytes(b"PK")
    listed = in_folder("profiles").stdout.splitlines()
    assert "cannot be opened" in listed[0]
    assert listed[1].startswith("default")
    assert load_profile("default").identity in in_folder("profiles", "show").stdout
    assert "Verdict: good" in in_folder("profiles", "refit").stdout
    in_folder("profiles", "delete", "default")
    assert [path.name for path in profile_path("default").parent.iterdir()] == ["broken.profile"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("track --from missing.mp4", "missing.mp4 does not exist"),
        ("track --from video.mp4 --profile nobody", "no profile 'nobody'"),
        ("track --from video.mp4 --profile video.mp4", "is not a profile"),
        ("track --from video.mp4 --out video.mp4", "is an input"),
        ("track --from video.mp4 --out nowhere/gaze.csv", "No such file"),
        ("track --from video.mp4 --format xml", "csv or jsonl"),
        ("track --from wide.png --out gaze.csv", "same proportions"),
        ("calibrate --from frames.csv", "give --screen"),
        ("calibrate --from video.mp4 --screen 1920x1080", "has no targets"),
        ("calibrate --from empty.csv --screen 1920x1080", "5 showed no face"),
        ("evaluate --from empty.csv", "no frame gave a point"),
        ("evaluate --from frames.csv --map map.txt", "must end in"),
        ("profiles delete video.mp4", "is not a profile"),
    ],
)
def test_bad_input_is_one_line_and_costs_nothing(in_folder, example_folder, words, cause):
    def contents():
        return {path: path.read_bytes() for path in (*example_folder.iterdir(), profile_path("default"))}

    cv2.imwrite(str(example_folder / "wide.png"), np.zeros((90, 160), np.uint8))
    cv2.imwrite(str(example_folder / "empty.png"), np.zeros((120, 160), np.uint8))
    (example_folder / "empty.csv").write_text("file,x,y\n" + "".join(f"empty.png,0.{n},0.{n * n}\n" for n in range(5)))
    before, result = contents(), in_folder(*words.split())
    assert result.returncode == 1
    assert cause in result.stderr
    assert len(result.stderr.splitlines()) == 1
    assert contents() == before


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_being_stopped_leaves_a_whole_gaze_file(in_folder, example_folder, name):
    rows = (f"video.mp4,{row % 100},{row / 15}\n" for row in range(50_000))
    (example_folder / "long.csv").write_text("file,frame,t\n" + "".join(rows))
    command = [sys.executable, "-m", "gazefinder", "track", "--from", "long.csv", "--out", "long-gaze.csv"]
    with subprocess.Popen(command, cwd=example_folder, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not any(path.stat().st_size for path in example_folder.glob(".long-gaze*")):
            time.sleep(0.02)
        process.send_signal(getattr(signal, name))
        assert "Traceback" not in process.communicate()[1]
    lines = (example_folder / "long-gaze.csv").read_text().splitlines(keepends=True)
    assert 50 < len(lines) < 50_000
    assert {(line.count(","), line[-1]) for line in lines} == {(10, "\n")}


def test_help_loads_nothing_heavy():
    result = subprocess.run(
        [sys.executable, "-Ximporttime", "-m", "gazefinder", "--help"], capture_output=True, text=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "cv2", "matplotlib", "PySide6", "ai_edge_litert"}

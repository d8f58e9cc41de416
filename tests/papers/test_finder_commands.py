import csv
import json

import cv2
import numpy as np
import pytest
from finder_scenes import clip, empty_room, portraits, seated

from gazefinder.errors import InputError
from gazefinder.finders import network, perceptron
from gazefinder.finders.comparison import compare_finders, describe_scores, folds_of
from gazefinder.finders.label_file import read_examples, read_labels
from gazefinder.sources.recorder import VideoRecorder
from gazefinder.values import Frame

HEADER = "file,left_x,left_y,right_x,right_y"


@pytest.fixture(scope="module")
def labels(tmp_path_factory):
    folder, lines = tmp_path_factory.mktemp("pictures"), [f"{HEADER},person"]
    for index, (image, eyes_px, person) in enumerate(portraits(range(1, 5), 4)):
        cv2.imwrite(str(folder / f"{index:02}.png"), image)
        lines.append(",".join([f"{index:02}.png", *map(str, eyes_px[::-1].ravel()), f"p{person}"]))
    (folder / "eyes.csv").write_text("\n".join(lines))
    return folder / "eyes.csv"


@pytest.fixture(scope="module")
def blink_video(tmp_path_factory):
    folder, user = tmp_path_factory.mktemp("video"), seated()
    with VideoRecorder(folder) as recorder:
        for index, image in enumerate(clip(user)):
            recorder.write(Frame(image, index / 30))
    return next(folder.glob("*.mkv")), user.eyes_px


def test_locate_prints_a_line_for_each_input_and_goes_on_after_a_bad_one(run_cli, labels, tmp_path):
    face = read_labels(labels)[0]
    cv2.imwrite(str(tmp_path / "room.png"), empty_room())
    (tmp_path / "bad.png").write_text("no picture")
    result = run_cli("locate", "--json", "--draw", "drawn", "bad.png", face.path, "room.png", cwd=tmp_path)
    bad, found, room = map(json.loads, result.stdout.splitlines())
    assert result.returncode == 1 and "bad.png is not a picture" in result.stderr and bad["left"] is None
    assert list(found)[:3] == ["file", "left", "right"] and found["left"][0] > found["right"][0]
    assert np.array([found["right"], found["left"]]) == pytest.approx(face.eyes_near(0), abs=2)
    assert (room["left"], room["right"], room["reason"]) == (None, None, "no face was found")
    assert [path.name for path in (tmp_path / "drawn").iterdir()] == ["00.eyes.png"]
    assert (cv2.imread(str(tmp_path / found["drawn"])) != cv2.imread(str(face.path))).any()


def test_locate_moves_the_box_on_a_video(run_cli, blink_video):
    video, eyes_px = blink_video
    left, top = np.round(eyes_px.mean(axis=0) - (100, 30))
    found = json.loads(run_cli("locate", "--method", "box", "--box", f"{left},{top},213,63", "--json", video).stdout)
    assert np.array([found["right"], found["left"]]) == pytest.approx(eyes_px, abs=8)
    assert found["box"] == [left, top, 213, 63]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("locate --method network 00.png", "is not trained"),
        ("locate --method guess 00.png", "no finder 'guess'"),
        ("locate --method blink --box 0,0,50,50 00.png", "takes no box"),
        ("train-finder 00.png 01.png", "needs 10"),
        ("train-finder --out 00.png eyes.csv", "only a .finder file is replaced"),
        ("train-finder --trainer adam eyes.csv", "no trainer 'adam'"),
        ("compare eyes.csv --out eyes.csv", "is an input"),
        ("compare eyes.csv --method guess", "no method 'guess'"),
    ],
)
def test_a_slip_gets_one_line(run_cli, labels, words, cause):
    result = run_cli(*words.split(), cwd=labels.parent)
    assert result.returncode == 1 and cause in result.stderr and len(result.stderr.splitlines()) == 1


def test_train_finder_learns_from_unlabelled_pictures_and_locate_uses_it(run_cli, labels):
    assert "Saved" in run_cli("train-finder", "--trainer", "lm", labels.parent).stdout
    face = read_labels(labels)[5]
    found = json.loads(run_cli("locate", "--method", "network", "--json", face.path).stdout)
    assert np.array([found["right"], found["left"]]) == pytest.approx(face.eyes_near(0), abs=6)
    assert found["nose_level"][0][1] > found["right"][1] + 10


def test_the_landmarks_label_pictures_as_a_label_file_does(labels):
    for given, found in zip(read_examples([labels]), read_examples([labels.parent]), strict=True):
        assert found.eyes_px == pytest.approx(given.eyes_px, abs=3)


def test_compare_writes_the_table_and_the_plot(run_cli, labels, tmp_path):
    methods = "--method", "landmarks", "--method", "blink", "--method", "laser"
    result = run_cli("compare", labels, *methods, "--out", "table.csv", "--plot", "plot.png", cwd=tmp_path)
    landmarks, blink, laser = csv.DictReader((tmp_path / "table.csv").read_text().splitlines())
    assert landmarks["within 0.10"] == "100.0%" and float(landmarks["median ms"]) > 0
    assert (laser["answered"], laser["hardware"]) == ("0.0%", "webcam, laser")
    assert (blink["answered"], blink["frames used"]) == ("", "15")
    assert "blink: not run, because it needs videos" in result.stdout
    assert cv2.imread(str(tmp_path / "plot.png")).std() > 0


def test_compare_scores_a_video(blink_video, tmp_path):
    video, eyes_px = blink_video
    (tmp_path / "eyes.csv").write_text(f"{HEADER}\n{video},{','.join(map(str, eyes_px[::-1].ravel()))}")
    (score,) = compare_finders(read_labels(tmp_path / "eyes.csv"), ["blink"])
    assert score.share_within(0.25) == 1 and score.frames_read[0] >= 15


def test_compare_never_tests_on_a_person_that_it_trained_on(labels, monkeypatch):
    monkeypatch.setattr(network, "TRAINING_CROPS", 24)
    monkeypatch.setattr(perceptron, "MAX_ITERATIONS", 3)
    sizes, train = [], network.train_network
    monkeypatch.setattr(
        "gazefinder.finders.trained.train_network", lambda shown, *rest: sizes.append(len(shown)) or train(shown, *rest)
    )
    files = read_labels(labels)
    files = files[::2] + files[1::2]
    assert len(set(zip(folds_of(files), (file.person for file in files), strict=True))) == 4
    assert "people that they were not trained on" in describe_scores(compare_finders(files, ["network-paper"]), files)
    assert sizes == [12] * 4


def test_labels_from_a_spreadsheet_read_the_same(labels, tmp_path):
    picture = labels.parent / "00.png"
    (tmp_path / "eyes.csv").write_text(
        f"My labels\n\nFile;Right X;Right Y;Left X;Left Y\n{picture};10,5;20;40;21\n;;;;"
    )
    assert read_labels(tmp_path / "eyes.csv")[0].eyes_near(0).tolist() == [[10.5, 20], [40, 21]]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a.png,10,20,40,20", "line 2: left_x is not above right_x"),
        ("a.png,0.6,0.4,0.4,0.4", "in pixels"),
        ("a.png,40,20,10,20\na.png,50,20,10,20", "line 3: .* need a frame column"),
        ("b.png,40,20,10,20", "no file"),
        ("", "no rows"),
    ],
)
def test_wrong_labels_name_their_cause(tmp_path, rows, cause):
    (tmp_path / "a.png").touch()
    (tmp_path / "eyes.csv").write_text(f"{HEADER}\n{rows}")
    with pytest.raises(InputError, match=cause):
        read_labels(tmp_path / "eyes.csv")

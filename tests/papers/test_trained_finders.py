from itertools import islice

import numpy as np
import pytest
from finder_scenes import empty_room, portraits
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from gazefinder import archive
from gazefinder.errors import InputError
from gazefinder.finders import network, perceptron, svm
from gazefinder.finders.comparison import eye_error
from gazefinder.finders.labelled import Labelled
from gazefinder.finders.trained import load_finder, save_finder, train_finder


@pytest.fixture(scope="module")
def examples():
    return [Labelled.of(image, eyes_px) for image, eyes_px, _ in portraits(range(1, 7), 10)]


@pytest.fixture(scope="module", params=["network", "svm"])
def trained(request, examples):
    if request.param == "svm":
        pytest.importorskip("sklearn", reason="needs the svm extra")
    with pytest.MonkeyPatch.context() as smaller:
        smaller.setattr(network, "TRAINING_CROPS", 2000)
        smaller.setattr(perceptron, "MAX_ITERATIONS", 300)
        smaller.setattr(svm, "TRAINING_BANDS", 800)
        smaller.setattr(svm, "MINED_PICTURES", 20)
        return request.param, train_finder(request.param, examples)[0]


def test_the_papers_table_1_decodes_to_rows_6_and_14_and_columns_14_and_16():
    outputs = np.array([0.2224, 0.2256, 0.5424, 0.5456])
    assert (network.decode(outputs) + 1).tolist() == [[14, 6], [16, 6], [14, 14], [16, 14]]
    assert network.encode(network.decode(outputs), "paper") == pytest.approx(outputs)


@given(arrays(float, (4, 2), elements=st.floats(0, 24)))
def test_decoding_undoes_both_codings(corners):
    assert network.decode(network.encode(corners, "separate")) == pytest.approx(corners, abs=1e-9)
    assert network.decode(network.encode(corners, "paper")).tolist() == np.round(corners).tolist()


def test_the_crop_is_the_papers_and_maps_both_ways():
    crop, points_px = network.Crop.of_paper((480, 640)), np.array([[319.5, 239.5], [200, 100]])
    assert crop.size_px.tolist() == [368, 336]
    assert crop.to_cells(points_px)[0].tolist() == [12, 12]
    assert crop.to_picture(crop.to_cells(points_px)) == pytest.approx(points_px)


@pytest.fixture
def problem():
    inputs = np.random.default_rng(0).uniform(-1, 1, (30, 3))
    return perceptron.Problem(inputs, np.column_stack([np.sin(2 * inputs[:, 0]), inputs[:, 1] * inputs[:, 2]]))


def test_gradient_and_gram_match_a_jacobian_by_finite_differences(problem):
    weights = np.random.default_rng(1).normal(0, 0.5, 4 * 20 + 21 * 2)
    hidden, outputs = perceptron.forward(weights, problem.inputs)
    nudged = [perceptron.forward(weights + nudge, problem.inputs)[1] for nudge in 1e-6 * np.eye(len(weights))]
    jacobian = ((nudged - outputs) / 1e-6).reshape(len(weights), -1).T
    assert problem.gradient(weights) == pytest.approx(jacobian.T @ (outputs - problem.wanted).ravel(), abs=1e-3)
    assert problem.gram(weights, hidden) == pytest.approx(jacobian @ jacobian.T, abs=1e-3)


@pytest.mark.parametrize("trainer", ["lm", "scg"])
def test_each_trainer_only_goes_downhill_and_fits_a_curve(problem, trainer):
    rng = np.random.default_rng(1)
    weights = rng.normal(0, 0.5, 4 * 20 + 21 * 2)
    if trainer == "lm":
        steps = islice(perceptron.levenberg_marquardt(problem, weights, rng), 40)
    else:
        steps = islice(perceptron.scaled_conjugate_gradient(problem, weights), 600)
    errors = [problem.error(step) for step in steps]
    assert errors == sorted(errors, reverse=True) and errors[-1] < 0.01


def test_the_papers_network_is_625_20_4_on_an_80_15_5_split(examples, monkeypatch):
    monkeypatch.setattr(network, "TRAINING_CROPS", 120)
    finder, summary = train_finder("network", examples, "paper", "lm")
    assert finder.weights.shape == (1, 626 * 20 + 21 * 4)
    assert "on 48 pictures, with 9 to validate" in summary and "on 3 more" in summary
    misses = [np.abs(finder.answer(grey)[0][:2, 1] - eyes_px[:, 1]).mean() for grey, eyes_px in examples]
    assert np.median(misses) < 0.6 * np.std([eyes_px[0, 1] for _, eyes_px in examples])


def test_a_trained_finder_serves_other_people_and_does_not_guess(trained):
    _, finder = trained
    errors = [eye_error(finder.look(image).eyes_px, eyes_px) for image, eyes_px, _ in portraits((7, 8, 9), 4, seed=1)]
    assert np.mean(np.less(errors, 0.25)) >= 0.75
    for picture in (empty_room(), np.zeros((1, 1), np.uint8), np.zeros((3, 900), np.uint8)):
        assert finder.look(picture).reason


def test_a_saved_finder_answers_the_same(trained, examples):
    name, finder = trained
    with pytest.raises(InputError, match="is not trained; train it with"):
        load_finder(name)
    save_finder(finder)
    assert load_finder(name).look(examples[0].grey).to_json() == finder.look(examples[0].grey).to_json()


def test_a_damaged_newer_or_other_file_is_refused(trained, tmp_path):
    name, finder = trained
    path = save_finder(finder, tmp_path / "mine.finder")
    whole = path.read_bytes()
    header, weights = archive.unpack(whole)
    for content, cause in (
        (whole[:500], "damaged"),
        (archive.pack(header, {key: array[..., 1:] for key, array in weights.items()}), "damaged"),
        (archive.pack(header, {key: array * np.nan for key, array in weights.items()}), "impossible weight"),
        (archive.pack(header | {"version": 2}, weights), "newer"),
        (archive.pack(header | {"method": "other"}, weights), "holds a trained 'other'"),
    ):
        path.write_bytes(content)
        with pytest.raises(InputError, match=cause):
            load_finder(name, path)


def test_too_few_pictures_are_refused(examples):
    with pytest.raises(InputError, match="needs 10"):
        train_finder("network", examples[:9])

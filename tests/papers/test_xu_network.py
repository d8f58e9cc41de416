import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from gazefinder.errors import InputError
from gazefinder.models.xu.coding import Grid, gaussian_code, normalise
from gazefinder.models.xu.network import Network, transfer
from gazefinder.models.xu.training import FINE_TUNING, SEARCH, Phase, average_grid_deviation, run_epochs, train


def test_equation_1_saturates_five_percent_at_each_end():
    levels = np.array([[[20, 25, 30, 75, 120, 210, 220]]], np.uint8)
    assert normalise(levels)[0] == pytest.approx([-1, -1, -1, -0.5, 0, 1, 1])


@given(arrays(np.uint8, (1, 15, 40), elements=st.integers(0, 100)), st.integers(0, 50))
def test_inputs_stay_in_range_and_ignore_gain_and_level(image, level):
    inputs = normalise(image)
    assert inputs.shape == (1, 600) and np.abs(inputs).max() <= 1
    assert normalise(2 * image + np.uint8(level)) == pytest.approx(inputs, abs=1e-5)


def test_equation_2():
    assert gaussian_code([10], 50)[0, [10, 13, 49]] == pytest.approx([1, -1 + 2 * np.exp(-9 / 12), -1], abs=1e-6)


@given(st.integers(4, 200), st.integers(4, 200), st.floats(0, 1), st.floats(0, 1))
def test_decoding_undoes_coding_on_any_grid(columns, rows, x, y):
    grid, cells = Grid(columns, rows), np.array([[x * (columns - 1), y * (rows - 1)]])
    assert grid.decode(grid.encode(cells)) == pytest.approx(cells, abs=0.14)
    assert grid.to_cells(grid.to_fractions(cells)) == pytest.approx(cells)


def test_decoding_fits_the_whole_gaussian_and_not_the_highest_unit():
    outputs = 0.8 * (Grid().encode(np.array([[30, 12]])) + 1) - 1
    outputs[0, 5] = 1
    assert Grid().decode(outputs).tolist() == [[30, 12]]


def test_decoding_stays_in_the_used_area():
    grid = Grid(area=(10, 0, 40, 30))
    assert grid.decode(grid.encode(np.array([[8, 32]]))).tolist() == [[10, 29]]
    assert grid.used_fractions == (0.2, 0, 1, 0.75)


@pytest.mark.parametrize("fields", [(3, 40), (50, 201), (50, 40, (20, 0, 40, 30)), (50, 40, (0, 0, 1, 30))])
def test_an_impossible_grid_is_refused(fields):
    with pytest.raises(InputError, match="grid"):
        Grid(*fields)


def test_the_network_has_the_papers_size_and_transfer_function():
    network = Network.random(50, 40, np.random.default_rng(0))
    assert sum(weights.size for weights in network) == 10_426
    assert max(np.abs(weights).max() for weights in network) == pytest.approx(0.1, abs=1e-3)
    x = np.linspace(-8, 8, 33)
    assert transfer(x) == pytest.approx((1 - np.exp(-x)) / (1 + np.exp(-x)))


def test_each_hidden_group_feeds_one_axis():
    rng = np.random.default_rng(0)
    network, inputs = Network.random(50, 40, rng), rng.uniform(-1, 1, (1, 600))
    before = network.outputs(inputs)
    network.hidden[:, :8] += 0.1
    assert (network.outputs(inputs) != before)[0].tolist() == [True] * 50 + [False] * 40


def test_back_propagation_matches_finite_differences():
    rng = np.random.default_rng(0)
    network = Network(*(weights.astype(float) for weights in Network.random(50, 40, rng)))
    inputs, wanted = rng.uniform(-1, 1, (5, 600)), rng.uniform(-1, 1, (5, 90))
    error = np.sum((network.outputs(inputs) - wanted) ** 2) / 2
    for weights, gradient in zip(network, network.gradients(inputs, wanted, 0), strict=True):
        for place in ((0, 3), (-1, 12)):
            weights[place] += 1e-6
            slope = (np.sum((network.outputs(inputs) - wanted) ** 2) / 2 - error) / 1e-6
            weights[place] -= 1e-6
            assert gradient[place] == pytest.approx(slope, rel=1e-3, abs=1e-5)


def test_updates_use_rate_over_fan_in_momentum_and_the_derivative_offset():
    rng = np.random.default_rng(0)
    inputs, wanted = rng.uniform(-1, 1, (1, 600)), rng.uniform(-1, 1, (1, 90))
    network = Network(*(weights.astype(float) for weights in Network.random(50, 40, rng)))
    by_hand, steps = Network(*map(np.copy, network)), [0, 0, 0]
    for _ in run_epochs(network, inputs, wanted, Phase(0.002, 3000, 0, 2, 2), rng):
        for layer, (gradient, fan_in) in enumerate(
            zip(by_hand.gradients(inputs, wanted, 0.05), (601, 9, 9), strict=True)
        ):
            steps[layer] = 0.6 * steps[layer] - 0.002 / fan_in * 3000 * gradient
            by_hand[layer][:] += steps[layer]
    for weights, expected in zip(network, by_hand, strict=True):
        assert weights == pytest.approx(expected)


@pytest.mark.parametrize(("phase", "batch", "noise"), [(SEARCH, 20, 0.05), (FINE_TUNING, 3000, 0.03)])
def test_each_phase_has_its_batches_and_the_noise_of_equation_3(monkeypatch, phase, batch, noise):
    shown, rng = [], np.random.default_rng(0)
    monkeypatch.setattr(Network, "gradients", lambda _, inputs, *rest: shown.append(inputs) or [0, 0, 0])
    next(run_epochs(Network.random(50, 40, rng), np.full((7, 600), 0.5), np.zeros((7, 90)), phase, rng))
    assert {len(inputs) for inputs in shown} == {batch}
    assert (np.mean(shown), np.std(shown)) == pytest.approx((0.5, 0.5 * noise), rel=0.01)


def test_the_deviation_leaves_out_two_percent_as_wild_cards():
    estimates, cells = np.tile([3.0, 4.0], (100, 1)), np.zeros((100, 2))
    estimates[:2] = 40
    assert average_grid_deviation(estimates, cells) == 5
    estimates[2] = 40
    assert average_grid_deviation(estimates, cells) > 5.5


def test_training_learns_where_a_dark_spot_is():
    cells = np.random.default_rng(0).uniform(0, (49, 39), (900, 2))
    rows, columns = np.indices((15, 40))
    spots = [np.hypot(columns - 10 - 0.4 * x, rows - 4 - 0.17 * y) for x, y in cells]
    inputs = normalise((200 - 150 * np.exp(-np.square(spots) / 20)).astype(np.uint8))
    network = train(inputs[:800], cells[:800], Grid())
    assert average_grid_deviation(Grid().decode(network.outputs(inputs[800:])), cells[800:]) < 1.612

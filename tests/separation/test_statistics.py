from operator import attrgetter

import numpy as np
import pytest
from scipy import integrate, stats
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score

from auditor._utils.geometry import k_means, leading
from auditor.features.design import ONE, PAIR, Design
from auditor.separation.combining import combine
from auditor.separation.cuts import Cut, View
from auditor.separation.trials import run_trial
from auditor.separation.windows import Windows, binomial_score, choose_windows


@pytest.mark.parametrize(("middle", "side", "chance"), [(0, 12, 0.5), (7, 30, 0.4), (25, 20, 0.3)])
def test_the_score_is_the_mean_of_the_randomised_binomial_test(middle, side, chance):
    low, high = stats.binom.cdf([middle - 1, middle], middle + side, chance)
    expected = integrate.quad(lambda u: stats.norm.isf(low + u * (high - low)), 0, 1)[0]
    score = binomial_score(middle, np.array([side]), np.array([chance]))
    assert score[0] == pytest.approx(expected, abs=1e-4)


def test_depth_compares_densities_with_the_thinner_side():
    windows = Windows(np.array([0.0, 1, 1, 3, 3, 4]), 0)
    assert windows.depth(np.repeat([0.5, 2, 3.5, 9], [40, 20, 100, 7])) == 0.75


def test_one_trial_gives_the_p_value_whose_expected_shortfall_it_reaches():
    for p in (0.2, 0.05, 0.001):
        shortfall = stats.norm.pdf(stats.norm.isf(p)) / p
        assert combine([shortfall]) == pytest.approx(p, rel=0.02)


@pytest.mark.parametrize("shared", [0, 0.5, 1])
def test_the_combined_p_value_is_valid_however_the_trials_depend(shared):
    rng = np.random.default_rng(0)
    common, own = rng.normal(size=(1000, 1)), rng.normal(size=(1000, 6))
    p_values = np.array([combine(z) for z in np.sqrt(shared) * common + np.sqrt(1 - shared) * own])
    assert all((p_values <= level).mean() <= level for level in (0.01, 0.05, 0.1, 0.5))


def test_windows_are_placed_on_the_valley():
    rng = np.random.default_rng(0)
    scores = np.r_[rng.normal(-2, 1, 600), rng.normal(4, 1, 600)]
    (windows,) = choose_windows([scores], [0.0], [(-5, 7)], least=20)
    assert windows.valley == pytest.approx(1, abs=0.5)
    assert windows.depth(scores) > 0.85


def test_the_score_is_a_signed_distance_without_breaks():
    rng = np.random.default_rng(0)
    cut = Cut(View(np.eye(2)), rng.normal(size=(5, 2)), rng.normal(size=(4, 2)))
    points = rng.normal(size=(2000, 2))
    scores, nudged = cut.score(points), cut.score(points + np.array([0.01, 0]))
    assert np.abs(scores - nudged).max() <= 0.01 + 1e-9
    assert ((scores > 0) == (cut.squares(points).argmin(axis=0) >= 5)).all()
    straight = Cut(cut.view, np.array([[-1.0, 0]]), np.array([[3.0, 0]]))
    np.testing.assert_allclose(straight.score(points), points[:, 0] - 1, atol=1e-9)


def test_two_flags_are_jittered_as_one_and_three_are_not():
    flags = Design(np.arange(3), 0, np.full(3, 2.0), np.full(3, 0.5))
    assert flags.jitter(np.tril(np.ones((3, 3)))) == pytest.approx([ONE, 2 * PAIR, ONE])


def test_k_means_starts_from_the_divisions_that_scipy_cuts():
    points = np.random.default_rng(0).normal(size=(120, 3))
    tree = linkage(points, "ward")
    for count, labels in zip((2, 7), k_means(points, [2, 7], rounds=0), strict=True):
        start = fcluster(tree, count, "maxclust")
        centres = np.array([points[start == at].mean(axis=0) for at in np.unique(start)])
        expected = np.linalg.norm(points[:, None] - centres, axis=2).argmin(axis=1)
        assert adjusted_rand_score(expected, labels) == 1


def test_iterated_eigenvalues_match_the_exact_ones():
    loadings = np.random.default_rng(0).normal(size=(300, 3))
    matrix = loadings @ loadings.T + np.eye(300)
    np.testing.assert_allclose(leading(matrix, 3)[0], np.linalg.eigvalsh(matrix)[:-4:-1], rtol=1e-6)


def test_held_out_rows_cannot_affect_the_cut():
    rng = np.random.default_rng(0)
    design = Design(np.arange(3), 3, np.zeros(3, np.float32), np.zeros(3, np.float32))
    proposing, grouped = rng.normal(size=(2, 200, 3)).astype(np.float32)
    proposing[::7, 1] = np.nan
    grouped[::2] += 8
    one, other = (
        run_trial(proposing, held_out, design, 0.02, np.random.default_rng(1)).proposal
        for held_out in (grouped, np.full((50, 3), np.nan, np.float32))
    )
    for part in ("cut.view.axes", "cut.left", "cut.right", "windows.edges", "jitter"):
        np.testing.assert_array_equal(attrgetter(part)(one), attrgetter(part)(other))


def test_rows_that_borrow_their_score_are_not_counted():
    axes = np.array([[1], [0.3], [0]], np.float32)
    cut = Cut(View(axes), np.array([[-1.0]]), np.array([[1.0]]))
    rows = np.where(np.eye(4, 3), np.nan, 1)
    assert cut.decides(rows).tolist() == [False, True, True, True]


@pytest.mark.parametrize("shared", [0, 0.5])
def test_the_p_value_holds_for_one_who_stops_as_soon_as_it_is_low(shared):
    rng = np.random.default_rng(0)
    common, own = rng.normal(size=(400, 1)), rng.normal(size=(400, 12))
    trials = np.sqrt(shared) * common + np.sqrt(1 - shared) * own
    lowest = np.array([min(combine(z[:count]) for count in range(2, 13, 2)) for z in trials])
    assert all((lowest <= level).mean() <= level for level in (0.01, 0.05, 0.1))

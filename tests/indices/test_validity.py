import numpy as np
import pytest
from sklearn import metrics
from sklearn.datasets import make_blobs

from auditor.indices.validity import PAIRWISE_ROWS, ari, fmi, indices, nmi
from auditor.metrics.measure import Undefined

LINE = np.array([[0.0], [1.0], [3.0], [10.0], [12.0]])
LABELINGS = {
    "random": np.random.default_rng(0).integers(4, size=60),
    "with noise": np.random.default_rng(1).integers(-1, 3, size=60),
    "gaps in the numbers": np.arange(60) % 4 * 7,
    "one cluster": np.zeros(60, dtype=int),
    "all alone": np.arange(60),
}


@pytest.mark.parametrize("seed", range(4))
def test_indices_agree_with_scikit_learn(seed):
    points, labels = make_blobs(
        150, n_features=4, centers=2 + seed, cluster_std=4, random_state=seed
    )
    labels[0] = 9
    found = indices(points, labels)
    assert found["silhouette"] == pytest.approx(metrics.silhouette_score(points, labels), abs=1e-6)
    assert found["calinski_harabasz"] == pytest.approx(
        metrics.calinski_harabasz_score(points, labels)
    )
    assert found["davies_bouldin"] == pytest.approx(metrics.davies_bouldin_score(points, labels))
    assert {type(value) for value in found.values()} == {float}


def test_dunn_by_hand():
    assert indices(LINE, np.array([0, 0, 0, 1, 1]))["dunn"] == pytest.approx(7 / 3)
    assert indices(LINE, np.array([0, 0, 1, 1, 2]))["dunn"] == pytest.approx(2 / 7)


def test_noise_names_and_units_change_no_index():
    points, labels = make_blobs(100, random_state=0)
    expected = pytest.approx(indices(points[10:], labels[10:]), rel=1e-5)
    assert indices(points * 1e-6, np.where(np.arange(100) < 10, -1, 8 - 3 * labels)) == expected


def test_pairwise_indices_read_the_leading_rows_and_the_others_all():
    points, labels = make_blobs(PAIRWISE_ROWS + 200, random_state=0)
    found = indices(points, labels)
    leading = metrics.silhouette_score(points[:PAIRWISE_ROWS], labels[:PAIRWISE_ROWS])
    assert found["silhouette"] == pytest.approx(leading, abs=1e-6)
    assert found["davies_bouldin"] == pytest.approx(metrics.davies_bouldin_score(points, labels))


@pytest.mark.parametrize(
    ("labels", "reason"),
    [
        ([0, 0, 0, 0, 0], "there are fewer than two clusters"),
        ([-1, -1, -1, -1, -1], "there are fewer than two clusters"),
        ([0, 1, 2, -1, -1], "every cluster is a single row"),
    ],
)
def test_degenerate_partitions_have_no_indices(labels, reason):
    assert set(indices(LINE, np.array(labels)).values()) == {Undefined(reason)}


def test_clusters_without_spread():
    found = indices(np.repeat([[0.1], [0.7]], 3, axis=0), np.repeat([0, 1], 3))
    no_spread = Undefined("the rows of every cluster are identical")
    assert (found["calinski_harabasz"], found["dunn"]) == (no_spread, no_spread)
    assert (found["silhouette"], found["davies_bouldin"]) == pytest.approx((1, 0))


def test_davies_bouldin_is_undefined_where_centres_coincide():
    found = indices(np.array([[-1.0], [1], [-5], [5]]), np.array([0, 0, 1, 1]))
    assert found["davies_bouldin"] == Undefined("two clusters have the same centre")


@pytest.mark.parametrize("first", LABELINGS)
@pytest.mark.parametrize("second", LABELINGS)
def test_agreement_agrees_with_scikit_learn(first, second):
    pair = LABELINGS[first], LABELINGS[second]
    assert nmi(*pair) == pytest.approx(metrics.normalized_mutual_info_score(*pair), abs=1e-12)
    assert fmi(*pair) == pytest.approx(metrics.fowlkes_mallows_score(*pair))
    assert ari(*pair) == pytest.approx(metrics.adjusted_rand_score(*pair))

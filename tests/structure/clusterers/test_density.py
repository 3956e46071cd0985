import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score

from auditor.structure.clusterers import run_clusterers
from auditor.structure.graph import build_graph


def run(points, name, smallest_segment=0.02):
    graph = build_graph(points)
    return run_clusterers(points, graph, seed=0, smallest_segment=smallest_segment, names=[name])[0]


@pytest.mark.parametrize("seed", range(4))
def test_dbscan_agrees_with_scikit_learn_at_its_eps(seed):
    points, _ = make_blobs(400, centers=5, random_state=seed)
    partition = run(points, "dbscan")
    eps, min_samples = partition.parameters["eps"], partition.parameters["min_samples"]
    # eps can be a row's own k-distance, which must not fall outside by rounding.
    expected = DBSCAN(eps + 1e-9, min_samples=min_samples).fit(build_graph(points).directions)
    assert adjusted_rand_score(expected.labels_, partition.labels) > 0.98


def test_k_distance_curve_by_brute_force():
    points, _ = make_blobs(80, random_state=0)
    partition, directions = run(points, "dbscan"), build_graph(points).directions
    reach = np.sort(cdist(directions, directions))[:, partition.parameters["min_samples"] - 1]
    assert partition.curves["k_distance"]["distance"] == pytest.approx(np.sort(reach))
    assert partition.parameters["knee"] >= np.median(reach)


@pytest.mark.parametrize("name", ["dbscan", "hdbscan"])
def test_curved_groups_are_followed(name):
    points, planted = make_moons(500, noise=0.06, random_state=0)
    assert adjusted_rand_score(planted, run(points, name).labels) > 0.95


@pytest.mark.parametrize("name", ["dbscan", "hdbscan"])
def test_one_tight_group_does_not_hide_looser_ones(name):
    points, planted = make_blobs(
        240, centers=10 * np.eye(6), cluster_std=[0.05] + [1] * 5, random_state=0
    )
    assert adjusted_rand_score(planted, run(points, name).labels) > 0.95


@pytest.mark.parametrize("name", ["dbscan", "hdbscan"])
def test_a_group_below_the_smallest_segment_is_noise(name):
    points, planted = make_blobs([190, 190, 20], centers=[[0, 0], [15, 0], [7, 40]], random_state=0)
    assert set(run(points, name, 0.02).labels[planted == 2]) - {-1} == {2}
    assert set(run(points, name, 0.10).labels[planted == 2]) == {-1}

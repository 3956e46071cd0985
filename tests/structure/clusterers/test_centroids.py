from itertools import islice

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from auditor._utils.elbow import elbow
from auditor._utils.geometry import lloyd, nearest
from auditor.structure.clusterers import centroids, genetic, run_clusterers
from auditor.structure.clusterers.kmeans import grow
from auditor.structure.clusterers.som import train_map
from auditor.structure.graph import build_graph


def run(points, name):
    return run_clusterers(points, build_graph(points), seed=0, smallest_segment=0.02, names=[name])[
        0
    ]


def test_elbow_is_the_point_farthest_from_the_chord():
    # The chord runs 100, 76, 52, 28, 4, so the points lie 0, 36, 42, 22 and 0 below it.
    assert elbow(np.array([100.0, 40, 10, 6, 4])) == 2


def test_lloyd_agrees_with_scikit_learn_from_the_same_start():
    points, _ = make_blobs(300, centers=4, cluster_std=3, random_state=0)
    expected = KMeans(5, init=points[:5], tol=0).fit(points)
    centres, labels = lloyd(points, points[:5])
    assert centres == pytest.approx(expected.cluster_centers_)
    assert labels.tolist() == expected.labels_.tolist()


def test_sse_is_close_to_that_of_scikit_learn_with_restarts():
    points, _ = make_blobs(300, n_features=4, centers=6, cluster_std=2, random_state=1)
    errors = [sse for *_, sse in islice(grow(points, np.random.default_rng(0)), 8)]
    expected = [KMeans(k, n_init=5, random_state=0).fit(points).inertia_ for k in range(1, 9)]
    assert errors == pytest.approx(expected, rel=0.08)


@pytest.mark.parametrize("groups", [2, 5, 12, 30])
def test_kmeans_chooses_the_planted_k(groups):
    points, planted = make_blobs(900, n_features=10, centers=groups, random_state=groups)
    partition = run(points, "kmeans")
    curve = partition.curves["against_k"]
    assert partition.parameters["k"] == groups
    assert adjusted_rand_score(planted, partition.labels) > 0.99
    assert list(curve) == ["k", "sse", "silhouette", "calinski_harabasz", "davies_bouldin"]
    assert curve["silhouette"][0] is None
    assert list(curve["sse"]) == sorted(curve["sse"], reverse=True)


def test_fitness_by_hand():
    points = np.array([[0.0], [2.0], [10.0], [12.0]])
    population = np.array([[[1.0], [11.0]], [[1.0], [99.0]]])
    # Linkage is (10 + 12 + 8 + 10) / 4 and SSE is 4. The second set leaves a cluster empty.
    assert genetic.fitness(points, cdist(points, points), population) == pytest.approx([2, 0])


def test_fitter_individuals_mutate_less():
    scores = np.array([0.0, 1, 4, 7, 8])
    rates = genetic.mutation_rates(scores, genetic.AP_GKAS)
    assert rates == pytest.approx([0.01, 0.01, 0.01, 0.00325, 0.001])
    assert genetic.mutation_rates(scores, genetic.GKA) == pytest.approx([0.01] * 5)


@pytest.mark.parametrize("variant", [genetic.AP_GKAS, genetic.GKA, genetic.SOM_GKA])
def test_evolution_never_loses_its_best_and_reaches_the_planted_groups(variant):
    points, planted = make_blobs(120, centers=10 * np.eye(4), random_state=0)
    distances = cdist(points, points)
    result = genetic.evolve(points, distances, 4, np.random.default_rng(0), variant)
    assert len(result.history) == 101
    assert list(result.history) == sorted(result.history)
    final = genetic.fitness(points, distances, result.centres[None])
    assert final == pytest.approx([result.history[-1]])
    assert adjusted_rand_score(planted, nearest(points, result.centres)) == 1


def test_evolution_stops_when_its_patience_runs_out():
    points, _ = make_blobs(60, random_state=0)
    generator = np.random.default_rng(0)
    history = genetic.evolve(points, cdist(points, points), 3, generator, patience=4).history
    assert history[-6] < history[-5] == history[-1]


def test_affinity_propagation_bounds_k(monkeypatch):
    points, _ = make_blobs(120, centers=10 * np.eye(6), random_state=0)
    assert run(points, "ap_gkas").parameters["largest_k"] == 6
    monkeypatch.setattr(centroids, "count_exemplars", lambda points, seed: 4)
    assert run(points, "ap_gkas").parameters["k"] <= 4


def test_map_keeps_neighbouring_units_together():
    points = np.random.default_rng(0).random((500, 2))
    grid = train_map(points, 16, np.random.default_rng(0)).reshape(4, 4, 2)
    steps = [np.linalg.norm(np.diff(grid, axis=axis), axis=2).mean() for axis in (0, 1)]
    # Two random places in a unit square are 0.52 apart on average; an even grid has 0.25.
    assert max(steps) < 0.32


def test_units_that_never_win_are_reported():
    points, _ = make_blobs(600, n_features=10, centers=25, random_state=0)
    partition = run(points, "som")
    assert partition.parameters["dead_units"] == 25 - len(set(partition.labels)) > 0

import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from auditor.structure.clusterers import run_clusterers
from auditor.structure.graph import build_graph


@pytest.mark.parametrize("seed", range(3))
def test_greedy_modularity_on_a_full_graph_agrees_with_igraph(seed):
    points, _ = make_blobs(200, n_features=6, centers=4, cluster_std=4, random_state=seed)
    graph = build_graph(points - points.mean(axis=0), cutoff=0.6, full=True)
    (ours,) = run_clusterers(
        points, graph, seed=0, smallest_segment=0.02, names=["greedy_modularity"]
    )
    theirs = graph.network.community_fastgreedy().as_clustering()
    assert ours.parameters["modularity"] == pytest.approx(theirs.modularity, abs=0.005)
    assert adjusted_rand_score(np.array(theirs.membership), ours.labels) > 0.9


def test_label_propagation_leaves_no_stragglers_in_a_complete_graph():
    points = np.random.default_rng(0).normal(size=(700, 5))
    graph = build_graph(points, cutoff=0, full=True)
    (found,) = run_clusterers(
        points, graph, seed=0, smallest_segment=0.02, names=["label_propagation"]
    )
    assert not found.labels.any()

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components
from sklearn.metrics.pairwise import cosine_similarity

from auditor.config.settings import Settings
from auditor.structure.comparison import compare
from auditor.structure.graph import build_graph, summarise
from auditor.structure.recipes.cutoffs import cluster_at_cutoffs

POINTS = np.random.default_rng(0).normal(size=(120, 5))
either_graph = pytest.mark.parametrize("full", [False, True])


def at(*cutoffs, full):
    names = ["louvain", "kmeans", "dbscan"]
    return cluster_at_cutoffs(POINTS, Settings(cutoffs=cutoffs), 0, names, full=full)


@either_graph
@pytest.mark.parametrize("cutoffs", [(), (0.6,), (0.6, 0.6)])
def test_one_cutoff_leaves_the_names_plain(cutoffs, full):
    graph, found = at(*cutoffs, full=full)
    assert [partition.name for partition in found] == ["kmeans", "dbscan", "louvain"]
    assert graph.cutoff == max(cutoffs, default=graph.highest_connected_cutoff)


@either_graph
def test_graph_methods_run_at_each_connected_cutoff(full):
    graph, found = at(0.7, 0.9999, 0.3, full=full)
    assert [each.name for each in found] == ["kmeans", "dbscan", "louvain_0.3", "louvain_0.7"]
    assert graph.cutoff == 0.7
    summary = summarise(POINTS, graph, [each.labels for each in found])
    assert summary.skipped_cutoffs == (0.9999,)
    connected = {point.cutoff: point.connected for point in summary.curve}
    assert [connected[cutoff] for cutoff in (0.3, 0.7, 0.9999)] == [True, True, False]


def test_each_partition_is_scored_on_the_graph_at_its_own_cutoff():
    similarity = (cosine_similarity(POINTS) + 1) / 2 - np.eye(len(POINTS))
    graph, found = at(0.3, 0.7, 0.95, full=True)
    assert connected_components(similarity >= 0.95)[0] > 1
    scored = compare(POINTS, graph, found).clusterers[2:]
    for cutoff, each in zip((0.3, 0.7), scored, strict=True):
        linked, labels = similarity >= cutoff, each.partition.labels
        degrees = linked.sum(axis=1)
        surplus = linked - np.outer(degrees, degrees) / degrees.sum()
        expected = surplus[labels[:, None] == labels].sum() / degrees.sum()
        assert each.indices["modularity"] == pytest.approx(expected)


@either_graph
def test_without_a_connected_cutoff_the_reason_names_one_that_works(full):
    graph, found = at(0.9999, 1.0, full=full)
    assert [partition.name for partition in found] == ["kmeans", "dbscan"]
    reason = compare(POINTS, graph, found).measures["graph.modularity"].reason
    assert "disconnected at cut-off 0.9999" in reason
    advised = float(reason.split()[-1])
    assert build_graph(POINTS, cutoff=advised, full=full).network.is_connected()
    assert not build_graph(POINTS, cutoff=advised + 1e-4, full=full).network.is_connected()

import tracemalloc

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components
from sklearn.metrics.pairwise import cosine_similarity

from auditor.metrics.measure import Undefined
from auditor.structure.graph import build_graph, similarity
from auditor.structure.graph.building import NEIGHBOURS


def cloud(seed, rows=40, dimensions=3):
    return np.random.default_rng(seed).normal(size=(rows, dimensions))


def dense_similarities(points, full):
    if not full:
        points = points - points.mean(axis=0)
        lift = similarity.LIFT * np.sqrt(points.var(axis=0).sum())
        points = np.column_stack([points, np.full(len(points), lift)])
    return (cosine_similarity(points) + 1) / 2


def pairs_of(graph):
    return set(map(tuple, graph.links.pairs.tolist()))


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(similarity, "BLOCK_CELLS", 300)


@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize("shape", ["cloud", "far groups", "rounded", "outlier"])
@pytest.mark.parametrize("seed", range(3))
def test_cutoff_is_the_highest_connected_one_by_brute_force(seed, shape, full):
    points = cloud(seed)
    if shape == "far groups":
        points[::2] += 20
    elif shape == "rounded":
        points = points.round()
    elif shape == "outlier":
        points[7] *= 100
    dense = dense_similarities(points, full)
    expected = next(
        value for value in np.unique(dense)[::-1] if connected_components(dense >= value)[0] == 1
    )
    graph = build_graph(points, full=full)
    assert graph.cutoff == pytest.approx(expected, abs=1e-12)
    assert graph.connected
    assert graph.network.is_connected()
    higher = build_graph(points, cutoff=graph.cutoff + 1e-9, full=full)
    assert not higher.connected
    assert not higher.network.is_connected()


@pytest.mark.parametrize("cutoff", [0.25, 0.5, 0.75])
def test_full_graph_has_every_edge_at_the_cutoff(cutoff, small_blocks):
    points = cloud(0)
    expected = np.argwhere(np.triu(dense_similarities(points, True) >= cutoff, 1))
    graph = build_graph(points, cutoff=cutoff, full=True)
    assert pairs_of(graph) == set(map(tuple, expected.tolist()))
    assert graph.edges == len(expected)


def test_each_row_keeps_its_strongest_edges_and_the_tree_bridges_the_gap(small_blocks):
    points = cloud(1, rows=60)
    points[:30] += 30
    dense = dense_similarities(points, False)
    np.fill_diagonal(dense, 0)
    strongest = {
        (min(row, other), max(row, other))
        for row in range(60)
        for other in np.argsort(-dense[row])[:NEIGHBOURS].tolist()
    }
    low, high = np.unravel_index(dense[:30, 30:].argmax(), (30, 30))
    assert pairs_of(build_graph(points)) == strongest | {(low, high + 30)}


def test_lift_parts_groups_on_one_ray():
    points = np.repeat([[1.0], [5.0]], 30, axis=0) + 0.1 * cloud(0, 60, 1)
    sides = np.repeat([0, 1], 30)
    assert build_graph(points).modularity(sides) > 0.45
    assert build_graph(points, full=True).modularity(sides) < 0.01


def test_modularity_agrees_with_igraph_and_leaves_noise_rows_alone():
    graph = build_graph(cloud(2))
    labels = np.arange(40) % 3
    assert graph.modularity(labels) == pytest.approx(graph.network.modularity(labels))
    noisy, alone = labels.copy(), labels.copy()
    noisy[:5], alone[:5] = -1, range(3, 8)
    assert graph.modularity(noisy) == pytest.approx(graph.network.modularity(alone))


def test_modularity_without_edges_is_undefined():
    graph = build_graph(cloud(0), cutoff=1.0)
    assert graph.modularity(np.zeros(40, dtype=int)) == Undefined(
        "the graph has no edges at this cut-off"
    )


def test_memory_is_far_below_a_square_matrix():
    points = cloud(0, rows=4000)
    tracemalloc.start()
    edges = build_graph(points).edges
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert edges <= (NEIGHBOURS + 1) * 4000
    assert peak < 4000**2 / 2

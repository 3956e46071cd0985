import json
from dataclasses import asdict

import numpy as np
import pytest

from auditor.structure.graph import build_graph, summarise


def cloud(rows=150):
    return np.random.default_rng(3).normal(size=(rows, 4))


@pytest.mark.parametrize("full", [False, True])
def test_curve_counts_the_edges_of_the_graph_at_each_cutoff(full):
    points = cloud()
    summary = summarise(points, build_graph(points, full=full), [(points[:, 0] > 0).astype(int)])
    assert summary.cutoff in [point.cutoff for point in summary.curve]
    for point in summary.curve:
        graph = build_graph(points, cutoff=point.cutoff, full=full)
        assert (point.edges, point.connected) == (graph.edges, graph.network.is_connected())
    assert summary.curve[0].modularity < summary.curve[-1].modularity


def test_summary_is_plain_data():
    points = cloud()
    first = summarise(points, build_graph(points), [np.arange(150) % 2])
    assert json.loads(json.dumps(asdict(first), allow_nan=False))["edges"] == first.edges
    assert sum(first.similarity_counts) == 150 * 149 / 2
    assert len(first.similarity_bins) == len(first.similarity_counts) + 1


@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize("rows", [2, 30])
def test_identical_rows_have_no_modularity(rows, full):
    points = np.ones((rows, 2))
    summary = summarise(points, build_graph(points, full=full), [np.zeros(rows, int)])
    assert summary.cutoff == pytest.approx(1)
    assert [point.modularity for point in summary.curve if point.modularity] == []

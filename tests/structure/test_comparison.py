import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.datasets import make_blobs

from auditor.indices.labels import external
from auditor.metrics.measure import Undefined
from auditor.structure.comparison import compare
from auditor.structure.graph import build_graph
from auditor.structure.records import Partition

POINTS, PLANTED = make_blobs(90, random_state=0)
GRAPH = build_graph(POINTS)
PARTITIONS = [
    Partition("planted", "centroid", PLANTED),
    Partition("two and noise", "density", PLANTED - 1),
    Partition("low", "graph", np.arange(90) % 2, {"cutoff": 0.25, "modularity": 0.1}),
    Partition("high", "graph", PLANTED // 2, {"cutoff": 0.75, "modularity": 0.2}),
]


def test_each_clusterer_gets_its_sizes_noise_and_indices():
    planted, noisy, *_ = compare(POINTS, GRAPH, PARTITIONS).clusterers
    assert (planted.sizes, planted.noise) == ((30, 30, 30), 0)
    assert (noisy.sizes, noisy.noise) == ((30, 30), 30)
    assert planted.indices["silhouette"] == pytest.approx(metrics.silhouette_score(POINTS, PLANTED))
    assert planted.indices["modularity"] == pytest.approx(GRAPH.network.modularity(PLANTED))


def test_modularity_is_the_best_graph_methods_on_its_own_graph():
    comparison = compare(POINTS, GRAPH, PARTITIONS)
    assert comparison.measures["graph.modularity"] == 0.2
    assert comparison.clusterers[2].indices["modularity"] == 0.1


@pytest.mark.parametrize(
    ("name", "index"),
    [("nmi", metrics.normalized_mutual_info_score), ("fmi", metrics.fowlkes_mallows_score)],
)
def test_matrices_and_their_medians(name, index):
    comparison = compare(POINTS, GRAPH, PARTITIONS)
    expected = np.array([[index(a.labels, b.labels) for a in PARTITIONS] for b in PARTITIONS])
    assert np.array(getattr(comparison, name)) == pytest.approx(expected)
    between = np.median(expected[np.triu_indices(4, 1)])
    assert comparison.measures[f"agreement.raw_{name}"] == pytest.approx(between)


def test_one_partition_has_no_agreement_and_no_graph_modularity():
    measures = compare(POINTS, GRAPH, PARTITIONS[:1]).measures
    assert {type(value) for value in measures.values()} == {Undefined}


@pytest.mark.parametrize("dtype", ["category", "str"])
def test_external_validation_leaves_out_blank_labels(dtype):
    labels = pd.Series(["b", "b", "a", "a", None, "a"], index=[9, 8, 7, 6, 5, 4], dtype=dtype)
    result = external(np.array([0, 0, 0, 1, 1, 1]), labels)
    known = [0, 0, 0, 1, 1], list("bbaaa")
    assert result.measures == pytest.approx(
        {
            "labels.ari": metrics.adjusted_rand_score(*known),
            "labels.nmi": metrics.normalized_mutual_info_score(*known),
            "labels.fmi": metrics.fowlkes_mallows_score(*known),
        }
    )
    assert (result.segments, result.levels) == ((0, 1), ("a", "b"))
    assert (result.counts, result.unlabelled) == (((1, 2), (2, 0)), 1)


def test_numbered_classes_keep_their_names():
    assert external(np.array([0, 1, 1]), pd.Series([10.0, 2.0, 2.5])).levels == ("2", "2.5", "10")


@pytest.mark.parametrize("labels", [[None, None], ["a", "a"]])
def test_labels_that_do_not_vary_validate_nothing(labels):
    assert set(external(np.array([0, 0]), pd.Series(labels)).measures.values()) == {
        Undefined("the labels have fewer than two different values")
    }

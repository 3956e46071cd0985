"""What every registered clusterer must do."""

import json
import pickle
import random

import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from auditor.errors import InputError
from auditor.structure.clusterers import CLUSTERERS, run_clusterers
from auditor.structure.graph import build_graph

every_clusterer = pytest.mark.parametrize("name", CLUSTERERS)
NOISE = np.random.default_rng(0).normal(size=(120, 3))
AWKWARD = {
    "two rows": NOISE[:2],
    "three rows in one dimension": NOISE[:3, :1],
    "two equal rows": np.zeros((2, 1)),
    "all rows equal": np.full((50, 2), 0.1),
    "equidistant rows": np.eye(6),
    "more dimensions than rows": NOISE.reshape(9, 40),
    "four distinct rows": (NOISE[:, :2] > 0).astype(float),
    "one row differs": np.vstack([np.zeros((299, 2)), [[1, 1]]]),
    "single precision": NOISE.astype(np.float32),
}


def run(points, names=None, seed=0, **graph_options):
    graph = build_graph(points, **graph_options)
    return run_clusterers(points, graph, seed=seed, smallest_segment=0.02, names=names)


@every_clusterer
@pytest.mark.parametrize("seed", range(3))
def test_planted_groups_are_found(name, seed):
    points, planted = make_blobs(90, centers=12 * np.eye(3, 8), random_state=seed)
    (partition,) = run(points, [name], seed)
    assert adjusted_rand_score(planted, partition.labels) > 0.9


@every_clusterer
def test_same_seed_gives_same_labels_alone_or_among_the_others(name):
    (alone,) = run(NOISE, [name], seed=7)
    among = {partition.name: partition for partition in run(NOISE, seed=7)}[name]
    assert alone.labels.tolist() == among.labels.tolist()
    assert alone.parameters == among.parameters


@pytest.mark.parametrize("options", [{}, {"full": True}, {"cutoff": 1.0}], ids=str)
@pytest.mark.parametrize("shape", AWKWARD)
def test_awkward_points_give_well_formed_partitions(shape, options):
    for partition in run(AWKWARD[shape], **options):
        labels = partition.labels
        sizes = np.bincount(labels[labels >= 0]).tolist()
        assert len(labels) == len(AWKWARD[shape])
        assert labels.min() >= (-1 if partition.family == "density" else 0)
        assert sizes == sorted(sizes, reverse=True)
        assert 0 not in sizes
        assert all(type(value) in (int, float) for value in partition.parameters.values())
        json.dumps([partition.parameters, partition.curves], allow_nan=False)
        for curve in partition.curves.values():
            assert len({len(column) for column in curve.values()}) == 1


@every_clusterer
def test_copies_of_a_row_stay_together(name):
    which = np.random.default_rng(0).integers(4, size=400)
    (partition,) = run(NOISE[which], [name])
    assert all(len(set(partition.labels[which == row])) == 1 for row in range(4))


def test_global_generators_and_the_points_are_left_alone():
    def state():
        return pickle.dumps((random.getstate(), np.random.get_state(), NOISE))  # noqa: NPY002

    before = state()
    run(NOISE, seed=2**40)
    assert state() == before


def test_kmeans_leads_its_family_and_graph_methods_carry_their_modularity():
    graph = build_graph(NOISE)
    partitions = run(NOISE)
    assert next(p.name for p in partitions if p.family == "centroid") == "kmeans"
    for partition in (p for p in partitions if p.family == "graph"):
        modularity = pytest.approx(graph.network.modularity(partition.labels))
        assert partition.parameters == {"cutoff": graph.cutoff, "modularity": modularity}


def test_unknown_name_is_refused():
    with pytest.raises(InputError, match=r"Unknown clusterer 'kmean'\. Choose from: kmeans, "):
        run(NOISE, ["kmean"])

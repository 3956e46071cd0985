"""The clusterers by name. A new one is a function from a Task to a Found, and a line here."""

from collections.abc import Callable, Sequence

import numpy as np

from auditor._utils.arrays import Floats, Ints
from auditor.errors import InputError
from auditor.metrics import Undefined
from auditor.structure.clusterers import centroids, communities, density
from auditor.structure.clusterers.task import Found, Task
from auditor.structure.graph import Graph
from auditor.structure.records import Family, Partition

CLUSTERERS: dict[str, tuple[Family, Callable[[Task], Found]]] = {
    "kmeans": ("centroid", centroids.kmeans),
    "ap_gkas": ("centroid", centroids.ap_gkas),
    "som": ("centroid", centroids.som),
    "dbscan": ("density", density.dbscan),
    "hdbscan": ("density", density.hdbscan),
    "louvain": ("graph", communities.louvain),
    "leiden": ("graph", communities.leiden),
    "greedy_modularity": ("graph", communities.greedy_modularity),
    "label_propagation": ("graph", communities.label_propagation),
}


def run_clusterers(
    points: Floats,
    graph: Graph,
    *,
    seed: int,
    smallest_segment: float,
    names: Sequence[str] | None = None,
) -> tuple[Partition, ...]:
    """Run the named clusterers, or all, on two or more rows in random order."""
    if unknown := [name for name in names or () if name not in CLUSTERERS]:
        raise InputError(f"Unknown clusterer {unknown[0]!r}. Choose from: {', '.join(CLUSTERERS)}.")
    task = Task(np.asarray(points, dtype=np.float64), graph, seed, smallest_segment)
    # Copies tie in every search for neighbours, and processors break ties differently. So each
    # copy takes the label of the first.
    _, firsts, copy_of = np.unique(task.points, axis=0, return_index=True, return_inverse=True)
    partitions = []
    for name in CLUSTERERS if names is None else names:
        family, clusterer = CLUSTERERS[name]
        labels, parameters, curves = clusterer(task)
        labels = _by_falling_size(labels[firsts[copy_of]])
        if family == "graph":
            parameters = {"cutoff": graph.cutoff, **_modularity(graph, labels)}
        partitions.append(Partition(name, family, labels, parameters, curves))
    return tuple(partitions)


def _modularity(graph: Graph, labels: Ints) -> dict[str, float]:
    modularity = graph.modularity(labels)
    return {} if isinstance(modularity, Undefined) else {"modularity": modularity}


def _by_falling_size(labels: Ints) -> Ints:
    order = np.argsort(-np.bincount(labels[labels >= 0]), kind="stable")
    return np.append(np.argsort(order), -1)[labels]

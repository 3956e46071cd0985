"""Sets the clusterers' partitions beside each other."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import median

import numpy as np

from auditor._utils.arrays import Floats, Ints
from auditor.indices import Scorer, fmi, nmi
from auditor.metrics import Measure, Undefined
from auditor.structure.graph import Graph
from auditor.structure.records import Partition

Matrix = tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class ScoredPartition:
    partition: Partition
    #: The rows in each cluster, by label.
    sizes: tuple[int, ...]
    noise: int
    #: silhouette, calinski_harabasz, davies_bouldin, dunn and modularity.
    indices: Mapping[str, Measure]


@dataclass(frozen=True)
class Comparison:
    clusterers: tuple[ScoredPartition, ...]
    #: Agreement between the clusterers, in their order.
    nmi: Matrix
    fmi: Matrix
    measures: Mapping[str, Measure]


def compare(points: Floats, graph: Graph, partitions: Sequence[Partition]) -> Comparison:
    scorer = Scorer(points)
    scored = tuple(_score(partition, scorer, graph) for partition in partitions)
    nmi_matrix, fmi_matrix = _agreement(partitions, nmi), _agreement(partitions, fmi)
    modularity = best_modularity(partitions)
    voters = [at for at, partition in enumerate(partitions) if _votes(partition, graph)]
    measures: dict[str, Measure] = {
        "graph.modularity": _without_modularity(graph) if modularity is None else modularity,
        "agreement.raw_nmi": _median_between(nmi_matrix, voters),
        "agreement.raw_fmi": _median_between(fmi_matrix, voters),
    }
    return Comparison(scored, nmi_matrix, fmi_matrix, measures)


def best_modularity(partitions: Sequence[Partition]) -> float | None:
    """The highest that a graph method reached, if any ran."""
    reached = (p.parameters["modularity"] for p in partitions if "modularity" in p.parameters)
    return max(reached, default=None)


def _without_modularity(graph: Graph) -> Undefined:
    if graph.connected:
        return Undefined("no graph method ran")
    # Rounded down, so that the figure works when it is given as the cut-off.
    highest = math.floor(graph.highest_connected_cutoff * 1e4) / 1e4
    return Undefined(
        f"the graph is disconnected at cut-off {graph.cutoff} and above; "
        f"it is connected up to {highest}"
    )


def _score(partition: Partition, scorer: Scorer, graph: Graph) -> ScoredPartition:
    labels = partition.labels
    # A graph method is judged on the graph it ran on, which may have had another cut-off.
    modularity = partition.parameters.get("modularity", graph.modularity(labels))
    return ScoredPartition(
        partition,
        sizes=tuple(np.bincount(labels[labels >= 0]).tolist()),
        noise=int((labels < 0).sum()),
        indices={**scorer.indices(labels), "modularity": modularity},
    )


def _agreement(partitions: Sequence[Partition], index: Callable[[Ints, Ints], float]) -> Matrix:
    matrix = np.eye(len(partitions))
    for i, j in combinations(range(len(partitions)), 2):
        matrix[i, j] = matrix[j, i] = index(partitions[i].labels, partitions[j].labels)
    return tuple(map(tuple, matrix.tolist()))


def _votes(partition: Partition, graph: Graph) -> bool:
    """Each method counts once, however many cut-offs there are, and only if it divides the rows.

    Against a single cluster NMI is 0 or 1, and FMI about 0.7, whatever the other method found.
    """
    others = set(graph.asked_cutoffs) - {graph.cutoff}
    return partition.parameters.get("cutoff") not in others and bool(partition.labels.max() > 0)


def _median_between(matrix: Matrix, voters: Sequence[int]) -> Measure:
    values = [matrix[i][j] for i, j in combinations(voters, 2)]
    return median(values) if values else Undefined("fewer than two clusterers divided the rows")

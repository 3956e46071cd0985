"""Sets the clusterers' partitions beside each other, and the segments beside known labels."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import median

import numpy as np
import pandas as pd

from auditor.arrays import Floats, Ints
from auditor.clusterers.records import Partition
from auditor.evidence.indices import Scorer, ari, contingency, fmi, nmi
from auditor.evidence.records import Measure, Undefined
from auditor.graph import Graph

Matrix = tuple[tuple[float, ...], ...]

EXTERNAL_INDICES = {"labels.ari": ari, "labels.nmi": nmi, "labels.fmi": fmi}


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
    #: Agreement between the clusterers, in their order, before any merging.
    nmi: Matrix
    fmi: Matrix
    measures: Mapping[str, Measure]


@dataclass(frozen=True)
class External:
    measures: Mapping[str, Measure]
    segments: tuple[int, ...]
    levels: tuple[str, ...]
    #: The contingency table: a row for each of `segments`, a column for each of `levels`.
    counts: tuple[tuple[int, ...], ...]
    #: Rows with a blank label, which take no part.
    unlabelled: int


def compare(points: Floats, graph: Graph, partitions: Sequence[Partition]) -> Comparison:
    scorer = Scorer(points)
    scored = tuple(_score(partition, scorer, graph) for partition in partitions)
    nmi_matrix, fmi_matrix = _agreement(partitions, nmi), _agreement(partitions, fmi)
    modularities = [p.parameters["modularity"] for p in partitions if "modularity" in p.parameters]
    voters = [at for at, partition in enumerate(partitions) if _votes(partition, graph)]
    measures: dict[str, Measure] = {
        "graph.modularity": max(modularities) if modularities else _without_modularity(graph),
        "agreement.raw_nmi": _median_between(nmi_matrix, voters),
        "agreement.raw_fmi": _median_between(fmi_matrix, voters),
    }
    return Comparison(scored, nmi_matrix, fmi_matrix, measures)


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


def external(segments: Ints, labels: pd.Series) -> External:
    """Validate segments against known labels of the same rows, in the same order."""
    known = labels.notna().to_numpy()
    codes, levels = pd.factorize(labels[known], sort=True)
    found = segments[known]
    measures: dict[str, Measure] = {
        name: index(found, codes)
        if len(levels) > 1
        else Undefined("the labels have fewer than two different values")
        for name, index in EXTERNAL_INDICES.items()
    }
    return External(
        measures,
        segments=tuple(np.unique(found).tolist()),
        levels=tuple(_level_name(level) for level in levels),
        counts=tuple(map(tuple, contingency(found, codes).tolist())) if known.any() else (),
        unlabelled=int((~known).sum()),
    )


def _level_name(level: object) -> str:
    # Numbers are held as floats, but a class written 2 should not come back as 2.0.
    return str(level).removesuffix(".0") if isinstance(level, float) else str(level)

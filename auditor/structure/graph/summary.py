"""The graph in plain numbers, for the result and its charts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse

import numpy as np

from auditor._utils.arrays import Floats, Ints
from auditor.metrics import Undefined
from auditor.structure.graph.building import Graph, build_graph
from auditor.structure.graph.similarity import scaled

HISTOGRAM_ROWS = 400
HISTOGRAM_BINS = 40
#: A full graph's curve runs through the published cut-offs.
FULL_CUTOFFS = (0.25, 0.5, 0.625, 0.75, 0.875)
#: A full graph of 2,000 rows has up to two million edges, so its curve is drawn from fewer.
FULL_CURVE_ROWS = 500
#: A pruned graph's edges are all strong, so its curve runs where these shares of them are lost.
SHARES_CUT = (0.25, 0.5, 0.75, 0.9)


@dataclass(frozen=True)
class CurvePoint:
    cutoff: float
    edges: int
    connected: bool
    #: The best that any clusterer's partition reaches there; None where there are no edges.
    modularity: float | None


@dataclass(frozen=True)
class GraphSummary:
    cutoff: float
    edges: int
    connected: bool
    highest_connected_cutoff: float
    #: The cut-offs that were asked for but leave the graph disconnected: no graph method ran there.
    skipped_cutoffs: tuple[float, ...]
    #: The similarities of all pairs among the first `histogram_rows` rows: bin borders and counts.
    similarity_bins: tuple[float, ...]
    similarity_counts: tuple[int, ...]
    histogram_rows: int
    #: The graph at rising cut-offs, with modularity estimated on the first `curve_rows` rows.
    curve: tuple[CurvePoint, ...]
    curve_rows: int


def summarise(points: Floats, graph: Graph, partitions: Sequence[Ints]) -> GraphSummary:
    shown = graph.directions[:HISTOGRAM_ROWS]
    similarities = scaled((shown @ shown.T)[np.triu_indices(len(shown), 1)])
    # Rounded down to a tenth, so that the axis has room even when all pairs are alike.
    lowest = min(np.floor(10 * min(similarities.min(), graph.cutoff)) / 10, 0.9)
    counts, bins = np.histogram(similarities, HISTOGRAM_BINS, range=(lowest, 1))
    small = build_graph(points[:FULL_CURVE_ROWS], full=True) if graph.full else graph
    return GraphSummary(
        cutoff=graph.cutoff,
        edges=graph.edges,
        connected=graph.connected,
        highest_connected_cutoff=graph.highest_connected_cutoff,
        skipped_cutoffs=tuple(filterfalse(graph.connected_at, graph.asked_cutoffs)),
        similarity_bins=tuple(bins.tolist()),
        similarity_counts=tuple(counts.tolist()),
        histogram_rows=len(shown),
        curve=tuple(_curve_point(graph, small, cutoff, partitions) for cutoff in _cutoffs(graph)),
        curve_rows=small.rows,
    )


def _cutoffs(graph: Graph) -> list[float]:
    others = FULL_CUTOFFS if graph.full else np.quantile(graph.neighbours.similarities, SHARES_CUT)
    own = {graph.cutoff, graph.highest_connected_cutoff, *graph.asked_cutoffs}
    return sorted(own.union(map(float, others)))


def _curve_point(
    graph: Graph, small: Graph, cutoff: float, partitions: Sequence[Ints]
) -> CurvePoint:
    moved = graph if cutoff == graph.cutoff else replace(graph, fixed_cutoff=cutoff)
    measured = moved if small is graph else replace(small, fixed_cutoff=cutoff)
    reached = (measured.modularity(labels[: measured.rows]) for labels in partitions)
    best = max((value for value in reached if not isinstance(value, Undefined)), default=None)
    return CurvePoint(cutoff, moved.edges, moved.connected, best)

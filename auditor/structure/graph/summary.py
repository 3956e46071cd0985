"""The graph in plain numbers, for the result and its charts."""

from dataclasses import dataclass, replace
from itertools import filterfalse

import numpy as np

from auditor._utils.arrays import Floats
from auditor.metrics import Measure, Undefined
from auditor.structure.graph.building import Graph, build_graph, seeded_igraph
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
    #: None where the graph has no edges.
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
    #: Modularity on Gaussian noise with the same rows, mean and covariance.
    noise_modularity: Measure


def summarise(points: Floats, graph: Graph, *, seed: int) -> GraphSummary:
    shown = graph.directions[:HISTOGRAM_ROWS]
    similarities = scaled((shown @ shown.T)[np.triu_indices(len(shown), 1)])
    # Rounded down to a tenth, so that the axis has room even when all pairs are alike.
    lowest = min(np.floor(10 * min(similarities.min(), graph.cutoff)) / 10, 0.9)
    counts, bins = np.histogram(similarities, HISTOGRAM_BINS, range=(lowest, 1))
    small = build_graph(points[:FULL_CURVE_ROWS], full=True) if graph.full else graph
    noise = build_graph(_noise_like(points, seed), cutoff=graph.fixed_cutoff, full=graph.full)
    return GraphSummary(
        cutoff=graph.cutoff,
        edges=graph.edges,
        connected=graph.connected,
        highest_connected_cutoff=graph.highest_connected_cutoff,
        skipped_cutoffs=tuple(filterfalse(graph.connected_at, graph.asked_cutoffs)),
        similarity_bins=tuple(bins.tolist()),
        similarity_counts=tuple(counts.tolist()),
        histogram_rows=len(shown),
        curve=tuple(_curve_point(graph, small, cutoff, seed) for cutoff in _cutoffs(graph)),
        curve_rows=small.rows,
        noise_modularity=_best_modularity(noise, seed),
    )


def _cutoffs(graph: Graph) -> list[float]:
    others = FULL_CUTOFFS if graph.full else np.quantile(graph.neighbours.similarities, SHARES_CUT)
    own = {graph.cutoff, graph.highest_connected_cutoff, *graph.asked_cutoffs}
    return sorted(own.union(map(float, others)))


def _curve_point(graph: Graph, small: Graph, cutoff: float, seed: int) -> CurvePoint:
    moved = graph if cutoff == graph.cutoff else replace(graph, fixed_cutoff=cutoff)
    measured = moved if small is graph else replace(small, fixed_cutoff=cutoff)
    modularity = _best_modularity(measured, seed)
    known = None if isinstance(modularity, Undefined) else modularity
    return CurvePoint(cutoff, moved.edges, moved.connected, known)


def _best_modularity(graph: Graph, seed: int) -> Measure:
    # One pass of igraph's Leiden is the quickest method that comes close to the best.
    with seeded_igraph(seed):
        found = graph.network.community_leiden("modularity", n_iterations=1)
    return graph.modularity(np.array(found.membership))


def _noise_like(points: Floats, seed: int) -> Floats:
    mean = points.mean(axis=0)
    _, spreads, axes = np.linalg.svd(points - mean, full_matrices=False)
    draws = np.random.default_rng(seed).standard_normal((len(points), len(spreads)))
    return np.asarray(mean + (draws * spreads / np.sqrt(len(points))) @ axes)

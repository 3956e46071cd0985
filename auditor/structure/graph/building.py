"""Builds the similarity graph at a fixed cut-off, or at the highest that keeps it connected."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from auditor._utils.arrays import Floats, Ints
from auditor._utils.geometry import nearest_neighbours
from auditor.metrics import Measure, Undefined
from auditor.structure.graph.similarity import (
    ROUNDING,
    Links,
    all_links,
    directions_of,
    links_between,
    spanning_tree,
)

#: Edges that each row keeps. Few enough that a group of 20 rows has most of its edges inside.
NEIGHBOURS = 10


@dataclass(frozen=True)
class Graph:
    """An unweighted graph with one vertex for each row."""

    directions: Floats
    #: Each row's most similar rows and the spanning tree, whatever the cut-off.
    neighbours: Links
    highest_connected_cutoff: float
    #: The cut-off that was asked for, if any.
    fixed_cutoff: float | None
    full: bool
    #: All the cut-offs of the audit, rising. Where there are any, `fixed_cutoff` is one of them.
    asked_cutoffs: tuple[float, ...] = ()

    @property
    def rows(self) -> int:
        return len(self.directions)

    @property
    def cutoff(self) -> float:
        return self.highest_connected_cutoff if self.fixed_cutoff is None else self.fixed_cutoff

    @property
    def connected(self) -> bool:
        return self.connected_at(self.cutoff)

    def connected_at(self, cutoff: float) -> bool:
        return self.highest_connected_cutoff >= cutoff - ROUNDING

    @cached_property
    def links(self) -> Links:
        if self.full:
            return all_links(self.directions, self.cutoff)
        return self.neighbours.reaching(self.cutoff)

    @property
    def edges(self) -> int:
        return len(self.links.pairs)

    @cached_property
    def network(self) -> Any:
        """The graph as igraph holds it. Only the clusterers need that library loaded."""
        import igraph

        return igraph.Graph(self.rows, zip(*self.links.pairs.T.tolist(), strict=True))

    @cached_property
    def adjacency(self) -> csr_array:
        low, high = self.links.pairs.T.astype(np.int32)
        ones = np.ones(2 * self.edges, np.float32)
        return csr_array((ones, (np.r_[low, high], np.r_[high, low])), shape=(self.rows,) * 2)

    def modularity(self, labels: Ints) -> Measure:
        """Newman's modularity, -0.5 to 1. Each row of noise (-1) is a community of its own."""
        if not self.edges:
            return Undefined("the graph has no edges at this cut-off")
        communities = np.where(labels < 0, labels.max() + 1 + np.arange(self.rows), labels)
        ends = communities[self.links.pairs]
        shares = np.bincount(ends.ravel()) / ends.size
        return float(np.mean(ends[:, 0] == ends[:, 1]) - shares @ shares)


def build_graph(points: Floats, *, cutoff: float | None = None, full: bool = False) -> Graph:
    """Link rows whose cosine similarity, scaled to 0..1, reaches the cut-off.

    Without a cut-off, the highest that keeps the graph connected is used: the weakest edge of the
    maximum spanning tree. One outlier can drag that down until the graph is nearly complete, so
    each row keeps only its strongest few edges, beside the tree's. Points are first lifted with a
    constant coordinate, because plain cosine cannot tell apart groups on one ray.

    `full` is the published recipe: no lift, every edge, and memory quadratic in the rows.
    """
    directions = directions_of(points, lift=not full)
    tree = spanning_tree(directions)
    found, _ = nearest_neighbours(directions, None, NEIGHBOURS)
    neighbours = links_between(
        directions,
        np.concatenate([np.arange(len(found)).repeat(found.shape[1]), tree.pairs[:, 0]]),
        np.concatenate([found.ravel(), tree.pairs[:, 1]]),
    )
    return Graph(directions, neighbours, float(tree.similarities.min()), cutoff, full)

"""Cells of a k-means division, and the tree of how well neighbouring cells are bridged."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from auditor.arrays import Floats, Ints, Mask
from auditor.encoding.encoder import Layout
from auditor.geometry import means, squared_distances
from auditor.separation.blur import blur_along
from auditor.separation.cuts import Cut, View

#: Among cells with no rows between them, the nearer ones are the better bridged.
NEARNESS = 0.05


@dataclass(frozen=True)
class Cells:
    view: View
    centres: Floats
    #: Each row's cell.
    labels: Ints
    #: Squared distances, centres by rows, as if no row had helped to place its own centre. In
    #: many dimensions that pull alone opens a gap between any two cells.
    squares: Floats

    @classmethod
    def of(cls, view: View, points: Floats, labels: Ints) -> Self:
        centres = means(points, labels)
        squares = squared_distances(centres, points)
        sizes = np.bincount(labels)[labels]
        squares[labels, np.arange(len(labels))] *= (sizes / (sizes - 1).clip(1)) ** 2
        return cls(view, centres, labels, squares)

    def cut(self, left: Mask, right: Mask) -> tuple[Cut, Floats]:
        """The cut between two sets of cells, and the squared distances that score it."""
        squares = np.vstack([self.squares[left], self.squares[right]])
        return Cut(self.view, self.centres[left], self.centres[right]), squares

    def bridges(self, layout: Layout, noise: Floats) -> Floats:
        """For each two cells, the rows midway between their centres over the rows at them."""
        count = len(self.centres)
        lengths = squared_distances(self.centres, self.centres).clip(min=1e-9)
        own = self.squares[self.labels, np.arange(len(self.labels))]
        # 0 at the row's own centre and 1 at the other.
        along = 0.5 + (own - self.squares) / (2 * lengths[:, self.labels])
        if layout.jumps.any():
            first, second = np.triu_indices(count, 1)
            loadings = self.centres @ self.view.axes.T
            blurs = np.zeros_like(lengths)
            blurs[first, second] = blur_along(loadings[first] - loadings[second], layout)
            along += ((blurs + blurs.T) / lengths)[:, self.labels] * noise
        members = (self.labels[:, None] == np.arange(count)).astype(np.float32)
        midway = (np.abs(along - 0.5) < 0.25).astype(np.float32) @ members
        central = (np.abs(along) < 0.25).astype(np.float32) @ members + 1
        np.fill_diagonal(lengths, np.inf)
        bridges: Floats = (midway + midway.T) / np.sqrt(central * central.T)
        bridges += NEARNESS * np.sqrt(lengths.min() / lengths)
        np.fill_diagonal(bridges, 0)
        return bridges


@dataclass(frozen=True)
class Tree:
    """Single linkage. Leaves come first, then the branches in the order in which they join."""

    #: The leaves under each node.
    members: Mask
    #: The two nodes that each branch joins, and how far apart they are.
    joins: Ints
    heights: Floats

    @classmethod
    def of(cls, points_or_distances: Floats) -> Self:
        links = linkage(points_or_distances, "single")
        joins, leaves = links[:, :2].astype(int), len(links) + 1
        members = np.eye(2 * leaves - 1, leaves, dtype=bool)
        for node, (first, second) in enumerate(joins.tolist(), leaves):
            members[node] = members[first] | members[second]
        return cls(members, joins, links[:, 2])

    @classmethod
    def of_bridges(cls, bridges: Floats) -> Self:
        """The best bridged cells join first. A height is 1 less the bridge."""
        top = float(bridges.max())
        tree = cls.of(squareform(top - bridges, checks=False).astype(float))
        return cls(tree.members, tree.joins, tree.heights + 1 - top)

    def sides(self) -> tuple[Mask, Floats]:
        """The leaves on one side of each different cut, and the height at which it closes."""
        nodes = self.joins.ravel()[:-1]
        return self.members[nodes], self.heights.repeat(2)[:-1]

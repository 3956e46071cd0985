"""Merges the cells of a division wherever no valley lies between them."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from auditor.arrays import Floats, Ints
from auditor.encoding.encoder import Layout
from auditor.geometry import nearest
from auditor.separation.cells import Cells, Tree
from auditor.separation.necks import has_neck
from auditor.separation.proposals import Draft, measure

#: The promise that keeps two neighbours apart. It is measured on the rows that shaped the cells,
#: where pieces of one group seldom reach it.
VALLEY = 3.5
#: Cells bridged better than this are not worth testing.
LEAST_HEIGHT = 0.15


@dataclass(frozen=True)
class Grouping:
    cells: Cells
    #: Each cell's group.
    groups: Ints
    #: The promise of each valley that keeps groups apart.
    valleys: tuple[float, ...]

    @property
    def labels(self) -> Ints:
        return self.groups[self.cells.labels]

    @property
    def merit(self) -> float:
        """Rises with every valley, and only slowly with their depth, so no group is traded away."""
        return float(np.log(np.maximum(self.valleys, 1e-3) / (0.8 * VALLEY)).sum())

    def assign(self, rows: Floats) -> Ints:
        return self.groups[nearest(rows @ self.cells.view.axes, self.cells.centres)]


def merge(
    cells: Cells, rows: Floats, layout: Layout, least: float, noise: Floats, valley: float = VALLEY
) -> Grouping:
    """Tests each branching of the cells' tree on the rows under it."""
    if len(cells.centres) == 1:
        return Grouping(cells, np.zeros(1, int), ())
    bridges = cells.bridges(layout, noise)
    tree = Tree.of_bridges(bridges)
    sizes = tree.members @ np.bincount(cells.labels)
    tested = np.flatnonzero(
        (tree.heights > LEAST_HEIGHT) & (sizes[tree.joins].min(axis=1) >= least)
    )
    drafts, unders = [], []
    for left, right in tree.members[tree.joins[tested]]:
        cut, squares = cells.cut(left, right)
        under = (left | right)[cells.labels]
        drafts.append(Draft(cut, squares[:, under], cells.labels[under], noise[under]))
        unders.append(under)
    valleys = {
        int(join): found.windows.promise
        for join, under, found in zip(tested, unders, measure(drafts, layout, least), strict=True)
        if found
        and found.windows.promise > valley
        and not has_neck(found.scores, found.windows, rows[under], cells.view)
    }
    linked = np.zeros(bridges.shape, bool)
    for join, (left, right) in enumerate(tree.members[tree.joins]):
        if join not in valleys:
            linked.flat[np.where(left[:, None] & right, bridges, -1).argmax()] = True
    return Grouping(cells, connected_components(linked, directed=False)[1], tuple(valleys.values()))

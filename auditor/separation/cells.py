"""Cells of a k-means division, and the tree of how well neighbouring cells are bridged."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from auditor._utils.arrays import Floats, Ints, Mask
from auditor._utils.geometry import means, squared_distances
from auditor.features import Design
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

    def cut(self, side: Mask) -> tuple[Cut, Floats]:
        """The cut between these cells and the rest, and the squared distances that score it."""
        squares = np.vstack([self.squares[~side], self.squares[side]])
        return Cut(self.view, self.centres[~side], self.centres[side]), squares

    def bridges(self, design: Design, rng: np.random.Generator) -> Floats:
        """For each two cells, the rows midway between their centres over the rows at them."""
        count = len(self.centres)
        lengths = squared_distances(self.centres, self.centres).clip(min=1e-9)
        own = self.squares[self.labels, np.arange(len(self.labels))]
        # 0 at the row's own centre and 1 at the other.
        along = 0.5 + (own - self.squares) * (0.5 / lengths).take(self.labels, axis=1)
        if design.steps.any():
            first, second = np.nonzero(np.arange(count)[:, None] < np.arange(count))
            loadings = self.centres @ self.view.axes.T
            jitters = np.zeros_like(lengths)
            jitters[first, second] = design.jitter(loadings[first] - loadings[second])
            noise = rng.standard_normal(len(self.labels), np.float32)
            along += ((jitters + jitters.T) / lengths).take(self.labels, axis=1) * noise
        members = np.eye(count, dtype=np.float32)[self.labels]
        midway = (np.abs(along - 0.5) < 0.25).astype(np.float32) @ members
        central = (np.abs(along) < 0.25).astype(np.float32) @ members + 1
        np.fill_diagonal(lengths, np.inf)
        bridges: Floats = (midway + midway.T) / np.sqrt(central * central.T)
        bridges += NEARNESS * np.sqrt(lengths.min() / lengths)
        np.fill_diagonal(bridges, 0)
        return bridges

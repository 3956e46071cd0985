"""A two-sided cut through a view, and each row's signed distance to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from auditor._utils.arrays import Floats, Ints, Mask
from auditor._utils.geometry import squared_distances
from auditor.features import Design

#: The jitter is what this share of a cut's facets need, weighted by the rows that face them.
COVERED = 0.85
FACING_ROWS = 200
#: Rows are compared with this quantile, since in a sparse table none has most of the columns.
WELL_KNOWN = 0.9


@dataclass(frozen=True)
class View:
    """A linear map from the encoded columns to a few coordinates."""

    axes: Floats
    #: Whether it keeps the shapes that the numbers make.
    plain: bool = False


@dataclass(frozen=True)
class Cut:
    """The border between the cells of the `left` centres and those of the `right` ones."""

    view: View
    left: Floats
    right: Floats

    @cached_property
    def _lengths(self) -> Floats:
        lengths: Floats = cdist(self.left, self.right).astype(self.left.dtype)
        return np.maximum(lengths, 1e-6)

    def squares(self, points: Floats) -> Floats:
        return squared_distances(np.vstack([self.left, self.right]), points)

    def score(self, points: Floats) -> Floats:
        """Negative on the left, and continuous: a broken score shows valleys in even data."""
        return self.score_from(self.squares(points))

    def score_from(self, squares: Floats) -> Floats:
        """The score from squared distances, one row for each centre and the left ones first."""
        left, right = squares[: len(self.left)], squares[len(self.left) :]
        past_bisector = left[:, None] - right[None]
        past_bisector *= 0.5 / self._lengths[..., None]
        into_right: Floats = past_bisector.min(axis=0).max(axis=0)
        if 1 in self._lengths.shape:
            return into_right
        into_left = past_bisector.max(axis=1).min(axis=0)
        return np.where(into_right > 0, into_right, np.minimum(into_left, 0))

    def decides(self, rows: Floats) -> Mask:
        """The rows whose own values give at least half as much of their score as is usual.

        `rows` still have their blanks. The others only repeat their donors, a few of which may
        lend to hundreds of rows.
        """
        blank = np.isnan(rows)
        if not blank.any():
            return np.ones(len(rows), bool)
        normals = (self.right[None] - self.left[:, None]) / self._lengths[..., None]
        normals = normals.reshape(-1, normals.shape[-1])
        loadings = ((self.view.axes @ (normals.T @ normals)) * self.view.axes).sum(axis=1)
        # A column that no row has is taken to have the usual spread of 1.
        variances = (np.square(np.nan_to_num(rows)).sum(axis=0) + 1) / ((~blank).sum(axis=0) + 1)
        own = ~blank @ (loadings * variances)
        enough: Mask = own > np.quantile(own, WELL_KNOWN) / 2
        return enough

    def facets(self, squares: Floats) -> tuple[Floats, Ints]:
        """The normals of the facets that the first rows face, and how many rows face each."""
        if len(squares) == 2:
            return (self.right - self.left) / self._lengths @ self.view.axes.T, np.ones(1, int)
        some = squares[:, :FACING_ROWS]
        facing = some[: len(self.left)].argmin(axis=0) * len(self.right)
        rows = np.bincount(facing + some[len(self.left) :].argmin(axis=0))
        left, right = np.divmod(np.flatnonzero(rows), len(self.right))
        normals = (self.right[right] - self.left[left]) / self._lengths[left, right, None]
        return normals @ self.view.axes.T, rows[rows > 0]


def jitters(
    cuts: Sequence[Cut], squares: Sequence[Floats], scores: Sequence[Floats], design: Design
) -> list[float]:
    """For each cut, the jitter that discrete columns call for on the facets that its rows face."""
    if not cuts or not design.steps.any():
        return [0.0] * len(cuts)
    normals, rows = zip(*map(Cut.facets, cuts, squares), strict=True)
    counts = list(map(len, rows))
    # Only a category adds its step to the spread of a side.
    spreads = list(map(_narrower_side, scores)) if design.shares.any() else [0.0] * len(cuts)
    needs = design.jitter(np.vstack(normals), np.repeat(spreads, counts))
    faced = map(np.repeat, np.split(needs, np.cumsum(counts)[:-1]), rows)
    return [float(np.sort(each)[int(COVERED * len(each))]) for each in faced]


def _narrower_side(scores: Floats) -> float:
    sides = (side for side in (scores[scores > 0], scores[scores <= 0]) if len(side))
    variance = min(side @ side / len(side) - (side.sum() / len(side)) ** 2 for side in sides)
    return float(max(variance, 0) ** 0.5)


def span(scores: Floats, jitter: float) -> tuple[float, float]:
    """The stretch of a score that holds the cut and the bulk of either side."""
    ordered = np.sort(scores)
    left = int(np.searchsorted(ordered, 0))
    low, high = ordered[left // 4], ordered[-1 - (len(ordered) - left) // 4]
    margin = max((high - low) / 5, 1.5 * jitter, 1e-3)
    return float(low - margin), float(high + margin)

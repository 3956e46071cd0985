"""A two-sided cut through a view, and each row's signed distance to it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from auditor._utils.arrays import Floats
from auditor._utils.geometry import squared_distances
from auditor.features import Design

#: The jitter is what this share of a cut's facets need, weighted by the rows that face them.
COVERED = 0.85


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
        return np.sqrt(squared_distances(self.left, self.right)).clip(min=1e-6)

    def squares(self, points: Floats) -> Floats:
        return squared_distances(np.vstack([self.left, self.right]), points)

    def score(self, points: Floats) -> Floats:
        """Negative on the left, and continuous: a broken score shows valleys in even data."""
        return self.score_from(self.squares(points))

    def score_from(self, squares: Floats) -> Floats:
        """The score from squared distances, one row for each centre and the left ones first."""
        left, right = squares[: len(self.left)], squares[len(self.left) :]
        past_bisector = left[:, None] - right[None]
        past_bisector /= 2 * self._lengths[..., None]
        into_right = past_bisector.min(axis=0).max(axis=0)
        into_left = past_bisector.max(axis=1).min(axis=0)
        scores: Floats = np.where(into_right > 0, into_right, into_left.clip(max=0))
        return scores

    def jitter(self, squares: Floats, scores: Floats, design: Design) -> float:
        """The jitter that discrete columns call for, on the facets that these rows face."""
        if not design.steps.any():
            return 0.0
        some = squares[:, :200]
        facing = some[: len(self.left)].argmin(axis=0) * len(self.right)
        facets, rows = np.unique(
            facing + some[len(self.left) :].argmin(axis=0), return_inverse=True
        )
        left, right = np.divmod(facets, len(self.right))
        normals = (self.right[right] - self.left[left]) / self._lengths[left, right, None]
        sides = [side for side in (scores[scores > 0], scores[scores <= 0]) if len(side)]
        spread = float(min(side.std() for side in sides))
        jitters = np.sort(design.jitter(normals @ self.view.axes.T, spread)[rows])
        return float(jitters[int(COVERED * len(jitters))])


def span(scores: Floats, jitter: float) -> tuple[float, float]:
    """The stretch of a score that holds the cut and the bulk of either side."""
    ordered = np.sort(scores)
    left = int(np.searchsorted(ordered, 0))
    low, high = ordered[left // 4], ordered[-1 - (len(ordered) - left) // 4]
    margin = max((high - low) / 5, 1.5 * jitter, 1e-3)
    return float(low - margin), float(high + margin)

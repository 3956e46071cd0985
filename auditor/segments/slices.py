"""The best division of any table, whether or not anything lies between its parts."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from auditor._utils.arrays import Floats, Ints
from auditor._utils.geometry import consecutive, covariance, k_means, leading, means, nearest
from auditor.config import MOST_SLICES
from auditor.errors import InputError
from auditor.features import shared_axes, shares_anything
from auditor.indices import contingency, jaccard
from auditor.segments.fitting import fit_prototypes
from auditor.segments.prototypes import Prototypes
from auditor.segments.records import Segmentation
from auditor.segments.shaping import Shaping

ROWS, MOST_AXES, ROUNDS = 2000, 10, 20
#: The numbers of slices that the evidence chooses among.
COUNTS = (2, 3, 4, 5, 6)
#: Stability is measured on this many draws, of about as many different rows as a bootstrap has.
RESAMPLES, DRAWN_SHARE = 5, 2 / 3
#: The mixture fits overlapping classes better, so it is taken unless it is this much less stable.
ALLOWANCE = 0.1


@dataclass(frozen=True)
class Slicer:
    shaping: Shaping

    @cached_property
    def _rows(self) -> Floats:
        return self.shaping.filled[:ROWS]

    @cached_property
    def _axes(self) -> Floats:
        """What the columns share, where there are enough of them to share anything."""
        spread, design = covariance(self._rows), self.shaping.design
        if len(design.starts) > 3 and shares_anything(spread, design, len(self._rows)):
            return shared_axes(spread, design, len(self._rows))[:, :MOST_AXES]
        return leading(spread, MOST_AXES)[1]

    @cached_property
    def _points(self) -> Floats:
        return self._rows @ self._axes

    @cached_property
    def _stabilities(self) -> dict[int, Floats]:
        """Of each k-means slice, for each number of slices that the rows allow."""
        found = self._stability(lambda drawn: _k_means(self._points, drawn, COUNTS))
        return {k: each for k, each in zip(COUNTS, found, strict=True) if len(each) == k}

    @property
    def stability(self) -> float:
        """The least stable k-means slice, at the number of slices where that is highest."""
        return max((float(each.min()) for each in self._stabilities.values()), default=0.0)

    def __call__(self, count: int | None = None) -> Segmentation:
        """Without a count, the one whose slices come back best. So is the method chosen."""
        if count is None and not self._stabilities:
            return Segmentation.whole(len(self.shaping.features.matrix))
        if count is None:
            count = max(self._stabilities, key=lambda k: _beyond_chance(self._stabilities[k]))
        if count not in range(2, MOST_SLICES + 1):
            raise InputError(f"The slices must number from 2 to {MOST_SLICES}, not {count}.")
        points, every = self._points, np.arange(len(self._points))
        (labels,) = _k_means(points, every, [count])
        (stability,) = self._stability(lambda drawn: _k_means(points, drawn, [count]))
        method, prototypes = (
            "k-means",
            Prototypes(self._axes, means(self._rows, labels), np.unique(labels)),
        )
        if count <= max(COUNTS) and (mixed := _mixture(points, every, count)).max() + 1 == count:
            (steady,) = self._stability(lambda drawn: [_mixture(points, drawn, count)])
            fitted = fit_prototypes(self._rows, mixed, self.shaping.design)
            whole = len(np.unique(fitted(self._rows))) == count
            if whole and steady.min() > stability.min() - ALLOWANCE:
                method, prototypes, stability = "normal mixture", fitted, steady
        labels, segmenter, before = self.shaping.numbered(prototypes)
        if len(before) < count:
            raise InputError(f"The table has too few different rows for {count} slices.")
        return Segmentation(labels, tuple(stability[before].tolist()), segmenter, method=method)

    def _stability(self, divide: Callable[[Ints], list[Ints]]) -> list[Floats]:
        """Each slice's mean Jaccard similarity to its best match (Hennig, 2007).

        `divide` labels all the rows in several ways, from the rows at the positions it is given.
        """
        rng, rows = np.random.default_rng(0), len(self._points)
        draws = [
            rng.permutation(rows)[: max(2, round(DRAWN_SHARE * rows))] for _ in range(RESAMPLES)
        ]
        return [
            np.mean([jaccard(contingency(labels, other)) for other in again], axis=0)
            for labels, *again in zip(*map(divide, [np.arange(rows), *draws]), strict=True)
        ]


def _beyond_chance(stability: Floats) -> float:
    """Unrelated divisions into k equal slices already have a Jaccard similarity of 1 / (2k - 1)."""
    chance = 1 / (2 * len(stability) - 1)
    return float((stability.mean() - chance) / (1 - chance))


def _k_means(points: Floats, drawn: Ints, counts: Sequence[int]) -> list[Ints]:
    divisions = k_means(points[drawn], [min(count, len(drawn)) for count in counts], ROUNDS)
    return [consecutive(nearest(points, means(points[drawn], each))) for each in divisions]


def _mixture(points: Floats, drawn: Ints, count: int) -> Ints:
    """Normal components of one shape, started from k-means."""
    # Imported here, because scikit-learn takes a second to load and stored segments do without it.
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture

    own = points[drawn].astype(float)
    start = consecutive(_k_means(points, drawn, [count])[0][drawn])
    centres, floor = means(own, start), 1e-2 * own.var(axis=0).mean() + 1e-9
    shape = covariance(own - centres[start]) + floor * np.eye(own.shape[1])
    model = GaussianMixture(
        len(centres),
        covariance_type="tied",
        reg_covar=floor,
        init_params="random_from_data",
        weights_init=np.bincount(start) / len(start),
        means_init=centres,
        precisions_init=np.linalg.inv(shape),
        random_state=0,
    )
    with warnings.catch_warnings():
        # Borders that still creep serve as well as settled ones.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return consecutive(model.fit(own).predict(points.astype(float)))

"""The best division of any table, whether or not anything lies between its parts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from auditor._utils.arrays import Floats, Ints
from auditor._utils.geometry import consecutive, covariance, k_means, leading, means, nearest
from auditor.config import MOST_SLICES
from auditor.errors import InputError
from auditor.features import shared_axes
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
#: Its fit ends on a gain in mean log-likelihood under this. Borders that still creep serve as well.
CONVERGED, MIXTURE_ROUNDS = 1e-3, 100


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
        shared = shared_axes(spread, design, len(self._rows))
        if len(design.starts) > 3 and shared.is_real:
            return shared.axes[:, :MOST_AXES]
        return leading(spread, MOST_AXES)[1]

    @cached_property
    def points(self) -> Floats:
        """The first shaping rows, along the directions in which they differ most."""
        return self._rows @ self._axes

    @cached_property
    def _draws(self) -> list[Ints]:
        """The positions of all the rows, and then those of each resample."""
        rng, rows = np.random.default_rng(0), len(self.points)
        size = max(2, round(DRAWN_SHARE * rows))
        return [np.arange(rows), *(rng.permutation(rows)[:size] for _ in range(RESAMPLES))]

    def _divided(self, counts: Sequence[int]) -> dict[int, tuple[Ints, ...]]:
        """For each count, the k-means labels of all the rows that each draw gives."""
        by_draw = (_k_means(self.points, drawn, counts) for drawn in self._draws)
        return dict(zip(counts, zip(*by_draw, strict=True), strict=True))

    @cached_property
    def _usual(self) -> dict[int, tuple[Ints, ...]]:
        return self._divided(COUNTS)

    @cached_property
    def _stabilities(self) -> dict[int, Floats]:
        """Of each k-means slice, for each number of slices that the rows allow."""
        found = {k: _stability(divisions) for k, divisions in self._usual.items()}
        return {k: each for k, each in found.items() if len(each) == k}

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
        if count not in self._found:
            self._found[count] = self._sliced(count)
        return self._found[count]

    @cached_property
    def _found(self) -> dict[int, Segmentation]:
        """The same slices are described, stored and written, and are found once."""
        return {}

    def _sliced(self, count: int) -> Segmentation:
        divisions = (self._usual if count in COUNTS else self._divided([count]))[count]
        labels, stability, method = divisions[0], _stability(divisions), "k-means"
        prototypes = Prototypes(self._axes, means(self._rows, labels), np.unique(labels))
        if count in COUNTS:
            starts = zip(self._draws, divisions, strict=True)
            mixed = [_mixture(self.points, drawn, start) for drawn, start in starts]
            steady = _stability(mixed)
            if len(steady) == count and steady.min() > stability.min() - ALLOWANCE:
                fitted = fit_prototypes(self._rows, mixed[0], self.shaping.design)
                if len(np.unique(fitted(self._rows))) == count:
                    method, prototypes, stability = "normal mixture", fitted, steady
        labels, segmenter, before = self.shaping.numbered(prototypes)
        if len(before) < count:
            raise InputError(f"The table has too few different rows for {count} slices.")
        return Segmentation(labels, tuple(stability[before].tolist()), segmenter, method=method)


def _stability(divisions: Sequence[Ints]) -> Floats:
    """Each slice's mean Jaccard similarity to its best match (Hennig, 2007).

    The slices are those of the first division, and the others come from resamples.
    """
    labels, *again = divisions
    return np.asarray(np.mean([jaccard(contingency(labels, other)) for other in again], axis=0))


def _beyond_chance(stability: Floats) -> float:
    """Unrelated divisions into k equal slices already have a Jaccard similarity of 1 / (2k - 1)."""
    chance = 1 / (2 * len(stability) - 1)
    return float((stability.mean() - chance) / (1 - chance))


def _k_means(points: Floats, drawn: Ints, counts: Sequence[int]) -> list[Ints]:
    divisions = k_means(points[drawn], [min(count, len(drawn)) for count in counts], ROUNDS)
    return [consecutive(nearest(points, means(points[drawn], each))) for each in divisions]


def _mixture(points: Floats, drawn: Ints, start: Ints) -> Ints:
    """Normal components of one shape, fitted to the drawn rows by expectation-maximisation.

    scikit-learn's gives the same labels, but too slowly for every audit that fails.
    """
    own, start = points[drawn].astype(float), consecutive(start[drawn])
    members = (start == np.arange(start.max() + 1)[:, None]).astype(float)
    moments = own.T @ own / len(own)
    floor = (1e-2 * own.var(axis=0).mean() + 1e-9) * np.eye(own.shape[1])
    likelihoods = [-np.inf]
    for _ in range(MIXTURE_ROUNDS):
        shares = members.mean(axis=1, keepdims=True) + 1e-12
        centres = members @ own / (shares * len(own))
        precision = np.linalg.inv(moments - centres.T @ (shares * centres) + floor)
        slopes = centres @ precision
        offsets = np.log(shares) - (slopes * centres).sum(axis=1, keepdims=True) / 2
        if len(likelihoods) > 2 and abs(likelihoods[-1] - likelihoods[-2]) < CONVERGED:
            break
        heights = slopes @ own.T + offsets
        highest = heights.max(axis=0)
        members = np.exp(heights - highest)
        totals = members.sum(axis=0)
        members /= totals
        shared = np.linalg.slogdet(precision)[1] - (precision * moments).sum()
        likelihoods.append((highest + np.log(totals)).mean() + shared / 2)
    return consecutive((slopes @ points.T + offsets).argmax(axis=0))

"""Indices of one partition's quality, and of two partitions' agreement.

The indices of quality leave out rows of noise (label -1). Those of agreement count noise as one
more label, as scikit-learn does. They are written here because an audit needs hundreds of them,
and scikit-learn's checks of its input cost more than the arithmetic: on 1,000 rows its NMI takes
4.8 ms against 0.2, and its silhouette 13 ms against 2.
"""

from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist, pdist, squareform

from auditor._utils.arrays import Floats, Ints
from auditor.metrics import Measure, Undefined

#: Silhouette and Dunn need the distance of every pair, so they read this many leading rows.
PAIRWISE_ROWS = 1000
#: A spread or distance below this share of the points' own is rounding error.
NEGLIGIBLE = 1e-9

ONE_CLUSTER = Undefined("there are fewer than two clusters")
ALL_ALONE = Undefined("every cluster is a single row")
NO_SPREAD = Undefined("the rows of every cluster are identical")
SAME_CENTRE = Undefined("two clusters have the same centre")


def indices(points: Floats, labels: Ints) -> dict[str, Measure]:
    """Silhouette, Calinski-Harabasz, Davies-Bouldin and Dunn of rows in random order."""
    return Scorer(points).indices(labels)


class Scorer:
    """Scores many partitions of the same points, which share one matrix of distances."""

    def __init__(self, points: Floats, pairwise_rows: int = PAIRWISE_ROWS) -> None:
        self.points = np.asarray(points, dtype=np.float64)
        self.pairwise_rows = pairwise_rows

    @cached_property
    def distances(self) -> Floats:
        return squareform(pdist(self.points[: self.pairwise_rows]).astype(np.float32))

    def indices(self, labels: Ints) -> dict[str, Measure]:
        return {
            "silhouette": self.silhouette(labels),
            **self.centroid_indices(labels),
            "dunn": self.dunn(labels),
        }

    def silhouette(self, labels: Ints) -> Measure:
        """Rousseeuw (1987): -1 to 1, higher is better. A row alone in its cluster scores 0."""
        rows, own, sizes = _clusters(labels[: self.pairwise_rows])
        if undefined := _degenerate(sizes):
            return undefined
        members = np.zeros((len(sizes), len(self.distances)), dtype=np.float32)
        members[own, rows] = 1
        totals = members @ self.distances
        inside = totals[own, rows] / np.maximum(sizes[own] - 1, 1)
        totals[own, rows] = np.inf
        outside = (totals / sizes[:, None]).min(axis=0)[rows]
        scale = np.maximum(inside, outside)
        scored = (sizes[own] > 1) & (scale > 0)
        return float(((outside - inside)[scored] / scale[scored]).sum() / len(rows))

    def dunn(self, labels: Ints) -> Measure:
        """Dunn (1974): the least gap between clusters over the widest one; higher is better."""
        rows, own, sizes = _clusters(labels[: self.pairwise_rows])
        if undefined := _degenerate(sizes):
            return undefined
        gap, width = np.inf, 0.0
        for cluster in range(len(sizes)):
            inside = rows[own == cluster]
            reach = self.distances[inside]
            gap = min(gap, float(reach.min(axis=0)[rows[own != cluster]].min()))
            width = max(width, float(reach.max(axis=0)[inside].max()))
        return gap / width if width else NO_SPREAD

    def centroid_indices(self, labels: Ints) -> dict[str, Measure]:
        """Calinski-Harabasz (1974), higher is better, and Davies-Bouldin (1979), lower is."""
        rows, own, sizes = _clusters(labels)
        if undefined := _degenerate(sizes):
            return {"calinski_harabasz": undefined, "davies_bouldin": undefined}
        count, points = len(sizes), self.points[rows]
        centres = (own == np.arange(count)[:, None]) @ points / sizes[:, None]
        offsets = points - centres[own]
        errors = np.einsum("ij,ij->i", offsets, offsets)
        within = errors.sum()
        between = sizes @ np.square(centres - sizes @ centres / len(rows)).sum(axis=1)
        tiny = NEGLIGIBLE * np.abs(points).max()
        scatter = np.bincount(own, np.sqrt(errors)) / sizes
        apart = cdist(centres, centres)
        np.fill_diagonal(apart, np.inf)
        return {
            "calinski_harabasz": NO_SPREAD
            if scatter.max() <= tiny
            else float(between * (len(rows) - count) / (within * (count - 1))),
            "davies_bouldin": SAME_CENTRE
            if apart.min() <= tiny
            else float(((scatter + scatter[:, None]) / apart).max(axis=1).mean()),
        }


def _clusters(labels: Ints) -> tuple[Ints, Ints, Ints]:
    """The rows that are not noise, their clusters numbered from 0, and the clusters' sizes."""
    rows = np.flatnonzero(labels >= 0)
    sizes = np.bincount(labels[rows])
    return rows, (np.cumsum(sizes > 0) - 1)[labels[rows]], sizes[sizes > 0]


def _degenerate(sizes: Ints) -> Undefined | None:
    if len(sizes) < 2:
        return ONE_CLUSTER
    return ALL_ALONE if sizes.max() == 1 else None


def contingency(first: Ints, second: Ints) -> Ints:
    """Rows counted by their label in each partition, for the labels that occur, in order."""
    down, across = (
        _clusters(labels.astype(np.intp) - labels.min())[1] for labels in (first, second)
    )
    height, width = down.max() + 1, across.max() + 1
    return np.bincount(down * width + across, minlength=height * width).reshape(height, width)


def jaccard(table: Ints | Floats) -> Floats:
    """For each row of a contingency table, the Jaccard similarity to its best column."""
    either = table.sum(axis=1, keepdims=True) + table.sum(axis=0) - table
    return np.asarray((table / either).max(axis=1))


def nmi(first: Ints, second: Ints) -> float:
    """Mutual information over the mean entropy, 0 to 1. Two single clusters score 1."""
    table = contingency(first, second)
    if table.size == 1:
        return 1.0
    entropies = _entropy(table.sum(axis=0)) + _entropy(table.sum(axis=1))
    return min(max(2 * (entropies - _entropy(table)) / entropies, 0.0), 1.0)


def fmi(first: Ints, second: Ints) -> float:
    """Fowlkes-Mallows, 0 to 1: the geometric mean of precision and recall over pairs of rows."""
    both, in_first, in_second = _pairs_together(first, second)
    return float(both / np.sqrt(in_first * in_second)) if both else 0.0


def ari(first: Ints, second: Ints) -> float:
    """The adjusted Rand index: 1 for the same partition, and 0 on average for unrelated ones."""
    both, in_first, in_second = _pairs_together(first, second)
    if both == in_first == in_second:
        return 1.0
    by_chance = in_first * in_second / (len(first) * (len(first) - 1) / 2)
    return (both - by_chance) / ((in_first + in_second) / 2 - by_chance)


def _entropy(counts: Ints) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-shares @ np.log(shares))


def _pairs_together(first: Ints, second: Ints) -> list[float]:
    """The pairs of rows that share a cluster in both partitions, in the first and in the second."""
    table = contingency(first, second)
    return [float((n * (n - 1)).sum() / 2) for n in (table, table.sum(axis=1), table.sum(axis=0))]

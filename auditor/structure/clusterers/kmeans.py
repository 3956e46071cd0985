"""k-means at every k, and the choice among them.

Each k starts from the centres of the one before, so a few of Lloyd's steps settle it. Separate
calls to scikit-learn's KMeans would take ten times as long.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

import numpy as np

from auditor._utils.arrays import Floats, Ints
from auditor._utils.elbow import below_chord
from auditor._utils.geometry import lloyd, squared_distances
from auditor.indices import Scorer
from auditor.metrics import Undefined

#: Two past the 30 groups that a table may have, so that the indices can be seen to turn.
LARGEST_K = 32
#: Smaller clusters than this, on average, flatter every index.
ROWS_PER_CLUSTER = 4
#: Rows that the centres are fitted to while k is chosen: 20 from a segment of 2%.
SCAN_ROWS = 1000
#: Rows tried as each new centre; the one that removes the most error is kept.
CANDIDATES = 12
STEPS_PER_K = 8


def grow(points: Floats, generator: np.random.Generator) -> Iterator[tuple[Floats, Ints, float]]:
    """Centres, labels and sum of squared errors at k = 1, 2, ... until no error is left."""
    centres, labels = lloyd(points, points[:1])
    rounding = np.finfo(float).eps * np.square(points).sum()
    while True:
        offsets = points - centres[labels]
        errors = np.einsum("ij,ij->i", offsets, offsets)
        running = errors.cumsum()
        yield centres, labels, float(running[-1])
        if running[-1] <= rounding:
            return
        tried = points[running.searchsorted(running[-1] * generator.random(CANDIDATES))]
        remaining = np.minimum(squared_distances(tried, points), errors).sum(axis=1)
        start = np.vstack([centres, tried[remaining.argmin()]])
        centres, labels = lloyd(points, start, STEPS_PER_K)


@dataclass(frozen=True)
class Scan:
    #: The centres at k = 1, 2, ...
    centres: tuple[Floats, ...]
    #: sse, silhouette, calinski_harabasz and davies_bouldin at each k; NaN where undefined.
    scores: Mapping[str, Floats]
    rows: int

    def merits(self) -> dict[str, Floats]:
        """Each criterion from 0 at its worst k to 1 at its best."""
        return {
            "elbow": _unit_range(below_chord(self.scores["sse"])),
            "silhouette": _unit_range(self.scores["silhouette"]),
            "calinski_harabasz": _unit_range(self.scores["calinski_harabasz"]),
            "davies_bouldin": _unit_range(-self.scores["davies_bouldin"]),
        }

    def best_k(self, criteria: tuple[str, ...] = (), largest: int = LARGEST_K) -> int:
        """The k from 2 to `largest` with the most merit on these criteria, or on all."""
        merits = self.merits()
        total = np.sum([merits[name] for name in criteria or merits], axis=0)[1:largest]
        return int(total.argmax()) + 2 if len(total) else 1

    def curve(self) -> dict[str, tuple[float | None, ...]]:
        return {"k": tuple(range(1, len(self.centres) + 1))} | {
            name: tuple(None if np.isnan(value) else value for value in values.tolist())
            for name, values in self.scores.items()
        }


def scan_k(points: Floats, scorer: Scorer, generator: np.random.Generator) -> Scan:
    sample = points[:SCAN_ROWS]
    largest = min(LARGEST_K, max(2, len(sample) // ROWS_PER_CLUSTER))
    fits = list(islice(grow(sample, generator), largest))
    on_sample = Scorer(sample)
    measures = [
        {"sse": sse, "silhouette": scorer.silhouette(labels), **on_sample.centroid_indices(labels)}
        for _, labels, sse in fits
    ]
    scores = {
        name: np.array([np.nan if isinstance(at[name], Undefined) else at[name] for at in measures])
        for name in measures[0]
    }
    return Scan(tuple(centres for centres, _, _ in fits), scores, len(sample))


def _unit_range(values: Floats) -> Floats:
    known = values[~np.isnan(values)]
    if not len(known) or not np.ptp(known):
        return np.zeros(len(values))
    return np.where(np.isnan(values), 0, (values - known.min()) / np.ptp(known))

"""Whether different families of clusterer find the same groups.

Raw agreement misleads both ways: all methods slice one long cloud alike, and graph methods cut a
large group into many pieces. So each method's pieces are first merged where no valley lies between
them, which is where they fall in the same segment.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from auditor._utils.arrays import Ints
from auditor.indices import fmi, nmi
from auditor.metrics import Measure
from auditor.structure.clusterers.records import Partition

#: A method that calls more of the rows than this noise has found no groups.
MOST_NOISE = 0.8


def agreement(partitions: Sequence[Partition], segments: Ints) -> dict[str, Measure]:
    """Each family has one vote, and the two that agree best are the majority of the three."""
    votes: dict[str, list[Ints]] = {}
    for partition in partitions:
        merged = _merged(partition.labels, segments)
        if len(np.unique(merged[merged >= 0])) > 1 and np.mean(merged < 0) <= MOST_NOISE:
            votes.setdefault(partition.family, []).append(merged)
    between = [
        np.median([_alike(one, other) for one in first for other in second], axis=0)
        for first, second in combinations(votes.values(), 2)
    ]
    best = max(between, key=lambda pair: pair[0], default=(0, 0))
    return {"agreement.nmi": float(best[0]), "agreement.fmi": float(best[1])}


def _merged(pieces: Ints, segments: Ints) -> Ints:
    """Gives every piece the segment that holds most of it. Noise stays -1."""
    counts = np.zeros((pieces.max() + 2, segments.max() + 1), int)
    np.add.at(counts, (pieces, segments), 1)
    return np.where(pieces < 0, -1, counts.argmax(axis=1)[pieces])


def _alike(one: Ints, other: Ints) -> tuple[float, float]:
    placed = (one >= 0) & (other >= 0)
    return nmi(one[placed], other[placed]), fmi(one[placed], other[placed])

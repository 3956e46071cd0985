"""How well each part of a division comes back when the rows are drawn again (Hennig, 2007)."""

from collections.abc import Callable

import numpy as np

from auditor._utils.arrays import Floats, Ints
from auditor.indices import contingency

RESAMPLES = 6
#: Drawn without replacement, since copies of a row would look like tight groups. Two thirds is
#: about the share of different rows in a bootstrap sample.
DRAWN_SHARE = 2 / 3


def stability(labels: Ints, divide: Callable[[Ints], Ints], rng: np.random.Generator) -> Floats:
    """Each label's mean Jaccard similarity to its best match.

    `divide` makes a new division from the rows at the given positions, and labels all rows by it.
    """
    matches = []
    for _ in range(RESAMPLES):
        drawn = rng.permutation(len(labels))[: max(2, round(DRAWN_SHARE * len(labels)))]
        shared = contingency(labels, divide(drawn))
        either = shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
        matches.append((shared / either).max(axis=1))
    mean: Floats = np.mean(matches, axis=0)
    return mean

"""Ranks, a score, a tier and a group name for each customer."""

import numpy as np
import pandas as pd

from auditor._utils.arrays import Floats, Ints
from auditor._utils.elbow import elbow

#: The elbow is sought among k = 1 to 9.
LARGEST_K = 9
#: Borders are sought among this many quantiles and as many even steps, or among all the distinct
#: values where those are fewer. The search is quadratic in them, whatever the number of customers.
BORDERS = 250

MEASURES = ["recency", "frequency", "money"]
TIERS = ("inactive", "business", "master", "premium")
#: The published limits are scores above 1, 3 and 5 where the top score is 9.
TIER_LIMITS = (1, 3, 5)
PUBLISHED_TOP_SCORE = 9

#: Down: the fifth by recency, from longest ago. Across: the fifth by frequency and money, rising.
GROUPS = (
    ("lost", "hibernating", "at risk", "at risk", "cannot lose"),
    ("hibernating", "hibernating", "at risk", "at risk", "cannot lose"),
    ("about to sleep", "about to sleep", "need attention", "loyal", "loyal"),
    ("promising", "potential loyalist", "potential loyalist", "loyal", "loyal"),
    ("new", "potential loyalist", "potential loyalist", "champion", "champion"),
)


def score_customers(customers: pd.DataFrame) -> pd.DataFrame:
    """Reads recency, frequency and money. Higher ranks and scores are better."""
    merits = customers[MEASURES].astype(float) * [-1, 1, 1]
    ranks = pd.DataFrame(
        {f"{name}_rank": rank_by_kmeans(values.to_numpy()) for name, values in merits.items()},
        index=customers.index,
    )
    score = ranks.sum(axis=1)
    top = max(int(ranks.max().sum()), 1)
    tier = np.searchsorted(np.multiply(TIER_LIMITS, top), score * PUBLISHED_TOP_SCORE)
    # Not from the ranks: a few large buyers leave nearly everyone in the lowest rank of money.
    value = merits["frequency"].rank() + merits["money"].rank()
    group = np.array(GROUPS)[_fifths(merits["recency"]), _fifths(value)]
    return ranks.assign(score=score, tier=np.array(TIERS)[tier], group=group)


def _fifths(values: pd.Series) -> Ints:
    return np.asarray(5 * (values.rank() - 0.5) / len(values), dtype=np.intp)


def rank_by_kmeans(values: Floats) -> Ints:
    """Each value's cluster, numbered from the lowest, with k at the elbow of the errors."""
    fits = best_borders(values)
    # Past the number of distinct values the error stays as it is.
    errors = np.pad([error for error, _ in fits], (0, LARGEST_K - len(fits)), mode="edge")
    return np.searchsorted(fits[elbow(errors)][1], values, side="right")


def best_borders(values: Floats) -> list[tuple[float, Floats]]:
    """For k = 1, 2, ...: the least sum of squared errors, and where each later cluster starts.

    On a line, clusters are runs of the sorted values, so dynamic programming finds the best
    k-means without a random start.
    """
    ordered = np.sort(values)
    starts = np.unique(ordered)
    if len(starts) > 2 * BORDERS:
        even = np.linspace(ordered[0], ordered[-1], BORDERS)
        starts = np.append(even, np.quantile(ordered, np.linspace(0, 1, BORDERS)))
    cuts = np.append(np.unique(ordered.searchsorted(starts)), len(ordered))
    centred = ordered - ordered.mean()
    sums, squares = (np.append(0, terms.cumsum())[cuts] for terms in (centred, centred**2))
    sizes = cuts - cuts[:, None]
    runs = squares - squares[:, None] - (sums - sums[:, None]) ** 2 / np.maximum(sizes, 1)
    runs[sizes <= 0] = np.inf

    # For each cut, the least error of the values before it and the borders that achieve that.
    errors, borders = runs[0], np.empty((len(cuts), 0), dtype=np.intp)
    fits = []
    for _ in range(min(LARGEST_K, len(cuts) - 1)):
        fits.append((float(errors[-1]), ordered[cuts[borders[-1]]]))
        extended = errors[:, None] + runs
        last = extended.argmin(axis=0)
        errors, borders = extended.min(axis=0), np.column_stack([borders[last], last])
    return fits

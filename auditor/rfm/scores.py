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
#: Amounts under half of this quantile count as that half, since zero and refunds have no logarithm.
SMALL_AMOUNTS = 0.02
#: A rank that most customers share tells a marketer nothing, unless they share one value too.
FULLEST_RANK = 0.5

MEASURES = ["recency", "frequency", "money"]
TIERS = ("inactive", "business", "master", "premium")
#: Tiers begin above these scores where the top score is 9. The published 1, 3 and 5 suit ranks
#: that leave nearly everyone at 0: with even ranks they would call half the customers premium.
TIER_LIMITS = (2, 5, 7)
TOP_SCORE = 9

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
    recency, frequency, money = customers[MEASURES].to_numpy(float).T
    merits = pd.DataFrame(
        {"recency": -recency, "frequency": _by_ratio(frequency), "money": _by_ratio(money)},
        index=customers.index,
    )
    ranks = merits.apply(lambda merit: rank_by_kmeans(merit.to_numpy())).add_suffix("_rank")
    score = ranks.sum(axis=1)
    top = max(int(ranks.max().sum()), 1)
    tier = np.searchsorted(np.multiply(TIER_LIMITS, top), score * TOP_SCORE)
    # Not from the ranks, which are usually fewer than five.
    value = customers["frequency"].rank() + customers["money"].rank()
    group = np.array(GROUPS)[_fifths(merits["recency"]), _fifths(value)]
    return ranks.assign(score=score, tier=np.array(TIERS)[tier], group=group)


def _by_ratio(amounts: Floats) -> Floats:
    """Logarithms, without which a few large buyers would take every rank but the lowest."""
    positive = amounts[amounts > 0]
    if not len(positive):
        return amounts
    logs: Floats = np.log(amounts.clip(min=np.quantile(positive, SMALL_AMOUNTS) / 2))
    return logs


def _fifths(values: pd.Series) -> Ints:
    return np.asarray(5 * (values.rank() - 0.5) / len(values), dtype=np.intp)


def rank_by_kmeans(values: Floats) -> Ints:
    """Each value's cluster, numbered from the lowest. k is the elbow of the errors, or the first
    k past it that leaves no rank overfull."""
    fits = best_borders(values)
    # Past the number of distinct values the error stays as it is.
    errors = np.pad([error for error, _ in fits], (0, LARGEST_K - len(fits)), mode="edge")
    ranks = [np.searchsorted(starts, values, "right") for _, starts in fits[elbow(errors) :]]
    most = max(FULLEST_RANK * len(values), np.unique(values, return_counts=True)[1].max())
    return next((each for each in ranks if np.bincount(each).max() <= most), ranks[0])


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

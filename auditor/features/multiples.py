"""An amount that is about one price times a count has the count's steps, and no jitter for them."""

import numpy as np

from auditor._utils.arrays import Floats

#: The correlation from which the one may be a multiple of the other.
PROPORTIONAL = 0.98
#: Rounding or banding an amount leaves neighbouring levels about 3.5 standard deviations apart.
LUMPY = 4.5
#: Rows from which a level shows its spread.
FEWEST_ROWS = 8


def is_multiple(amount: Floats, count: Floats) -> bool:
    known = ~np.isnan(amount) & ~np.isnan(count)
    # Dividing first keeps the squares of huge values within range.
    amount, count = (each[known] / np.nanmax(np.abs(each)) for each in (amount, count))
    levels, rows = np.unique(count, return_counts=True)
    common = levels[rows >= FEWEST_ROWS]
    if len(common) < 3 or len(np.unique(amount)) < 2 * len(levels):
        return False
    # The price varies in proportion, so the lowest counts lie furthest apart.
    one, other = (amount[count == level] for level in common[:2])
    lumpy = (one.mean() - other.mean()) ** 2 > LUMPY**2 * (one.var() + other.var()) / 2
    return bool(lumpy and np.corrcoef(amount, count)[0, 1] > PROPORTIONAL)

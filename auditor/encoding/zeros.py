"""Finds amounts that are zero only because a count of events is: no claims, so no claim sizes.

Such a zero means "does not apply". Read as an amount, it would repeat the count's first step in
every one of those columns, and set the rows without events apart as a group.
"""

import numpy as np

from auditor.arrays import Floats, Mask

FEWEST_ZEROS = 5
#: The share of the zeros that may differ, as refunds and free items make them.
DIFFERING = 0.02
#: A single event must be this common against the commonest number of events. Otherwise the rows
#: without any do stand apart, as dormant accounts from busy ones.
USUAL_SINGLES = 0.5
#: One amount beside its count is a pair, and the blur already takes a pair for a copy.
FEWEST_AMOUNTS = 2


def amounts_of_events(values: Floats, is_number: Mask) -> Mask:
    numbers = np.flatnonzero(is_number & ((values == 0).sum(axis=0) >= FEWEST_ZEROS))
    zero = (values[:, numbers] == 0).astype(np.float32)
    other = (np.abs(values[:, numbers]) > 0).astype(np.float32)
    differing = zero.T @ other
    alike = differing + differing.T <= DIFFERING * (zero.T @ zero)
    np.fill_diagonal(alike, False)
    found = np.zeros(len(is_number), bool)
    for at in np.flatnonzero(alike.sum(axis=1) >= FEWEST_AMOUNTS):
        if not found[numbers[at]] and _counts_events(values[:, numbers[at]]):
            found[numbers[alike[at]]] = True
    return found


def _counts_events(column: Floats) -> bool:
    levels, rows = np.unique(column[np.abs(column) > 0], return_counts=True)
    whole = len(levels) > 1 and levels[0] == 1 and (levels == np.round(levels)).all()
    return bool(whole and rows[0] >= USUAL_SINGLES * rows.max())

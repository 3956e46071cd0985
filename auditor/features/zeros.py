"""Finds numbers in which zero means "none" or "does not apply", and is no measure of size.

Read as amounts, such zeros set their rows apart in several columns at once, and the blur that
hides them also hides real valleys.
"""

import numpy as np

from auditor._utils.arrays import Floats, Mask
from auditor.features.jumps import FEW_VALUES, is_spike

FEWEST_ZEROS = 5
#: The share of an amount's zeros that may miss its count's, as refunds and free items make them.
DIFFERING = 0.02
#: One event must be this common against the commonest number of events. Otherwise the rows
#: without any do stand apart, as dormant accounts from busy ones.
USUAL_SINGLES = 0.5
#: Zeros are strays up to this share of the rows, unless this share of them are zero in another
#: column too: that may be what a group has in common.
MOST_STRAYS = 0.2
TOGETHER = 0.5


def find_empty_zeros(values: Floats, is_number: Mask) -> Mask:
    numbers = values[:, is_number]
    found = np.zeros(len(is_number), bool)
    found[is_number] = _amounts_of_events(numbers) | _stray_zeros(numbers)
    return found


def _amounts_of_events(numbers: Floats) -> Mask:
    """Zero wherever a count is at its floor: no claims, no claim size; one page, no duration."""
    floors = np.fmin.reduce(numbers, initial=np.inf)
    zero, filled, lowest, higher = (
        rows.astype(np.float32)
        for rows in (numbers == 0, np.abs(numbers) > 0, numbers == floors, numbers > floors)
    )
    shared = lowest.T @ zero
    follows = lowest.T @ filled + higher.T @ zero <= DIFFERING * shared
    follows &= shared >= FEWEST_ZEROS
    np.fill_diagonal(follows, False)
    found = np.zeros(len(floors), bool)
    for at in np.flatnonzero(follows.any(axis=1)):
        columns = numbers[:, follows[at]].T
        counts = [numbers[:, at], *(c for c in columns if len(np.unique(c)) <= FEW_VALUES)]
        if not found[at] and all(map(_counts_events, counts)):
            found |= follows[at]
    return found


def _counts_events(column: Floats) -> bool:
    levels, rows = np.unique(column[~np.isnan(column)], return_counts=True)
    if len(levels) < 3 or levels[0] not in (0, 1) or (levels != np.round(levels)).any():
        return False
    return bool(levels[1] == levels[0] + 1 and rows[1] >= USUAL_SINGLES * rows[1:].max())


def _stray_zeros(numbers: Floats) -> Mask:
    """A spike at zero in a few rows that are zero in nothing else: a missed test, an idle month."""
    zero = (numbers == 0).astype(np.float32)
    counts = zero.sum(axis=0)
    found: Mask = (counts >= FEWEST_ZEROS) & (counts <= MOST_STRAYS * len(numbers))
    together = zero[:, found].T @ zero
    together[np.arange(found.sum()), np.flatnonzero(found)] = 0
    # A column that is mostly zero shares every other's zeros by chance.
    chance = counts / len(numbers)
    beyond = (together / counts[found, None] - chance) / (1 - chance).clip(min=0.1)
    found[found] = beyond.max(axis=1, initial=0) < TOGETHER
    for at in np.flatnonzero(found):
        _, rows = np.unique(numbers[np.abs(numbers[:, at]) > 0, at], return_counts=True)
        found[at] = len(rows) > FEW_VALUES and is_spike(counts[at], rows[0])
        found[at] &= np.nanmin(numbers[:, at]) == 0
    return found

"""Finds the rows that are independent of each other. The rest would only confirm them."""

import numpy as np
import pandas as pd

from auditor._utils.arrays import Floats, Ints, Mask
from auditor.features.copies import kinds_of_row
from auditor.features.dependence import Ranked
from auditor.features.steps import FEW_VALUES

#: Fewer values than this make a category or a lookup, and name no entities.
FEWEST_ENTITIES = 20
#: A key that more rows than this share, such as a branch, needs rows that are alike overall.
ROWS_AN_ENTITY = 20
#: The agreement that repeated measurements of one thing reach.
RESEMBLANCE = 0.4
#: Two agreements are the same but for accidents from this ratio on.
ALIKE = 0.9


def find_entities(ranked: Ranked, is_key: Mask) -> tuple[int, Ints] | None:
    """The column whose repeats mark rows of one entity, and the columns that repeat with it.

    A key needs rows that resemble each other. Any other column must fix half of the table exactly,
    so one that merely names groups is no key.
    """
    known = (~np.isnan(ranked.values)).sum(axis=0)
    repeats = (ranked.distinct >= FEWEST_ENTITIES) & (ranked.distinct <= 0.9 * known)
    best: tuple[int, Ints] | None = None
    for at in np.lexsort((-ranked.distinct, ~is_key)):
        others = np.flatnonzero(~is_key & (np.arange(len(is_key)) != at))
        if not repeats[at] or not len(others):
            continue
        pairs, tied = ranked.neighbours(at)
        # One pair for each value of a number, or a spike at zero would speak for the whole column.
        ties = pairs[tied & ~np.r_[False, tied[:-1]] if ranked.is_number[at] else tied]
        # Numbers also tie by accident, which lowers their agreement.
        least = RESEMBLANCE if is_key[at] else ALIKE if ranked.is_number[at] else 0.999
        fixed = ranked.fixed_by(ties, others, least)
        if ranked.is_number[at] and len(fixed):
            # A copy or a band of this number also holds still from one value to the next.
            fixed = fixed[ranked.agreement(pairs[~tied], fixed) < 2 * RESEMBLANCE]
        mostly = 2 * len(fixed) >= len(others) and (ranked.distinct[fixed] > FEW_VALUES).any()
        small = is_key[at] and known[at] <= ROWS_AN_ENTITY * ranked.distinct[at]
        enough = len(fixed) > max(ranked.is_number[at], len(best[1]) if best else 0)
        if enough and (mostly or small):
            best = int(at), fixed
    return best


def firsts(values: Floats) -> Ints:
    """The first of each set of equal rows. A row whose first value is blank stands alone."""
    first = np.unique(kinds_of_row(values), return_index=True)[1]
    return np.union1d(first, np.flatnonzero(np.isnan(values[:, 0])))


def key_values(column: pd.Series) -> Floats:
    """Codes for a key, NaN for blanks, in the order of its numbers where it is made of them."""
    codes, keys = pd.factorize(column)
    numbers = pd.to_numeric(pd.Series(keys[:100]), errors="coerce")
    places: Floats = np.arange(len(keys), dtype=float)
    if numbers.notna().all():
        places = pd.to_numeric(pd.Series(keys), errors="coerce").rank(method="first").to_numpy()
    return np.append(places, np.nan)[codes]


def thin_series(ranked: Ranked, clock: int, among: Ints) -> Ints | None:
    """Rows far enough apart in a date or counter to have forgotten each other, if it is a series.

    In a series, a row is far closer to the next than to one a twentieth of the table later. In a
    cohort, or a table sorted by its groups, the two are equally close.
    """
    order = np.argsort(ranked.values[:, clock], kind="stable")
    order = order[: np.count_nonzero(~np.isnan(ranked.values[:, clock]))]
    farthest = len(order) // FEWEST_ENTITIES
    if farthest < 3:
        return None

    def unlike(lag: int) -> Floats:
        return 1 - ranked.agreement(np.column_stack([order[:-lag], order[lag:]]), among)

    # A column by which the table was sorted never turns back, and tells nothing either way.
    moves = np.diff(ranked.values[np.ix_(order, among)], axis=0)
    wanders = np.minimum((moves < 0).mean(axis=0), (moves > 0).mean(axis=0)) > 0.02
    lasting = unlike(farthest)
    drifts = wanders & (unlike(1) < (1 - RESEMBLANCE) * lasting)
    if 2 * drifts.sum() < max(wanders.sum(), 1):
        return None
    stride = 2
    while stride < farthest and np.mean(unlike(stride)[drifts] / lasting[drifts]) < ALIKE:
        stride += 1 + stride // 2
    return np.sort(order[::stride])

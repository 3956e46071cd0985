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


def find_entities(ranked: Ranked, is_key: Mask, is_trait: Mask) -> Ints | None:
    """The column whose repeats mark rows of one entity, and any others that help to name it.

    A key needs rows that resemble each other, and so does the unit of a panel. Any other column
    must fix half of the table exactly, so one that merely names groups is no key.
    """
    known = (~np.isnan(ranked.values)).sum(axis=0)
    repeats = (ranked.distinct >= FEWEST_ENTITIES) & (ranked.distinct <= 0.9 * known)
    fine = ranked.distinct > FEW_VALUES
    best, most = None, 0
    for at in np.lexsort((-ranked.distinct, ~is_key)).tolist():
        others = np.flatnonzero(is_trait & (np.arange(len(is_key)) != at))
        if not repeats[at] or not len(others):
            continue
        is_number, naming = bool(ranked.is_number[at]), np.array([at])
        fixed, agreement = _alike_within(ranked, at, others)
        if len(fixed) <= max(is_number, most):
            continue
        measured = others[(ranked.is_number & fine)[others]]
        if is_key[at]:
            enough = known[at] <= ROWS_AN_ENTITY * ranked.distinct[at]
        else:
            resembles = 2 * np.isin(measured, fixed).sum() >= max(len(measured), 1)
            enough = resembles and _is_panel(ranked, at)
        if not is_key[at] and not enough:
            # Numbers also tie by accident, which lowers their agreement.
            fixed = fixed[agreement >= (ALIKE if is_number else 0.999)]
            # Two entities can share a number, but hardly all of their attributes.
            whole = fixed[known[fixed] > 0.95 * len(ranked.values)]
            naming = np.r_[at, whole] if is_number else naming
        mostly = 2 * len(fixed) >= len(others) and fine[fixed].any()
        if len(fixed) > max(is_number, most) and (enough or mostly):
            best, most = naming, len(fixed)
    return best


def _alike_within(ranked: Ranked, at: int, others: Ints) -> tuple[Ints, Floats]:
    """The variables in which rows that share this one resemble each other, and their agreement."""
    pairs, tied = ranked.neighbours(at)
    # One pair for each value of a number, or a spike at zero would speak for the whole column.
    ties = pairs[tied & ~np.r_[False, tied[:-1]] if ranked.is_number[at] else tied]
    alike = ranked.fixed_by(ties, others, RESEMBLANCE)
    if ranked.is_number[at] and len(alike):
        # A copy or a band of this number also holds still from one value to the next.
        alike = alike[ranked.agreement(pairs[~tied], alike) < 2 * RESEMBLANCE]
    return alike, ranked.agreement(ties, alike)


def _is_panel(ranked: Ranked, unit: int) -> bool:
    """Whether some column, such as a year, takes a new value in each of a unit's rows.

    The two then identify the rows, as no two traits would. It must be far beyond chance.
    """
    for occasion in range(len(ranked.distinct)):
        both = ranked.values[:, [unit, occasion]]
        units, codes = (pd.factorize(each)[0] for each in both[~np.isnan(both).any(axis=1)].T)
        by_chance = _pairs(units) * _pairs(codes) / max(_pairs(0 * codes), 1)
        repeated = _pairs(pd.factorize(codes * len(units) + units)[0])
        if by_chance >= FEWEST_ENTITIES and repeated <= (1 - ALIKE) * by_chance:
            return True
    return False


def _pairs(codes: Ints) -> float:
    """The pairs of rows that share a code."""
    counts = np.bincount(codes)
    return float(counts @ (counts - 1) / 2)


def firsts(values: Floats) -> Ints:
    """The first of each set of equal rows. A row whose first value is blank stands alone."""
    first = np.unique(kinds_of_row(values), return_index=True)[1]
    return np.union1d(first, np.flatnonzero(np.isnan(values[:, 0])))


def key_values(column: pd.Series) -> Floats:
    """Codes for a key, NaN for blanks, in the order of its numbers where it is made of them."""
    codes, keys = pd.factorize(column)
    try:
        places = pd.to_numeric(pd.Series(keys)).rank(method="first").to_numpy(float)
    except (ValueError, TypeError):
        places = np.arange(len(keys), dtype=float)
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

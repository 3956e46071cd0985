"""Finds rows that belong to one entity. Counted apart, they would confirm each other."""

import numpy as np
import pandas as pd

from auditor.arrays import Floats, Ints, Mask
from auditor.encoding.copies import kinds_of_row, without_copies
from auditor.encoding.dependence import Ranked
from auditor.encoding.jumps import FEW_VALUES
from auditor.encoding.variables import Variable
from auditor.table.records import Kind

#: With this many values a column that fixes others names entities. With fewer it is a lookup,
#: such as a store or a state, unless the columns that it fixes make up half of the table.
MANY_ENTITIES = 100
FEWEST_ENTITIES = 20
#: Agreement within ties that marks an attribute. Accidental ties keep it under 1.
ATTRIBUTE = 0.9
#: A declared key needs only rows that resemble each other, as repeated measurements do.
RESEMBLANCE = 0.4
#: A column drifts with time if its agreement falls by this much between near and far rows.
FADING = 0.3
FADED = 0.1
#: Each date costs a ranking of the table, and a time series shows in its first.
DATES_TRIED = 2


def independent_rows(
    sample: pd.DataFrame,
    variables: list[Variable],
    values: Floats,
    keys: list[str],
    named: str | None,
) -> tuple[str | None, Ints]:
    """How rows of one entity were recognised, and the first row of each entity."""
    is_number = np.array([variable.is_number for variable in variables])
    entity: str | None
    if named is not None:
        entity, rows = f"rows with the same {named}", _firsts(_codes(sample[named])[:, None])
    else:
        entity, rows = _found_entities(sample, variables, values, keys)
    originals = rows[without_copies(values[rows], is_number)]
    if len(originals) < len(rows):
        entity, rows = entity or "copies of a row", originals
    dates = [at for at, variable in enumerate(variables) if variable.kind is Kind.DATE]
    for date in dates[:DATES_TRIED]:
        order, stride = _stride(values[rows], is_number, date)
        if stride > 1:
            skipped = order[np.arange(len(order)) % stride > 0]
            return f"rows close in {variables[date].name}", np.delete(rows, skipped)
    return entity, rows


def _found_entities(
    sample: pd.DataFrame, variables: list[Variable], values: Floats, keys: list[str]
) -> tuple[str | None, Ints]:
    names = [variable.name for variable in variables] + keys
    values = np.column_stack([values, *(_codes(sample[key]) for key in keys)])
    is_number = np.array([variable.is_number for variable in variables] + [False] * len(keys))
    found = _naming_variables(values, is_number, np.arange(len(names)) >= len(variables))
    if not found:
        return None, np.arange(len(sample))
    shared = ", ".join(names[at] for at in found[:3]) + (" and more" if len(found) > 3 else "")
    return f"rows with the same {shared}", _firsts(values[:, found])


def _codes(column: pd.Series) -> Floats:
    codes = pd.factorize(column)[0]
    return np.where(codes < 0, np.nan, codes)


def _firsts(values: Floats) -> Ints:
    """The first of each set of equal rows. A row whose first value is blank stands alone."""
    firsts = np.unique(kinds_of_row(values), return_index=True)[1]
    return np.union1d(firsts, np.flatnonzero(np.isnan(values[:, 0])))


def _naming_variables(values: Floats, is_number: Mask, is_key: Mask) -> list[int]:
    """The variables or key whose repeated values together mark rows of one entity, if any."""
    ranked = Ranked.of(values, is_number)
    known = (~np.isnan(values)).sum(axis=0)
    repeats = (ranked.distinct >= FEWEST_ENTITIES) & (ranked.distinct <= 0.9 * known)
    best: list[int] = []
    most = 0
    for at in np.lexsort((-ranked.distinct, ~is_key)):
        if not repeats[at]:
            continue
        pairs, tied = ranked.neighbours(at)
        others = np.flatnonzero(~is_key & (np.arange(len(is_key)) != at))
        # One pair for each value, or a spike at zero would speak for the whole column.
        firsts = tied & ~np.r_[False, tied[:-1]] if is_number[at] else tied
        fixed = ranked.fixed_by(pairs[firsts], others, RESEMBLANCE if is_key[at] else ATTRIBUTE)
        if is_number[at]:
            # A copy or a band of this number also holds still from one value to the next.
            fixed = fixed[ranked.agreement(pairs[~tied], fixed) < 0.8]
            fixed = fixed[ranked.distinct[fixed] > 2]
        telling = is_key[at] or len(fixed) >= 3 or (ranked.distinct[fixed] > FEW_VALUES).any()
        many = ranked.distinct[at] >= MANY_ENTITIES or 2 * len(fixed) >= len(others)
        if telling and many and len(fixed) > most:
            # Two entities can share a number by accident, but hardly all of their attributes.
            best, most = [at, *(fixed if is_number[at] else ())], len(fixed)
    return best


def _stride(values: Floats, is_number: Mask, date: int) -> tuple[Ints, int]:
    """The dated rows in time order, and how many rows apart they have forgotten each other.

    Readings of a time series resemble the last ones. Cohorts do too, but then rows well apart
    resemble each other as much, which is the level to measure against.
    """
    ranked = Ranked.of(values, is_number)
    order = np.argsort(values[:, date], kind="stable")[
        : np.count_nonzero(~np.isnan(values[:, date]))
    ]
    others = np.flatnonzero(np.arange(len(is_number)) != date)

    def alike(lag: int) -> Floats:
        return ranked.agreement(np.column_stack([order[:-lag], order[lag:]]), others)

    farthest = len(order) // FEWEST_ENTITIES
    if farthest < 2 or not len(others):
        return order, 1
    lasting = alike(farthest)
    fading = alike(1) - lasting > FADING
    stride = 1
    while 2 * fading.sum() >= len(others) and stride < farthest:
        if np.mean((alike(stride) - lasting)[fading]) < FADED:
            break
        stride += 1 + stride // 2
    return order, stride

"""Finds rows that belong to one entity. Counted apart, they would confirm each other."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from auditor._utils.arrays import Floats, Ints, Mask
from auditor.features.copies import kinds_of_row, without_copies
from auditor.features.dependence import Ranked
from auditor.features.jumps import FEW_VALUES
from auditor.features.variables import Selection
from auditor.table import Kind

#: With this many values a column that fixes others names entities. With fewer it is a lookup,
#: such as a store or a state, unless the columns that it fixes make up half of the table.
MANY_ENTITIES = 100
FEWEST_ENTITIES = 20
#: Agreement within ties that marks an attribute. Accidental ties keep it under 1.
ATTRIBUTE = 0.9
#: A declared key needs only rows that resemble each other, as repeated measurements do.
RESEMBLANCE = 0.4
#: A category needs more, since its levels may simply belong to different groups.
CLOSE_RESEMBLANCE = 0.8
#: Random rows differ this much in a column with up to 80% zeros. In an emptier one, ties agree
#: for no reason.
VARIED = 0.16
FEW_BLANKS = 0.05
#: A column drifts with time if its agreement falls by this much between near and far rows.
FADING = 0.3
FADED = 0.1
#: Each date costs a ranking of the table, and a time series shows in its first.
DATES_TRIED = 2


@dataclass(frozen=True)
class Entities:
    #: How rows of one entity were recognised; None where every row stands alone.
    how: str | None
    #: The first row of each entity.
    rows: Ints
    #: The columns that repeat with the entity, where its rows are alike in nothing else. They may
    #: be what the table is about, as customers on orders, or merely looked up, as cities.
    attributes: tuple[str, ...] = ()


def find_entities(
    sample: pd.DataFrame, used: Selection, keys: list[str], named: str | None
) -> Entities:
    values, is_number = used.values, used.is_number
    if named is None:
        found = _unnamed_entities(sample, used, keys)
    else:
        found = Entities(f"rows with the same {named}", _firsts(_codes(sample[named])[:, None]))
    how, rows = found.how, found.rows
    originals = rows[without_copies(values[rows], is_number)]
    if len(originals) < len(rows):
        how, rows = how or "copies of a row", originals
    for date in np.flatnonzero(used.are(Kind.DATE))[:DATES_TRIED].tolist():
        order, stride = _stride(values[rows], is_number, date)
        if stride > 1:
            skipped = order[np.arange(len(order)) % stride > 0]
            how, rows = f"rows close in {used.names[date]}", np.delete(rows, skipped)
            break
    return Entities(how, rows, found.attributes)


def _unnamed_entities(sample: pd.DataFrame, used: Selection, keys: list[str]) -> Entities:
    columns = [variable.columns for variable in used.variables] + [(key,) for key in keys]
    values = np.column_stack([used.values, *(_codes(sample[key]) for key in keys)])
    is_number = np.r_[used.is_number, np.zeros(len(keys), bool)]
    is_key = np.arange(len(columns)) >= len(used.variables)
    ranked = Ranked.of(values, is_number)
    namer, fixed = _naming_variable(ranked, is_key)
    if namer is None:
        return Entities(None, np.arange(len(sample)))
    # Two entities can share a number by accident, but hardly all of their attributes.
    naming = [namer, *fixed] if is_number[namer] else [namer]
    shared = ", ".join(columns[at][0] for at in naming[:3]) + (
        " and more" if len(naming) > 3 else ""
    )
    rest = np.setdiff1d(np.flatnonzero(~is_key), [namer, *fixed])
    pairs = _tied_pairs(ranked, namer)
    unalike = len(rest) and ranked.agreement(pairs, rest).max() < RESEMBLANCE
    repeated = np.union1d(fixed, naming if is_number[namer] else fixed) if unalike else ()
    attributes = tuple(name for at in repeated for name in columns[at])
    # A blank would make a row differ from its entity's others, and pass for a new entity.
    whole = [at for at in naming if at == namer or np.isnan(values[:, at]).mean() < FEW_BLANKS]
    rows = _firsts(values[:, whole])
    if not is_key[namer]:
        rows = rows[~np.isnan(values[rows, namer])]
    return Entities(f"rows with the same {shared}", rows, attributes)


def _codes(column: pd.Series) -> Floats:
    codes = pd.factorize(column)[0]
    return np.where(codes < 0, np.nan, codes)


def _firsts(values: Floats) -> Ints:
    """The first of each set of equal rows. A row whose first value is blank stands alone."""
    firsts = np.unique(kinds_of_row(values), return_index=True)[1]
    return np.union1d(firsts, np.flatnonzero(np.isnan(values[:, 0])))


def _naming_variable(ranked: Ranked, is_key: Mask) -> tuple[int | None, Ints]:
    """The variable or key whose repeats mark rows of one entity, and those that it fixes."""
    known = (~np.isnan(ranked.values)).sum(axis=0)
    repeats = (ranked.distinct >= FEWEST_ENTITIES) & (ranked.distinct <= 0.9 * known)
    best: tuple[int | None, Ints] = None, np.zeros(0, int)
    for at in np.lexsort((-ranked.distinct, ~is_key)):
        if not repeats[at]:
            continue
        others = np.flatnonzero(~is_key & (np.arange(len(is_key)) != at))
        least = (
            RESEMBLANCE if is_key[at] else ATTRIBUTE if ranked.is_number[at] else CLOSE_RESEMBLANCE
        )
        fixed = ranked.fixed_by(_tied_pairs(ranked, at), others, least)
        if ranked.is_number[at] and len(fixed):
            # A copy or a band of this number also holds still from one value to the next.
            pairs, tied = ranked.neighbours(at)
            fixed = fixed[ranked.agreement(pairs[~tied], fixed) < CLOSE_RESEMBLANCE]
            fixed = fixed[ranked.distinct[fixed] > 2]
        fine = (ranked.distinct[fixed] > FEW_VALUES) & (ranked.by_chance[fixed] > VARIED)
        telling = is_key[at] or len(fixed) >= 3 or fine.any()
        many = ranked.distinct[at] >= MANY_ENTITIES or 2 * len(fixed) >= len(others)
        if telling and many and len(fixed) > len(best[1]):
            best = int(at), fixed
    return best


def _tied_pairs(ranked: Ranked, variable: int) -> Ints:
    pairs, tied = ranked.neighbours(variable)
    # One pair for each value of a number, or a spike at zero would speak for the whole column.
    return pairs[tied & ~np.r_[False, tied[:-1]] if ranked.is_number[variable] else tied]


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

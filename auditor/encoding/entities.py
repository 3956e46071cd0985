"""Finds rows that belong to one entity. Counted apart, they would confirm each other."""

import numpy as np
import pandas as pd

from auditor.arrays import Floats, Ints, Mask
from auditor.encoding.dependence import Ranked
from auditor.encoding.jumps import FEW_VALUES
from auditor.geometry import squared_distances

#: With this many values a column that fixes others names entities. With fewer it is a lookup,
#: such as a store or a state, unless the columns that it fixes make up half of the table.
MANY_ENTITIES = 100
FEWEST_ENTITIES = 20
#: Agreement within ties that marks an attribute. Accidental ties keep it under 1.
ATTRIBUTE = 0.9
#: A declared key needs only rows that resemble each other, as repeated measurements do.
RESEMBLANCE = 0.4
#: Near copies lie this much closer to each other than to the next row.
CLUMP_TIGHTNESS = 0.2
#: A clump with more rows than this may be a small group.
LARGEST_CLUMP = 12
#: The search for near copies runs only if this share of some probed rows have one.
CLUMPED_SHARE = 0.1
#: Clumps vary, and those that show a sharp step are the tighter ones.
CLUMP_MARGIN = 1.6
PROBED_ROWS = 300
BLOCK_ROWS = 1000


def naming_variables(values: Floats, is_number: Mask, is_key: Mask) -> list[int]:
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


def originals(matrix: Floats, numbers: int) -> Ints:
    """The rows that are neither an exact nor a near copy of an earlier one."""
    distinct = np.array([len(np.unique(column)) for column in matrix[:, :numbers].T[:20]])
    # Without finely measured columns, equal rows are natural and each of them counts.
    if np.log(distinct[distinct > FEW_VALUES]).sum() < np.log(5 * len(matrix)):
        return np.arange(len(matrix))
    rows = first_of_each(np.nan_to_num(matrix))
    points = np.nan_to_num(matrix[rows]).astype(float)
    radius = _clump_radius(points)
    if radius is None:
        return rows
    copied = [
        np.tril(
            squared_distances(points[at : at + BLOCK_ROWS], points[: at + BLOCK_ROWS]) < radius**2,
            at - 1,
        ).any(axis=1)
        for at in range(0, len(points), BLOCK_ROWS)
    ]
    return rows[~np.concatenate(copied)]


def first_of_each(values: Floats) -> Ints:
    """The first of each set of equal rows. A row whose first value is blank stands alone."""
    repeated = pd.DataFrame(values).duplicated().to_numpy()
    return np.flatnonzero(~repeated | np.isnan(values[:, 0]))


def _clump_radius(points: Floats) -> float | None:
    """How far near copies lie apart, going by the rows whose neighbours show a sharp step."""
    if len(points) <= 3 * LARGEST_CLUMP:
        return None
    squares = squared_distances(points[:PROBED_ROWS], points)
    squares = np.sort(np.partition(squares, LARGEST_CLUMP, axis=1)[:, : LARGEST_CLUMP + 1])[:, 1:]
    steps = squares[:, :-1] < CLUMP_TIGHTNESS**2 * squares[:, 1:]
    clumped = steps.any(axis=1)
    if clumped.mean() < CLUMPED_SHARE:
        return None
    widths = np.sqrt((squares[:, :-1] * steps).max(axis=1)[clumped])
    return CLUMP_MARGIN * float(np.median(widths))

"""Finds exact and near copies of a row, which would confirm each other across a split."""

import numpy as np
import pandas as pd

from auditor._utils.arrays import Floats, Ints, Mask
from auditor._utils.geometry import nearest_neighbours
from auditor.features.steps import FEW_VALUES

#: Equal rows are natural unless the columns allow this many different rows for each one seen.
ROOM = 5
#: Rows drawn freely from many possibilities leave more than this share of the kinds seen once.
FEWEST_SINGLES = 0.1
#: So few kinds of row may all be common.
FEWEST_KINDS = 20
#: Enough columns to show whether there is room.
COUNTED_COLUMNS = 20
#: Near copies lie this much closer to each other than to the next row.
CLUMP_TIGHTNESS = 0.2
#: A clump with more rows than this may be a small group.
LARGEST_CLUMP = 12
#: The search for near copies runs only if this share of some probed rows have one.
CLUMPED_SHARE = 0.1
#: Clumps vary, and those that show a sharp step are the tighter ones.
CLUMP_MARGIN = 1.6
PROBED_ROWS = 300


def without_copies(values: Floats, is_number: Mask) -> Ints:
    """The first of each set of equal rows, or all the rows where repeats are natural."""
    kinds = kinds_of_row(values)
    _, firsts, counts = np.unique(kinds, return_index=True, return_counts=True)
    if len(firsts) == len(values):
        return np.arange(len(values))
    all_repeat = len(firsts) >= FEWEST_KINDS and np.mean(counts == 1) < FEWEST_SINGLES
    roomy = np.log(_distinct(values)).sum() >= np.log(ROOM * len(firsts))
    copied = (all_repeat and roomy) or _finely_measured(values[:, is_number])
    return np.sort(firsts) if copied else np.arange(len(values))


def kinds_of_row(values: Floats) -> Ints:
    """One number for each different row."""
    # One pattern of bits for every blank and every zero lets rows be compared as bytes.
    plain = np.ascontiguousarray(np.where(np.isnan(values), np.inf, values + 0.0))
    return pd.factorize(np.array([row.tobytes() for row in plain], object))[0]


def without_near_copies(matrix: Floats, numbers: int) -> Ints:
    """The encoded rows that have no near copy before them."""
    points = np.nan_to_num(matrix).astype(float)
    radius = _clump_radius(points) if _finely_measured(matrix[:, :numbers]) else None
    if radius is None:
        return np.arange(len(points))
    places, squares = nearest_neighbours(points, None, LARGEST_CLUMP)
    earlier = places < np.arange(len(points))[:, None]
    return np.flatnonzero(~(earlier & (squares < radius**2)).any(axis=1))


def _distinct(values: Floats) -> Ints:
    return np.array([len(pd.unique(column)) for column in values.T[:COUNTED_COLUMNS]], int)


def _finely_measured(numbers: Floats) -> bool:
    distinct = _distinct(numbers)
    return bool(np.log(distinct[distinct > FEW_VALUES]).sum() >= np.log(ROOM * len(numbers)))


def _clump_radius(points: Floats) -> float | None:
    """How far near copies lie apart, going by the rows whose neighbours show a sharp step."""
    if len(points) <= 3 * LARGEST_CLUMP:
        return None
    squares = nearest_neighbours(points[:PROBED_ROWS], points, LARGEST_CLUMP + 1)[1][:, 1:]
    steps = squares[:, :-1] < CLUMP_TIGHTNESS**2 * squares[:, 1:]
    clumped = steps.any(axis=1)
    if clumped.mean() < CLUMPED_SHARE:
        return None
    widths = np.sqrt((squares[:, :-1] * steps).max(axis=1)[clumped])
    return CLUMP_MARGIN * float(np.median(widths))

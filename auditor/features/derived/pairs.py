"""Finds a number that repeats another on many rows, but for a fixed factor or amount.

The factor is a discrete column that the table does not show: a discount, a contract's length, the
months billed. Between the two numbers it opens gaps that no blur accounts for.
"""

import numpy as np

from auditor._utils.arrays import Floats, Ints
from auditor.features.derived.formulas import LUMP

ROWS = 300
FEWEST_ROWS = 10
MOST_COLUMNS = 60
#: Coarser columns meet by chance: two random rows may be equal at most this often, zeros aside.
FINE = 0.006
#: Two random rows must have the same ratio or difference this often. One value held by a seventh
#: of the rows gives that, and so do fifty equally common ones.
SHARED = 0.02
#: Values are the same within this share of their spread, which allows for rounding to cents.
SAME = 0.0025
#: They must be so in this share of the cases where they are within ten times that. It tells a lump
#: from the sharp peak of two columns that correlate.
LUMPED = 0.35
#: A single lump is a plain copy, which hides no jump.
PLAIN_COPY = 0.95
#: The share of the rows in a stretch that must not be zero, as rounding at its borders leaves it.
UNBROKEN = 0.95
#: Rows this many times sparser at a border than beside it make a gap: a group ends there.
GAP = 3
#: Lumps as common as SHARED asks hold more rows than this, which is quick to check.
SMALLEST_LUMP = 4


def find_repeats(values: Floats, numbers: list[int]) -> dict[int, list[int]]:
    """Maps each such number to the one that it repeats."""
    fine = _fine_columns(values, numbers)
    # Of a pair, the one with the wider spread holds the factor, and goes. But not one with zeros,
    # which may mark a group.
    fine.sort(key=lambda at: (not is_gated(values[:, at]), _log_spread(values[:, at])))
    repeats: dict[int, list[int]] = {}
    for place, at in enumerate(fine):
        kept = [other for other in fine[:place] if other not in repeats]
        if not is_gated(values[:, at]) and (found := _repeated(values, at, kept, PLAIN_COPY)):
            repeats[at] = found[:1]
    return repeats


def find_switched(values: Floats, numbers: list[int]) -> dict[int, list[int]]:
    """Numbers that repeat another while a third is within limits, and are otherwise zero.

    Such are ageing buckets, and a fee that starts at a threshold. Maps each to the other two.
    """
    fine, found = _fine_columns(values, numbers), {}
    whole = [at for at in fine if not is_gated(values[:, at])]
    for at in set(fine) - set(whole):
        if repeated := _repeated(values, at, whole, np.inf):
            switches = (by for by in numbers if switches_on(values[:, by], values[:, at]))
            if (switch := next(switches, None)) is not None:
                found[at] = list(dict.fromkeys([repeated[0], switch]))
    return found


def switches_on(number: Floats, gated: Floats) -> bool:
    """Whether `gated` is zero outside one stretch of the number, with no gap at the borders."""
    known = ~np.isnan(number + gated)
    order = np.argsort(number[known], kind="stable")
    number, inside = number[known][order], np.flatnonzero(gated[known][order])
    if len(inside) < FEWEST_ROWS or len(inside) < UNBROKEN * np.ptp(inside):
        return False
    rows = max(3, len(number) // 50)
    borders = [at for at in inside[[0, -1]] if 3 * rows <= at < len(number) - 3 * rows]
    spans = np.diff(number[np.add.outer(np.array(borders, int), rows * np.array([-3, -1, 1, 3]))])
    before, across, after = np.sqrt(spans).T
    return bool(borders) and bool((across**2 < GAP * before * after).all())


def _fine_columns(values: Floats, numbers: list[int]) -> list[int]:
    return [at for at in numbers if _is_fine(values[_held(values[:, at]), at])][:MOST_COLUMNS]


def _held(column: Floats) -> Ints:
    """The first rows that are neither zero nor blank."""
    return np.flatnonzero(np.abs(column) > 0)[:ROWS]


def is_gated(column: Floats) -> bool:
    return bool(np.mean(column == 0) >= LUMP)


def _log_spread(column: Floats) -> float:
    return float(np.log(np.abs(column[_held(column)])).std())


def _repeated(values: Floats, at: int, among: list[int], most: float) -> list[int]:
    """The columns whose ratio to this one, or difference or sum, comes in lumps."""
    rows = _held(values[:, at])
    own, others = values[rows, at], values[rows][:, among].T
    logs = np.log(np.abs(np.where(others == 0, np.nan, others)))
    scales = (np.log(np.abs(own)), logs), (own, others), (own, -others)
    return [among[found] for one, rest in scales for found in _lumped(one, rest, most)]


def _is_fine(amounts: Floats) -> bool:
    return len(amounts) >= FEWEST_ROWS and _close_pairs(np.sort(amounts), 0) <= FINE


def _lumped(own: Floats, others: Floats, most: float) -> list[int]:
    """The others that differ from it by lumps, with under `most` of the pairs of rows in one."""
    links = np.sort(own - others, axis=1)
    width = SAME * np.abs(own - own.mean()).mean()
    tight = links[:, SMALLEST_LUMP:] - links[:, :-SMALLEST_LUMP] <= width
    found = []
    for at in np.flatnonzero(tight.any(axis=1)):
        link = links[at, ~np.isnan(links[at])]
        same, near = _close_pairs(link, width), _close_pairs(link, 10 * width)
        lumps = len(link) >= FEWEST_ROWS and same >= max(SHARED, LUMPED * near)
        if lumps and near < most:
            found.append(int(at))
    return found


def _close_pairs(ordered: Floats, width: float) -> float:
    """The share of all pairs of values that lie within `width` of each other."""
    count = len(ordered)
    ahead = np.searchsorted(ordered, ordered + width, side="right").sum() - count * (count + 1) / 2
    return float(2 * ahead / (count * (count - 1)))

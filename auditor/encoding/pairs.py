"""Finds a number that repeats another on many rows, but for a fixed factor or amount.

The factor is a discrete column that the table does not show: a discount, a contract's length, the
months billed. Between the two numbers it opens gaps that no blur accounts for.
"""

from itertools import chain

import numpy as np

from auditor.arrays import Floats
from auditor.encoding.formulas import LUMP

ROWS = 300
FEWEST_ROWS = 10
MOST_COLUMNS = 60
#: Coarser columns meet by chance: two random rows may be equal at most this often, zeros aside.
FINE = 0.006
#: Two random rows must have the same ratio or difference this often. One value held by a seventh
#: of the rows gives that, and so do fifty equally common ones.
SHARED = 0.02
#: Values are the same within this share of their spread, which allows for rounding to cents.
SAME = 0.002
#: They must be so in this share of the cases where they are within ten times that. It tells a lump
#: from the sharp peak of two columns that correlate.
LUMPED = 0.35
PLAIN_COPY = 0.95
#: Lumps as common as SHARED asks hold more rows than this, which is quick to check.
SMALLEST_LUMP = 4


def find_repeats(values: Floats, numbers: list[int]) -> dict[int, list[int]]:
    """Maps each such number to the one that it repeats."""
    # The rows that are not zero or blank, in each fine-grained column.
    held = {at: np.flatnonzero(np.abs(values[:, at]) > 0)[:ROWS] for at in numbers}
    fine = [at for at, rows in held.items() if _is_fine(values[rows, at])][:MOST_COLUMNS]
    gated = {at: bool(np.mean(values[:, at] == 0) >= LUMP) for at in fine}
    # Of a pair, the one with zeros or with the wider spread holds the factor, and goes.
    fine.sort(key=lambda at: (gated[at], np.log(np.abs(values[held[at], at])).std()))
    repeats: dict[int, list[int]] = {}
    for place, at in enumerate(fine[1:], 1):
        kept = [other for other in fine[:place] if other not in repeats]
        own, others = values[held[at], at], values[held[at]][:, kept].T
        logs = np.log(np.abs(np.where(others == 0, np.nan, others)))
        scales = (np.log(np.abs(own)), logs), (own, others), (own, -others)
        lumped = [_lumped(one, rest, gated[at]) for one, rest in scales]
        if any(lumped):
            repeats[at] = [kept[min(chain(*lumped))]]
    return repeats


def _is_fine(amounts: Floats) -> bool:
    return len(amounts) >= FEWEST_ROWS and _close_pairs(np.sort(amounts), 0) <= FINE


def _lumped(own: Floats, others: Floats, gated: bool) -> list[int]:
    """The others that differ from it by lumps. One lump is a plain copy, unless zeros make two."""
    links = np.sort(own - others, axis=1)
    width = SAME * own.std()
    found = []
    for at in np.flatnonzero(
        (links[:, SMALLEST_LUMP:] - links[:, :-SMALLEST_LUMP] <= width).any(1)
    ):
        link = links[at, ~np.isnan(links[at])]
        same, near = _close_pairs(link, width), _close_pairs(link, 10 * width)
        lumps = len(link) >= FEWEST_ROWS and same >= max(SHARED, LUMPED * near)
        if lumps and (gated or near < PLAIN_COPY):
            found.append(int(at))
    return found


def _close_pairs(ordered: Floats, width: float) -> float:
    """The share of all pairs of values that lie within `width` of each other."""
    count = len(ordered)
    ahead = np.searchsorted(ordered, ordered + width, side="right").sum() - count * (count + 1) / 2
    return float(2 * ahead / (count * (count - 1)))

"""Finds columns that say again what another says. Counted twice, one step would look like a gap."""

import numpy as np
import pandas as pd

from auditor._utils.arrays import Floats, Ints, Mask
from auditor.features.dependence import FIXED, Ranked
from auditor.features.steps import FEW_VALUES

#: One value, ratio or difference that this share of the rows have is no coincidence.
LUMP = 0.04
#: Two sets of rows are the same if they differ in under this share, as refunds make them.
DIFFERING = 0.05
#: Repeats are sought on so many rows, between so many finely measured numbers.
ROWS, MOST_NUMBERS = 400, 60


def find_determined(ranked: Ranked, sources: Mask, targets: Mask) -> dict[int, int]:
    """Maps each column that another determines to that one, which stays: the finer of the two.

    Such are other units, a code and its label, and whatever was looked up by a key.
    """
    found: dict[int, int] = {}
    waiting = targets.copy()
    for source in np.lexsort((ranked.is_number, -ranked.distinct)):
        waiting[source] = False
        if source in found or not sources[source]:
            continue
        pairs, tied = ranked.neighbours(source)
        among = waiting
        if not ranked.is_number[source] or tied.sum() > 0.8 * len(tied):
            pairs = pairs[tied]
        else:
            # A few bands of a number are judged by their borders, and a copy that has values
            # where its source has none is worth keeping.
            fills = (~np.isnan(ranked.values[np.isnan(ranked.values[:, source])])).sum(axis=0)
            among = waiting & (ranked.distinct > FEW_VALUES) & (fills < LUMP * len(ranked.values))
        # Even an exact copy differs a little from one sorted row to the next.
        least = FIXED - 3 / max(len(pairs), 1) * bool(ranked.is_number[source])
        for copy in ranked.fixed_by(pairs, np.flatnonzero(among), least):
            waiting[copy] = False
            found[int(copy)] = int(source)
    return found


def find_repeats(values: Floats, numbers: Ints) -> dict[int, int]:
    """Maps each number that is another but for one of a few factors or amounts, to that other.

    A price after a discount is one. The discount is a discrete column that the table does not
    show, and it opens gaps between the two numbers that no jitter accounts for.
    """
    zeros = (values == 0).mean(axis=0)
    values = np.where(values[:ROWS] == 0, np.nan, values[:ROWS])
    fine = [at for at in numbers if _commonest_share(values[:, [at]], np.zeros(1))[0] < LUMP][
        :MOST_NUMBERS
    ]
    logs = np.log(np.abs(values))
    # Of a pair, the one with zeros stays, as they may mark a group; or else the less widely spread.
    fine.sort(key=lambda at: (-round(zeros[at], 1), np.nanstd(logs[:, at])))
    sizes = np.fmax.reduce(np.abs(values), initial=1e-300)
    # Dividing first keeps the squares of huge amounts within range.
    scales = [
        (logs, pd.DataFrame(logs).std().to_numpy()),
        (values, pd.DataFrame(values / sizes).std().to_numpy() * sizes),
    ]
    found: dict[int, int] = {}
    for place, at in enumerate(fine[1:], 1):
        others = [other for other in fine[:place] if other not in found]
        for scale, spread in scales:
            # As narrow as rounding to cents, and far more crowded than its surroundings.
            gaps = scale[:, [at]] - scale[:, others]
            width = np.minimum(spread[at], spread[others]) / 500
            narrow, wide = _commonest_share(gaps, width), _commonest_share(gaps, 10 * width)
            for other in np.array(others)[(narrow > 4 * LUMP) & (narrow > wide / 2)]:
                if wide[others.index(other)] < 1 - DIFFERING:
                    found[int(at)] = int(other)
                elif zeros[other] > zeros[at] + LUMP:
                    # A plain copy, but for the rows in which it is switched off.
                    found[int(other)] = int(at)
    return found


def _commonest_share(columns: Floats, widths: Floats) -> Floats:
    """For each column, the largest share of its values that lie within its width of each other."""
    # With too few values there is no answer, and NaN passes no comparison.
    shares = np.full(columns.shape[1], np.nan)
    for at, ordered in enumerate(np.sort(columns, axis=0).T):
        known = ordered[~np.isnan(ordered)]
        if len(known) >= 1 / LUMP:
            ahead = np.searchsorted(known, known + widths[at], side="right") - np.arange(len(known))
            shares[at] = (ahead.max() - 1) / len(known)
    return shares


def find_shared_zeros(values: Floats, numbers: Ints, distinct: Ints) -> Ints:
    """The amounts that are zero in just the rows where a coarser number is at its lowest.

    No claims, no amount claimed and no largest claim are one fact, and it must count once.
    """
    numbers = numbers[np.argsort(distinct[numbers], kind="stable")]
    floors = np.fmin.reduce(values[:, numbers], initial=np.inf)
    lowest, higher = (
        rows.astype(np.float32)
        for rows in (values[:, numbers] == floors, values[:, numbers] > floors)
    )
    both, differing = lowest.T @ lowest, lowest.T @ higher
    smaller = np.minimum(both, higher.T @ higher)
    same = (differing + differing.T <= DIFFERING * smaller) & (smaller >= LUMP * len(values))
    amounts = (floors == 0) & (distinct[numbers] > FEW_VALUES)
    return np.asarray(numbers[np.tril(same, -1).any(axis=1) & amounts])

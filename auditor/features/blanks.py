"""Fills blanks from similar rows. A mean would put a false spike between the groups."""

import numpy as np

from auditor._utils.arrays import Floats, Ints
from auditor.features.encoder import Design

MOST_DONORS = 800
#: Donors tried for each row, nearest first, before a blank goes to any donor that has the value.
NEAREST_DONORS = 12
#: Noise on a borrowed number, in standard deviations. Without it the donors' own chance gaps
#: would repeat in the rows that borrow from them.
BORROWED_NOISE = 0.1
BLOCK_ROWS = 5000


def fill_blanks(
    matrix: Floats, donors: Floats, design: Design, rng: np.random.Generator | None
) -> Floats:
    """Each blank takes the value of the nearest donor that has one; exactly so without `rng`."""
    blank = np.isnan(matrix)
    needy = np.flatnonzero(blank.any(axis=1))
    if not len(needy):
        return matrix
    donors = donors[:MOST_DONORS]
    has = ~np.isnan(donors)
    values = np.nan_to_num(donors).astype(float if rng is None else np.float32)
    variances = (values**2).sum(axis=0) / np.maximum(has.sum(axis=0), 1)
    # A donor's own blank counts as a typical difference, or sparse donors would seem nearest.
    squares = np.where(has, values**2, variances).astype(values.dtype)
    filled = np.nan_to_num(matrix)
    for rows in np.array_split(needy, -(-len(needy) // BLOCK_ROWS)):
        distances = (~blank[rows]).astype(values.dtype) @ squares.T - 2 * filled[rows] @ values.T
        if rng is None:
            # Ties go to the earlier donor, not to rounding, so that equal rows are filled alike.
            distances += 1e-9 * np.arange(len(donors))
        else:
            # Rows that tie, as on categories alone, must not all borrow from one donor.
            noise = rng.random((64, len(donors)), np.float32) * np.float32(0.01)
            distances += noise[rng.integers(64, size=len(rows))]
        closest = _closest(distances)
        row, column = np.nonzero(blank[rows])
        offers = has[closest[row], column[:, None]]
        donor = closest[row, offers.argmax(axis=1)]
        for unmet in np.unique(column[~offers.any(axis=1)]):
            cells = np.flatnonzero((column == unmet) & ~offers.any(axis=1))
            donor[cells] = np.where(has[:, unmet], distances[row[cells]], np.inf).argmin(axis=1)
        filled[rows[row], column] = values[donor, column]
    if rng is not None:
        row, column = np.nonzero(blank[:, : design.numbers])
        # The few donors of a sparse column are smoothed more, at the usual rate for a density.
        widths = np.maximum(BORROWED_NOISE, blank.mean(axis=0) * has.sum(axis=0).clip(1) ** -0.2)
        filled[row, column] += widths[column] * rng.standard_normal(len(row))
    return filled


def _closest(distances: Floats) -> Ints:
    count = min(NEAREST_DONORS, distances.shape[1])
    closest = np.argpartition(distances, count - 1, axis=1)[:, :count]
    order = np.take_along_axis(distances, closest, axis=1).argsort(axis=1)
    return np.take_along_axis(closest, order, axis=1)

"""Finds columns that are read off a date: its year, quarter, month, week, weekday or hour.

They repeat the date with jumps of their own, and make any dated table look like a time series.
"""

import numpy as np
import pandas as pd

from auditor._utils.arrays import Floats, Ints, Mask
from auditor.features.dependence import Ranked

#: The weeks of a year, or the months of five.
MOST_VALUES = 60
#: Less would also take in bands of the date whose borders follow no calendar.
READ_OFF = 0.995
ROWS = 1500
MOST_DATES = 4


def find_calendar_parts(values: Floats, is_number: Mask, dates: Ints) -> dict[int, int]:
    """Maps each such column to its date."""
    if not len(dates):
        return {}
    values = values[:ROWS]
    few = np.flatnonzero([len(pd.unique(column)) <= MOST_VALUES for column in values.T])
    few = np.setdiff1d(few, dates)
    found: dict[int, int] = {}
    for date in dates[:MOST_DATES]:
        parts = _parts(values[:, date])
        kinds = np.r_[is_number[few], np.zeros(parts.shape[1], bool)]
        ranked = Ranked.of(np.hstack([values[:, few], parts]), kinds)
        for part in range(len(few), len(kinds)):
            pairs, tied = ranked.neighbours(part)
            fixed = ranked.agreement(pairs[tied], np.arange(len(few))) >= READ_OFF
            found |= dict.fromkeys(few[fixed].tolist(), int(date))
    return found


def _parts(dates: Floats) -> Floats:
    days, hours = np.divmod(np.floor(24 * dates + 1e-6), 24)
    known = ~np.isnan(days)
    day = np.where(known, days, 0).astype("datetime64[D]")
    month = day.astype("datetime64[M]")
    year = day.astype("datetime64[Y]")
    # Weeks start on Monday, on Sunday or with the year, and the year's end may cut one short.
    starts = 3, 4, -year.astype("datetime64[D]").astype(int)
    weeks = [(days + start) // 7 + 1e4 * year.astype(int) for start in starts]
    parts = [month.astype(int), (day - month).astype(int), *weeks, days % 7, hours]
    return np.where(known[:, None], np.column_stack(parts), np.nan)

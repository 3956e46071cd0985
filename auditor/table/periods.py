"""Dates written as numbers: 20240131, 31012024, 202401, week 202452, quarter 20244.

Read as numbers they leap at each new year, and the leaps look like gaps between groups.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from auditor._utils.arrays import Floats
from auditor.table.dates import DAY, PIVOT_YEAR, calendar_days

FIRST_YEAR, LAST_YEAR = 1900, 2099
#: What such columns hold where there is no date.
NO_DATE = (0, -1, -99, -999, -9999, 99_999, 999_912, 999_999, 99_991_231, 99_999_999)


def _stamp(year: Floats, rest: Floats) -> Floats:
    hour, minute, second = rest // 10_000 % 100, rest // 100 % 100, rest % 100
    seconds = np.where((hour < 24) & (minute < 60) & (second < 60), hour * 3600, np.nan)
    return _day(year, rest // 10**6) + (seconds + minute * 60 + second) / 86_400


def _day(year: Floats, rest: Floats) -> Floats:
    return calendar_days(year, rest // 100, rest % 100)


def _month(year: Floats, month: Floats) -> Floats:
    return calendar_days(year, month, np.ones_like(year))


def _week(year: Floats, week: Floats) -> Floats:
    fourth = calendar_days(year, np.ones_like(year), np.full_like(year, 4))
    monday = fourth - (fourth + 3) % 7  # ISO week 1 holds 4 January
    return np.where((week >= 1) & (week <= 53), monday + 7 * (week - 1), np.nan)


def _with_century(values: Floats) -> Floats:
    century = np.where(values < PIVOT_YEAR * 10**4, 20, 19) * 10**6
    return np.where((values >= 10**5) & (values < 10**6), values + century, np.nan)


def _from_day_first(values: Floats) -> Floats:
    return _year_first(values, day=10**6, month=10**4)


def _from_month_first(values: Floats) -> Floats:
    return _year_first(values, day=10**4, month=10**6)


def _year_first(values: Floats, day: int, month: int) -> Floats:
    fits = (values > 0) & (values < 10**8) & (values == np.floor(values))
    whole = np.where(fits, values, 0).astype(np.int64)
    return np.asarray(
        whole % 10**4 * 10**4 + whole // month % 100 * 100 + whole // day % 100, float
    )


class Period(NamedTuple):
    #: How many digits follow the year.
    digits: int
    days: Callable[[Floats, Floats], Floats]
    #: The distinct values, and beginnings, that it takes for amounts not to fit by chance.
    values: int = 3
    beginnings: int = 1
    #: Rewrites the numbers with a full year and no point.
    in_full: Callable[[Floats], Floats] = np.asarray


#: In order of preference, since every month is also a week.
PERIODS = {
    "second": Period(10, _stamp),
    "minute": Period(8, lambda year, rest: _stamp(year, rest * 100)),
    "hour": Period(6, lambda year, rest: _stamp(year, rest * 10_000)),
    "day": Period(4, _day),
    "month": Period(2, _month, values=4),
    "week": Period(2, _week, values=12, beginnings=2),
    "quarter": Period(1, lambda year, rest: _month(year, 3 * rest - 2), values=6, beginnings=2),
    "year.month": Period(2, _month, 6, 2, lambda values: np.round(values.clip(0, 1e4) * 100, 6)),
    "short day": Period(4, _day, 12, 2, _with_century),
    "dmy digits": Period(4, _day, 6, 6, _from_day_first),
    "mdy digits": Period(4, _day, 6, 6, _from_month_first),
}
YEAR_LAST = ("dmy digits", "mdy digits")
#: Counts since an epoch: microseconds in one, the count on 1970-01-01, and the plausible counts.
#: Any amount may fall among those, so it takes the column's name or the user to make it a date.
ELAPSED = {
    "spreadsheet days": (DAY, 25_569, (7_306, 73_050)),
    "Unix seconds": (1e6, 0, (3e8, 4.1e9)),
    "Unix milliseconds": (1e3, 0, (3e11, 4.1e12)),
}
NUMERIC_DATES = (*PERIODS, *ELAPSED)


def beginnings_of(values: Floats, style: str) -> list[float]:
    """The years, or else the days of the year, that numbers of one of the PERIODS begin with."""
    if style not in PERIODS:
        return []
    period = PERIODS[style]
    written = values if style in YEAR_LAST else period.in_full(values)
    return list(np.unique(written // 10**period.digits).tolist())


def read_periods(values: Floats, style: str) -> Floats:
    """The date on which each period begins, or NaN."""
    result = np.full(len(values), np.nan)
    if style in ELAPSED:
        unit, epoch, (least, most) = ELAPSED[style]
        fits = (values >= least) & (values <= most)
        result[fits] = np.round((values[fits] - epoch) * unit, -3)
        return result
    period = PERIODS[style]
    values = period.in_full(values)
    year = np.floor(values / 10**period.digits)
    fits = (year >= FIRST_YEAR) & (year <= LAST_YEAR) & (values == np.floor(values))
    if fits.any():
        days = period.days(year[fits], values[fits] % 10**period.digits)
        result[fits] = np.round(days * 86_400) * 1e6
    return result

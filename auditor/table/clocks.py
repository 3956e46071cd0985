"""Times of day written as numbers: 930 and 1745, or 93000 with seconds.

Read as numbers they leap at each full hour, and the leaps look like gaps between groups.
"""

from collections import Counter

import numpy as np

from auditor._utils.arrays import Floats, Ints

#: What each form is multiplied by to have seconds.
NUMERIC_CLOCKS = {"hours and minutes": 100, "hours, minutes and seconds": 1}
#: What such columns hold where there is no time.
NO_TIME = (-1, -99, -999, -9999, 9999, 99_999, 999_999)
#: Four amounts in ten end in 60 to 99, so this many avoid them five times in a million.
FEWEST_TIMES = 24
#: Years and two tight groups of amounts can each fit within two such hours.
FEWEST_HOURS = 3
#: Times fill each quarter of the hour, unlike round prices, room numbers and humps of amounts.
QUARTER_SHARE = 0.1
#: And their last step reaches this minute, unlike weeks of a year or rooms on a floor.
LAST_MINUTE = 57
CLOCK_SLIPS = 0.001


def read_times(values: Floats, style: str) -> Floats:
    """Seconds since midnight, or NaN. The day may end at 2400."""
    factor = NUMERIC_CLOCKS[style]
    fits = (values >= 0) & (values <= 240_000 / factor) & (values == np.floor(values))
    hour, rest = np.divmod(np.where(fits, values, 0).astype(np.int64) * factor, 10_000)
    minute, second = np.divmod(rest, 100)
    return np.where(
        fits & (minute < 60) & (second < 60), hour * 3600 + minute * 60 + second, np.nan
    )


def count_minutes(seconds: Floats, weights: Ints) -> Counter[int]:
    """The cells at each minute of the day, but for the first hour, which any small count fits."""
    telling = seconds >= 3600
    counts = np.bincount((seconds[telling] // 60).astype(np.int64), weights[telling])
    return Counter({minute: int(counts[minute]) for minute in np.flatnonzero(counts).tolist()})


def are_times(minutes: Counter[int], slips: int) -> bool:
    """Whether these minutes of the day, beside cells that are no time, leave no real doubt."""
    if len(minutes) < FEWEST_TIMES or slips > CLOCK_SLIPS * minutes.total():
        return False
    hour, minute = np.divmod([*minutes], 60)
    quarters = np.bincount(minute // 15, [*minutes.values()], 4)
    return bool(
        len(set(hour)) >= FEWEST_HOURS
        and quarters.min() >= QUARTER_SHARE * minutes.total()
        and minute.max() + np.gcd.reduce(minute) >= LAST_MINUTE
    )

"""Hours, months and angles wrap round, which tears apart a population across the seam."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from auditor._utils.arrays import Floats
from auditor.features.jumps import HEAVY_SHARE, is_spike

#: Months, hours, days of the month and weeks, when they are whole numbers that fill the cycle.
COUNTED_PERIODS = (12, 24, 31, 52, 53)
#: Hours with a fraction, degrees, days of the year, and minutes and seconds of the day.
MEASURED_PERIODS = (24, 360, 366, 1440, 86_400)
#: The values must reach this far round: times that are rounded to the hour just do.
FILLED = 0.955
BINS = 24
#: Both ends must be this many times as crowded as the thinnest place.
CROWDED = 2


class Cycle(NamedTuple):
    period: float
    #: The thinnest place, where the cycle is cut open instead.
    start: float

    def opened(self, values: Floats) -> Floats:
        return np.where(values < self.start, values + self.period, values)


def find_cycle(values: Floats) -> Cycle | None:
    """None unless the values fill a usual cycle and run smoothly across its seam."""
    period, low = _period(values), float(values.min())
    if period is None:
        return None
    bins = period if period < MEASURED_PERIODS[1] else BINS
    counts = np.bincount(((values - low) * bins / period + 1e-9).astype(int) % bins, minlength=bins)
    ends = counts[[0, -1]]
    # An end that is a spike may be a cap or a floor, and is blurred as one.
    if bins == period and is_spike(ends, counts[[1, -2]]).all():
        return None
    density = gaussian_filter1d(counts.astype(float), bins / BINS, mode="wrap")
    if ends.min() < max(CROWDED * (density.min() + 1), HEAVY_SHARE * len(values)):
        return None
    return Cycle(period, low + int(density.argmin()) * period / bins)


def _period(values: Floats) -> int | None:
    low, high = values.min(), values.max()
    whole = bool((values == np.round(values)).all())
    if whole and low in (0, 1) and high - low + 1 in COUNTED_PERIODS:
        return int(high - low + 1)
    # Whole hours never hold both 0 and 24.
    periods = MEASURED_PERIODS[1:] if whole else MEASURED_PERIODS
    return next((p for p in periods if low >= 0 and high <= p and high - low >= FILLED * p), None)

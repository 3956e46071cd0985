"""Hours, months and angles wrap round, which tears apart a population that lies across the seam.

Values alone cannot tell a cycle from two extremes, so the column's name or the user decides.
"""

import re
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from auditor._utils.arrays import Floats

#: In the singular: `hour` is a time of day, and `hours` a duration.
CYCLIC_NAME = re.compile(
    r"(?<![a-z])(?<!per.)(hour|month|week|weekday|dow|day.?of.?(week|month|year)|time.?of.?day"
    r"|angle|direction|dir|bearing|heading|azimuth|phase|hue|longitude|long?|lng)(?![a-z])"
)
#: A turn, radians, weekdays, months, hours, days, weeks, minutes, degrees, and parts of a day.
PERIODS = np.array([1, 2 * np.pi, 7, 12, 24, 31, 52, 53, 60, 360, 366, 1440, 86_400])
BINS = 24


class Cycle(NamedTuple):
    period: float
    #: The thinnest place, where the cycle is cut open in place of its seam.
    start: float

    def opened(self, values: Floats) -> Floats:
        return np.where(values < self.start, values + self.period, values)


def is_named_like_a_cycle(name: str) -> bool:
    return CYCLIC_NAME.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()) is not None


def find_cycle(values: Floats, *, declared: bool) -> Cycle | None:
    """Where to open a cyclic column; None if its values do not lie across the seam of a period.

    A declared cycle in an unusual unit is taken to fill its period.
    """
    low, span = float(values.min()), float(np.ptp(values))
    whole = bool((values == np.round(values)).all())
    reach = span + (whole and span < BINS * 3)
    fitting = PERIODS[(reach <= 1.001 * PERIODS) & (reach >= (1 - 1 / BINS) * PERIODS)]
    if not len(fitting) and not declared:
        return None
    period = float(fitting[0]) if len(fitting) else reach * (1 + 1 / len(values))
    bins = round(period) if whole and period < BINS * 3 else BINS
    counts = np.bincount(((values - low) * bins / period + 1e-9).astype(int) % bins, minlength=bins)
    density = gaussian_filter1d(counts.astype(float), bins / BINS, mode="wrap")
    if density[0] <= 2 * (density.min() + 1):
        return None
    return Cycle(period, low + int(density.argmin()) * period / bins)

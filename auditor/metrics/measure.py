"""The value of a metric: a number, or the reason why there is none."""

import math
from dataclasses import dataclass
from numbers import Integral


@dataclass(frozen=True)
class Undefined:
    """Stands in for a number that has no meaning here."""

    reason: str


Measure = float | Undefined

NO_GROUPS = Undefined("no groups were found")


def plain(measure: Measure) -> Measure:
    """A finite number of Python's own types, or undefined."""
    if isinstance(measure, Undefined):
        return measure
    if not math.isfinite(measure):
        return Undefined("it is not a finite number")
    return int(measure) if isinstance(measure, Integral) else float(measure)

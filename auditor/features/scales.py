"""Puts one column of numbers on a common scale."""

from dataclasses import dataclass, replace

import numpy as np

from auditor._utils.arrays import Floats
from auditor.features.cycles import Cycle, find_cycle, is_named_like_a_cycle
from auditor.features.steps import is_coded, step_of
from auditor.features.variables import Variable
from auditor.table import CYCLE, Kind

#: Each tail that is pulled in before measuring, so that outliers set neither scale nor skew.
TAIL = 0.02
#: Skewness from which amounts are compared by ratio. A lognormal with sigma 0.3 reaches it.
STRONG_SKEW = 0.7
#: Negative values up to this share are taken for refunds, and do not switch off the log.
REFUND_SHARE = 0.02
#: From this share on zero is a usual value, and is kept close to the smallest amounts.
HELD_ZEROS = 0.005
#: Dates are ranked between this many quantiles, which keeps their order and closes their gaps.
KNOTS = 41
#: A column of this name is a date counted backwards, with the calendar's gaps, such as holidays.
RECENCY = "recency"
#: No value is left further out than this, which keeps float32 products finite.
FARTHEST = 1e4


@dataclass(frozen=True)
class NumberScale:
    cycle: Cycle | None = None
    #: Above this size values are logged (as asinh, which allows zero); None for no log.
    log_from: float | None = None
    #: For a date, the quantiles between which it is ranked.
    knots: tuple[float, ...] = ()
    centre: float = 0
    spread: float = 1
    step: float = 0

    def __call__(self, values: Floats) -> Floats:
        scaled: Floats = (self.reshaped(values) - self.centre) / self.spread
        return scaled.clip(-FARTHEST, FARTHEST)

    def reshaped(self, values: Floats) -> Floats:
        if self.knots:
            return np.interp(values, self.knots, np.arange(len(self.knots)))
        return _logged(self.cycle.opened(values) if self.cycle else values, self.log_from)


def fit_scale(values: Floats, variable: Variable) -> NumberScale:
    """`values` has no blanks and at least two different numbers."""
    if variable.kind is Kind.VECTOR:
        return NumberScale(centre=float(values.mean()))
    scale, declared = NumberScale(), variable.declared
    if variable.kind is Kind.DATE or (not declared and variable.name.lower() == RECENCY):
        knots = np.quantile(values, np.linspace(0, 1, KNOTS), method="nearest")
        scale = NumberScale(knots=tuple(np.unique(knots).tolist()))
    elif declared == CYCLE or (not declared and is_named_like_a_cycle(variable.name)):
        scale = NumberScale(cycle=find_cycle(values, declared=declared == CYCLE))
    if variable.kind is Kind.NUMBER and not (scale.cycle or scale.knots):
        scale = NumberScale(log_from=_log_from(values))
    logged = scale.reshaped(values)
    body = _body(logged)
    # Dividing first keeps the squares of very large or very small units within range.
    size = float(np.abs(logged).max())
    spread = float((body / size).std()) * size
    # A gap between two knots remains, and is closed as a step.
    step = max(step_of(logged, coded=is_coded(values)), 2.0 * bool(scale.knots))
    # A rare flag or count has almost no spread; its steps must not outweigh every other column.
    spread = max(spread, step / 3) if np.ptp(body) else max(step / 2, float(np.ptp(logged)) / 4)
    centre = float((body / size).mean()) * size
    return replace(scale, centre=centre, spread=spread, step=step / spread)


def _log_from(values: Floats) -> float | None:
    skew = _skew(values)
    if skew < STRONG_SKEW:
        return None
    sizes = np.abs(values[values != 0])
    if (values < 0).mean() >= REFUND_SHARE:
        # A true log would tear a gap between the signs.
        start = np.median(sizes)
    elif (values == 0).mean() >= HELD_ZEROS:
        start = np.quantile(sizes, 0.1)
    else:
        start = np.quantile(sizes, 0.02) / 4
    return float(start) if abs(_skew(_logged(values, start))) < skew else None


def _logged(values: Floats, log_from: float | None) -> Floats:
    return values if log_from is None else np.arcsinh(values / log_from)


def _body(values: Floats) -> Floats:
    ordered = np.sort(values)
    tail = int(TAIL * len(values) + 0.5)
    return ordered.clip(ordered[tail], ordered[-1 - tail])


def _skew(values: Floats) -> float:
    body = _body(values)
    if body[0] == body[-1]:
        return 0.0
    body = body / np.abs(body).max()
    centred = body - body.mean()
    return float((centred * centred * centred).mean() / centred.std() ** 3)

"""Puts one column of numbers on a common scale."""

from dataclasses import dataclass

import numpy as np

from auditor._utils.arrays import Floats
from auditor.features.cycles import Cycle, find_cycle
from auditor.features.jumps import is_coded, jump
from auditor.table import Kind

#: Each tail that is pulled in before measuring, so that outliers set neither scale nor skew.
TAIL = 0.02
#: Skewness from which amounts are compared by ratio. A lognormal with sigma 0.3 reaches it.
STRONG_SKEW = 0.7
#: Negative values up to this share are taken for refunds, and do not switch off the log.
REFUND_SHARE = 0.02
#: From this share on zero is a usual value, and is kept close to the smallest amounts.
HELD_ZEROS = 0.005
#: In days. Nights, weekends and billing cycles leave gaps in dates that are not groups.
MONTH = 31
#: No value is left further out than this, which keeps float32 products finite.
FARTHEST = 1e4


@dataclass(frozen=True)
class NumberScale:
    cycle: Cycle | None
    #: Above this size values are logged (as asinh, which allows zero); None for no log.
    log_from: float | None
    centre: float
    spread: float
    jump: float

    def __call__(self, values: Floats) -> Floats:
        values = self.cycle.opened(values) if self.cycle else values
        scaled: Floats = (_logged(values, self.log_from) - self.centre) / self.spread
        return scaled.clip(-FARTHEST, FARTHEST)


def fit_scale(values: Floats, kind: Kind) -> NumberScale:
    """`values` has no blanks and at least two different numbers."""
    cycle = find_cycle(values) if kind is Kind.NUMBER else None
    values = cycle.opened(values) if cycle else values
    log_from = _log_from(values) if kind is Kind.NUMBER else None
    logged = _logged(values, log_from)
    body = _body(logged)
    # Dividing first keeps the squares of very large or very small units within range.
    size = float(np.abs(logged).max())
    spread = float((body / size).std()) * size
    step = jump(logged, coded=is_coded(values))
    if kind is Kind.DATE:
        step = max(step, min(MONTH, 2 * spread))
    # A rare flag or count has almost no spread; its steps must not outweigh every other column.
    spread = max(spread, step / 3) if np.ptp(body) else max(step / 2, float(np.ptp(logged)) / 4)
    return NumberScale(cycle, log_from, float((body / size).mean()) * size, spread, step / spread)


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

"""Finds the columns that have moved, by more than sampling or a new mix of segments explains.

Dates are never tested: later rows have later dates.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtri

from auditor._utils.arrays import Floats, Ints
from auditor.baseline.chance import Chance
from auditor.baseline.changes import Move
from auditor.baseline.reading import Baseline
from auditor.baseline.reference import PROBABILITIES
from auditor.segments import Levels

#: A share has moved from this difference, and this many standard deviations on the normal scale:
#: a median that is now the 23rd percentile, or a level that held 10% and holds 30%.
LEAST_DIFFERENCE, LEAST_SHIFT = 0.08, 0.75
#: So much of that shift must be left once each row is set against its own segment.
LEAST_OWN_SHIFT = 0.25
#: Amounts that span several powers of ten hardly shift when their unit changes. They have moved
#: when every quantile has changed by at least this factor.
LEAST_FACTOR = 1.5
#: Quantiles whose factors are within this ratio of each other have all changed alike.
ALIKE = 1.4
#: The normal scale has no end, so shares are kept this far from 0 and 1.
EDGE = 0.005


@dataclass(frozen=True)
class Mover:
    baseline: Baseline
    frame: pd.DataFrame
    #: Each row's place among the baseline's segments.
    places: Ints
    chance: Chance

    def moves(self) -> tuple[Move, ...]:
        """The largest move of each column that has one, the largest first."""
        found = []
        for name in self.baseline.reference.blanks:
            if name in self.frame:
                own = [*self._of_blanks(name), *self._of_numbers(name), *self._of_levels(name)]
                found += sorted(own, key=lambda pair: -pair[0])[:1]
        return tuple(move for _, move in sorted(found, key=lambda pair: -pair[0]))

    @cached_property
    def _tests(self) -> int:
        reference, overall = self.baseline.reference, self.baseline.profiles.overall
        levels = (overall.get(name) for name in reference.blanks)
        shares = sum(len(summary.shares) for summary in levels if isinstance(summary, Levels))
        return len(reference.blanks) + len(PROBABILITIES) * len(reference.quantiles) + shares

    def _differs(self, name: str, then: float, now: float, rows: int) -> bool:
        filled = self.baseline.rows * (1 - self.baseline.reference.blanks[name])
        return self.chance.differ(then, filled, now, rows, self._tests)

    def _of_blanks(self, name: str) -> list[tuple[float, Move]]:
        then, now = self.baseline.reference.blanks[name], float(self.frame[name].isna().mean())
        rows = self.baseline.rows, len(self.frame)
        if _is_large(then, now) and self.chance.differ(then, rows[0], now, rows[1], self._tests):
            return [(_shift(then, now), Move(name, "blanks", then, now))]
        return []

    def _of_levels(self, name: str) -> list[tuple[float, Move]]:
        overall, filled = self.baseline.profiles.overall.get(name), self.frame[name].notna()
        if not isinstance(overall, Levels) or not filled.any():
            return []
        shares, found = self.frame[name].value_counts(normalize=True), []
        for level, then in overall.shares.items():
            now, rows = float(shares.get(level, 0)), int(filled.sum())
            if not (_is_large(then, now) and self._differs(name, then, now, rows)):
                continue
            parts = (segment.columns.get(name) for segment in self.baseline.profiles.segments)
            own = [
                part.shares.get(level, 0) if isinstance(part, Levels) else then for part in parts
            ]
            expected = float(np.array(own)[self.places[filled.to_numpy()]].mean())
            if _shift(expected, now) >= LEAST_OWN_SHIFT:
                found.append((_shift(then, now), Move(name, "level", then, now, level=level)))
        return found

    def _of_numbers(self, name: str) -> list[tuple[float, Move]]:
        if (quantiles := self.baseline.reference.quantiles.get(name)) is None:
            return []
        values = self.frame[name].to_numpy(float)
        filled, stored = ~np.isnan(values), ~np.isnan(quantiles[0])
        if not filled.any() or not stored.any():
            return []
        values, asked, then = values[filled], PROBABILITIES[stored], quantiles[0, stored]
        now, shares = np.quantile(values, asked), _shares_below(values, then, asked)
        own = _shares_below(values, quantiles[1:, stored][self.places[filled]], asked)
        moved = [
            at
            for at, (p, share) in enumerate(zip(asked, shares, strict=True))
            if self._differs(name, p, share, len(values))
        ]
        if not moved or max(map(_shift, asked, own)) < LEAST_OWN_SHIFT:
            return []
        factors = now[then > 0] / then[then > 0]
        is_scaled = len(factors) > 1 and 0 < factors.max() <= ALIKE * factors.min()
        factor = float(np.median(factors)) if is_scaled else 1.0
        is_rescaled = is_scaled and max(factors.min(), 1 / factors.max()) >= LEAST_FACTOR
        large = [at for at in moved if _is_large(asked[at], shares[at])]
        if not large and not is_rescaled:
            return []
        named = factor if max(factor, 1 / factor) >= ALIKE else None
        # The median says most to a reader, and a tail is named only if the middle has stayed.
        telling = np.flatnonzero(then > 0).tolist() if named else large
        at = min(telling, key=lambda at: abs(asked[at] - 0.5))
        size = max(_shift(asked[at], shares[at]) for at in moved)
        was, is_now, probability = (float(each[at]) for each in (then, now, asked))
        return [(size, Move(name, "quantile", was, is_now, probability, factor=named))]


def _shares_below(values: Floats, quantiles: Floats, probabilities: Floats) -> Floats:
    """The share of the values below each quantile, which may be one for each value.

    Ties count on whichever side brings the share nearest to its probability, and a value whose
    quantile is unknown counts as that probability.
    """
    unknown = np.isnan(quantiles) * probabilities
    # A value that went through another format may differ in its last digits.
    leeway = 1e-6 * np.abs(quantiles)
    under = ((values[:, None] < quantiles - leeway) + unknown).mean(axis=0)
    up_to = ((values[:, None] <= quantiles + leeway) + unknown).mean(axis=0)
    return np.asarray(probabilities.clip(under, up_to))


def _shift(then: float, now: float) -> float:
    return float(np.ptp(ndtri(np.clip([then, now], EDGE, 1 - EDGE))))


def _is_large(then: float, now: float) -> bool:
    return abs(now - then) >= LEAST_DIFFERENCE and _shift(then, now) >= LEAST_SHIFT

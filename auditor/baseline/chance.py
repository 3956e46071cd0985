"""Whether two samples differ by more than sampling explains. Every test of a baseline is here."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, xlogy

#: The chance that one question (on sizes, borders, columns or links) finds a change in two samples
#: of one population, however many tests it takes. The change must also be large enough to matter.
LEVEL = 0.002


@dataclass(frozen=True)
class Chance:
    #: The share of the rows that are independent of each other, then and now.
    then: float
    now: float

    def differ(
        self, then: float, rows_then: float, now: float, rows_now: float, tests: int
    ) -> bool:
        """Whether two shares differ, by the G-test with Yates's correction, as one of `tests`."""
        rows = np.array([rows_then * self.then, rows_now * self.now])
        if rows.min() <= 0:
            return False
        held = rows * [then, now]
        expected = np.outer(rows, [held.sum(), rows.sum() - held.sum()]).clip(1e-9) / rows.sum()
        observed = np.column_stack([held, rows - held]).clip(min=0)
        observed -= (observed - expected).clip(-0.5, 0.5)
        return bool(2 * xlogy(observed, observed / expected).sum() > least_score(tests) ** 2)


def least_score(tests: int) -> float:
    """The normal score from which one of so many two-sided tests is believed (Bonferroni)."""
    return float(-ndtri(LEVEL / 2 / max(tests, 1)))

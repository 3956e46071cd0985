"""Measures how far one variable fixes the others.

Sort the rows by the first variable. If it fixes a second, rows that end up side by side differ in
that one far less than random rows do. This is the idea of Chatterjee's rank correlation, and it
serves numbers and categories alike.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from auditor._utils.arrays import Floats, Ints, Mask

#: Agreement that marks a copy. Categories that name one group 96% of the time stay near 0.85.
FIXED = 0.96
#: Unless chance would give this much difference in all, agreement proves nothing.
LEAST_EVIDENCE = 6
#: Comparisons of cells for one screening of all pairs of variables: a tenth of a second.
SCREENING_CELLS = 2e7
FEWEST_PAIRS = 30
#: How far an agreement may fall short by chance on so few pairs.
SCREENING_SLACK = 0.25


@dataclass(frozen=True)
class Ranked:
    """Variables as codes or ranks from 0 to 1, scaled so that two rows differ by at most 1."""

    values: Floats
    is_number: Mask
    distinct: Ints
    #: The mean difference between two random rows.
    by_chance: Floats

    @classmethod
    def of(cls, values: Floats, is_number: Mask) -> Self:
        ranked = np.full(values.shape, np.nan, np.float32)
        distinct, by_chance = np.zeros(len(is_number), int), np.zeros(len(is_number))
        for at, column in enumerate(values.T):
            known = ~np.isnan(column)
            _, codes, counts = np.unique(column[known], return_inverse=True, return_counts=True)
            shares = counts / max(known.sum(), 1)
            distinct[at] = len(counts)
            if is_number[at]:
                below = shares.cumsum()
                ranks = below - shares / 2
                ranked[known, at] = ranks[codes]
                by_chance[at] = 2 * (np.diff(ranks) * below[:-1] * (1 - below[:-1])).sum()
            else:
                ranked[known, at] = codes
                by_chance[at] = 1 - shares @ shares
        return cls(ranked, is_number, distinct, by_chance)

    def neighbours(self, variable: int) -> tuple[Ints, Mask]:
        """The pairs of rows that sorting puts side by side, and which pairs are ties."""
        column = self.values[:, variable]
        order = np.argsort(column, kind="stable")[: np.count_nonzero(~np.isnan(column))]
        pairs = np.column_stack([order[:-1], order[1:]])
        return pairs, column[pairs[:, 0]] == column[pairs[:, 1]]

    def agreement(self, pairs: Ints, among: Ints) -> Floats:
        """For each variable, 1 where the paired rows never differ and about 0 by chance."""
        gaps = self._gaps(pairs, among)
        expected = self.by_chance[among] * (~np.isnan(gaps)).sum(axis=0)
        agreement: Floats = 1 - np.nansum(gaps, axis=0) / np.maximum(expected, 1e-9)
        return np.where(expected >= LEAST_EVIDENCE, agreement, 0)

    def fixed_by(self, pairs: Ints, among: Ints, least: float) -> Ints:
        """Those of the variables whose agreement over these pairs reaches `least`."""
        size = max(FEWEST_PAIRS, int(SCREENING_CELLS / len(self.is_number) ** 2))
        while len(among) and len(pairs) > 2 * size:
            few = pairs[np.linspace(0, len(pairs) - 1, size).astype(int)]
            allowed = (1 - least + SCREENING_SLACK) * size * self.by_chance[among]
            among, size = among[np.nansum(self._gaps(few, among), axis=0) <= allowed], 4 * size
        return among[self.agreement(pairs, among) >= least] if len(among) else among

    def _gaps(self, pairs: Ints, among: Ints) -> Floats:
        # Whole rows are far quicker to gather than cells, unless few columns are wanted.
        if len(among) > len(self.is_number) / 8:
            gaps = (self.values[pairs[:, 0]] - self.values[pairs[:, 1]])[:, among]
        else:
            gaps = self.values[pairs[:, :1], among] - self.values[pairs[:, 1:], among]
        return np.asarray(np.abs(gaps).clip(0, 1))

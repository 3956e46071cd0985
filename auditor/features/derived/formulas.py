"""Finds sums and products through which a count, a flag or a spike shows: quantity x price.

The result goes, and the stepped term stays to be blurred. A formula of smooth terms hides no jump,
and its result may show groups best, so it stays.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from auditor._utils.arrays import Floats, Ints, Mask
from auditor._utils.geometry import standardised, varying

#: A term with at most this many values, this share of them repeated, can hide a jump.
STEPPED = 50
REPEATED = 0.2
#: In an exact formula, so can one with a lump: a value, such as zero, in this share of the rows.
LUMP = 0.04
#: A term with fewer values may name real groups, so it counts only in a closer fit: one that is
#: EXACT but for rounding, or one as CLOSE as a curved formula gives, mostly through other terms.
COUNTING = 4
EXACT = 0.02
CLOSE = 0.15
THROUGH_OTHERS = 0.4
#: In standard deviations of the result. A looser fit leaves it much of its own to tell.
LARGEST_MISS = 0.5
#: Any formula gets nine rows in ten of a flag right whose commonest value has this share.
RARELY_SET = 0.85
#: Under this share of values, or of positive ones for a product, a column is no term. Sparse
#: columns leave few rows, perhaps of one group, so they get a search of their own for exact fits.
USABLE_SHARES = (0.55, 0.3)
#: With more negative values than refunds give, a column is no factor in a product.
SIGNED = 0.1
FEWEST_ROWS = 20
MOST_ROWS = 500
MOST_TERMS = 100


class Formula(NamedTuple):
    result: int
    terms: list[int]
    exact: bool


@dataclass(frozen=True)
class FormulaSearch:
    #: How many values each column has.
    distinct: Ints
    #: A term's steps show where a formula misses nine rows in ten by less than this share of one.
    tolerance: float
    #: The share of the rows that makes a value a lump; by default none does.
    lump: float = np.inf

    def find(self, values: Floats, terms: list[int]) -> list[Formula]:
        """`terms` come coarsest first."""
        values, found = values[: 4 * MOST_ROWS].copy(), list[Formula]()
        # A cap is no part of a formula.
        capped = (values == np.fmax.reduce(values)) & (self.distinct > COUNTING**2)
        values[capped & (capped.mean(axis=0) >= self.lump)] = np.nan
        # Products first: a share of a total is found only while the total is there.
        for logged in (True, False):
            logs = logged & (self.distinct > 2)
            scaled = np.log(np.where(values > 0, values, np.nan), out=values.copy(), where=logs)
            gated = logs & (np.isnan(scaled).mean(axis=0) >= LUMP)
            shares = (~np.isnan(scaled)).mean(axis=0)
            shares[logs & ((values < 0).mean(axis=0) > SIGNED)] = 0
            searched: list[int] = []
            for share in USABLE_SHARES:
                gone = [formula.result for formula in found]
                fit = [at for at in terms if shares[at] >= share and at not in gone]
                if len(fit) > 1 and set(fit) - set(searched):
                    found += self._among(
                        *_complete(scaled, fit[:MOST_TERMS]), gated, logged, bool(searched)
                    )
                searched = fit
        return found

    def _among(
        self, terms: list[int], columns: Floats, gated: Mask, logged: bool, sparse: bool
    ) -> Iterator[Formula]:
        """Fits each term to those before it. A `gated` one is zero or blank in other rows."""
        steps, lumps = np.array([_step_and_lump(column) for column in columns.T]).reshape(-1, 2).T
        stepped = (self.distinct[terms] <= STEPPED) & (steps > 0)
        few = self.distinct[terms] < COUNTING
        lumpy, gated = stepped | (lumps >= self.lump), gated[terms]
        if not lumpy.any():
            return
        gram = columns.T @ columns + 1e-9 * np.eye(len(terms))
        kept = [0]
        for at in range(1, min(len(terms), len(columns) // 4)):
            weights = np.zeros(len(terms))
            weights[kept] = np.linalg.solve(gram[np.ix_(kept, kept)], gram[kept, at])
            miss = np.quantile(np.abs(columns[:, at] - columns @ weights), 0.9)
            kept.append(at)
            if miss >= LARGEST_MISS or (few[at] and lumps[at] > RARELY_SET):
                continue
            close = logged and miss < CLOSE and (columns @ (weights * ~few)).std() > THROUGH_OTHERS
            leeway = np.where(few & (not close), EXACT, self.tolerance)
            shows = (miss < leeway * steps * stepped * np.abs(weights)).any()
            parts = np.flatnonzero(np.abs(weights) >= 0.1 * np.abs(weights).max()).tolist()
            exact = bool(miss < EXACT)
            if not ((exact and lumpy[parts].any()) or (shows and (exact or not sparse))):
                continue
            result: int | None = at
            if exact and not logged:
                result = _total(at, parts, weights)
            elif exact and not shows:
                result = _finest_gated([*parts, at], gated)
            if result is not None:
                kept.remove(result)
                yield Formula(terms[result], [terms[p] for p in [*parts, at] if p != result], exact)


def _total(at: int, parts: list[int], weights: Floats) -> int:
    """The term of an exact sum that the others add up to. Their zeros may mark groups."""
    return int(weights.argmax()) if len(parts) > 1 and (weights[parts] > 0).sum() == 1 else at


def _finest_gated(terms: list[int], gated: Mask) -> int | None:
    """A product says nothing where a factor is zero, so such a one goes only if another stays."""
    gates = [term for term in terms if gated[term]] or terms
    return gates[-1] if len(gates) > 1 else None


def _complete(values: Floats, terms: list[int]) -> tuple[list[int], Floats]:
    """As many terms as leave enough rows with a value in each, and those rows standardised."""
    kept, complete = [], np.ones(len(values), bool)
    for term in terms:
        both = complete & ~np.isnan(values[:, term])
        if both.sum() >= FEWEST_ROWS:
            kept.append(term)
            complete = both
    columns = values[complete][:MOST_ROWS, kept]
    varies = np.flatnonzero(varying(columns))
    return [kept[at] for at in varies], standardised(columns[:, varies])


def _step_and_lump(column: Floats) -> tuple[float, float]:
    """The widest step from a common value to its nearest other, and the commonest one's share."""
    levels, counts = np.unique(column, return_counts=True)
    gaps = np.diff(levels)
    nearest = np.minimum(np.r_[np.inf, gaps], np.r_[gaps, np.inf])
    common = counts >= min(counts.max(), 2 * LUMP * len(column))
    # A sparse amount has few values too, but hardly any of them twice.
    step = nearest[common].max() if np.mean(counts > 1) >= REPEATED else 0
    return float(step), (counts.max() - 1) / len(column)

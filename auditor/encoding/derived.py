"""Finds variables that others determine. Counted twice, one jump would look like a gap."""

from collections import Counter
from collections.abc import Iterator
from itertools import product

import numpy as np

from auditor.arrays import Floats, Ints, Mask
from auditor.encoding.dependence import Ranked
from auditor.encoding.thresholds import find_thresholded

#: Agreement that marks a copy. Categories that name one group 96% of the time stay near 0.85.
COPY = 0.96
#: A term's steps show as gaps where the formula misses nine rows in ten by less than this share
#: of a step. That holds for terms with at least COUNTING values; others must fit but for rounding.
STEPS_SHOW = 0.65
COUNTING = 4
EXACT = 0.02
#: A band misses the number that it was cut from by 0.45 of a step, so a closer fit is no band.
STEPS_STAND_APART = 0.35
#: In standard deviations of the result. A looser fit leaves it much of its own to tell.
LARGEST_MISS = 0.5
FEWEST_ROWS = 20
#: The share of the rows for which a copy must have the only value.
WORTH_FILLING = 0.02
#: Under this share of values, or of positive ones for a product, a column is no term. Sparse
#: columns get a search of their own, since they leave few rows in which to see the others.
USABLE_SHARES = (0.55, 0.3)
FORMULA_ROWS = 500
FORMULA_TERMS = 100
#: A term with at most this many values can hide a jump inside the formula's result.
STEPPED = 50


def find_derived(values: Floats, is_number: Mask) -> dict[int, list[int]]:
    """Maps each derived variable to the variables that determine it."""
    if len(values) < FEWEST_ROWS:
        return {}
    ranked = Ranked.of(values, is_number)
    order = np.argsort(ranked.distinct, kind="stable").tolist()
    derived: dict[int, list[int]] = {}
    loose: list[int] = []

    def add_formulas(tolerance: float) -> None:
        for share, logged in product(USABLE_SHARES, (False, True)):
            usable = values > 0 if logged else ~np.isnan(values)
            flags = (ranked.distinct == 2) & (not logged)
            fit = (usable.mean(axis=0) >= share) & (flags | is_number & (ranked.distinct > 2))
            terms = [at for at in order if fit[at] and at not in derived]
            for result, parts, exact in _formulas(
                np.where(usable, values, np.nan), terms, ranked.distinct, logged, tolerance
            ):
                derived[result] = parts
                if not exact and len(parts) == 1 and ranked.distinct[result] > STEPPED:
                    loose.append(result)

    # A count looks like a band of its own noisy multiple, and it is the count that must stay.
    add_formulas(STEPS_STAND_APART)
    derived |= _copies(ranked, list(derived))
    add_formulas(STEPS_SHOW)
    # Two measurements that each follow a code, with noise of their own, make three witnesses.
    followed = Counter(derived[result][0] for result in loose)
    witnesses = [result for result in loose if followed[derived[result][0]] > 1]
    derived = {result: parts for result, parts in derived.items() if result not in witnesses}
    kept = np.setdiff1d(np.arange(len(is_number)), list(derived))
    # A number that is left out as a formula's result may still be what a threshold is set on.
    flags = find_thresholded(values, is_number, ranked.distinct, kept)
    return derived | flags


def _copies(ranked: Ranked, gone: list[int]) -> dict[int, list[int]]:
    """Other units, codes and their labels, bands, looked-up attributes: the finest one stays."""
    derived: dict[int, list[int]] = {}
    order = np.lexsort((ranked.is_number, -ranked.distinct))
    waiting = ~np.isin(np.arange(len(order)), gone)
    for source in order:
        if not waiting[source]:
            continue
        waiting[source] = False
        pairs, tied = ranked.neighbours(source)
        least = COPY
        if not ranked.is_number[source] or tied.sum() > 0.8 * len(tied):
            pairs = pairs[tied]
        else:
            # Even an exact copy differs a little from one sorted row to the next.
            least -= 3 / max(len(pairs), 1)
        for copy in ranked.fixed_by(pairs, np.flatnonzero(waiting), least):
            # A smooth copy hides no jump, so it stays if it has values where its source has none.
            fills = np.mean(np.isnan(ranked.values[:, source]) & ~np.isnan(ranked.values[:, copy]))
            if fills > WORTH_FILLING and ranked.is_number[copy] and ranked.distinct[copy] > STEPPED:
                continue
            waiting[copy] = False
            derived[int(copy)] = [int(source)]
    return derived


def _formulas(
    values: Floats, terms: list[int], distinct: Ints, logged: bool, tolerance: float
) -> Iterator[tuple[int, list[int], bool]]:
    """Sums, or products when `logged`, through which a stepped term shows: quantity x price.

    Terms come coarsest first, so the result goes and the stepped term stays to be blurred. A
    formula of smooth terms hides no jump, and its result may show groups best, so it stays.
    Gives each result, its terms, and whether it is exact.
    """
    terms, complete = _jointly_usable(~np.isnan(values), terms[:FORMULA_TERMS])
    columns = values[complete[:FORMULA_ROWS]][:, terms]
    if len(columns) < FEWEST_ROWS or distinct[terms].min(initial=STEPPED + 1) > STEPPED:
        return
    columns = np.log(columns) if logged else columns / np.abs(columns).max(axis=0).clip(1e-300)
    columns = (columns - columns.mean(axis=0)) / columns.std(axis=0).clip(min=1e-12)
    steps = np.array([_usual_step(column) for column in columns.T]) * (distinct[terms] <= STEPPED)
    # A flag that names two real groups also steps, so only an exact formula counts against it.
    leeway = np.where(distinct[terms] >= COUNTING, tolerance, EXACT)
    gram = columns.T @ columns + 1e-9 * np.eye(len(terms))
    kept = [0]
    for at in range(1, min(len(terms), len(columns) // 4)):
        weights = np.linalg.solve(gram[np.ix_(kept, kept)], gram[kept, at])
        miss = np.quantile(np.abs(columns[:, at] - columns[:, kept] @ weights), 0.9)
        if miss < LARGEST_MISS and (miss < (leeway * steps)[kept] * np.abs(weights)).any():
            parts = np.abs(weights) >= 0.1 * np.abs(weights).max()
            yield terms[at], [terms[part] for part in np.array(kept)[parts]], bool(miss < EXACT)
        else:
            kept.append(at)


def _jointly_usable(usable: Mask, terms: list[int]) -> tuple[list[int], Ints]:
    """As many of the terms as leave enough rows with a value in each, and those rows."""
    kept, complete = [], np.ones(len(usable), bool)
    for term in terms:
        both = complete & usable[:, term]
        if both.sum() >= FEWEST_ROWS:
            kept.append(term)
            complete = both
    return kept, np.flatnonzero(complete)


def _usual_step(column: Floats) -> float:
    """From the commonest value to the nearest other one."""
    levels, counts = np.unique(column, return_counts=True)
    return float(np.sort(np.abs(levels - levels[counts.argmax()]))[:2].max())

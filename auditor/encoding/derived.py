"""Finds variables that others determine. Counted twice, one jump would look like a gap."""

import numpy as np

from auditor.arrays import Floats, Mask
from auditor.encoding.dependence import Ranked

#: Agreement that marks a copy. Categories that name one group 96% of the time stay near 0.92.
COPY = 0.98
#: A formula may miss by this share of a column's spread, which allows for rounding to cents.
FORMULA_TOLERANCE = 0.01
FORMULA_ROWS = 500
FORMULA_TERMS = 100
#: A term with at most this many values can hide a jump inside the formula's result.
STEPPED = 30


def find_derived(values: Floats, is_number: Mask) -> dict[int, list[int]]:
    """Maps each derived variable to the variables that determine it."""
    ranked = Ranked.of(values, is_number)
    derived = _copies(ranked)
    for logged in (False, True):
        terms = [
            at
            for at in np.argsort(ranked.distinct, kind="stable")
            if at not in derived and (is_number[at] or ranked.distinct[at] == 2)
        ]
        derived |= _formulas(values[:FORMULA_ROWS], terms, ranked.distinct <= STEPPED, logged)
    return derived


def _copies(ranked: Ranked) -> dict[int, list[int]]:
    """Other units, codes and their labels, bands, looked-up attributes: the finest one stays."""
    derived: dict[int, list[int]] = {}
    order = np.lexsort((ranked.is_number, -ranked.distinct))
    waiting = np.ones(len(order), bool)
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
            waiting[copy] = False
            derived[int(copy)] = [int(source)]
    return derived


def _formulas(
    values: Floats, terms: list[int], stepped: Mask, logged: bool
) -> dict[int, list[int]]:
    """Sums, or products when `logged`, with a stepped term: quantity x price, fee + surcharge.

    Terms come coarsest first, so the result goes and the stepped term stays to be blurred. A
    formula of smooth terms hides no jump, and its result may show groups best, so it stays.
    """
    usable = values > 0 if logged else ~np.isnan(values)
    terms = [at for at in terms if usable[:, at].mean() >= 0.8][:FORMULA_TERMS]
    columns = values[usable[:, terms].all(axis=1)][:, terms]
    if len(columns) < 20 or not stepped[terms].any():
        return {}
    columns = np.log(columns) if logged else columns / np.abs(columns).max(axis=0).clip(1e-300)
    columns = columns - columns.mean(axis=0)
    spreads = np.diff(np.quantile(columns, [0.05, 0.95], axis=0), axis=0)[0] / 3
    derived: dict[int, list[int]] = {}
    kept: list[int] = []
    basis = np.zeros((len(columns), 0))
    for at in range(min(len(terms), len(columns) // 4)):
        column = columns[:, at]
        rest = column - basis @ (basis.T @ column)
        if np.quantile(np.abs(rest), 0.95) < FORMULA_TOLERANCE * spreads[at]:
            weights = np.linalg.lstsq(columns[:, kept], column)[0] * columns[:, kept].std(axis=0)
            parts = [terms[kept[i]] for i in np.flatnonzero(np.abs(weights) > 0.02 * spreads[at])]
            if stepped[parts].any():
                derived[int(terms[at])] = parts
        elif np.linalg.norm(rest) > 1e-9:
            kept.append(at)
            basis = np.column_stack([basis, rest / np.linalg.norm(rest)])
    return derived

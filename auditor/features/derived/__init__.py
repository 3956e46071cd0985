"""Finds variables that others determine. Counted twice, one jump would look like a gap."""

from collections import Counter

import numpy as np

from auditor._utils.arrays import Floats, Ints, Mask
from auditor.features.dependence import Ranked
from auditor.features.derived.formulas import FEWEST_ROWS, LUMP, STEPPED, Formula, FormulaSearch
from auditor.features.derived.pairs import find_repeats, find_switched, is_gated, switches_on
from auditor.features.derived.thresholds import find_thresholded
from auditor.features.jumps import FEW_VALUES

#: Agreement that marks a copy. Categories that name one group 96% of the time stay near 0.85.
COPY = 0.96
#: A term's steps show as gaps where a formula misses by less than this share of a step.
STEPS_SHOW = 0.65
#: A band misses the number that it was cut from by 0.45 of a step, so a closer fit is no band.
STEPS_STAND_APART = 0.35
#: The share of the rows for which a copy must have the only value.
WORTH_FILLING = 0.02
REPEATS = "repeats {} on many rows, but for a fixed factor or amount"


def find_derived(values: Floats, is_number: Mask, names: list[str]) -> dict[int, str]:
    """Maps each derived variable to the reason."""
    if len(values) < FEWEST_ROWS:
        return {}
    ranked = Ranked.of(values, is_number)
    order = np.argsort(ranked.distinct, kind="stable")
    reasons: dict[int, str] = {}

    def left(among: Mask | None = None) -> list[int]:
        return [at for at in order.tolist() if at not in reasons and (among is None or among[at])]

    def add(found: dict[int, list[int]], wording: str = "determined by {}") -> None:
        for at, sources in found.items():
            reasons[at] = wording.format(" and ".join(names[source] for source in sources))

    def add_formulas(search: FormulaSearch) -> list[Formula]:
        formulas = search.find(values, left(is_number | (ranked.distinct == 2)))
        add({formula.result: formula.terms for formula in formulas})
        return formulas

    # A count looks like a band of its own noisy multiple, and it is the count that must stay.
    formulas = add_formulas(FormulaSearch(ranked.distinct, STEPS_STAND_APART))
    # Before lumps count: the parts above and below a limit add up to a number that has none.
    add(_copies(ranked, values, list(reasons)))
    add(find_switched(values, left(is_number)))
    add(find_repeats(values, left(is_number)), REPEATS)
    formulas += add_formulas(FormulaSearch(ranked.distinct, STEPS_SHOW, LUMP))
    for witness in _witnesses(formulas, ranked.distinct):
        del reasons[witness]
    add(find_thresholded(values, is_number, ranked.distinct, np.array(left())))
    return reasons


def stepped_results(numbers: Floats) -> list[int]:
    """The numbers through which another's steps show."""
    distinct = np.array([len(np.unique(column)) for column in numbers.T], int)
    order = np.argsort(distinct, kind="stable").tolist()
    formulas = FormulaSearch(distinct, STEPS_SHOW).find(numbers, order)
    witnesses = _witnesses(formulas, distinct)
    return [formula.result for formula in formulas if formula.result not in witnesses]


def _witnesses(formulas: list[Formula], distinct: Ints) -> list[int]:
    """Two measurements that each follow a code, with noise of their own, make three witnesses."""
    loose = {
        result: terms[0]
        for result, terms, exact in formulas
        if not exact and len(terms) == 1 and distinct[result] > STEPPED
    }
    followed = Counter(loose.values())
    return [result for result, code in loose.items() if followed[code] > 1]


def _copies(ranked: Ranked, values: Floats, gone: list[int]) -> dict[int, list[int]]:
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
            measured = ranked.is_number[[source, copy]].all() and ranked.distinct[copy] > FEW_VALUES
            if measured and _marks_a_group(values[:, copy], values[:, source]):
                continue
            waiting[copy] = False
            derived[int(copy)] = [int(source)]
    return derived


def _marks_a_group(amount: Floats, number: Floats) -> bool:
    """Whether the number tells the amount's zeros only because it has a gap where they end."""
    return is_gated(amount) and not is_gated(number) and not switches_on(number, amount)

"""The columns that SQL can test, and the best condition on each for some labelled rows."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from auditor._utils.arrays import Floats, Ints, Mask
from auditor._utils.geometry import consecutive, means
from auditor.features import Features, Variable
from auditor.keeping.rules import Condition, Form, Operator
from auditor.table import LEVELLED, Kind, Plan, Table

#: The columns that differ most between segments are tried, which bounds the work.
MOST_COLUMNS = 24
#: The share of its gain that a split counts for, where the source holds numbers or dates as text.
#: Plain digits need a cast. Others, such as $1,200, work only if the warehouse has typed them.
WORTH = {"digits": 0.9, "styled": 0.3}
#: A limit is rounded while it stays within this many standard deviations, or a quarter of the gap,
#: and no more than this share of the rows change sides.
ROUNDING, ROUNDED_ROWS = 0.03, 0.003


class Test(NamedTuple):
    condition: Condition
    #: Which rows of the whole sample meet it.
    met: Mask


class Split(NamedTuple):
    test: Test
    #: The same split from the other side, where a condition can say that.
    opposite: Test | None


class Candidate(NamedTuple):
    #: The fall in Gini impurity, in rows.
    gain: float
    #: Only the best of all columns is worth spelling out.
    split: Callable[[], Split]


@dataclass(frozen=True)
class Ordinal:
    """A column of numbers, or of dates as days since 1970."""

    name: str
    form: Form
    values: Floats
    codes: tuple[float, ...]
    worth: float

    def best(self, rows: Ints, classes: Ints, total: Ints) -> Candidate | None:
        """`classes` are those of the rows, from 0, and `total` counts each."""
        values = self.values[rows]
        known = int(np.count_nonzero(~np.isnan(values)))
        order = np.argsort(values)[:known]
        ranked = values[order]
        if not len(steps := np.flatnonzero(ranked[1:] > ranked[:-1])):
            return None
        # The rows of each class up to each different value.
        runs = np.zeros(known, np.intp)
        runs[steps + 1] = 1
        running = _counts(runs.cumsum(), len(steps) + 1, classes[order], len(total)).cumsum(axis=0)
        below = running[:-1]
        has_blanks = known < len(rows)
        gains = _gains(np.vstack([below, below + total - running[-1]][: 1 + has_blanks]), total)
        blanks_below, at = divmod(int(gains.argmax()), len(steps))

        def split() -> Split:
            limit = self._limit(ranked, steps[at] + 1)
            lower = self._test(limit, below=True, or_blank=bool(blanks_below))
            upper = self._test(limit, below=False, or_blank=has_blanks and not blanks_below)
            return Split(lower, upper)

        return Candidate(self.worth * float(gains.max()), split)

    def _limit(self, ranked: Floats, below: int) -> float:
        """A round number that has about the first `below` of the sorted values under it."""
        low, high = ranked[below - 1 : below + 1].tolist()
        middle, spread = low / 2 + high / 2, float(np.ptp(ranked)) / 4
        if self.form == "date":
            return float(math.ceil(middle))
        leeway = max((high - low) / 4, ROUNDING * spread)
        for digits in range(1, 18):
            limit = float(f"{middle:.{digits}g}")
            moved = abs(int(np.searchsorted(ranked, limit)) - below)
            if abs(limit - middle) <= leeway and moved <= ROUNDED_ROWS * len(ranked):
                break
        return limit if (ranked % 1).any() else float(math.ceil(limit))

    def _test(self, limit: float, *, below: bool, or_blank: bool) -> Test:
        met = self.values < limit if below else self.values >= limit
        spelt = (
            str(np.datetime64(int(limit), "D"))
            if self.form == "date"
            else repr(limit + 0.0).removesuffix(".0")
        )
        operator: Operator = "<" if below else ">="
        condition = Condition(self.name, self.form, operator, (spelt,), or_blank, self.codes)
        return Test(condition, met | np.isnan(self.values) if or_blank else met)


@dataclass(frozen=True)
class Nominal:
    """A column of levels, of which a condition lists only those that may be shown."""

    name: str
    form: Form
    levels: tuple[str, ...]
    #: Each row's place among the levels; one past the last for any other, and for a blank.
    places: Ints
    worth: float

    def best(self, rows: Ints, classes: Ints, total: Ints) -> Candidate | None:
        counts = _counts(self.places[rows], len(self.levels) + 1, classes, len(total))
        sizes = counts.sum(axis=1)
        present = np.flatnonzero(sizes[:-1])
        if not len(present):
            return None
        # For two classes the best set of levels is a run of them, once they are sorted by the
        # share of one class (Breiman et al., 1984). Each class is tried against the rest.
        ranks = np.argsort(np.argsort(counts[present] / sizes[present, None], axis=0), axis=0).T
        runs = (ranks[:, None] <= np.arange(len(present))[:, None]).reshape(-1, len(present))
        sets = np.vstack([runs, ~runs])
        gains = _gains(sets @ counts[present], total)
        chosen = sets[gains.argmax()]

        def split() -> Split:
            opposite = None if sizes[-1] else self._test(present[~chosen])
            return Split(self._test(present[chosen]), opposite)

        return Candidate(self.worth * float(gains.max()), split)

    def _test(self, places: Ints) -> Test:
        levels = tuple(self.levels[place] for place in places)
        return Test(Condition(self.name, self.form, "in", levels), np.isin(self.places, places))


def splittable(
    table: Table, features: Features, labels: Ints, shown: Mapping[str, Iterable[str]]
) -> list[Ordinal | Nominal]:
    """The segmenter's columns that SQL can test, those that differ most between segments first."""
    if labels.min() == labels.max():
        return []
    labels, encoder = consecutive(labels), features.encoder
    between = np.bincount(labels) @ means(np.nan_to_num(features.matrix), labels) ** 2
    order = np.argsort(-np.add.reduceat(between, encoder.design.starts), kind="stable")
    found: list[Ordinal | Nominal] = []
    for name in dict.fromkeys(name for at in order for name in encoder.variables[at].columns):
        if column := _column(table, table.origin.plans[name], shown[name]):
            found.append(column)
        if len(found) == MOST_COLUMNS:
            break
    return found


def _column(table: Table, plan: Plan, shown: Iterable[str]) -> Ordinal | Nominal | None:
    how = plan.conversion
    # These cells do not hold the values that the audit reads from them.
    if plan.answer or how.in_digits or how.form in ("clock", "vector"):
        return None
    name = table.origin.extract.written(plan.name)
    untidy = table.origin.untidy.get(plan.name, "")
    form: Form = "date" if how.form == "date" else "digits" if untidy == "digits" else "number"
    worth = WORTH.get(untidy, 1)
    if plan.kind not in LEVELLED:
        if plan.kind is Kind.DATE and plan.placeholders:
            return None
        values = Variable((plan.name,), plan.kind).read(table.sample)
        return Ordinal(name, form, values, plan.placeholders, worth)
    # An unticked box is a blank in the source.
    levels = tuple(
        level
        for level in shown
        if level.isprintable() and not (plan.tick_box and level == plan.levels[0])
    )
    places = Variable((plan.name,), plan.kind, levels).read(table.sample)
    column = Nominal(name, form, levels, np.nan_to_num(places, nan=len(levels)).astype(int), worth)
    if how.form != "text":
        return column if how.form == "number" else None
    # Sources hold truth as text in any case, or as a type of its own.
    is_truth = bool({"True", "False"} & set(levels))
    return replace(column, form="folded" if untidy or is_truth else "text")


def _counts(bins: Ints, height: int, classes: Ints, width: int) -> Ints:
    return np.bincount(bins * width + classes, minlength=height * width).reshape(height, width)


def _gains(sides: Ints, total: Ints) -> Floats:
    """The fall in Gini impurity when each row of `sides` counts the classes on one side."""

    def purity(counts: Ints) -> Floats:
        squares = np.einsum("...j,...j->...", counts, counts)
        return np.asarray(squares / np.maximum(np.einsum("...j->...", counts), 1))

    return purity(sides) + purity(total - sides) - purity(total)

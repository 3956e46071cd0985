"""Asks of a gap whether it comes from how the table was kept, and not from what the rows are like.

Two questions are put to the gaps of single columns, and again to the cut that the separation test
finds. Did a rule make it? Is it only in a label, such as a date or a code?
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from auditor._utils.arrays import Floats, Ints, Mask
from auditor._utils.geometry import dips, means, squared_distances
from auditor._utils.text import listing
from auditor.features.contrast import FEWEST_ROWS, Contrast, contrast, own_distances
from auditor.features.dependence import Ranked
from auditor.features.encoder import Encoder
from auditor.features.entities import RESEMBLANCE
from auditor.features.steps import FEW_VALUES
from auditor.features.variables import Variable
from auditor.table import Kind

ROWS = 3000
#: A category with more levels is no band, tier or cluster label.
MOST_LEVELS = 60
#: Kuiper's statistic, beyond chance, from which a column differs materially across a gap. Two
#: normal samples reach it about 0.7 standard deviations apart.
MATERIAL = 0.2
#: A valley is a gap from this depth, and there is none under half of it.
GAP = 0.5
#: The terms of a rule behind a number's gap, and the error that rounding and exceptions leave it.
#: Real gaps that other columns nearly show too were predicted with errors from 0.05 up.
TARIFF = (4, 0.025)
#: A label may come from a model of many columns, which were scaled in ways that we do not know.
MODEL = (14, 0.06)
#: The share of a column's variance from which its gaps are what it is about.
MOSTLY = 0.75
#: The Mahalanobis distance from which normal groups hardly overlap.
APART = 4.0
#: With this many pairs of rows, an agreement has a standard error of about 0.07.
ENOUGH_PAIRS = 100
#: The correlation with a count from which an amount's gaps are the count's own steps.
PROPORTIONAL = 0.98


@dataclass(frozen=True)
class Examiner:
    """The independent rows, in the forms in which the questions are asked."""

    variables: tuple[Variable, ...]
    #: One column for each variable, as `Variable.read` gives it.
    values: Floats
    distinct: Ints
    #: The encoded columns with noise for blanks, then the numbers again on their other scale:
    #: sums are straight in the numbers themselves, and products in their logs.
    columns: Floats
    steps: Floats
    #: The variable behind each of `columns`.
    owner: Ints

    @classmethod
    def of(cls, encoder: Encoder, values: Floats, matrix: Floats) -> "Examiner":
        values, design = values[:ROWS], encoder.design
        distinct = pd.DataFrame(values).nunique().to_numpy()
        others = {}
        for at, scale in enumerate(encoder.scales):
            column = values[:, at]
            if scale.knots or (scale.log_from is None and not np.nanmin(column, initial=1) > 0):
                continue
            column = np.log(column) if scale.log_from is None else column / scale.log_from
            others[at] = (column - np.nanmean(column)) / max(np.nanstd(column), 1e-300)
        columns = np.column_stack([matrix[:ROWS], *others.values()])
        # Any one value for all blanks would be a spike that tells them from the other rows.
        blank = np.isnan(columns)
        columns[blank] = np.random.default_rng(0).standard_normal(blank.sum())
        again = np.array(list(others), int)
        steps, owner = np.r_[design.steps, design.steps[again]], np.r_[design.variable, again]
        return cls(encoder.variables, values, distinct, columns.astype(np.float32), steps, owner)

    def screen(self, redundant: Mapping[int, Collection[int]]) -> dict[int, str]:
        """The variables whose own gaps are artefacts, each with the reason.

        `redundant` maps the variables that are already set aside to those that determine them. A
        rule may still have read them.
        """
        found: dict[int, str] = {}

        def besides(at: int) -> set[int]:
            return {*found, *(copy for copy, sources in redundant.items() if at in sources)}

        coarse_first = np.argsort(self.distinct, kind="stable").tolist()
        numbers = [at for at in coarse_first if self.variables[at].is_number]
        fine = [at for at in numbers if self.distinct[at] > FEW_VALUES]
        for at in coarse_first:
            if fine and at not in fine and at not in redundant and self.distinct[at] <= MOST_LEVELS:
                found |= self._judge_levels(at, numbers, besides(at), set(redundant))
        valleys = {at: list(self._own_valleys(at)) for at in fine if at not in {*found, *redundant}}
        # A gap that is a small part of a column is judged only if a cut comes to rest on it.
        shares = {at: self._between_hills(at, sides) for at, sides in valleys.items()}
        for at in sorted((at for at in shares if shares[at] > MOSTLY), key=lambda at: -shares[at]):
            sides = valleys[at]
            reasons = (self._rule_behind(at, rows, side, besides(at)) for rows, side in sides)
            if reason := next(filter(None, reasons), None):
                found |= self._unless_declared(at, reason)
        for at in numbers:
            sides = valleys.get(at, [])
            if self.variables[at].kind is Kind.DATE:
                rows = np.flatnonzero(~np.isnan(self.values[:, at]))
                sides = [(rows, self.columns[rows, at] > 0)]
            if sides and at not in {*found, *redundant}:
                reasons = (
                    self._label_only(at, rows, side, {*found, *redundant}) for rows, side in sides
                )
                if reason := min(reasons, key=bool):
                    found |= self._unless_declared(at, reason)
        return found

    def judge_cut(self, side: Mask) -> dict[int, str]:
        """The variable that carries this cut of the rows, with the reason, if it is an artefact."""
        rows, gone = np.arange(len(side)), set[int]()
        carriers = self._contrast(self._among(gone), rows, side, TARIFF).terms
        for at in dict.fromkeys(self.owner[carriers[:2]].tolist()):
            if self.variables[at].is_number and self.distinct[at] > FEW_VALUES:
                reason = self._rule_behind(at, rows, side, gone)
                if reason := reason or self._label_only(at, rows, side, gone):
                    return self._unless_declared(at, reason)
        return {}

    def _judge_levels(
        self, at: int, numbers: list[int], gone: set[int], spare: set[int]
    ) -> dict[int, str]:
        """Were the levels of a category or a count drawn from numbers, or a number from them?"""
        finer = [n for n in numbers if self.distinct[n] > self.distinct[at] and n not in gone]
        among, borders = np.isin(self.owner, finer), list[Contrast]()
        for rows, side in self._neighbouring_levels(at, among):
            border = self._contrast(among, rows, side, MODEL)
            if border.error > MODEL[1]:
                return {}
            counts = self.variables[at].is_number or self.distinct[at] == 2
            if (
                counts
                and not borders
                and spare.isdisjoint(self.owner[border.terms[:2]])
                and (result := self._result_of_formula(at, border, among, rows, side))
            ):
                return result | self._judge_levels(at, numbers, gone | set(result), spare)
            borders.append(border)
        # A count that names real groups stays: without it, its multiples would pass for groups.
        if not borders or (self.variables[at].is_number and min(b.depth for b in borders) > GAP):
            return {}
        return self._unless_declared(at, f"follows from {self._named(borders)}")

    def _result_of_formula(
        self, at: int, border: Contrast, among: Mask, rows: Ints, side: Mask
    ) -> dict[int, str]:
        """A total has a gap between 1 item and 2, but only beside the price: it was computed."""
        first = border.terms[:1]
        result = int(self.owner[first[0]])
        if border.depth < GAP or self.variables[result].kind is Kind.DATE:
            return {}
        alone = own_distances(self.columns[np.ix_(rows, first)], self.steps[first], side)[0]
        rest = self._contrast(among & (self.owner != result), rows, side, MODEL).distance
        sharpened = border.distance >= max(APART, 2 * alone, min(3 * rest, 5 * APART))
        if not sharpened and not (rest < APART / 4 and self._is_multiple(result, at)):
            return {}
        beside = (
            [self._named([border], without=result)]
            if set(self.owner[border.terms]) != {result}
            else []
        )
        terms = [self.variables[at].name, *beside]
        return self._unless_declared(result, f"follows from {listing(terms)}")

    def _is_multiple(self, amount: int, count: int) -> bool:
        """Whether an amount is about one price times a count of several values."""
        pair = pd.DataFrame(self.values[:, [amount, count]])
        return bool(self.distinct[count] > 3 and pair.corr().to_numpy()[0, 1] > PROPORTIONAL)

    def _rule_behind(self, at: int, rows: Ints, side: Mask, gone: set[int]) -> str | None:
        # Another column with the same gap may have come from the same rule.
        gapped = own_distances(self.columns[rows], self.steps, side) > APART
        others = np.setdiff1d(self.owner[gapped], [at, *gone])
        among = self._among(gone) & ~np.isin(self.owner, [at, *others])
        if len(others):
            among &= self.steps < GAP
        found = self._contrast(among, rows, side, TARIFF)
        if found.error > TARIFF[1] or found.distance > APART or found.depth > 0.8 * GAP:
            return None
        if self._contrast(among | (self.owner == at), rows, side, TARIFF).depth < found.depth + GAP:
            return None
        if self._contrast(among, rows, side, MODEL).distance > APART + 1:
            return None
        return f"its gap follows from {self._named([found])}"

    def _label_only(self, at: int, rows: Ints, side: Mask, gone: set[int]) -> str | None:
        """Dates and whole numbers have gaps wherever nobody recorded a day or issued a code."""
        is_date, values = self.variables[at].kind is Kind.DATE, self.values[:, at]
        if not is_date and np.nanmax(np.abs(values - values.round())) > 0:
            return None
        if not is_date and self._names_things(at):
            return (
                "is a code: rows that share it are alike, and the next value's are not "
                "(--kind NAME=number keeps it)"
            )
        dates = [n for n, variable in enumerate(self.variables) if variable.kind is Kind.DATE]
        among = self._among(gone) & ~np.isin(self.owner, [at, *dates])
        # With no other column to ask, the number is all that the user can have meant.
        if (not among.any() and not is_date) or _differs(self.columns[rows][:, among], side):
            return None
        if is_date:
            return "only says when: no other column changes with it"
        return (
            "may be a code: no other column differs across its gaps (--kind NAME=number keeps it)"
        )

    def _names_things(self, at: int) -> bool:
        """Whether other numbers hold still within each value, and jump from one value to the next.

        Rows of one age are no more alike than rows a year apart. Schools of one district are.
        """
        ranked = Ranked.of(self.values, np.array([each.is_number for each in self.variables]))
        pairs, tied = ranked.neighbours(at)
        fine = np.setdiff1d(np.flatnonzero(ranked.is_number & (self.distinct > FEW_VALUES)), at)
        if min(tied.sum(), (~tied).sum()) < ENOUGH_PAIRS:
            return False
        within, across = (ranked.agreement(pairs[rows], fine) for rows in (tied, ~tied))
        return bool((within - across > RESEMBLANCE).any())

    def _own_valleys(self, at: int) -> Iterator[tuple[Ints, Mask]]:
        """For each valley of a number, the rows of the two hills beside it, and their side."""
        column = np.where(np.isnan(self.values[:, at]), np.nan, self.columns[:, at])
        known = column[~np.isnan(column)]
        bandwidth = np.hypot(self.steps[at] / 2, 0.4 * len(known) ** -0.2)
        places, density = _kernel_density(known, bandwidth)
        # Hills of a few rows are chance, or outliers.
        clear = dips(density, FEWEST_ROWS) > GAP
        runs = np.flatnonzero(np.diff(clear, prepend=False, append=False)).reshape(-1, 2)
        floors = [places[start + density[start:end].argmin()] for start, end in runs]
        borders = [-np.inf, *floors, np.inf]
        for place, floor in enumerate(floors):
            rows = np.flatnonzero((column > borders[place]) & (column < borders[place + 2]))
            if 0 < np.mean(side := column[rows] > floor) < 1:
                yield rows, side

    def _between_hills(self, at: int, sides: list[tuple[Ints, Mask]]) -> float:
        """The share of a number's variance that lies between its hills."""
        column = self.columns[~np.isnan(self.values[:, at]), at]
        hills = np.searchsorted(
            [self.columns[rows[side], at].min() for rows, side in sides], column, "right"
        )
        return float(means(column[:, None], hills)[hills].var() / column.var())

    def _neighbouring_levels(self, at: int, among: Mask) -> Iterator[tuple[Ints, Mask]]:
        """Each common level with the one that is most like it, the commonest first."""
        levels, counts = np.unique(self.values[:, at], return_counts=True)
        common = ~np.isnan(levels) & (counts >= FEWEST_ROWS)
        levels = levels[common][np.argsort(-counts[common], kind="stable")]
        members = self.values[:, at] == levels[:, None]
        if len(levels) < 2 or not among.any():
            return
        held = members.any(axis=0)
        centres = means(self.columns[held][:, among], members[:, held].argmax(axis=0))
        apart = squared_distances(centres, centres) + np.diag(np.full(len(levels), np.inf))
        for one, other in dict.fromkeys(map(tuple, np.sort(list(enumerate(apart.argmin(axis=1)))))):
            rows = np.flatnonzero(members[one] | members[other])
            yield rows, members[one, rows]

    def _contrast(self, among: Mask, rows: Ints, side: Mask, rule: tuple[int, float]) -> Contrast:
        places = np.flatnonzero(among)
        found = contrast(self.columns[np.ix_(rows, places)], self.steps[places], side, rule[0])
        blank = np.isnan(self.values[np.ix_(rows, self.owner[places[found.terms[:3]]])]).any(axis=1)
        if found.error > rule[1] and 0 < blank.mean() < 0.5:
            # The rule saw values that are blank now.
            rows, side = rows[~blank], side[~blank]
            found = contrast(self.columns[np.ix_(rows, places)], self.steps[places], side, rule[0])
        return found._replace(terms=places[found.terms])

    def _among(self, gone: set[int]) -> Mask:
        return ~np.isin(self.owner, list(gone))

    def _named(self, borders: list[Contrast], without: int = -1) -> str:
        firsts = [next((n for n in self.owner[b.terms] if n != without), without) for b in borders]
        return listing((self.variables[at].name for at in dict.fromkeys(firsts)), longest=3)

    def _unless_declared(self, at: int, reason: str) -> dict[int, str]:
        variable = self.variables[at]
        return {} if variable.declared else {at: reason.replace("NAME", variable.name)}


def _kernel_density(values: Floats, bandwidth: float) -> tuple[Floats, Floats]:
    """Places on a grid and the density there, scaled to vary as a count of that size does."""
    low, high = np.quantile(values, [0.002, 0.998]) + np.array([-2, 2]) * (bandwidth + 1e-6)
    counts, edges = np.histogram(values, 256, (low, high))
    width = max(bandwidth / (edges[1] - edges[0]), 1)
    density = gaussian_filter1d(counts * 2 * np.sqrt(np.pi) * width, width, mode="constant")
    return (edges[1:] + edges[:-1]) / 2, density


def _differs(columns: Floats, side: Mask) -> bool:
    """Whether any column differs materially between the sides, by Kuiper's two-sample test."""
    sizes = np.array([side.sum(), (~side).sum()])
    if not columns.size or not sizes.all():
        return False
    order = np.argsort(columns, axis=0)
    excess = np.where(side, 1 / sizes[0], -1 / sizes[1])[order].cumsum(axis=0)[:-1]
    excess *= np.diff(np.take_along_axis(columns, order, axis=0), axis=0) > 0
    statistic = (excess.max(axis=0).clip(min=0) - excess.min(axis=0).clip(max=0)).max()
    return bool(statistic - 1.5 * np.sqrt((1 / sizes).sum()) > MATERIAL)

"""Some rows of a table, in the forms in which a gap is examined."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from auditor._utils.arrays import Floats, Ints, Mask
from auditor._utils.text import listing
from auditor.features.artefacts.contrast import FEWEST_ROWS, Contrast, Rule, contrast, own_distances
from auditor.features.encoder import Encoder
from auditor.features.steps import FEW_VALUES
from auditor.features.variables import Variable
from auditor.table import Kind, Table

ROWS = 3000
#: A rule is sought again on the complete rows, unless more than this share have a blank.
BLANKEST = 0.75


@dataclass(frozen=True)
class Evidence:
    #: Those of the encoder, and then the keys that a rule may have read.
    variables: tuple[Variable, ...]
    #: One column for each variable, as `Variable.read` gives it.
    values: Floats
    distinct: Ints
    #: The encoded columns with noise for blanks, then the numbers again on their other scale:
    #: sums are straight in the numbers themselves, and products in their logs. Dates regain
    #: their gaps.
    columns: Floats
    steps: Floats
    #: The variable behind each of `columns`.
    owner: Ints

    @classmethod
    def of(cls, table: Table, encoder: Encoder, matrix: Floats, rows: Ints) -> Self:
        rows, design, keys = rows[:ROWS], encoder.design, _numbered_keys(table)
        variables = (*encoder.variables, *(Variable((name,), Kind.KEY) for name in keys))
        read = [variable.read(table.sample) for variable in encoder.variables]
        values = np.array([*read, *keys.values()]).T[rows]
        others = {}
        for at, scale in enumerate(encoder.scales):
            column = values[:, at]
            if scale.log_from or scale.knots:
                others[at] = column / (scale.log_from or 1)
            elif np.nanmin(column, initial=1) > 0:
                others[at] = np.log(column)
        steps = np.r_[design.steps, design.steps[list(others)], np.zeros(len(keys))]
        others |= {at: values[:, at] for at in range(len(read), len(variables))}
        more = pd.DataFrame(others, index=range(len(rows)), dtype=float)
        # Dividing first keeps the squares of huge values within range.
        more /= more.abs().max()
        columns = np.column_stack([matrix[rows], (more - more.mean()) / more.std()])
        # Any one value for all blanks would be a spike that tells them from the other rows.
        blank = ~np.isfinite(columns)
        columns[blank] = np.random.default_rng(0).standard_normal(blank.sum())
        distinct = pd.DataFrame(values).nunique().to_numpy()
        owner = np.r_[design.variable, np.array(list(others), int)]
        return cls(variables, values, distinct, columns.astype(np.float32), steps, owner)

    @cached_property
    def is_number(self) -> Mask:
        return np.array([variable.is_number for variable in self.variables])

    @cached_property
    def fine(self) -> list[int]:
        """The numbers with enough values for a gap of their own to count."""
        return list(map(int, np.flatnonzero(self.is_number & (self.distinct > FEW_VALUES))))

    def of_kind(self, kind: Kind) -> list[int]:
        return [at for at, variable in enumerate(self.variables) if variable.kind is kind]

    def columns_of(self, variables: Iterable[int]) -> Mask:
        return np.isin(self.owner, list(variables))

    def columns_besides(self, gone: Collection[int]) -> Mask:
        """Keys never count as columns that say what the rows are like."""
        return ~self.columns_of([*gone, *self.of_kind(Kind.KEY)])

    def contrast(self, among: Mask, rows: Ints, side: Mask, rule: Rule) -> Contrast:
        places = np.flatnonzero(among)
        found = contrast(self.columns[np.ix_(rows, places)], self.steps[places], side, rule)
        blank = np.isnan(self.values[np.ix_(rows, self.owner[places[found.terms[:3]]])]).any(axis=1)
        if found.error > rule.error and 0 < blank.mean() < BLANKEST:
            # The rule saw values that are blank now.
            rows, side = rows[~blank], side[~blank]
            found = contrast(self.columns[np.ix_(rows, places)], self.steps[places], side, rule)
        return found._replace(terms=places[found.terms])

    def distances(self, rows: Ints, side: Mask) -> Floats:
        """How far apart the sides lie in each column alone, going by the rows that have it."""
        blank = np.isnan(self.values[rows])[:, self.owner]
        distances = own_distances(self.columns[rows], self.steps, side)
        for at in np.flatnonzero(blank.any(axis=0)):
            known = ~blank[:, at]
            if min(side[known].sum(), (~side[known]).sum()) >= FEWEST_ROWS:
                column = self.columns[rows[known], at, None]
                distances[at] = own_distances(column, self.steps[at, None], side[known])[0]
        return distances

    def named(self, borders: Iterable[Contrast], without: int = -1) -> str:
        """The most telling variable of each border."""
        firsts = [next((n for n in self.owner[b.terms] if n != without), without) for b in borders]
        return listing((self.variables[at].name for at in dict.fromkeys(firsts)), longest=3)

    def unless_declared(self, at: int, reason: str | None) -> dict[int, str]:
        return {at: reason} if reason and not self.variables[at].declared else {}


def _numbered_keys(table: Table) -> dict[str, Floats]:
    """The keys that are numbers and repeat, such as a year or a school.

    A serial number is not among them: in a table sorted by its groups, it would explain them all.
    """
    keys = {}
    for name in (column.name for column in table.columns if column.kind is Kind.KEY):
        codes, levels = pd.factorize(table.sample[name])
        if 1 < len(levels) < np.count_nonzero(codes >= 0):
            numbers = pd.to_numeric(pd.Series(levels), errors="coerce").to_numpy(float)
            if np.isfinite(numbers).all():
                keys[name] = np.append(numbers, np.nan)[codes]
    return keys

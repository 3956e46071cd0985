"""Reads the table's columns as variables: numbers, or categories with coded levels."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import compress
from typing import Self

import numpy as np
import pandas as pd

from auditor._utils.arrays import Floats, Ints, Mask
from auditor._utils.geometry import covariance, leading
from auditor.features.components import MOST_AXES
from auditor.table import Column, Kind, as_matrix

#: Flags count as dummies of one category once chance would have made them overlap this often.
OVERLAPS_EXPECTED = 10
DAY = 86_400


@dataclass(frozen=True)
class Variable:
    #: One column, or the dummies of one category.
    columns: tuple[str, ...]
    kind: Kind
    #: The levels in code order. For dummies, the level at which each is set.
    levels: tuple[str, ...] = ()
    #: Whether a zero means that the number does not apply.
    zero_is_blank: bool = False
    #: What --kind says of it. A declared variable is never set aside.
    declared: str | None = None
    #: For a column of vectors, the principal component that this variable reads.
    axis: tuple[float, ...] = ()

    @property
    def name(self) -> str:
        return self.columns[0]

    @property
    def is_number(self) -> bool:
        return self.kind in (Kind.NUMBER, Kind.DATE, Kind.ORDERED, Kind.VECTOR)

    def read(self, frame: pd.DataFrame) -> Floats:
        """The numbers, days or level codes, NaN for blanks. An unseen level gets the next code."""
        column = frame[self.name]
        if self.kind is Kind.VECTOR:
            return (as_matrix(column) @ np.array(self.axis, np.float32)).astype(float)
        if self.kind is Kind.NUMBER:
            numbers = column.to_numpy(float, na_value=np.nan)
            return np.where(numbers == 0, np.nan, numbers) if self.zero_is_blank else numbers
        if self.kind is Kind.DATE:
            seconds = (column - pd.Timestamp(0, tz=column.dt.tz).as_unit("s")).dt.total_seconds()
            return seconds.to_numpy(float, na_value=np.nan) / DAY
        if len(self.columns) > 1:
            dummies = zip(self.columns, self.levels, strict=True)
            is_set = [(frame[name] == level).to_numpy(bool) for name, level in dummies]
            return np.asarray(np.argmax([*is_set, np.ones(len(frame), bool)], axis=0), float)
        own, cells = (
            {level: at for at, level in enumerate(self.levels)},
            pd.Categorical(column.array),
        )
        codes = [own.get(level, len(own)) for level in cells.categories.tolist()]
        return np.take([*codes, np.nan], cells.codes)


@dataclass(frozen=True)
class Selection:
    """The variables that are still in use, and a column of values for each."""

    variables: list[Variable]
    values: Floats
    #: The reason for each column that is no longer among them.
    dropped: Mapping[str, str]

    @classmethod
    def of(cls, sample: pd.DataFrame, variables: list[Variable]) -> Self:
        return cls(variables, np.array([variable.read(sample) for variable in variables]).T, {})

    @property
    def names(self) -> list[str]:
        return [variable.name for variable in self.variables]

    @property
    def is_number(self) -> Mask:
        return np.array([variable.is_number for variable in self.variables])

    @property
    def declared(self) -> Mask:
        return np.array([variable.declared is not None for variable in self.variables])

    def are(self, kind: Kind) -> Mask:
        return np.array([variable.kind is kind for variable in self.variables])

    def beside(self, keys: Mapping[str, Floats]) -> tuple[list[str], Floats, Mask]:
        """The names, the values and which are numbers, of the variables and then these keys."""
        values = np.column_stack([self.values, *keys.values()])
        return [*self.names, *keys], values, np.r_[self.is_number, np.zeros(len(keys), bool)]

    def only(self, which: Mask) -> Self:
        if which.all():
            return self
        variables = list(compress(self.variables, which))
        return replace(self, variables=variables, values=self.values[:, which])

    def without(self, which: Mask, reason: str) -> Self:
        dropped = {name: reason for v in compress(self.variables, which) for name in v.columns}
        return replace(self.only(~which), dropped={**self.dropped, **dropped})

    def with_zero_for_blank(self, which: Ints) -> Self:
        variables, values = list(self.variables), self.values.copy(order="K")
        for at in which:
            variables[at] = replace(variables[at], zero_is_blank=True)
            values[values[:, at] == 0, at] = np.nan
        return replace(self, variables=variables, values=values)


def variables_of(sample: pd.DataFrame, columns: list[Column]) -> list[Variable]:
    variables = [
        Variable((c.name,), c.kind, _levels(sample[c.name], c.kind), declared=c.declared)
        for c in columns
        if c.kind is not Kind.VECTOR
    ]
    for column in columns:
        variables += _components(sample[column.name]) if column.kind is Kind.VECTOR else []
    flags = [flag for flag in variables if flag.kind is Kind.FLAG and len(flag.levels) == 2]
    joined = _join_dummies(sample, flags)
    taken = {name for variable in joined for name in variable.columns}
    return [variable for variable in variables if variable.name not in taken] + joined


def _components(column: pd.Series) -> list[Variable]:
    """A column of vectors as one block of numbers, which share the scale of its first component."""
    vectors = as_matrix(column.dropna())
    variances, axes = leading(covariance(vectors), MOST_AXES)
    axes = axes[:, : max(1, np.count_nonzero(variances > 1e-6 * variances[0]))]
    axes = axes * np.sign(axes.sum(axis=0) + 1e-12) / (np.sqrt(variances[0]) or 1)
    name = (str(column.name),)
    return [
        Variable(name, Kind.VECTOR, declared=Kind.VECTOR, axis=tuple(a)) for a in axes.T.tolist()
    ]


def _levels(column: pd.Series, kind: Kind) -> tuple[str, ...]:
    """Commonest first, then by first appearance, so that the names of levels play no part."""
    if kind in (Kind.NUMBER, Kind.DATE):
        return ()
    names = column.cat.categories
    if kind is Kind.ORDERED:
        return tuple(names)
    codes = column.cat.codes.to_numpy()
    seen, first, counts = np.unique(codes[codes >= 0], return_index=True, return_counts=True)
    return tuple(names[seen[np.lexsort((first, -counts))]])


def _join_dummies(sample: pd.DataFrame, flags: list[Variable]) -> list[Variable]:
    """Flags that are never set together are one category, and must jump as one."""
    if len(flags) < 2:
        return []
    is_set = np.array([flag.read(sample) == 1 for flag in flags], np.float32)
    counts = is_set.sum(axis=1)
    exclusive = is_set @ is_set.T == 0
    free = np.ones(len(flags), bool)
    joined = []
    for first in np.argsort(-counts, kind="stable"):
        if not free[first]:
            continue
        members, fitting = [first], exclusive[first] & free
        while fitting.any():
            members.append(np.argmax(counts * fitting))
            fitting &= exclusive[members[-1]]
        held = counts[members]
        if (held.sum() ** 2 - held @ held) / 2 / len(sample) >= OVERLAPS_EXPECTED:
            free[members] = False
            names = tuple(flags[member].name for member in members)
            joined.append(
                Variable(names, Kind.CATEGORY, tuple(flags[m].levels[1] for m in members))
            )
    return joined

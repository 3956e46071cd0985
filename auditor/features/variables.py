"""Reads the table's columns as variables: numbers, or categories with coded levels."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from auditor._utils.arrays import Floats, Mask
from auditor.table import Kind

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

    @property
    def name(self) -> str:
        return self.columns[0]

    @property
    def is_number(self) -> bool:
        return self.kind in (Kind.NUMBER, Kind.DATE, Kind.ORDERED)

    def read(self, frame: pd.DataFrame) -> Floats:
        """The numbers, days or level codes, NaN for blanks. An unseen level gets the next code."""
        column = frame[self.name]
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
        codes = pd.Index(self.levels).get_indexer(column.cat.categories)
        codes[codes < 0] = len(self.levels)
        return np.append(codes, np.nan)[column.cat.codes.to_numpy()]


class Selection:
    """The variables that are still in use, and a column of values for each."""

    def __init__(self, sample: pd.DataFrame, variables: list[Variable]) -> None:
        self.variables = variables
        self.values: Floats = np.array([variable.read(sample) for variable in variables]).T

    @property
    def names(self) -> list[str]:
        return [variable.name for variable in self.variables]

    @property
    def is_number(self) -> Mask:
        return np.array([variable.is_number for variable in self.variables])

    def are(self, kind: Kind) -> Mask:
        return np.array([variable.kind is kind for variable in self.variables])

    def drop_each(self, reasons: Mapping[int, str]) -> dict[str, str]:
        """Drops the variables at these places, and gives the reason for each of their columns."""
        dropped = {name: why for at, why in reasons.items() for name in self.variables[at].columns}
        kept = [at for at in range(len(self.variables)) if at not in reasons]
        if dropped:
            self.variables, self.values = [self.variables[at] for at in kept], self.values[:, kept]
        return dropped

    def drop(self, which: Mask, reason: str) -> dict[str, str]:
        return self.drop_each(dict.fromkeys(np.flatnonzero(which).tolist(), reason))

    def take_zero_for_blank(self, which: Mask) -> None:
        for at in np.flatnonzero(which):
            self.variables[at] = replace(self.variables[at], zero_is_blank=True)
            self.values[self.values[:, at] == 0, at] = np.nan


def variables_of(sample: pd.DataFrame, kinds: Mapping[str, Kind]) -> list[Variable]:
    variables = [
        Variable((name,), kind, _levels(sample[name], kind)) for name, kind in kinds.items()
    ]
    flags = [flag for flag in variables if flag.kind is Kind.FLAG and len(flag.levels) == 2]
    joined = _join_dummies(sample, flags)
    taken = {name for variable in joined for name in variable.columns}
    return [variable for variable in variables if variable.name not in taken] + joined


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

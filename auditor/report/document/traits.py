"""The columns of a table as figures that can be compared between segments."""

import math
import unicodedata
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from auditor._utils.text import number, percent
from auditor.report.record import AuditRecord
from auditor.segments import Description, Levels, Numbers
from auditor.table import Column, Kind

#: Years are the usual numbers of four digits, and they take no comma.
FIRST_COMMA = 10_000
#: Beyond these, a number is too long for a cell of a heat map and takes an exponent.
LONGEST_NUMBER = 1e9
MOST_DIGITS = 7
#: The rows of a heat map that the levels of one column may take.
MOST_LEVELS = 4


@dataclass(frozen=True)
class Trait:
    """The mean of a column of numbers or dates, or the share of the rows at one level."""

    column: Column
    level: str | None
    overall: float
    #: The standard deviation over all rows.
    spread: float
    #: For each segment; None where too few of its rows have a value.
    values: tuple[float | None, ...]
    #: Each segment's share of the rows.
    shares: tuple[float, ...]

    @property
    def scores(self) -> list[float]:
        """How far each segment lies from the whole, in standard deviations."""
        return [0 if v is None else (v - self.overall) / self.spread for v in self.values]

    @property
    def strength(self) -> float:
        """The share of the trait's variation that lies between segments."""
        return sum(share * z**2 for share, z in zip(self.shares, self.scores, strict=True))

    @property
    def label(self) -> str:
        name = self.column.name
        return name if self.level is None else f"{isolated(name)}: {self.level}"

    @property
    def widest(self) -> int:
        """The letters in the longest of its figures."""
        return max(len(self.shown(v)) for v in (self.overall, *self.values) if v is not None)

    def shown(self, value: float) -> str:
        if self.level is not None:
            return percent(value)
        if self.column.kind is Kind.DATE:
            return str(np.datetime64(math.floor(value), "D"))
        # Enough digits to show a difference of one standard deviation, as between latitudes.
        needed = math.ceil(math.log10(abs(self.overall) / self.spread + 1)) + 1
        digits = min(max(needed, 3), MOST_DIGITS)
        if abs(value) >= LONGEST_NUMBER:
            return f"{value:.{digits}g}"
        if abs(value) < 1:
            # No finer than the spread warrants, or a mean near zero would be all digits.
            value = round(value, 2 - math.floor(math.log10(self.spread))) + 0.0
        text = number(value, digits)
        return text.replace(",", "") if abs(value) < FIRST_COMMA else text


def traits_of(record: AuditRecord, columns: Iterable[Column]) -> list[Trait]:
    """Every trait of these columns that varies, in their order."""
    segments = record.profiles.segments
    shares = tuple(segment.share for segment in segments)
    return [
        Trait(column, level, overall, spread, values, shares)
        for column in columns
        for level, overall, spread in _summaries(record.profiles.overall.get(column.name))
        for values in [tuple(_value(segment.columns, column.name, level) for segment in segments)]
        if spread > 0
    ]


def strongest(traits: Sequence[Trait], most: int, named: Container[str] = ()) -> list[Trait]:
    """The most telling traits, with each column's together. The `named` columns come first."""
    by_column: dict[str, list[Trait]] = {}
    for trait in sorted(traits, key=lambda trait: (-round(trait.strength, 9), trait.overall)):
        by_column.setdefault(trait.column.name, []).append(trait)
    names = sorted(by_column, key=lambda name: name not in named)[:most]
    kept, spare = [], most - len(names)
    for own in map(by_column.__getitem__, names):
        # Of two levels, the commoner only mirrors the rarer.
        further = 0 if len(own) == 2 else min(len(own) - 1, MOST_LEVELS - 1, spare)
        kept += own[: 1 + further]
        spare -= further
    return kept


def isolated(name: str) -> str:
    """Ends a right-to-left name, or it would pull the numbers and names after it into its order."""
    right_to_left = any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in name)
    return name + "\N{LEFT-TO-RIGHT MARK}" * right_to_left


def _summaries(summary: Numbers | Levels | None) -> Iterator[tuple[str | None, float, float]]:
    if isinstance(summary, Numbers):
        yield None, summary.mean, summary.spread
    elif summary is not None:
        for level, share in summary.shares.items():
            yield level, share, math.sqrt(share * (1 - share))


def _value(description: Description, column: str, level: str | None) -> float | None:
    summary = description.get(column)
    if isinstance(summary, Levels):
        return summary.shares[str(level)]
    return None if summary is None else summary.mean

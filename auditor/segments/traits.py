"""The columns of a table as figures that can be compared between segments."""

import math
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pandas as pd

from auditor._utils.arrays import Floats
from auditor._utils.text import NO_FIGURE, isolated, number, percent, shortened
from auditor.segments.profiles import Description, Levels, Numbers, Profiles
from auditor.table import Column, Kind

#: A column whose mean lies here, and spreads no more than this, holds years: they take no comma.
YEARS, YEARS_SPREAD = (1800, 2100), 50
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

    @property
    def subject(self) -> str:
        """What a figure is of, as in `Churn “Yes”` or `Average income`."""
        name = shortened(self.column.name)
        return f"Average {name}" if self.level is None else f"{name} “{shortened(self.level)}”"

    def figure(self, place: int) -> str:
        """That of the segment at this position."""
        value = self.values[place]
        return NO_FIGURE if value is None else self.shown(value)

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
        is_year = YEARS[0] < self.overall < YEARS[1] and self.spread < YEARS_SPREAD
        return text.replace(",", "") if is_year else text


def traits_of(profiles: Profiles, columns: Iterable[Column]) -> list[Trait]:
    """Every trait of these columns that varies, in their order."""
    segments = profiles.segments
    shares = tuple(segment.share for segment in segments)
    return [
        Trait(column, level, overall, spread, values, shares)
        for column in columns
        for level, overall, spread in _summaries(profiles.overall.get(column.name))
        for values in [tuple(_value(segment.columns, column.name, level) for segment in segments)]
        if spread > 0
    ]


def strongest(traits: Sequence[Trait], most: int, named: Container[str] = ()) -> list[Trait]:
    """The most telling traits, with each column's together. The `named` columns come first."""
    by_column: dict[str, list[Trait]] = {}
    # "No internet service" in six columns is one fact, so only the first is kept.
    firsts: dict[object, Trait] = {}
    for trait in traits:
        firsts.setdefault((trait.overall, trait.spread, trait.values), trait)
    distinct = firsts.values()
    for trait in sorted(distinct, key=lambda trait: (-round(trait.strength, 9), trait.overall)):
        by_column.setdefault(trait.column.name, []).append(trait)
    names = sorted(by_column, key=lambda name: name not in named)[:most]
    kept, spare = [], most - len(names)
    for own in map(by_column.__getitem__, names):
        # Of two levels, the commoner only mirrors the rarer.
        further = 0 if len(own) == 2 else min(len(own) - 1, MOST_LEVELS - 1, spare)
        kept += own[: 1 + further]
        spare -= further
    return kept


def rank_scores(rows: pd.DataFrame, traits: Sequence[Trait]) -> Floats:
    """A column for each trait: standardised ranks, which no skew distorts, and 0 for a blank."""
    blocks = [np.empty((0, len(rows)))]
    for name, own in groupby(traits, lambda trait: trait.column.name):
        cells, levels = rows[name], [trait.level for trait in own]
        if levels == [None]:
            blocks.append(cells.rank().to_numpy(float)[None])
        else:
            codes = cells.cat.codes.to_numpy()
            held = cells.cat.categories.get_indexer(pd.Index(levels))[:, None] == codes
            blocks.append(np.where(codes < 0, np.nan, held))
    values = np.vstack(blocks)
    filled = np.count_nonzero(~np.isnan(values), axis=1, keepdims=True).clip(min=1)
    scores: Floats = np.nan_to_num(values - np.nansum(values, axis=1, keepdims=True) / filled)
    scores /= scores.std(axis=1, keepdims=True).clip(min=1e-9)
    return scores.T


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

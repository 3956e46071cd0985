"""Describes segments in the table's own columns and units, without giving away any row."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from auditor._utils.arrays import Floats, Ints, Mask
from auditor._utils.names import unique_names
from auditor.table import Column, Kind, is_contact

#: A figure drawn from fewer rows than this, or a level that fewer hold, could identify them.
FEWEST_ROWS = 5
#: Rarer levels say little about a segment and would bloat every result.
MOST_LEVELS = 30
#: Values beyond these quantiles of the whole column are capped, so no stray one sets a mean.
CAPS = (0.01, 0.99)


@dataclass(frozen=True)
class Numbers:
    """A column of numbers, or of dates as days since 1970."""

    #: The mean and the standard deviation once extreme values are capped.
    mean: float
    spread: float
    quartiles: tuple[float, float, float]
    is_date: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Levels:
    #: The share of the filled cells that each common level holds. Rare levels make up the rest.
    shares: Mapping[str, float]


#: By column name. A column is missing where too few of the rows have a value.
Description = Mapping[str, Numbers | Levels]


@dataclass(frozen=True)
class Segment:
    number: int
    #: Its rows in the table's sample, and their share of it.
    rows: int
    share: float
    #: Mean Jaccard similarity to its best match under resampling; None for a lone segment.
    stability: float | None
    columns: Description
    #: A few words that no other segment has.
    name: str = "all rows"
    #: What sets it apart, the most telling first: a column, and its level where it has levels.
    marks: tuple[tuple[str, str | None], ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Profiles:
    #: Every column that may be described, over the whole sample.
    overall: Description
    segments: tuple[Segment, ...]

    def to_frame(self) -> pd.DataFrame:
        """A row for each segment: its name, size and stability, then the mean of each column of
        numbers or dates and the share of each level, as `column: level`."""
        facts = ["name", "rows", "share", "stability"]
        columns = [(fact, [getattr(each, fact) for each in self.segments]) for fact in facts]
        for name, overall in self.overall.items():
            own = [segment.columns.get(name) for segment in self.segments]
            if isinstance(overall, Levels):
                shares = [each.shares if isinstance(each, Levels) else {} for each in own]
                for level in overall.shares:
                    columns.append((f"{name}: {level}", [s.get(level, np.nan) for s in shares]))
            else:
                means = [each.mean if isinstance(each, Numbers) else np.nan for each in own]
                shown = np.round(means).astype("datetime64[D]") if overall.is_date else means
                columns.append((name, list(shown)))
        names, values = zip(*columns, strict=True)
        index = pd.Index([segment.number for segment in self.segments], name="number")
        return pd.DataFrame(dict(zip(unique_names(names), values, strict=True)), index)


def profile_segments(
    sample: pd.DataFrame,
    columns: Iterable[Column],
    labels: Ints,
    stability: Sequence[float],
    numbers: Sequence[int] = (),
) -> Profiles:
    members = [labels == number for number in range(len(stability))]
    parts = [np.ones(len(sample), dtype=bool), *members]
    descriptions: list[dict[str, Numbers | Levels]] = [{} for _ in parts]
    for column in columns:
        for description, summary in zip(
            descriptions, _summaries(sample[column.name], column.kind, parts), strict=False
        ):
            if summary is not None:
                description[column.name] = summary
    segments = tuple(
        Segment(
            number=numbers[number] if numbers else number,
            rows=int(rows.sum()),
            share=float(rows.mean()),
            stability=float(stability[number]) if len(members) > 1 else None,
            columns=descriptions[number + 1],
        )
        for number, rows in enumerate(members)
    )
    return Profiles(descriptions[0], segments)


def _summaries(
    values: pd.Series, kind: Kind, parts: Sequence[Mask]
) -> Sequence[Numbers | Levels | None]:
    """One summary for each part of the rows, or none at all for keys, text and constants."""
    filled = values.notna().to_numpy()
    if filled.sum() < FEWEST_ROWS:
        return []
    parts = [part & filled for part in parts]
    if kind is Kind.DATE:
        days = (values - pd.Timestamp(0, tz=values.dt.tz).as_unit("s")) / pd.Timedelta(days=1)
        return [n and replace(n, is_date=True) for n in _numbers(days.to_numpy(float), parts)]
    if kind is Kind.NUMBER:
        return _numbers(values.to_numpy(float), parts)
    if kind in (Kind.CATEGORY, Kind.ORDERED, Kind.FLAG):
        return _levels(values, parts)
    return []


def _numbers(values: Floats, parts: Sequence[Mask]) -> list[Numbers | None]:
    capped = values.clip(*np.quantile(values[parts[0]], CAPS))
    # Squares of very large numbers overflow, so the moments are taken on a scaled copy.
    scale = float(np.nanmax(np.abs(capped))) or 1.0

    def summary(part: Mask) -> Numbers:
        low, middle, high = np.quantile(values[part], (0.25, 0.5, 0.75)).tolist()
        scaled = capped[part] / scale
        return Numbers(
            float(scaled.mean()) * scale, float(scaled.std()) * scale, (low, middle, high)
        )

    return [summary(part) if part.sum() >= FEWEST_ROWS else None for part in parts]


def _levels(values: pd.Series, parts: Sequence[Mask]) -> list[Levels | None]:
    codes, names = values.cat.codes.to_numpy(), values.cat.categories
    counts = [np.bincount(codes[part], minlength=len(names)) for part in parts]
    commonest = np.sort(np.argsort(-counts[0], kind="stable")[:MOST_LEVELS])
    shown = [
        code for code in commonest if counts[0][code] >= FEWEST_ROWS and not is_contact(names[code])
    ]
    return [
        Levels({str(names[code]): float(count[code] / count.sum()) for code in shown})
        if shown and count.sum() >= FEWEST_ROWS
        else None
        for count in counts
    ]

"""Types any rows by plans that were made for other rows, so that even one is read as they were."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from auditor._utils.arrays import Ints, Mask
from auditor._utils.names import find_column, suggestion, tidy_name
from auditor._utils.text import quoted_listing
from auditor.config import ReadOptions
from auditor.errors import InputError
from auditor.io import NUMERIC_BLANKS, Batch, Cells, Rows, Source, is_text, open_source
from auditor.table.conversion import Conversion, convert
from auditor.table.frames import to_frame
from auditor.table.keys import first_unique, named_key
from auditor.table.kinds import LEVELLED, Plan
from auditor.table.parsing import shorten_batch
from auditor.table.records import RowKey
from auditor.table.survey import Survey
from auditor.table.text import among, spellings

#: Numbers held as plain text, other numbers and dates held as text (such as $1,200), and levels
#: that come in several spellings or with spaces round them.
Untidy = Literal["digits", "styled", "spellings"]


class Typed(NamedTuple):
    """Some rows, typed like a table's sample."""

    frame: pd.DataFrame
    #: The cells that hold something which cannot be read, for each column that has any.
    unreadable: Mapping[str, Mask]


@dataclass(frozen=True)
class Extract:
    """A table of any length that has been opened, and not yet typed."""

    source: Source
    stored: Rows
    options: ReadOptions

    @classmethod
    def open(cls, source: object, options: ReadOptions) -> Self:
        opened = open_source(source, options)
        return cls(opened, Rows.of(opened), options)

    def find(self, name: str) -> str | None:
        """The column as this table spells it."""
        if name in self.source.columns:
            return name
        try:
            return find_column(name, self.source.columns, self.source.name)
        except InputError:
            return None

    def written(self, name: str) -> str:
        """A column's name with the spaces that the source has in it, which a query must give."""
        frame, place = self.source.frame, self.source.columns.index(name)
        names = self.source.names if frame is None else [*frame.columns]
        written = names[place] if place < len(names) else name
        is_sound = isinstance(written, str) and written.isprintable() and tidy_name(written) == name
        return str(written) if is_sound else name

    def require(self, plans: Sequence[Plan]) -> None:
        missing = [name for name in dict.fromkeys(p.source for p in plans) if not self.find(name)]
        if missing:
            hint = suggestion(missing[0], self.source.columns) if len(missing) == 1 else ""
            raise InputError(
                f"{self.source.name} lacks the column{'s' * (len(missing) > 1)} "
                f"{quoted_listing(missing)}, which the segments need. {hint}".rstrip()
            )

    def batches(self, plans: Sequence[Plan]) -> Iterator[Typed]:
        """Every row in the source's order. A column that the source lacks is all blank."""
        return self._cells(plans).map(partial(_typed, self._as_told(plans)))

    def rows_at(
        self, positions: Ints, plans: Sequence[Plan], blanked: Container[str]
    ) -> pd.DataFrame:
        """The rows at these positions, in that order, with the `blanked` columns left unread."""
        order, plans = np.argsort(positions, kind="stable"), self._as_told(plans)
        parts = [
            _converted(plans, batch) for batch in self._cells(plans, blanked).take(positions[order])
        ]
        back = np.argsort(order)
        columns = zip(*parts, strict=True)
        return to_frame(plans, [pa.concat_arrays(parts).take(back) for parts in columns])

    def key(self, named: str | None, candidates: Sequence[str]) -> RowKey | None:
        """The named column, which must be unique, or else the first candidate that is."""
        source = self.source
        if named is not None:
            return named_key(source, self.stored, named, blanks=0)
        return first_unique(source, self.stored, list(filter(None, map(self.find, candidates))))

    def _cells(self, plans: Sequence[Plan], blanked: Container[str] = ()) -> Rows:
        names = [None if plan.source in blanked else self.find(plan.source) for plan in plans]
        places = [None if name is None else self.source.columns.index(name) for name in names]
        chosen = self.stored.view(partial(_chosen, places))
        return chosen.plain([plan.source for plan in plans]).view(shorten_batch)

    def _as_told(self, plans: Sequence[Plan]) -> list[Plan]:
        """--decimal and --date-order say that this table is written otherwise than the first."""
        told = {"number": self.options.decimal, "date": self.options.date_order}
        return [
            replace(plan, conversion=replace(plan.conversion, style=style))
            if (style := told.get(plan.conversion.form)) and not plan.conversion.in_digits
            else plan
            for plan in plans
        ]


@dataclass(frozen=True)
class Origin:
    """Where an audited table came from and how it was typed."""

    extract: Extract
    #: The rows that the sample was taken from: the same, or those that a warehouse has drawn.
    at_hand: Extract
    #: The position among those of each row of the sample.
    positions: Ints
    plans: Mapping[str, Plan]
    #: The columns that may serve as a key, the best first.
    keys: tuple[str, ...]
    #: The columns whose cells a database cannot compare as they stand.
    untidy: Mapping[str, Untidy]


def untidy_columns(
    plans: Sequence[Plan], sample: Cells, surveys: Mapping[str, Survey]
) -> dict[str, Untidy]:
    found: dict[str, Untidy] = {}
    for plan, cells in zip(plans, sample, strict=True):
        how, counts = plan.conversion, surveys[plan.source].counts
        if how.form != "text" and counts["text"]:
            found[plan.name] = "digits" if how.style == "." and not counts["grouped"] else "styled"
        has_words = how.form == "text" and plan.kind in LEVELLED
        if has_words and (counts["padded"] or pc.count_distinct(cells).as_py() > plan.distinct):
            found[plan.name] = "spellings"
    return found


def _chosen(places: Sequence[int | None], batch: Batch) -> Batch:
    blank = pa.nulls(batch.size, pa.string())
    return Batch(batch.start, [blank if at is None else batch.cells[at] for at in places])


def _converted(plans: Sequence[Plan], batch: Batch) -> Cells:
    converted = (_convert(c, plan.conversion) for c, plan in zip(batch.cells, plans, strict=True))
    return [c.dictionary_decode() if pa.types.is_dictionary(c.type) else c for c in converted]


def _convert(cells: pa.Array, conversion: Conversion) -> pa.Array:
    if conversion.form == "date" and pa.types.is_timestamp(cells.type):
        # Dates that a file wrote as 20240131 come from a database as dates.
        conversion = Conversion("date")
    return convert(cells, conversion)


def _typed(plans: Sequence[Plan], batch: Batch) -> Typed:
    converted, unreadable = [], {}
    for plan, cells in zip(plans, batch.cells, strict=True):
        converted.append(_convert(cells, plan.conversion))
        if plan.conversion.form != "text" and (lost := _lost(cells, converted[-1])).any():
            unreadable[plan.name] = lost
    return Typed(to_frame(plans, converted), unreadable)


def _lost(cells: pa.Array, converted: pa.Array) -> Mask:
    """The cells that became blank, although they were not and held no mark for a blank."""
    lost: Mask = np.array(converted.is_null(nan_is_null=True))
    if lost.any():
        lost &= ~np.asarray(cells.is_null(nan_is_null=True))
    if lost.any() and is_text(cells):
        words, places = spellings(cells.filter(lost))
        lost[lost] = ~np.append(among(pc.utf8_lower(words), NUMERIC_BLANKS), True)[places]
    return lost

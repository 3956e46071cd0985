"""Puts the rows of any table in stored segments, a batch at a time, inside the table's engine."""

import tempfile
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from auditor._utils.arrays import Mask
from auditor._utils.names import find_column
from auditor.config import READING, ReadOptions, require_known
from auditor.errors import InputError
from auditor.io import then
from auditor.keeping.joining import ROW, SEGMENT, SLICE, joinable
from auditor.keeping.model import Model
from auditor.table import Extract, Typed

UNSEEN, UNREADABLE, UNLIKE_ANY = MARKS = "unseen_level", "unreadable_cell", "unlike_any_segment"
#: Where the audit could read all of a column, so many cells that cannot be read, and this share of
#: the rows, are no slips: the column is now written in another way.
MOST_SLIPS, MOST_SLIP_SHARE = 10, 0.25


@dataclass
class Tally:
    """What was met in the rows so far."""

    #: Rows by their segment.
    segments: Counter[int] = field(default_factory=Counter)
    #: Rows by each of the MARKS.
    marked: Counter[str] = field(default_factory=Counter)
    #: Cells by their column.
    unseen: Counter[str] = field(default_factory=Counter)
    unreadable: Counter[str] = field(default_factory=Counter)

    def add(self, other: "Tally") -> None:
        for name, counts in vars(other).items():
            getattr(self, name).update(counts)


class Assigner(ABC):
    """What a result offers for other rows, whether it is fresh or stored."""

    @abstractmethod
    def model_of(self, slices: int | str | None = None) -> Model:
        """The model of the segments, or of so many slices. Raises InputError if there is none."""

    def assign(self, table: Any, *, slices: int | str | None = None, **reading: Any) -> pd.Series:
        """The same segments for other rows: an integer Series on the frame's index.

        Its `attrs` count the rows that `assign_marked` would mark.

        Args:
            table: Anything that `auditor.audit` takes, from one row up.
            slices: A number or `auto` gives arbitrary slices in place of the segments.
            reading: Options on how a file is written, such as `separator` or `decimal`.

        Raises:
            InputError: A column that the segments need is missing, or cannot be read.
        """
        marked = self.assign_marked(table, slices=slices, **reading)
        labels = marked[SEGMENT if slices is None else SLICE]
        labels.attrs = {mark: int(marked[mark].sum()) for mark in MARKS}
        return labels

    def assign_marked(
        self, table: Any, *, slices: int | str | None = None, **reading: Any
    ) -> pd.DataFrame:
        """As `assign`, beside three columns that mark the rows whose segment is in doubt:
        `unseen_level`, `unreadable_cell` and `unlike_any_segment`."""
        marked = assigned_frame(self.model_of(slices), open_extract(table, reading))
        return marked if slices is None else marked.rename(columns={SEGMENT: SLICE})

    def sql(self, dialect: str = "duckdb", *, slices: int | str | None = None) -> str:
        """One CASE expression on the table's own columns, which gives nearly the same numbers."""
        # Imported here, because sqlglot takes a tenth of a second that only SQL should cost.
        from auditor.keeping.sql import case_expression

        if (rules := self.model_of(slices).rules) is None:
            raise InputError(
                "No short rule on columns that SQL can test tells these segments apart. "
                "Label the rows with `auditor assign`."
            )
        return case_expression(rules, dialect)


def open_extract(table: Any, reading: Mapping[str, Any]) -> Extract:
    for key in reading:
        # The kinds are those of the audit.
        require_known(key, READING.keys() - {"kinds"}, "option", "assign")
    return Extract.open(table, ReadOptions(**reading))


def assigned_frame(model: Model, extract: Extract) -> pd.DataFrame:
    """Every row's segment and marks, on the index of the source if that is a pandas frame."""
    extract.stored.release()  # there is only one pass
    parts = list(_assigned(model, extract, Tally()))
    empty = pd.DataFrame({SEGMENT: np.empty(0, int), **dict.fromkeys(MARKS, np.empty(0, bool))})
    marked = pd.concat(parts or [empty], ignore_index=True)
    if (frame := extract.source.frame) is not None:
        marked.index = frame.index
    return marked


def assigned_batches(
    segments: Model,
    slices: Model | None,
    extract: Extract,
    tally: Tally,
    *,
    key: str | None = None,
    mark: bool = False,
    as_text: bool = False,
) -> Iterator[pd.DataFrame]:
    """What each row is joined on, beside its segment and any slice. It adds to the tally."""
    extract.require(segments.plans + (slices.plans if slices else ()))
    if key is not None:
        key = find_column(key, extract.source.columns, extract.source.name)
    elif not slices and not any(map(extract.find, segments.keys)):
        extract.stored.release()  # one pass will do, so no cells need be kept for another
    parts = _assigned(segments, extract, tally)
    if slices:
        both = zip(parts, _assigned(slices, extract, Tally()), strict=True)
        parts = (part.assign(**{SLICE: sliced[SEGMENT]}) for part, sliced in both)
    columns = [SEGMENT, *[SLICE] * bool(slices), *MARKS * mark]
    with tempfile.TemporaryFile(prefix="auditor-") as file:
        # Only at its end is it known which rows of a file are no data, and so how they are
        # numbered. The labels wait on disk, which spares a second reading.
        batches = 0
        for part in parts:
            np.save(file, part[columns].to_records(index=False))
            batches += 1
        file.seek(0)
        parts = (pd.DataFrame(np.load(file)) for _ in range(batches))
        found = extract.key(key, segments.keys) if batches else None
        yield from joinable(parts, found, extract.source.set_aside.row_numbers, as_text=as_text)
    if not batches:
        yield pd.DataFrame(columns=[ROW, *columns])


def _assigned(model: Model, extract: Extract, tally: Tally) -> Iterator[pd.DataFrame]:
    extract.require(model.plans)
    for part, counts in then(extract.batches(model.plans), partial(_assign, model)):
        tally.add(counts)
        yield part
    for plan in model.plans:
        cells = tally.unreadable[plan.name]
        most = max(MOST_SLIPS, MOST_SLIP_SHARE * tally.segments.total())
        if cells > most and not plan.conversion.strays:
            raise InputError(
                f"{cells:,} cells of {plan.name!r} cannot be read as the audited ones were. If "
                "they are written in another way, give --decimal or --date-order."
            )


def _assign(model: Model, typed: Typed) -> tuple[pd.DataFrame, Tally]:
    def anywhere(cells: Mapping[str, Mask]) -> Mask:
        return np.asarray(np.any([np.zeros(len(typed.frame), bool), *cells.values()], axis=0))

    def counted(cells: Mapping[str, Mask]) -> Counter[str]:
        return Counter({name: int(np.count_nonzero(mask)) for name, mask in cells.items()})

    placed = model.place(typed.frame)
    marks = {
        UNSEEN: anywhere(placed.unseen),
        UNREADABLE: anywhere(typed.unreadable),
        UNLIKE_ANY: placed.unlike,
    }
    sizes = +Counter(dict(enumerate(np.bincount(placed.numbers).tolist())))
    tally = Tally(sizes, counted(marks), counted(placed.unseen), counted(typed.unreadable))
    return pd.DataFrame({SEGMENT: placed.numbers, **marks}), tally

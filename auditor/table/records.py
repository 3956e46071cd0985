"""What the table stage hands on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

import pandas as pd
import pyarrow as pa

from auditor._utils.arrays import Ints

if TYPE_CHECKING:
    from auditor.table.extracts import Origin

#: Marks the ranks, tiers and repeated indicators of `auditor rfm`, which bring their own groups.
RFM_PREFIX = "rfm_"
#: What --kind calls a number that wraps round, such as an hour or an angle.
CYCLE = "cycle"
#: How many of the rows at fault a violation or a message names.
SHOWN_ROWS = 5
#: Why the columns that --ignore and --profile name are left out.
IGNORED, PROFILED = "ignored", "only profiled"
#: Why a column that --columns does not match is left out.
UNCHOSEN = "not among the chosen columns"


class Kind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    ORDERED = "ordered"
    FLAG = "flag"
    DATE = "date"
    KEY = "key"
    TEXT = "text"
    CONSTANT = "constant"
    VECTOR = "vector"


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    used: bool
    #: Why the column is left out; None when it is used.
    reason: str | None
    blanks: int
    #: What --kind says of it, if anything: a kind, or `cycle` for a number that wraps round.
    declared: str | None = None
    #: Whether the outputs may summarise its values, overall and by segment.
    described: bool = True
    #: For a flag of one answer, the column whose cells list several.
    split_from: str | None = None


@dataclass(frozen=True)
class Violation:
    """One failed check of the contract."""

    column: str | None
    check: str
    count: int
    #: The first few offending rows, counted from 1.
    rows: tuple[int, ...]


@dataclass(frozen=True)
class Finding:
    """Something about the data's quality that a reader should know."""

    code: str
    column: str | None
    count: int
    message: str


@dataclass(frozen=True)
class RowKey:
    """A column that has a value of its own in every row."""

    name: str
    #: Its cells just as the source has them, batch for batch beside `Table.batches`.
    batches: Callable[[], Iterator[pa.Array]]
    #: Whether a spreadsheet would take any of them for a formula.
    needs_guard: bool


@dataclass(frozen=True)
class Table:
    name: str
    rows: int
    columns: tuple[Column, ...]
    #: A bounded, seeded draw of the rows with every column, in an order that does not depend on
    #: the source's. Numbers are float64, dates datetime64, flags, categories and ordered levels
    #: Categorical with text levels, and the rest text. Blanks and placeholder codes are missing.
    #: A column of vectors holds Arrow lists, which `as_matrix` turns into numbers.
    sample: pd.DataFrame
    #: Every row in the source's order, typed like the sample, a bounded batch at a time.
    batches: Callable[[], Iterator[pd.DataFrame]]
    #: The caller's index, where the source was a pandas frame.
    index: pd.Index | None
    #: Which row of the source, counted from 1, holds the data at each position, from 0.
    row_numbers: Callable[[Ints], Ints]
    #: The column that the segments file joins on, if any. The first call may read every row.
    find_key: Callable[[], RowKey | None]
    #: Raises InputError if a file has been written to since it was read.
    require_unchanged: Callable[[], None]
    #: The columns that --labels and --entity name, spelt as the table spells them.
    labels: str | None
    entity: str | None
    violations: tuple[Violation, ...]
    findings: tuple[Finding, ...]
    fingerprint: str
    #: Rows with an extreme number in a used column.
    outlier_rows: int
    #: Checks a pandera schema on every row.
    check: Callable[[object], tuple[Violation, ...]]
    origin: "Origin"

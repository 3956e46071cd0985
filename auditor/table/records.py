"""What the table stage hands on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum

import pandas as pd

#: Marks the ranks, tiers and repeated indicators of `auditor rfm`, which bring their own groups.
RFM_PREFIX = "rfm_"
#: What --kind calls a number that wraps round, such as an hour or an angle.
CYCLE = "cycle"


class Kind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    ORDERED = "ordered"
    FLAG = "flag"
    DATE = "date"
    KEY = "key"
    TEXT = "text"
    CONSTANT = "constant"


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
class Table:
    name: str
    rows: int
    columns: tuple[Column, ...]
    #: A bounded, seeded draw of the rows with every column, in an order that does not depend on
    #: the source's. Numbers are float64, dates datetime64, flags, categories and ordered levels
    #: Categorical with text levels, and the rest text. Blanks and placeholder codes are missing.
    sample: pd.DataFrame
    #: Every row in the source's order, typed like the sample, a bounded batch at a time.
    batches: Callable[[], Iterator[pd.DataFrame]]
    #: The caller's index, where the source was a pandas frame.
    index: pd.Index | None
    #: The column that best identifies a row, if any.
    key: str | None
    #: The columns that --labels and --entity name, spelt as the table spells them.
    labels: str | None
    entity: str | None
    violations: tuple[Violation, ...]
    findings: tuple[Finding, ...]
    fingerprint: str
    #: Rows with an extreme number in a used column.
    outlier_rows: int = 0
    #: Every row as a contract sees it: placeholder codes and spellings are as in the source.
    unaltered: Callable[[], Iterator[pd.DataFrame]] = lambda: iter(())

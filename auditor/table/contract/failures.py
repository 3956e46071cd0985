"""Runs pandera on one frame, and keeps of its errors only what holds no value of the table."""

import copy
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

# pandera would import this, and with it Spark, in the middle of the first check.
import pandera.backends.pandas.builtin_checks as _builtin_checks  # noqa: F401
import pandera.pandas as pandera
from pandera.config import ValidationDepth, config_context
from pandera.errors import SchemaError, SchemaErrors
from pandera.errors import SchemaErrorReason as Reason

from auditor._utils.arrays import Ints
from auditor._utils.names import tidy_name
from auditor._utils.text import printable
from auditor.errors import InputError
from auditor.table.records import SHOWN_ROWS

#: The failures that pandera reports with the column's name as the failing case.
_OF_A_COLUMN = {
    Reason.COLUMN_NOT_IN_DATAFRAME: "column is missing",
    Reason.ADD_MISSING_COLUMN_NO_DEFAULT: "column is missing",
    Reason.COLUMN_NOT_IN_SCHEMA: "column is not in the schema",
}
_OF_THE_TABLE = {
    Reason.COLUMN_NOT_ORDERED: "columns are out of order",
    Reason.DUPLICATE_COLUMN_LABELS: "unique_column_names",
}


@dataclass(frozen=True)
class Failure:
    column: Any
    check: str
    #: The positions of the rows at fault; none where a column or the table fails as a whole.
    rows: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    #: How many rows are at fault, where `rows` has only some of them.
    total: int | None = None

    @property
    def count(self) -> int:
        return max(len(self.rows), 1) if self.total is None else self.total

    def without(self, rows: Ints) -> "Failure":
        rest = np.setdiff1d(self.rows, rows)
        return replace(self, rows=rest, total=len(rest))

    def moved(self, start: int) -> "Failure":
        """For a batch that starts at this position, with just the rows that will be shown."""
        return replace(self, rows=start + self.rows[:SHOWN_ROWS], total=self.count)


def validated(
    schema: pandera.DataFrameSchema, frame: pd.DataFrame, *, with_unique: bool = True
) -> tuple[pd.DataFrame, list[Failure]]:
    """The frame with pandera's defaults and coercions, and every failure of the schema."""
    if schema.index is None and not (frame.index.is_unique and frame.index.nlevels == 1):
        frame = frame.reset_index(drop=True)  # so that a failing row can be told by its label
    try:
        # The environment can switch pandera off, and pandera alters a schema while it works.
        with config_context(True, ValidationDepth.SCHEMA_AND_DATA):
            return copy.deepcopy(schema).validate(frame, lazy=True), []
    except SchemaErrors as raised:
        errors, frame = raised.schema_errors, raised.data
    except Exception as error:  # its message may quote the data
        raise InputError(
            f"pandera cannot apply the schema to this table ({type(error).__name__})."
        ) from None
    failures: dict[tuple[Any, str], Failure] = {}
    for each in errors:
        if each.reason_code in (Reason.SERIES_CONTAINS_DUPLICATES, Reason.DUPLICATES):
            found = list(_repeats(each, schema, frame)) if with_unique else []
        else:
            found = [_failure(each, frame.index)]
        for failure in found:
            # A column that could not be coerced has the wrong type too, which is no news.
            failures.setdefault((failure.column, failure.check), failure)
    return frame, list(failures.values())


def matching(key: Any, column: pandera.Column, names: Iterable[Any]) -> list[Any]:
    """The names to which the schema's entry under this key applies."""
    return [n for n in names if (re.match(str(key), str(n)) if column.regex else n == key)]


def unique_sets(schema: pandera.DataFrameSchema, frame: pd.DataFrame) -> Iterator[list[Any]]:
    """The frame's columns, alone or together, whose values must not repeat."""
    for key, column in schema.columns.items():
        yield from ([name] for name in matching(key, column, frame.columns) if column.unique)
    joint: list[Any] = list(schema.unique or [])
    for names in joint if any(isinstance(names, list) for names in joint) else [joint]:
        if present := [name for name in names if name in frame.columns]:
            yield present


def unique_failure(names: list[Any], rows: Ints, count: int) -> Failure:
    if len(names) == 1:
        return Failure(names[0], "unique", rows, count)
    return Failure(None, f"unique({', '.join(map(tidy_name, names))})", rows, count)


def _repeats(
    error: SchemaError, schema: pandera.DataFrameSchema, frame: pd.DataFrame
) -> Iterator[Failure]:
    """Counts every row that shares its values, and shows the last of each set, as a tally does."""
    if not isinstance(error.schema, pandera.Column | pandera.DataFrameSchema):
        yield Failure("index", "unique")
    for names in unique_sets(schema, frame):
        if (shared := frame[names].duplicated(keep=False)).any():
            last = np.flatnonzero(shared & ~frame[names].duplicated(keep="last"))
            yield unique_failure(names, last, int(shared.sum()))


def _failure(error: SchemaError, index: pd.Index) -> Failure:
    reason, check = error.reason_code, error.check
    if reason in _OF_A_COLUMN:
        return Failure(error.failure_cases, _OF_A_COLUMN[reason])
    if reason in _OF_THE_TABLE:
        return Failure(None, _OF_THE_TABLE[reason])
    column = None
    if isinstance(error.schema, pandera.Column):
        column = error.schema.name if error.column_name is None else error.column_name
    elif isinstance(error.schema, pandera.Index | pandera.MultiIndex):
        column = "index"
    if reason is Reason.INVALID_COLUMN_NAME:
        return Failure(column, "column is missing")
    label = label_of(check)
    if reason is Reason.CHECK_ERROR:
        return Failure(
            column, f"{label} could not run ({str(error.failure_cases).partition('(')[0]})"
        )
    return Failure(column, label, _rows(error, index))


def label_of(check: Any) -> str:
    label = check if isinstance(check, str) else getattr(check, "error", None) or check.name
    return printable(re.sub(r"^(coerce_)?dtype\('(.*)'\)$", r"dtype(\2)", str(label))[:200])


def _rows(error: SchemaError, index: pd.Index) -> Ints:
    passed, cases = error.check_output, error.failure_cases
    if isinstance(passed, pd.DataFrame):
        passed = passed.all(axis="columns")
    labels: Any
    if isinstance(passed, pd.Series):
        labels = passed.index[~passed.astype(bool)]
    else:
        labels = cases["index"] if isinstance(cases, pd.DataFrame) and "index" in cases else []
    return np.flatnonzero(index.isin(labels) if index.nlevels == 1 else [])

"""A first contract for a table: one that it passes, and that next month's extract should too."""

from typing import Any

import numpy as np
import pandas as pd
import yaml

from auditor.table.flags import UNTICKED
from auditor.table.hints import Hint, name_hint
from auditor.table.people import is_contact
from auditor.table.records import IGNORED, Column, Kind, Table

#: Rows without an exception before "never negative" or "never repeated" is taken for a rule.
ENOUGH_ROWS = 100
#: Levels are listed only if they are this few and each has this many rows; rare ones hint at more.
LISTED_LEVELS, LEVEL_ROWS = 8, 30

_PREAMBLE = """\
# A pandera schema that every row must meet. Tighten it with what you know to be true, such as
# nullable: false, unique: true, isin: [...], less_than_or_equal_to: ... or str_matches: ...
# Set strict to true to refuse columns that are not listed here.
"""
_DTYPES = {Kind.NUMBER: "float64", Kind.DATE: "datetime64[ns]"}


def starter_schema(table: Table) -> str:
    """The schema as pandera's YAML. The sample suggests it, and every row is then checked."""
    key = table.find_key()
    entries = {
        column.name: _entry(column, table, is_key=key is not None and column.name == key.name)
        for column in table.columns
        if column.split_from is None
    }
    for violation in table.check(_written(entries).encode()):
        entry, check = entries[str(violation.column)], violation.check.partition("(")[0]
        if check in entry and check != "dtype":
            del entry[check]
        else:
            entries[str(violation.column)] = {"nullable": True}
    return _written(entries)


def _written(entries: dict[str, dict[str, object]]) -> str:
    # With coerce, integers meet float64 and a date's text meets datetime64 in a frame too.
    document = {"columns": entries, "coerce": True, "strict": False}
    return _PREAMBLE + yaml.safe_dump(document, sort_keys=False, allow_unicode=True)


def _entry(column: Column, table: Table, *, is_key: bool) -> dict[str, object]:
    if column.blanks == table.rows or column.reason == IGNORED or column.kind is Kind.VECTOR:
        return {"nullable": True}
    values, enough = table.sample[column.name], table.rows - column.blanks >= ENOUGH_ROWS
    entry: dict[str, object] = {"dtype": _DTYPES.get(column.kind, "str"), "nullable": not is_key}
    if column.kind is Kind.NUMBER and enough and _has_floor_of_zero(values):
        entry["greater_than_or_equal_to"] = 0
    if is_key and enough and name_hint(column.name) is Hint.CERTAIN:
        entry["unique"] = True
    if isinstance(values.dtype, pd.CategoricalDtype) and column.described:
        counts = values.value_counts().drop(UNTICKED, errors="ignore")
        levels = sorted(map(str, counts.index))
        if levels == ["False", "True"]:
            return {"nullable": True, "isin": [False, True]}
        if pd.to_numeric(pd.Series(levels), errors="coerce").notna().all():
            entry["dtype"] = "float64" if column.kind is not Kind.CATEGORY else "str"
        elif 1 < len(levels) <= LISTED_LEVELS and counts.min() >= LEVEL_ROWS:
            entry |= {} if any(map(is_contact, levels)) else {"isin": levels}
    return entry


def _has_floor_of_zero(values: "pd.Series[Any]") -> bool:
    """A floor is safe only where values pile up near it or keep well clear of it."""
    with np.errstate(all="ignore"):
        skew: Any = values.skew()
        normal_tail = 1.5 * values.min() < values.std() and not skew > 1
    return bool(values.min() == 0 or (values.min() > 0 and not normal_tail))

"""A first contract for a table: one that it passes, and that next month's extract should too."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import yaml

from auditor.table.hints import Hint, name_hint
from auditor.table.records import Column, Kind, Table

#: Rows without an exception before "never negative" or "never repeated" is taken for a rule.
ENOUGH_ROWS = 100
#: Levels are listed only if they are this few and each has this many rows; rare ones hint at more.
LISTED_LEVELS, LEVEL_ROWS = 8, 30

_PREAMBLE = """\
# A pandera schema, checked on every row. It starts loose: tighten what you know to be true, with
# nullable: false, unique: true, isin: [...], less_than_or_equal_to: ... or str_matches: ...
# Set strict to true to refuse columns that are not listed here.
"""


@dataclass
class _Seen:
    dtype: str = "str"
    negative: bool = False
    levels: Counter[str] = field(default_factory=Counter)

    def add(self, values: "pd.Series[Any]") -> None:
        if values.dtype.kind == "f":
            self.dtype = "float64"
            # A floor of zero is safe only where values pile up near it or keep well clear of it.
            skew: Any = values.skew()
            normal_tail = 1.5 * values.min() < values.std() and not skew > 1
            self.negative |= bool(values.min() < 0 or (normal_tail and values.min() > 0))
        elif values.dtype.kind == "M":
            self.dtype = "datetime64[ns]"
        elif len(self.levels) <= LISTED_LEVELS:
            self.levels.update({str(level): n for level, n in values.value_counts().items()})


def starter_schema(table: Table) -> str:
    """The schema as pandera's YAML."""
    seen = {column.name: _Seen() for column in table.columns}
    with np.errstate(all="ignore"):
        for frame in table.unaltered():
            for name, values in frame.items():
                seen[str(name)].add(values)
    unreadable = {finding.column for finding in table.findings if finding.code == "unreadable"}
    columns = {
        column.name: {"nullable": True}
        if column.name in unreadable
        else _entry(column, seen[column.name], table)
        for column in table.columns
    }
    document = {"columns": columns, "strict": False}
    return _PREAMBLE + yaml.safe_dump(document, sort_keys=False, allow_unicode=True)


def _entry(column: Column, seen: _Seen, table: Table) -> dict[str, object]:
    if column.blanks == table.rows:
        return {"nullable": True}
    is_key, enough = column.kind is Kind.KEY, table.rows - column.blanks >= ENOUGH_ROWS
    entry: dict[str, object] = {
        "dtype": "str" if is_key else seen.dtype,
        "nullable": column.name != table.key or column.blanks > 0,
    }
    if column.kind is Kind.NUMBER and enough and not seen.negative:
        entry["greater_than_or_equal_to"] = 0
    closed = 1 < len(seen.levels) <= LISTED_LEVELS and min(seen.levels.values()) >= LEVEL_ROWS
    if closed and not is_key and column.kind is not Kind.TEXT:
        entry["isin"] = sorted(seen.levels)
    named = column.name == table.key and name_hint(column.name) is Hint.CERTAIN
    # Only a sample that is the whole table can show that no value repeats.
    if named and enough and len(table.sample) == table.rows and table.sample[column.name].is_unique:
        entry["unique"] = True
    return entry

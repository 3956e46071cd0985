"""Reads the few columns of a transaction log that matter, typed as any table's are."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa

from auditor._utils.names import find_column
from auditor.config import ReadOptions
from auditor.errors import InputError
from auditor.io import Batch, Rows, SetAside, is_text, open_source
from auditor.table import (
    NUMERIC_DATES,
    Conversion,
    Kind,
    Survey,
    choose_conversions,
    convert,
    survey_batch,
)

#: What each role's column must hold. The other roles are labels, which may be anything.
FORMS = {"date": "date", "amount": "number", "quantity": "number"}
KEYS = ("customer", "date", "order", "product")
#: Past this, a line's value is a code for a blank, such as the largest float, and no sum of money.
LARGEST_VALUE = 1e30


@dataclass(frozen=True)
class Log:
    name: str
    #: Every line, a bounded batch at a time. Lines that agree on the KEYS and on `is_return` (null
    #: without an amount) are summed into one row, with their count, `lines`, and their `value`.
    batches: Iterator[pa.Table]
    #: Rows of the file that are not lines, such as a totals row, by cause.
    set_aside: SetAside
    has_numeric_keys: bool


def read_log(source: object, roles: Mapping[str, str], options: ReadOptions) -> Log:
    """`roles` names the columns for customer, date, amount and any of quantity, order, product."""
    opened = open_source(source, options)
    names = [find_column(name, opened.columns, opened.name) for name in roles.values()]
    for name in names:
        if len(uses := [role for role, used in zip(roles, names, strict=True) if used == name]) > 1:
            raise InputError(f"--{uses[0]} and --{uses[1]} both name the column {name!r}.")
    places = [opened.columns.index(name) for name in names]
    rows = Rows.of(
        replace(
            opened,
            names=names,
            read=lambda: ([cells[place] for place in places] for cells in opened.read()),
        )
    ).plain(names)
    surveys = {name: Survey() for name in names}
    for _, parts in rows.map(survey_batch):
        for name, part in zip(names, parts, strict=True):
            surveys[name].merge(part)
    if not any(survey.counts["filled"] for survey in surveys.values()):
        raise InputError(f"{opened.name} has column names but no lines.")

    kinds = {name: Kind.KEY for role, name in zip(roles, names, strict=True) if role not in FORMS}
    # Under --date, whole numbers such as 20240131 need no other evidence of being dates.
    dated = names[[*roles].index("date")]
    counts = surveys[dated].counts
    if max(counts[style] for style in NUMERIC_DATES) > counts["filled"] / 2:
        kinds[dated] = Kind.DATE
    for column, kind in options.kinds.items():
        if kind not in (Kind.NUMBER, Kind.DATE):
            raise InputError(f"In a log, --kind can make {column!r} a number or a date, no more.")
        kinds[find_column(column, names, opened.name, "column in use")] = Kind(str(kind))
    conversions = dict(
        zip(roles, choose_conversions(surveys, options, opened.separator, kinds, {}), strict=True)
    )
    for role, name in zip(roles, names, strict=True):
        _require_form(role, name, conversions[role], surveys[name])
    # Digits that a source with types stores as text are text to whoever joins on them.
    is_numeric = not opened.typed or not surveys[names[0]].counts["text"]
    batches = rows.map(partial(_condensed, conversions))
    return Log(opened.name, batches, opened.set_aside, is_numeric)


def _require_form(role: str, name: str, conversion: Conversion, survey: Survey) -> None:
    if not survey.counts["filled"]:
        raise InputError(f"--{role} names the column {name!r}, which is blank.")
    form = FORMS.get(role, conversion.form)
    if conversion.form != form:
        raise InputError(
            f"--{role} names the column {name!r}, which does not hold {form}s such as "
            f"{'2024-01-31' if form == 'date' else '12.5'}. If some of its cells do, give "
            f"--kind '{name}={form}' to read the others as blanks."
        )


def _condensed(conversions: Mapping[str, Conversion], batch: Batch) -> pa.Table:
    cells = dict(zip(conversions, map(convert, batch.cells, conversions.values()), strict=True))
    amount = cells["amount"].to_numpy()
    quantity = cells["quantity"].to_numpy() if "quantity" in cells else 1.0
    # Some logs mark a return by its quantity, some by its amount and some by both.
    is_return = np.minimum(amount, quantity) < 0
    with np.errstate(invalid="ignore", over="ignore"):
        value = np.where(is_return, -1, 1) * np.abs(amount * quantity)
    blank = ~(np.abs(value) < LARGEST_VALUE)
    keys = {role: _nulls_for_nan(cells.get(role, pa.nulls(batch.size, "float64"))) for role in KEYS}
    keys["is_return"] = pa.array(is_return, mask=blank)
    # Padding does not make another customer, but the key must come back as it was written.
    is_spelled = conversions["customer"].form == "text" and is_text(batch.cells[0])
    keys["spelling"] = (batch.cells[0] if is_spelled else pa.nulls(batch.size)).cast(pa.string())
    sums = (
        pa.table({**keys, "value": pa.array(value, mask=blank)})
        .group_by(list(keys), use_threads=False)
        .aggregate([([], "count_all"), ("value", "sum")])
        .rename_columns({"count_all": "lines", "value_sum": "value"})
    )
    place, dates = sums.column_names.index("date"), sums["date"].cast(pa.int64(), safe=False)
    return sums.set_column(place, "date", dates.cast(pa.timestamp("us")))


def _nulls_for_nan(cells: pa.Array) -> pa.Array:
    is_float = pa.types.is_floating(cells.type)
    return pa.array(cells.to_numpy(zero_copy_only=False), from_pandas=True) if is_float else cells

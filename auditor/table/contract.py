"""Checks a pandera schema on every row, a batch at a time."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

# pandera would import this, and with it Spark, in the middle of the first check.
import pandera.backends.pandas.builtin_checks as _builtin_checks  # noqa: F401
import pandera.pandas as pandera
from pandera import dtypes

from auditor._utils.arrays import Mask
from auditor._utils.names import tidy_name
from auditor._utils.text import printable
from auditor.errors import InputError
from auditor.io import Batch, Keys, Rows, Tally
from auditor.table.conversion import Conversion, convert
from auditor.table.frames import unaltered
from auditor.table.records import Violation
from auditor.table.sampling import row_keys
from auditor.table.schemas import ROW_CHECKS
from auditor.table.survey import EXACT

SHOWN_ROWS = 5
_TRUTHS = {"true": True, "false": False, "1": True, "0": False}

#: For each column's name, its place in a batch and how it is read.
Sources = Mapping[str, tuple[int, Conversion]]
#: The column, the check, and the rows that fail it; None where the column fails as a whole.
Failure = tuple[str | None, str, Mask | None]


def check_contract(
    schema: pandera.DataFrameSchema, raw: Rows, sources: Sources, total: int
) -> tuple[Violation, ...]:
    """Every violation of the schema by the `total` rows of `raw`."""
    matched, violations = _match_columns(schema, [*sources])
    counts: dict[tuple[str | None, str], int] = defaultdict(int)
    shown: dict[tuple[str | None, str], list[int]] = defaultdict(list)
    for part in raw.map(partial(_check_batch, schema, matched, sources, total)):
        for found in part:
            counts[found.column, found.check] += found.count
            shown[found.column, found.check] += found.rows
    violations += [
        Violation(*key, counts[key], tuple(sorted(shown[key])[:SHOWN_ROWS])) for key in counts
    ]
    for names in _unique_sets(schema, matched):
        violations += _repeats(names, raw, sources)
    return tuple(violations)


def _match_columns(
    schema: pandera.DataFrameSchema, names: list[str]
) -> tuple[list[tuple[str, Any]], list[Violation]]:
    matched, violations = [], []
    for key, column in schema.columns.items():
        pattern = str(key) if column.regex else re.escape(tidy_name(key)) + "$"
        try:
            hits = list(filter(re.compile(pattern).match, names))
        except re.error as error:
            raise InputError(f"The schema's pattern {key!r} is not valid: {error}.") from None
        matched += [(name, column) for name in hits]
        if column.required and not hits:
            violations.append(Violation(tidy_name(key), "column is missing", 1, ()))
    expected = dict.fromkeys(name for name, _ in matched)
    if schema.strict is True:
        extra = (name for name in names if name not in expected)
        violations += [Violation(name, "column is not in the schema", 1, ()) for name in extra]
    if schema.ordered and [*expected] != [name for name in names if name in expected]:
        violations.append(Violation(None, "columns are out of order", 1, ()))
    return matched, violations


def _check_batch(
    schema: pandera.DataFrameSchema,
    matched: Sequence[tuple[str, Any]],
    sources: Sources,
    total: int,
    batch: Batch,
) -> list[Violation]:
    failures: list[Failure] = []
    whole, typed = batch.size == total, {}
    for name, column in matched:
        place, conversion = sources[name]
        dtype = column.dtype or schema.dtype
        values, blank = _as_declared(batch.cells[place], conversion, dtype)
        if not column.nullable:
            failures.append((name, "not_nullable", blank))
        failures.append((name, f"dtype({dtype})", values.isna().to_numpy() & ~blank))
        failures += [_run(check, name, values, whole) for check in column.checks]
        typed[name] = values
    if schema.checks:
        every = {
            name: unaltered(batch.cells[i], conversion) for name, (i, conversion) in sources.items()
        }
        frame = pd.DataFrame(every | typed)
        failures += [_run(check, None, frame, whole) for check in schema.checks]
    found = []
    for column_name, check, failed in failures:
        rows = np.flatnonzero(failed) + batch.start + 1 if failed is not None else np.empty(0)
        if failed is None or len(rows):
            found.append(
                Violation(column_name, check, max(len(rows), 1), tuple(rows[:SHOWN_ROWS].tolist()))
            )
    return found


def _as_declared(cells: Any, conversion: Conversion, dtype: Any) -> tuple["pd.Series[Any]", Mask]:
    """The column in the schema's type, missing where a cell does not fit, and its true blanks.

    A file has no types, so a type is met by values that can be read as it.
    """
    is_date = dtype is not None and (dtypes.is_datetime(dtype) or isinstance(dtype, dtypes.Date))
    if conversion.in_digits and not is_date:
        conversion = replace(conversion, form="number", style=".")
    values = unaltered(cells, conversion)
    blank = values.isna().to_numpy()
    if conversion.strays:
        blank = unaltered(cells, Conversion("text")).isna().to_numpy()
    if dtype is None or dtypes.is_category(dtype):
        levels = getattr(dtype, "categories", None)
        return (values if levels is None else values.where(values.isin(list(levels)))), blank
    if dtypes.is_string(dtype):
        return (
            values if conversion.form == "text" else unaltered(cells, Conversion("text"))
        ), blank
    if dtypes.is_bool(dtype):
        words = unaltered(cells, Conversion("text")).str.lower()
        return words.map(_TRUTHS).astype("boolean"), blank
    if is_date:
        values = (
            values if conversion.form == "date" else unaltered(cells, Conversion("date", "dmy"))
        )
        zone = getattr(dtype, "tz", None)
        return (values.dt.tz_localize("UTC").dt.tz_convert(zone) if zone else values), blank
    if dtypes.is_timedelta(dtype) and conversion.form in ("number", "clock"):
        return pd.to_timedelta(values, unit="s", errors="coerce"), blank
    if dtypes.is_numeric(dtype):
        if conversion.form not in ("number", "clock"):
            values = unaltered(cells, Conversion("number", "."))
        if dtypes.is_int(dtype) or dtypes.is_uint(dtype):
            values = _as_integers(cells, values, dtype)
    return values, blank


def _as_integers(cells: Any, values: "pd.Series[Any]", dtype: Any) -> "pd.Series[Any]":
    """Exact whole numbers, missing where a value is not one or the type cannot hold it."""
    unsigned = dtypes.is_uint(dtype)
    limits = np.iinfo(f"{'uint' if unsigned else 'int'}{dtype.bit_width}")
    whole = np.isfinite(values) & (values == np.floor(values))
    large = whole & (values.abs() >= EXACT)
    fitting = values.where(whole & ~large & values.between(limits.min, limits.max))
    integers = fitting.astype("UInt64" if unsigned else "Int64")
    if large.any():
        # A float has rounded these, so their digits are read again.
        spelled = unaltered(cells, Conversion("text"))[large]
        exact = [
            int(text if re.fullmatch(r"[-+]?\d+", text) else value)
            for text, value in zip(spelled, values[large], strict=True)
        ]
        held = [number if limits.min <= number <= limits.max else None for number in exact]
        integers[large] = pd.Series(held, spelled.index, integers.dtype)
    return integers


def _run(check: Any, name: str | None, values: Any, whole: bool) -> Failure:
    label = printable(str(check.error or check.name)[:200])
    if check.groupby is not None or not (whole or check.name in ROW_CHECKS or check.element_wise):
        raise InputError(
            f"The check {label!r} may need whole columns or groups, and rows are checked in "
            "batches. Use a built-in check or element_wise=True, or run it with pandera itself."
        )
    passing = np.zeros(len(values), bool)
    tested = values if name is None or not check.ignore_na else values.dropna()
    if check.raise_warning or not len(tested):
        return name, label, passing
    try:
        result = check(tested)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, re.error) as error:
        # As in pandera, a check that cannot be run on these values has failed.
        return name, f"{label} could not run ({type(error).__name__})", None
    output = result.check_output
    if isinstance(output, pd.DataFrame):
        output = output.all(axis="columns")
    if result.check_passed or not isinstance(output, pd.Series):
        return name, label, passing if result.check_passed else None
    return name, label, values.index.isin(output.index[~output.fillna(False).astype(bool)])


def _unique_sets(
    schema: pandera.DataFrameSchema, matched: Sequence[tuple[str, Any]]
) -> Iterator[list[str]]:
    yield from ([name] for name, column in matched if column.unique)
    joint: list[Any] = list(schema.unique or [])
    for names in joint if joint and isinstance(joint[0], list | tuple) else [joint]:
        if names:
            yield [tidy_name(name) for name in names]


def _repeats(names: list[str], raw: Rows, sources: Sources) -> list[Violation]:
    column, check = (
        (names[0], "unique") if len(names) == 1 else (None, f"unique({', '.join(names)})")
    )
    if not set(names) <= set(sources):
        return [Violation(column, f"{check} could not run (a column is missing)", 1, ())]
    keys = partial(_exact_keys, [sources[name] for name in names])
    parts = list(raw.tally(keys, _repeated)[0])
    count, rows = sum(count for count, _ in parts), sorted(row for _, rows in parts for row in rows)
    return [Violation(column, check, count, tuple(rows[:SHOWN_ROWS]))] if count else []


def _repeated(part: Tally) -> tuple[int, list[int]]:
    """How many rows share their key with another, and the first few to show."""
    repeated = part.counts > 1
    return int(part.counts[repeated].sum()), np.sort(part.last[repeated] + 1)[:SHOWN_ROWS].tolist()


def _exact_keys(columns: Sequence[tuple[int, Conversion]], batch: Batch) -> Keys:
    cells = (convert(batch.cells[place], conversion) for place, conversion in columns)
    return row_keys(cells, batch.size, fold=False)

"""A column's cells as the pandas values that pandera checks."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandera import dtypes

from auditor._utils.arrays import Mask
from auditor.io import ERRORS, NUMERIC_BLANKS, finite_times, is_text, plain
from auditor.table.conversion import Conversion, convert
from auditor.table.kinds import Plan
from auditor.table.survey import EXACT
from auditor.table.text import among, as_series, matches, spellings

_TRUTHS = {"true": True, "false": False, "1": True, "0": False}
#: ">100" and "100+" stand for numbers that are not known.
_BOUND = r"^[<>≤≥~]|\d\+"
_TEXT = Conversion("text")


def as_stored(cells: pa.Array, dtype: str | None, has_blanks: bool) -> "pd.Series[Any]":
    """Cells that have a type, as pandas would load their column. `dtype` is the recorded one."""
    if pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type):
        cells = finite_times(cells)
    with suppress(AttributeError, TypeError):  # only extension dtypes, such as Int64, have this
        return pd.Series(pd.api.types.pandas_dtype(dtype or "").__from_arrow__(cells))  # type: ignore[union-attr]
    values: pd.Series[Any] = cells.to_pandas()
    # One blank changes the dtype of the whole column, whichever batch it is in.
    widened = {"i": "float64", "u": "float64", "b": "object"}.get(values.dtype.kind)
    return values.astype(widened) if has_blanks and widened else values  # type: ignore[call-overload]


def as_declared(cells: pa.Array, plan: Plan, column: Any) -> tuple["pd.Series[Any]", Mask]:
    """Cells without a type, in that of a schema's column; and which do not fit, and are missing.

    A text file has no types, so a type is met by cells that can be read as it.
    """
    cells, conversion, dtype = plain(cells, plan.name), plan.conversion, column.dtype
    listed = _listed(column)
    text = Conversion("text", keeps=(*conversion.keeps, *map(str.lower, listed)))
    is_date = dtype is not None and (dtypes.is_datetime(dtype) or isinstance(dtype, dtypes.Date))
    if conversion.in_digits and not is_date:
        conversion = replace(conversion, form="number", style=".")
    is_open = dtype is None or dtypes.is_category(dtype) or str(dtype) == "object"
    if (
        conversion.form == "vector"
        or (is_open and listed and conversion.form != "date")
        or (not is_open and dtypes.is_string(dtype))
    ):
        values, blanks = _values(cells, text), None
    elif (is_open and {*plan.levels} == {"False", "True"}) or (dtype and dtypes.is_bool(dtype)):
        values, blanks = _values(cells, _TEXT).str.lower().map(_TRUTHS).astype("boolean"), None
    elif is_date:
        values = _values(
            cells, conversion if conversion.form == "date" else Conversion("date", "dmy")
        )
        values, blanks = _as_dates(values, dtype), NUMERIC_BLANKS
    elif is_open or not (dtypes.is_numeric(dtype) or dtypes.is_timedelta(dtype)):
        values = _values(cells, conversion)
        blanks = None if conversion.form == "text" else NUMERIC_BLANKS
    else:
        values, blanks = _as_numbers(cells, conversion, dtype), NUMERIC_BLANKS
    if (levels := getattr(dtype, "categories", None)) is not None:
        values = values.where(values.isin(list(levels)))
    return values, _unfit(cells, values, text, blanks)


def _listed(column: Any) -> list[str]:
    """The texts that a column's checks name. They are values, even if they look like blanks."""
    named = list(getattr(column.dtype, "categories", None) or ())
    for check in column.checks:
        for key, value in check.statistics.items():
            if key in ("allowed_values", "forbidden_values"):
                named += value
            elif key in ("value", "pattern", "string"):
                named.append(getattr(value, "pattern", value))
    return [value for value in named if isinstance(value, str)]


def _values(cells: pa.Array, conversion: Conversion) -> "pd.Series[Any]":
    """Numbers, dates or text, with placeholder codes and spellings kept."""
    converted = convert(cells, conversion)
    if conversion.form == "text":
        return as_series(converted)
    values = converted.to_numpy()
    return pd.Series(values.astype("datetime64[us]") if conversion.form == "date" else values)


def _unfit(cells: pa.Array, values: "pd.Series[Any]", text: Conversion, blanks: Any) -> Mask:
    """The missing values whose cells were not blank. A spreadsheet's error is no blank."""
    unfit = np.array(values.isna())
    rest = cells.filter(unfit)
    written = np.array(convert(rest, text).is_valid())
    if is_text(rest):
        words, places = spellings(rest)
        lower = pc.utf8_lower(words)
        written &= ~np.append(among(lower, blanks or ()), False)[places]
        written |= np.append(among(lower, ERRORS), False)[places]
    unfit[unfit] = written
    return unfit


def _as_dates(values: "pd.Series[Any]", dtype: Any) -> "pd.Series[Any]":
    if not isinstance(dtype, dtypes.Timestamp):
        return pd.Series(values.dt.date, dtype=object)
    zone = getattr(dtype, "tz", None)
    return pd.Series(values.dt.tz_localize("UTC").dt.tz_convert(zone)) if zone else values


def _as_numbers(cells: pa.Array, conversion: Conversion, dtype: Any) -> "pd.Series[Any]":
    is_number = conversion.form in ("number", "clock")
    values = _values(cells, conversion if is_number else Conversion("number", "."))
    if is_text(cells):
        values = values.mask(matches(cells.cast(pa.string()), _BOUND))
    if dtypes.is_timedelta(dtype):
        return pd.to_timedelta(values, unit="s", errors="coerce")
    is_integer = dtypes.is_int(dtype) or dtypes.is_uint(dtype)
    return _as_integers(cells, values, dtype) if is_integer else values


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
        spelled = _values(cells, _TEXT)[large]
        exact = [
            int(text if re.fullmatch(r"[-+]?\d+", text) else value)
            for text, value in zip(spelled, values[large], strict=True)
        ]
        held = [number if limits.min <= number <= limits.max else None for number in exact]
        integers[large] = pd.Series(held, spelled.index, integers.dtype)
    return integers

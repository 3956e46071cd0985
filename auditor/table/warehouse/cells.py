"""What `convert` and the quality counts make of a cell, said in SQL for the common cases."""

from collections import defaultdict
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from auditor.io import BLANKS, ERRORS, Expr, any_of, only_if, without_nan
from auditor.table.conversion import Conversion, convert
from auditor.table.kinds import Plan
from auditor.table.placeholders import LARGEST
from auditor.table.sampling import cell_keys

#: Text that every database reads as the number that we do, or as a blank.
_PLAIN_NUMBER = r"^(-?(0|[1-9][0-9]{0,14})([.][0-9]{1,20})?)?$"
_FINITE_VECTOR = r"^[\[{][-+.,0-9eE ]+[\]}]$"
_EPOCH = datetime(1970, 1, 1)


class Reading(NamedTuple):
    """A column in SQL. The conditions are None where no cell can meet them."""

    #: Equal where the converted cells are, and null where those are blank.
    value: Expr
    placeholder: Expr | None = None
    infinite: Expr | None = None
    extreme: Expr | None = None


def is_error(column: Expr) -> Expr:
    return _folded(column).isin(ERRORS)


def is_no_plain_number(column: Expr) -> Expr:
    return ~column.re_search(_PLAIN_NUMBER)


def read_in_sql(column: Expr, plan: Plan, *, has_plain_numbers: bool) -> Reading | None:
    """None where the cells need a reading that SQL lacks, such as that of `1.234,50 €`."""
    kind, how = column.type(), plan.conversion
    if how.in_digits:
        return None
    if how.form == "text":
        return read_text(column, how)
    if how.form == "date" and (kind.is_date() or kind.is_timestamp()):
        return _dates(column.cast("timestamp"), plan)
    if how.form == "vector" and not how.strays:
        return _vectors(column.cast("string"), how.length)
    if how.form == "number" and kind.is_numeric():
        # Through its digits, as `plain` reads a float32.
        exact = column.cast("string") if kind.is_float32() else column
        return _numbers(without_nan(exact.cast("float64")), plan)
    if how.form == "number" and how.style == "." and has_plain_numbers:
        return _numbers(column.nullif("").cast("float64"), plan)
    return None


def read_text(column: Expr, how: Conversion) -> Reading:
    text = _folded(column)
    filled = text.notin([mark for mark in (*BLANKS, "na") if mark not in how.keeps])
    return Reading(only_if(filled & text.re_search("[0-9]") if how.digits else filled, text))


def with_one_spelling(column: Expr, spellings: pa.Array, how: Conversion) -> Expr:
    """A text column that has only these spellings, with those of one value made alike."""
    spellings = spellings.drop_null()
    alike = defaultdict(list)
    for key, spelling in zip(
        cell_keys(convert(spellings, how)).tolist(), spellings.to_pylist(), strict=True
    ):
        alike[key].append(spelling)
    changes = dict.fromkeys(alike.pop(0, ()))
    changes |= {other: first for first, *others in alike.values() for other in others}
    return column.cases(*changes.items(), else_=column) if changes else column


def _folded(column: Expr) -> Expr:
    return column.cast("string").strip().lower()


def _numbers(value: Expr, plan: Plan) -> Reading:
    infinite = value.abs() > LARGEST
    placeholder = value.isin(plan.placeholders) if plan.placeholders else None
    if not plan.fences or plan.reason:
        return Reading(value, placeholder, infinite)
    unreal = any_of([infinite] if placeholder is None else [infinite, placeholder])
    return Reading(value, placeholder, infinite, ~value.between(*plan.fences) & ~unreal)


def _dates(value: Expr, plan: Plan) -> Reading:
    def moment(microseconds: int) -> datetime:
        # As a float, the last microsecond of the year 9999 lies in the year 10000.
        after = timedelta(microseconds=microseconds)
        return _EPOCH + min(max(after, datetime.min - _EPOCH), datetime.max - _EPOCH)

    reaches = ((int(code), int(abs(np.spacing(code)) / 2)) for code in plan.placeholders)
    codes = [value.between(moment(code - by), moment(code + by)) for code, by in reaches]
    return Reading(value, any_of(codes) if codes else None)


def _vectors(text: Expr, length: int) -> Reading:
    commas = text.length() - text.replace(",", "").length()
    return Reading(only_if((commas == length - 1) & text.re_search(_FINITE_VECTOR), text))

"""pandera's built-in checks as SQL, wherever the database is sure to answer as pandas does."""

import math
import operator
import re
from collections.abc import Callable
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pandera.pandas as pandera
from pandera import dtypes

from auditor.io import Expr

_EQUALITIES = {"equal_to": operator.eq, "not_equal_to": operator.ne}
_ORDERINGS = {
    "greater_than": operator.gt,
    "greater_than_or_equal_to": operator.ge,
    "less_than": operator.lt,
    "less_than_or_equal_to": operator.le,
}

# The patterns that Python, RE2 and PostgreSQL read alike.
_ESCAPE = r"\\[!-/:-@\[-`{-~dws]"
_MEMBER = r"[^-\\\[\]\0]"
_CLASS = rf"\[\^?+-?(?:{_MEMBER}-{_MEMBER}|{_MEMBER}|{_ESCAPE})++-?\]"
_ATOM = rf"[^\\^$*+?{{}}\[\]|(\0]|{_ESCAPE}|\\[DWS]|{_CLASS}"
_REPEAT = r"(?:[*+?]|\{\d\d?(?:,\d?\d?)?\})\??"
_PORTABLE = re.compile(rf"(?:(?:{_ATOM})(?:{_REPEAT})?|[$^|]|\((?:\?:)?)*")


class Translated(NamedTuple):
    fails: Expr
    #: The rows on which the database may judge otherwise. If there are any, it must not be asked.
    doubtful: Expr | None = None


class _UntranslatableError(Exception):
    pass


def keeps_values(kind: Any, dtype: Any) -> bool:
    """Whether coercion from this ibis type to this pandera type keeps all values apart."""
    if dtypes.is_string(dtype):
        return not kind.is_nested()
    if kind.is_integer() and dtypes.is_int(dtype):
        return bool(not dtypes.is_uint(dtype) and dtype.bit_width >= 8 * kind.nbytes)
    if kind.is_numeric():
        return bool(dtypes.is_float(dtype) and dtype.bit_width == 64)
    if kind.is_date() or kind.is_timestamp():
        is_moved = getattr(dtype, "tz", None) and not getattr(kind, "timezone", None)
        return isinstance(dtype, dtypes.Timestamp) and not is_moved
    return bool(kind.is_boolean() and dtypes.is_bool(dtype))


def translate(check: pandera.Check, column: Expr, seen: "pd.Series[Any]") -> Translated | None:
    """None if SQL cannot say it.

    `column` has null for NaN, and `seen` has some of its cells as pandera would check them.
    """
    if check.groupby is not None or check.element_wise or not check.ignore_na:
        return None
    try:
        value, given = _as_seen(column, seen), check.statistics or {}
        if check.name in ("str_matches", "str_contains"):
            return _pattern(value, given["pattern"], check.name == "str_matches")
        return Translated(~_passes(str(check.name), given, value, seen))
    except (_UntranslatableError, KeyError):  # a custom check may borrow a built-in one's name
        return None


def _require(condition: object) -> None:
    if not condition:
        raise _UntranslatableError


def _as_seen(column: Expr, seen: "pd.Series[Any]") -> Expr:
    kind, first = column.type(), next(iter(seen.dropna()), None)
    if isinstance(first, str) and not kind.is_string():
        _require(kind.is_integer() and first.lstrip("-").isdigit())  # others print in many ways
        return column.cast("string")
    if seen.dtype.kind == "f":
        return column.cast("float64")
    return column.cast("timestamp") if seen.dtype.kind == "M" else column


def _passes(name: str, given: dict[str, Any], value: Expr, seen: "pd.Series[Any]") -> Expr:
    def compared(how: Callable[[Any, Any], Any], bound: Any) -> Expr:
        # The order of texts is the database's own.
        _require(how in _EQUALITIES.values() or not value.type().is_string())
        literal = _literal(bound, value, seen)
        return how(value, float(np.float32(literal)) if seen.dtype == np.float32 else literal)

    if how := (_EQUALITIES | _ORDERINGS).get(name):
        _require(len(given) == 1)
        return compared(how, *given.values())
    if name == "in_range":
        above = compared(operator.ge if given["include_min"] else operator.gt, given["min_value"])
        below = compared(operator.le if given["include_max"] else operator.lt, given["max_value"])
        return above & below
    if name in ("isin", "notin"):
        _require(seen.dtype != np.float32)
        listed = given["allowed_values" if name == "isin" else "forbidden_values"]
        among = value.isin([_literal(each, value, seen) for each in listed])
        return value.isnull() | (among if name == "isin" else ~among)
    _require(value.type().is_string())
    if name in ("str_startswith", "str_endswith"):
        # ibis's own `startswith` takes % and _ for wildcards.
        part = _literal(given["string"], value, seen)
        return (value.left if name == "str_startswith" else value.right)(len(part)) == part
    _require(name == "str_length")
    if (exact := given.get("exact_value")) is not None:
        return value.length() == exact
    least, most = given["min_value"] or 0, given["max_value"]
    return value.length() >= least if most is None else value.length().between(least, most)


def _literal(given: Any, value: Expr, seen: "pd.Series[Any]") -> Any:
    """What to compare the column with, if it is of the column's own sort."""
    kind = value.type()
    given = given.item() if isinstance(given, np.number | np.bool_) else given
    if kind.is_string():
        _require(type(given) is str and "\0" not in given)
    elif kind.is_boolean():
        _require(isinstance(given, bool))
    elif kind.is_numeric():
        _require(type(given) in (int, float) and abs(given) < 2**63 and math.isfinite(given))
        # To Python, the decimal 0.1 is less than the float 0.1.
        _require(not kind.is_decimal() or Decimal(given) == Decimal(str(given)))
    elif kind.is_timestamp():
        _require(isinstance(given, datetime) and not getattr(given, "nanosecond", 0))
        _require((given.tzinfo is None) == (seen.dt.tz is None))
        given = given.astimezone(UTC).replace(tzinfo=None) if given.tzinfo else given
    else:
        _require(kind.is_date() and type(given) is date)
    return given


def _pattern(value: Expr, pattern: Any, from_start: bool) -> Translated:
    _require(getattr(pattern, "flags", re.UNICODE) == re.UNICODE)
    text = getattr(pattern, "pattern", pattern)
    _require(value.type().is_string() and _PORTABLE.fullmatch(text))
    # Engines differ on which foreign letters are \w, and on whether . and $ stop at a line's end.
    doubtful = None
    if re.search(r"\\[dws]", text, re.IGNORECASE):
        doubtful = value.re_search("[^ -~]")
    elif re.search("[.$]", text):
        doubtful = value.contains("\n")
    return Translated(~value.re_search(f"^({text})" if from_start else text), doubtful)

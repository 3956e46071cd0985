"""Reduces Arrow's many types to text (perhaps dictionary-coded), int64, float64, time and lists."""

import uuid
from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from auditor.errors import InputError
from auditor.io.limits import MAX_CELL_BYTES

#: What a spreadsheet shows where a formula has failed, in lower case.
ERRORS = ("#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#error!")
#: Blank in any column, in lower case. "NA" is one too, unless it stands among codes.
BLANKS = ("", "?", "n/a", "#n/a", "nan", "null", "(null)", "<na>", "nat", "\\n", "(blank)", *ERRORS)
#: Blank among numbers and dates. Among words, "None" and "-" may be answers.
NUMERIC_BLANKS = (
    *BLANKS,
    *("na", "n.a.", "n.a", "n/d", "nd", "k.a.", "none", "nil", "missing", "unknown", "undefined"),
    *("-", "--", "---", "\u2013", "\u2014", ".", "..", "...", "*", "??", "0000-00-00", "#nv"),
)

_TICKS_PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}
#: The years 0 and 11476, in seconds. Databases store `infinity` far outside them.
_EARLIEST, _LATEST = -6.22e10, 3e11


def is_text(cells: pa.Array) -> bool:
    return bool(pa.types.is_string(cells.type) or pa.types.is_dictionary(cells.type))


def is_number_list(cells: pa.Array) -> bool:
    kind, types = cells.type, pa.types
    is_list = types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind)
    tests = types.is_floating, types.is_integer
    return is_list and any(test(kind.value_type) for test in tests)


def as_text(values: Iterable[object]) -> pa.Array:
    """Any Python values as text, for columns that have no one type."""
    return pa.array([_spell(value) for value in values], pa.string())


def _spell(value: object) -> bytes | None:
    if value is None:
        return None
    if isinstance(value, np.ndarray):
        value = value.tolist()  # NumPy prints a long one with dots in the middle
    if isinstance(value, bytes):
        value = value.decode(errors="backslashreplace")
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    return str(value).encode(errors="backslashreplace")


def plain(cells: pa.Array, column: str) -> pa.Array:
    cells = _simplified(cells)
    text = cells.dictionary if pa.types.is_dictionary(cells.type) else cells
    if is_text(text) and text.nbytes > MAX_CELL_BYTES:
        longest = pc.max(pc.binary_length(text)).as_py() or 0
        if longest > MAX_CELL_BYTES:
            raise InputError(
                f"Column {column!r} has a cell of {longest:,} bytes, and the limit is "
                f"{MAX_CELL_BYTES:,}. Look for a quote that is never closed."
            )
    return cells


def _simplified(cells: pa.Array) -> pa.Array:
    kind, types = cells.type, pa.types
    if kind in (pa.string(), pa.float64(), pa.int64()) or is_number_list(cells):
        return cells
    if isinstance(kind, pa.BaseExtensionType):
        return _simplified(unwrapped(cells))
    if types.is_dictionary(kind):
        levels = _simplified(cells.dictionary)
        if is_text(levels) and len(levels) <= len(cells):
            return pa.DictionaryArray.from_arrays(cells.indices.cast(pa.int32()), levels)
        return levels.take(cells.indices)
    if types.is_boolean(kind):
        return pa.DictionaryArray.from_arrays(cells.cast(pa.int32()), ["False", "True"])
    if types.is_integer(kind) and (pc.max(cells).as_py() or 0) < 2**63:
        return cells.cast(pa.int64())
    if types.is_floating(kind):
        # Through its digits, so that a float32 0.1 is the 0.1 of the same table saved as text.
        return cells.cast(pa.float32()).cast(pa.string()).cast(pa.float64())
    if types.is_decimal(kind) and kind.scale > 0:
        return cells.cast(pa.string()).cast(pa.float64())
    if types.is_timestamp(kind) or types.is_date(kind):
        return finite_times(cells).cast(pa.timestamp("us"), safe=False)
    if types.is_duration(kind) or types.is_time(kind):
        ticks = cells.view(pa.int32() if kind.bit_width == 32 else pa.int64())
        return pc.divide(ticks.cast(pa.float64(), safe=False), _TICKS_PER_SECOND[kind.unit])
    wordy = types.is_large_string, types.is_string_view, types.is_null
    if any(test(kind) for test in (*wordy, types.is_integer, types.is_decimal)):
        return cells.cast(pa.string())
    return as_text(cells.to_pylist())


def finite_times(cells: pa.Array) -> pa.Array:
    """Dates or timestamps, with blanks where a database has stored an infinite one."""
    kind = cells.type
    ticks = cells.view(pa.int32() if kind.bit_width == 32 else pa.int64())
    per_second = {pa.date32(): 1 / 86_400, pa.date64(): 1e3}.get(kind) or _TICKS_PER_SECOND[
        kind.unit
    ]
    low, high = (int(max(min(s * per_second, 9.223e18), -9.223e18)) for s in (_EARLIEST, _LATEST))
    finite = pc.and_(pc.greater_equal(ticks, low), pc.less_equal(ticks, high))
    return pc.if_else(finite, cells, None) if finite.false_count else cells


def unwrapped(cells: pa.Array) -> pa.Array:
    """The values of an extension type in an ordinary one: a period as its start, a UUID as text."""
    name = cells.type.extension_name
    if name == "pandas.period":
        ordinals = cells.storage.fill_null(pd.NaT.value).to_numpy()
        return pa.array(pd.PeriodIndex.from_ordinals(ordinals, freq=cells.type.freq).to_timestamp())
    if name == "pandas.interval":
        intervals = cells.type.to_pandas_dtype().__from_arrow__(cells)
        return as_text(None if pd.isna(interval) else interval for interval in intervals)
    if name == "arrow.uuid":
        return as_text(value and uuid.UUID(bytes=value) for value in cells.storage.to_pylist())
    return cells.storage

"""Reduces Arrow's many types to four: text (perhaps dictionary-coded), int64, float64 and time."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from auditor.errors import InputError
from auditor.io.limits import MAX_CELL_BYTES

_TICKS_PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}


def is_text(cells: pa.Array) -> bool:
    return bool(pa.types.is_string(cells.type) or pa.types.is_dictionary(cells.type))


def as_text(values: Iterable[object]) -> pa.Array:
    """Any Python values as text, for columns that have no one type."""
    return pa.array([_spell(value) for value in values], pa.string())


def _spell(value: object) -> bytes | None:
    if value is None:
        return None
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
    if kind in (pa.string(), pa.float64(), pa.int64()):
        return cells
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
        return cells.cast(pa.timestamp("us"), safe=False)
    if types.is_duration(kind) or types.is_time(kind):
        ticks = cells.view(pa.int32() if kind.bit_width == 32 else pa.int64())
        return pc.divide(ticks.cast(pa.float64(), safe=False), _TICKS_PER_SECOND[kind.unit])
    wordy = types.is_large_string, types.is_string_view, types.is_null
    if any(test(kind) for test in (*wordy, types.is_integer, types.is_decimal)):
        return cells.cast(pa.string())
    return as_text(cells.to_pylist())

"""The column that the segments file joins on. Its cells are taken just as the source has them."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from auditor._utils.arrays import Ints
from auditor._utils.text import listing
from auditor.errors import InputError
from auditor.io import (
    Batch,
    Keys,
    Rows,
    Source,
    Warehouse,
    WarehouseSource,
    are_plain_integers,
    needs_guard,
    plain,
)
from auditor.table.hints import Hint, name_hint
from auditor.table.kinds import Plan
from auditor.table.records import IGNORED, PROFILED, SHOWN_ROWS, Kind, RowKey
from auditor.table.sampling import count_repeats, mix
from auditor.table.text import floats, spell_numbers
from auditor.table.vectors import spelled


def key_candidates(plans: Sequence[Plan], blanks: Sequence[int], sampled: int) -> list[str]:
    """The keys that may be unique and may be published: named identifiers first, then in order."""
    names = [
        plan.name
        for plan, blank in zip(plans, blanks, strict=True)
        if plan.kind is Kind.KEY and not plan.personal and plan.reason not in (IGNORED, PROFILED)
        # Values that differ only in their case or style count as one in the sample.
        if not blank and plan.distinct > sampled / 2
    ]
    return sorted(names, key=lambda name: name_hint(name) not in (Hint.CERTAIN, Hint.LIKELY))


def first_unique(source: Source, stored: Rows, names: Sequence[str]) -> RowKey | None:
    found = (_checked(source, stored, name) for name in names)
    return next((key for key, repeats, _ in found if not repeats), None)


def named_key(source: Source, stored: Rows, name: str, blanks: int) -> RowKey:
    """The key that --key names, which must tell every row from every other."""
    if blanks:
        raise InputError(f"--key names {name!r}, which is blank in {blanks:,} of its rows.")
    key, repeats, rows = _checked(source, stored, name)
    if repeats:
        raise InputError(
            f"--key names {name!r}, but {repeats:,} rows share their value with another, such as "
            f"row {listing(rows)}. For a key that several rows share, give --entity."
        )
    return key


def _checked(source: Source, stored: Rows, name: str) -> tuple[RowKey, int, list[int]]:
    """The column as a key, how many of its rows repeat a value, and the numbers of a few."""
    place = source.columns.index(name)
    column = stored.transform(partial(_column, place, source.typed))
    if isinstance(source, WarehouseSource):
        repeats, positions, traits = _checked_in_sql(source.warehouse, place)
    else:
        repeats, positions, traits = count_repeats(column, partial(_hashes, name), _traits)
    guarded, integers = zip(*traits, strict=True)
    # A text file has no types, and whoever loads it will get integers for such keys.
    cells = partial(_cells, not source.typed and all(integers))
    key = RowKey(name, lambda: column.map(cells), any(guarded))
    return key, repeats, source.set_aside.row_numbers(positions[:SHOWN_ROWS]).tolist()


def _checked_in_sql(warehouse: Warehouse, place: int) -> tuple[int, Ints, Iterable[Any]]:
    column = warehouse.columns[place]
    with warehouse.unchanging():
        repeats, positions = warehouse.repeats([column], SHOWN_ROWS)
        guarded = False
        if column.type().is_string():
            # No formula starts with a letter or a digit, so such keys need not be fetched.
            keys = warehouse.select([column])
            odd = warehouse.stream(keys.filter(keys.v0.re_search("^[^0-9A-Za-z]")))
            guarded = any(needs_guard(cells) for [cells] in odd)
    return repeats, positions, [(guarded, False)]


def _column(place: int, typed: bool, batch: Batch) -> Batch:
    cells = batch.cells[place]
    if not typed and pa.types.is_floating(cells.type):
        cells = spell_numbers(floats(cells))  # a workbook holds every number as a float
    return Batch(batch.start, [cells])


def _hashes(name: str, batch: Batch) -> Keys:
    cells = spelled(plain(batch.cells[0], name))
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    hashes = pd.util.hash_array(cells.to_numpy(zero_copy_only=False), categorize=False)
    return mix(hashes + np.uint64(1))  # the hash of 0 is 0, which a tally leaves out


def _traits(batch: Batch) -> tuple[bool, bool]:
    cells = spelled(plain(batch.cells[0], "key"))
    return needs_guard(cells), are_plain_integers(cells)


def _cells(as_integers: bool, batch: Batch) -> pa.Array:
    return batch.cells[0].cast(pa.int64()) if as_integers else batch.cells[0]

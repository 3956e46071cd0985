"""A seeded sample that depends on what the rows hold, and not on their order or format."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from auditor._utils.arrays import Ints
from auditor.io import Batch, Cells, Keys, Rows, Tally
from auditor.table.records import SHOWN_ROWS
from auditor.table.text import folded, spellings
from auditor.table.vectors import matrix_of

#: A segment of 2% then has 200 rows, enough to show a valley however long the table is.
SAMPLE_ROWS = 10_000

_GOLDEN = 0x9E3779B97F4A7C15


def mix(keys: Keys) -> Keys:
    """SplitMix64's finaliser: each bit of the input sways every bit of the output."""
    keys = keys.copy()
    keys ^= keys >> 30
    keys *= 0xBF58476D1CE4E5B9
    keys ^= keys >> 27
    keys *= 0x94D049BB133111EB
    keys ^= keys >> 31
    return keys


def _salt(number: int) -> np.uint64:
    return np.uint64((number + 1) * _GOLDEN % 2**64)


def cell_keys(cells: pa.Array, place: int = 0, *, fold: bool = True) -> Keys:
    """A hash of each converted cell and its column's place; 0 for a blank."""
    if pa.types.is_floating(cells.type):
        values = cells.to_numpy() + 0.0  # -0.0 becomes 0.0
        keys = mix(values.view(np.uint64) + _salt(place))
        keys[np.isnan(values)] = 0
        return keys
    if pa.types.is_fixed_size_list(cells.type):
        return _vector_keys(cells, place)
    words, places = spellings(cells)
    text = (folded(words) if fold else words).to_numpy(zero_copy_only=False)
    keys = mix(pd.util.hash_array(text, categorize=False) + _salt(place))
    return np.append(keys, np.uint64(0))[places]


def _vector_keys(cells: pa.Array, place: int) -> Keys:
    bits = (matrix_of(cells) + np.float32(0)).view(np.uint32)
    weights = mix(np.arange(bits.shape[1], dtype=np.uint64) + _salt(place)) | np.uint64(1)
    keys = mix(np.einsum("ij,j->i", bits, weights) + _salt(place))
    keys[np.asarray(cells.is_null())] = 0
    return keys


def row_keys(columns: Iterable[pa.Array], size: int, *, fold: bool = True) -> Keys:
    """A hash of each row; 0 for a row of blanks."""
    keys = np.zeros(size, np.uint64)
    for place, cells in enumerate(columns):
        keys += cell_keys(cells, place, fold=fold)
    return keys


def batch_keys(batch: Batch) -> Keys:
    return row_keys(batch.cells, batch.size)


def count_repeats(
    rows: Rows, keys: Callable[[Batch], Keys], beside: Callable[[Batch], Any] = lambda batch: None
) -> tuple[int, Ints, Iterable[Any]]:
    """How many rows share their key with another, where some are, and the results of `beside`."""
    parts, besides = rows.tally(keys, _repeats, beside)
    counts, positions = zip((0, np.empty(0, np.int64)), *parts, strict=True)
    return sum(counts), np.sort(np.concatenate(positions)), besides


def _repeats(part: Tally) -> tuple[int, Ints]:
    repeated = part.counts > 1
    return int(part.counts[repeated].sum()), np.sort(part.last[repeated])[:SHOWN_ROWS]


def _priority(keys: Keys, occurrence: Ints, seed: int) -> Keys:
    # Each copy of a row has a priority of its own, or all copies would be drawn together.
    return mix(mix(keys + _salt(seed)) + occurrence.astype(np.uint64) * np.uint64(_GOLDEN))


def _copies(part: Tally, step: int = 1 << 20) -> Iterator[tuple[Ints, Ints]]:
    """For every row, its key's place in the tally and which copy it is, a bounded run at a time."""
    ends = np.cumsum(part.counts)
    for start in range(0, int(ends[-1]), step):
        rows = np.arange(start, min(start + step, ends[-1]))
        places = rows if ends[-1] == len(ends) else np.searchsorted(ends, rows, side="right")
        yield places, ends[places] - 1 - rows


class _Drawn(NamedTuple):
    """The rows of least priority among some rows, and a digest of all of those."""

    priorities: Keys = np.empty(0, np.uint64)
    positions: Ints = np.empty(0, np.int64)
    digest: int = 0

    def merged(self, other: "_Drawn") -> "_Drawn":
        priorities = np.append(self.priorities, other.priorities)
        positions = np.append(self.positions, other.positions)
        if len(priorities) > SAMPLE_ROWS:
            least = np.argpartition(priorities, SAMPLE_ROWS)[:SAMPLE_ROWS]
            priorities, positions = priorities[least], positions[least]
        return _Drawn(priorities, positions, (self.digest + other.digest) % 2**64)


def _draw_part(seed: int, part: Tally) -> _Drawn:
    drawn = _Drawn(digest=int((mix(part.keys) * part.counts.astype(np.uint64)).sum()))
    for places, copy in _copies(part):
        drawn = drawn.merged(_Drawn(_priority(part.keys[places], copy, seed), part.last[places]))
    return drawn


def draw(rows: Rows, seed: int) -> tuple[Cells, Ints, int]:
    """The converted rows of least priority, their positions, and an orderless digest of all."""
    drawn = _Drawn()
    for part in rows.tally(batch_keys, partial(_draw_part, seed))[0]:
        drawn = drawn.merged(part)
    positions = np.sort(drawn.positions)
    parts = [batch.cells for batch in rows.take(positions)]
    return [pa.concat_arrays(cells) for cells in zip(*parts, strict=True)], positions, drawn.digest


def shuffled(sample: Cells, used: Cells, seed: int) -> Ints:
    """An order for the sample that keys and ignored columns do not sway."""
    size = len(sample[0])
    with np.errstate(over="ignore"):
        # Spreadsheets round the last digits of a number, which must not move its row.
        coarse = [
            pa.array(cells.to_numpy().astype(np.float32).astype(np.float64))
            if pa.types.is_floating(cells.type)
            else cells
            for cells in used
        ]
    keys = row_keys(coarse, size)
    order = np.lexsort((row_keys(sample, size, fold=False), row_keys(used, size), keys))
    occurrence = np.arange(size) - np.searchsorted(keys[order], keys[order])
    # Another seed than the draw's, whose least priorities are no longer spread evenly.
    return order[np.argsort(_priority(mix(keys[order]), occurrence, seed), kind="stable")]

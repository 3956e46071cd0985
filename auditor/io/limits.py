"""How much a source may hold, and how much of it is in memory at once."""

from collections.abc import Iterable, Iterator

import pyarrow as pa

from auditor.errors import InputError

#: Twice the widest table that is tested; a text file with more has lost its line ends.
MAX_COLUMNS = 10_000
#: Thirty times what a spreadsheet cell holds; a longer one is a document or an unclosed quote.
MAX_CELL_BYTES = 1_000_000
#: A workbook cannot be streamed, and each cell of its used range takes memory, empty or not.
MAX_SHEET_CELLS = 30_000_000
#: About 16 MB of numbers: large enough to hide the cost of a call, small enough to hold several.
BATCH_CELLS = 2_000_000
#: Long texts and vectors make a batch this heavy with fewer cells.
BATCH_BYTES = 32 << 20
#: What a cell of a wide table may weigh before its batch is cut short.
CELL_BYTES = 16
#: Rows fetched at once from an engine, before their weight is known.
FETCHED_ROWS = 2_048


def batch_rows(columns: int, row_bytes: float = 0) -> int:
    """The rows in a batch of a table with so many columns, and about so many bytes a row."""
    # Wide tables pay for every column of every batch, so their batches keep a least length.
    rows = min(max(BATCH_CELLS // max(columns, 1), 2_048), 131_072)
    if row_bytes <= CELL_BYTES * columns:
        return rows
    return max(min(rows, int(BATCH_BYTES / (row_bytes - CELL_BYTES * columns))), 1)


def regrouped(batches: Iterable[pa.RecordBatch], rows: int) -> Iterator[list[pa.Array]]:
    """An engine's small batches, joined until they have `rows` rows or weigh BATCH_BYTES."""

    def joined() -> list[pa.Array]:
        return [column.combine_chunks() for column in pa.Table.from_batches(held).columns]

    held, length, weight = [], 0, 0
    for batch in batches:
        held.append(batch)
        length += len(batch)
        weight += batch.get_total_buffer_size() - CELL_BYTES * len(batch) * batch.num_columns
        if length >= rows or weight >= BATCH_BYTES:
            yield joined()
            held, length, weight = [], 0, 0
    if length:
        yield joined()


def check_width(name: str, columns: int, *, or_more: bool = False) -> None:
    if columns > MAX_COLUMNS:
        found = f"{'at least ' * or_more}{columns:,}"
        raise InputError(f"{name} has {found} columns, and the limit is {MAX_COLUMNS:,}.")

"""How much a source may hold, and how much of it is in memory at once."""

from auditor.errors import InputError

#: Twice the widest table that is tested; a text file with more has lost its line ends.
MAX_COLUMNS = 10_000
#: Thirty times what a spreadsheet cell holds; a longer one is a document or an unclosed quote.
MAX_CELL_BYTES = 1_000_000
#: A workbook cannot be streamed, and each cell of its used range takes memory, empty or not.
MAX_SHEET_CELLS = 30_000_000
#: About 16 MB of numbers: large enough to hide the cost of a call, small enough to hold several.
BATCH_CELLS = 2_000_000


def batch_rows(columns: int) -> int:
    # Wide tables pay for every column of every batch, so their batches keep a least length.
    return min(max(BATCH_CELLS // max(columns, 1), 2_048), 131_072)


def check_width(name: str, columns: int, *, or_more: bool = False) -> None:
    if columns > MAX_COLUMNS:
        found = f"{'at least ' * or_more}{columns:,}"
        raise InputError(f"{name} has {found} columns, and the limit is {MAX_COLUMNS:,}.")

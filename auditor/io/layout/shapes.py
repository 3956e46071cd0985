"""What a table's records look like, and whether a given row looks like one."""

import re
import statistics
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from auditor.io.cells import NUMERIC_BLANKS

Row = Sequence[str]

#: So many rows and columns show the shape of a record, however large the table is.
SHOWN_ROWS = SHOWN_COLUMNS = 60
#: With fewer rows than this above a gap, those below it must help to show that shape.
FEWEST_ROWS = 10
#: A column holds numbers or codes if this share of its cells do. The rest may be stray words.
MOST = 0.7
#: With so many cells and none that stands alone, a column of words has shown all its levels.
CLOSED_LIST = 20

_NUMBER = re.compile(
    r"[-+(]?[$€£¥]? ?[-(]?(\d[\d.,' \xa0]*|[.,]\d+)(e[-+]?\d+)? ?[%$€£]?\)?", re.IGNORECASE
)
_CODE = re.compile(r"[\d@]")
_PROSE = re.compile(r"^[#*©(]|^-{3}|[^\W\d]:|[^\W\d]{2}.* .* |\d rows?\b")


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell.strip()) is not None


def is_prose(cell: str) -> bool:
    """Whether a cell reads like a remark: several words, `Source: ...` or a comment's mark."""
    return _PROSE.search(cell[:200]) is not None


def filled(row: Row) -> list[int]:
    """The places of the cells that hold anything."""
    return [place for place, cell in enumerate(row) if cell.strip()]


def _pattern(cell: str) -> str:
    """`a-9` for both `AB-12` and `C-345`, and `@` for any e-mail address."""
    return "@" if "@" in cell else re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", cell[:40]))


class ColumnShape:
    """One column of some records."""

    def __init__(self, cells: Sequence[str]) -> None:
        self.is_full = all(cells)
        self.values = Counter(cell for cell in cells if cell.lower() not in NUMERIC_BLANKS)
        size = self.values.total()
        numbers = sum(count for cell, count in self.values.items() if is_number(cell))
        self.is_numeric = numbers > MOST * size
        coded = [] if self.is_numeric else [c for c in self.values.elements() if _CODE.search(c)]
        self.patterns = Counter(map(_pattern, coded))
        #: Whether it holds numbers, dates or codes, among which a word stands out.
        self.is_measured = self.is_numeric or len(coded) > MOST * size
        self.is_closed = size >= CLOSED_LIST and min(self.values.values()) > 1

    def fits(self, cell: str) -> bool | None:
        """Whether the cell belongs in the column, or None where that cannot be told."""
        if cell.lower() in NUMERIC_BLANKS:
            return None
        if self.is_numeric:
            return is_number(cell)
        if self.is_measured:
            return self.patterns[_pattern(cell)] > 1 or (None if _CODE.search(cell) else False)
        # Twice, since the row in question may be one of those that the shape was taken from.
        if self.values[cell] > 1:
            # A tick box holds its own name, so a column's only value proves nothing.
            return True if len(self.values) > 1 else None
        return False if self.is_closed and cell not in self.values else None


class Votes(NamedTuple):
    """What the cells of a row say about it."""

    #: How many fit their column.
    fitting: int
    #: The words that stand in columns of numbers, dates or codes.
    words: list[str]
    #: How many are no level of a column that has shown all its levels.
    unseen: int


class Shape:
    """The records of a table, as some of them show it."""

    def __init__(self, rows: Sequence[Row]) -> None:
        # What follows a gap may be notes or another table.
        end = next((i for i, row in enumerate(rows) if i >= FEWEST_ROWS and not any(row)), None)
        rows = [row for row in rows[:end] if any(row)][:SHOWN_ROWS]
        #: The commonest number of cells in a row, and the usual number that are filled.
        self.width = statistics.mode(map(len, reversed(rows))) if rows else 0
        self.filled = statistics.median(len(filled(row)) for row in rows) if rows else 0
        whole = [row for row in rows if len(row) == self.width]
        self.columns = [
            ColumnShape([row[place].strip() for row in whole])
            for place in range(min(self.width, SHOWN_COLUMNS))
        ]
        self.measured = sum(column.is_measured for column in self.columns)

    def fits(self, row: Row, place: int) -> bool | None:
        return self.columns[place].fits(row[place].strip()) if place < len(self.columns) else None

    def votes(self, row: Row) -> Votes:
        found = [(c, cell.strip()) for c, cell in zip(self.columns, row, strict=False)]
        fits = [column.fits(cell) for column, cell in found]
        odd = [pair for pair, fit in zip(found, fits, strict=True) if fit is False]
        words = [cell for column, cell in odd if column.is_measured]
        return Votes(fits.count(True), words, len(odd) - len(words))

    def is_sparse(self, row: Row) -> bool:
        return len(filled(row)) <= self.filled / 2

    def is_record(self, row: Row) -> bool:
        votes = self.votes(row)
        return votes.fitting > len(votes.words) and not self.is_sparse(row)

    def is_names(self, row: Row) -> bool:
        """Whether words stand above most of the numbers or, in a table of words, new ones do."""
        votes = self.votes(row)
        if self.measured:
            return len(votes.words) > self.measured / 2
        return votes.unseen > 1 and not votes.fitting


def holds_table(rows: Sequence[Row]) -> bool:
    """Whether rows outside the table are a table themselves: names, and rows as full below.

    Pairs such as `Latitude, 59.9` are common in titles and notes, so it takes more of those.
    """
    sizes = [len(filled(row)) for row in rows]
    numbers = [sum(map(is_number, row[:SHOWN_COLUMNS])) for row in rows]
    for place, size in enumerate(sizes):
        opens = size > 1 and (place == 0 or sizes[place - 1] < 2)
        if not opens or rows[place][0].startswith("#") or numbers[place] > size / 2:
            continue
        for length, least in (2, 2), (5, 1 if size == 2 else 0):
            below = range(place + 1, place + 1 + length)
            if below[-1] < len(rows) and all(
                sizes[row] >= size and numbers[row] >= max(least, numbers[place]) for row in below
            ):
                return True
    return False

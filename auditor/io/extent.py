"""Finds the table in a sheet or text file: titles above it, gaps within it, totals below it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.errors import InputError
from auditor.io.cells import is_text
from auditor.io.records import Cells

#: The header is looked for among this many rows, and a footer among the last few.
HEAD_ROWS = 200
FOOT_ROWS = 10

ABOVE, EMPTY, REPEATED, FOOT = "above the header", "empty", "repeat the header", "totals or notes"

_NUMBER = re.compile(r"[-+]?[$€£]?\d[\d.,]*(e[-+]?\d+)?%?", re.IGNORECASE)
_TOTAL = re.compile(
    r"((grand|sub|overall)[ -]?)?(totals?|totale|totaal|sum|summe|gesamt(summe|ergebnis)?|suma|"
    r"somme|average|mean|итого|合计|合計)( g[eé]n[eé]ral)?\s*(:|\(.*\)|\d+ \w+)?",
    re.IGNORECASE,
)


class Header(NamedTuple):
    names: list[str]
    #: How many of the first rows are not data, the header among them.
    skipped: int
    #: How many of those held something other than the names.
    notes: int


def find_header(head: Sequence[Sequence[str]], name: str, header_row: int | None) -> Header:
    filled = [sum(bool(cell.strip()) for cell in row) for row in head]
    if not any(filled):
        raise InputError(f"{name} is empty.")
    if header_row is None:
        place = _first_full_row(head, filled)
        is_data = _is_data(head[place], head[place + 1 :])
    elif header_row > len(head) or (header_row and not filled[header_row - 1]):
        raise InputError(f"--header-row is {header_row}, but that row of {name} is empty.")
    else:
        place, is_data = max(header_row - 1, 0), header_row == 0
    notes = sum(map(bool, filled[:place]))
    if is_data:
        return Header([""] * max(map(len, head[place : place + 2])), place, notes)
    more = _subheadings(head[place + 1 :])
    return Header(list(head[place]), place + 1 + more, notes + more)


def _subheadings(body: Sequence[Sequence[str]]) -> int:
    """How many rows of units or questions stand between the names and the numbers."""
    first = next((place for place, row in enumerate(body[:3]) if any(map(_is_number, row))), 0)
    rows, below = body[:first], [row for row in body[first:] if any(row)]
    if not rows or len(below) < FOOT_ROWS:
        return 0
    columns = [{cell for cell in column if cell} for column in zip(*below, strict=False)]
    numeric = [bool(column) and all(map(_is_number, column)) for column in columns]
    for row in rows:
        cells = list(zip(row, columns, numeric, strict=False))
        words = [cell for cell, _, is_numeric in cells if is_numeric and cell.strip()]
        others = [cell.strip() for cell, column, is_numeric in cells if column and not is_numeric]
        # A first record without numbers has one word for "none", and other cells, which recur.
        fewest = 1 if others and not any(others) else 2
        if len(set(words)) < fewest or any(cell in column for cell, column, _ in cells):
            return 0
    return first


def _first_full_row(head: Sequence[Sequence[str]], filled: list[int]) -> int:
    """The first row that names most of the columns that the rows below it fill."""
    for place, row in enumerate(head):
        if not filled[place] or (row[0].startswith("#") and _is_comment(head[place:])):
            continue
        below = [other for other in head[place + 1 : place + 31] if any(other)]
        counts = Counter(i for other in below for i, cell in enumerate(other) if cell.strip())
        used = {i for i, count in counts.items() if count > len(below) / 4}
        # A saved index has no name, so an empty first cell is no sign of a title.
        unnamed = {i for i in used if i >= len(row) or not row[i].strip()} - {0}
        if not unnamed:
            return place
        # A title with commas in it has a few cells, but a row of names follows it.
        if filled[place] > len(used) / 2 and not _names_follow(below, filled[place]):
            return place
    return next(place for place, count in enumerate(filled) if count)


def _is_comment(rows: Sequence[Sequence[str]]) -> bool:
    """Whether a line that starts with # is a remark, rather than names such as `# of orders`."""
    following = next((row for row in rows[1:] if any(row)), rows[0])
    return len(following) != len(rows[0])


def _names_follow(below: Sequence[Sequence[str]], cells: int) -> bool:
    """Whether a fuller row of words comes next, with numbers under it."""
    for place, row in enumerate(below[:-1]):
        if sum(map(bool, row)) > cells:
            return not any(map(_is_number, row)) and any(map(_is_number, below[place + 1]))
    return False


def _is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell.strip()) is not None


def _is_data(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether the first row is like the others, so that the table has no header."""
    numbers = [cell.strip() for cell in row if _is_number(cell)]
    for place, cell in enumerate(row):
        column = (other[place : place + 1] for other in below)
        if cell.strip() and not _is_number(cell) and [cell] not in column:
            return False
    if all(re.fullmatch(r"\d+(\.\d+)?", number) for number in numbers):
        # Years, wavelengths and pandas' 0, 1, 2 are names: they step evenly.
        steps = np.diff([float(number) for number in numbers])
        if len(numbers) > 2 and steps[0] and np.allclose(steps, steps[0], rtol=0.2):
            return False
        if numbers in (["0"], ["0", "1"]) or (len(steps) and all(len(n) == 4 for n in numbers)):
            return False
    return bool(numbers and below)


def is_footer(row: Sequence[str]) -> bool:
    """Whether a row too short for the table is a total or a note, rather than a broken row."""
    cells = [cell.strip() for cell in row if cell.strip()]
    return bool(_TOTAL.fullmatch(cells[0])) or all(_is_prose(cell) for cell in cells)


def _is_prose(cell: str) -> bool:
    return bool(re.search(r"^[#*©(]|^-{3}|[^\W\d]:|[^\W\d]{2}.* .* |\d rows?\b", cell))


def data_rows(
    batches: Iterable[Cells], names: Sequence[str], set_aside: dict[str, int]
) -> Iterator[Cells]:
    """Leaves out and counts empty rows, repeats of the header and whatever follows the table."""
    held: Cells | None = None
    whole = True
    for cells in batches:
        for cause, values in (EMPTY, [""] * len(names)), (REPEATED, names):
            found = _rows_equal_to(cells, values)
            if found is not None:
                set_aside[cause] = set_aside.get(cause, 0) + found.true_count
                cells = [column.filter(pc.invert(found)) for column in cells]
        if held is not None and len(cells[0]) <= FOOT_ROWS:
            cells = [pa.concat_arrays(pair) for pair in zip(held, cells, strict=True)]
        elif held is not None:
            whole = False
            yield held
        held = cells
    if held is not None:
        end = len(held[0])
        while end > max(len(held[0]) - FOOT_ROWS, 1) and _ends_in_footer(held, end, whole):
            end -= 1
        set_aside[FOOT] = set_aside.get(FOOT, 0) + len(held[0]) - end
        yield [column.slice(0, end) for column in held]


def _rows_equal_to(cells: Cells, values: Sequence[str]) -> pa.Array | None:
    if any(values) and len(cells) == 1:
        return None  # in a lone column the name may well be a value too
    found = None
    for column, value in zip(cells, values, strict=True):
        if is_text(column):
            text = column if value else pc.ascii_trim_whitespace(column)
            same = pc.fill_null(pc.equal(text, value), not value)
        else:
            same = pc.and_(column.is_null(), not value)
        found = same if found is None else pc.and_(found, same)
        if not found.true_count:
            return None
    return found


def _ends_in_footer(cells: Cells, end: int, whole: bool) -> bool:
    last = (column[end - 1].as_py() for column in cells)
    row = {i: str(value).strip() for i, value in enumerate(last) if value not in (None, "")}
    if not row or len(cells) == 1:
        return bool(row) and bool(_TOTAL.fullmatch(row[0]))
    first = min(row)
    above = [str(value) for value in cells[first].slice(0, end - 1)[-HEAD_ROWS:].to_pylist()]
    if _TOTAL.fullmatch(row[first]):
        return row[first] not in above
    if len(row) == 1 and _is_prose(row[first]):
        return sum(map(_is_prose, above)) < len(above) / 2
    numbers = [i for i, cell in row.items() if _is_number(cell)]
    # With no label to go by, a totals row has gaps or a word, and its numbers are the sums.
    unlabelled = whole and end > 4 and len(numbers) > 0 and len(row) - len(numbers) <= 1
    return unlabelled and all(_is_sum(cells[i].slice(0, end)) for i in numbers)


def _is_sum(column: pa.Array) -> bool:
    try:
        values = pc.if_else(pc.equal(column, ""), None, column) if is_text(column) else column
        numbers = values.cast(pa.float64()).drop_null().to_numpy()
    except pa.ArrowException:
        return False
    parts, total = numbers[:-1], numbers[-1]
    with np.errstate(all="ignore"):
        return bool(np.count_nonzero(parts) > 3 and 0 < abs(total) < np.inf) and bool(
            abs(parts.sum() - total) <= 1e-4 * abs(total) and abs(total) > 1.5 * abs(parts).max()
        )

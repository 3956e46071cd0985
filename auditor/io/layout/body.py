"""Passes on the records below a header, and sets aside and counts every other row."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor._utils.arrays import Ints, Mask
from auditor.config import FOOT_ROWS
from auditor.errors import InputError
from auditor.io.cells import NUMERIC_BLANKS, as_text, is_text
from auditor.io.layout.header import Header, several_tables
from auditor.io.layout.shapes import (
    SHOWN_COLUMNS,
    Row,
    Shape,
    filled,
    holds_table,
    is_number,
    is_prose,
)
from auditor.io.layout.totals import dwarfs, find_totals, is_labelled
from auditor.io.records import Cells, SetAside

#: A word that stands in more rows of a column of numbers is an answer such as "refused".
RARE_WORD = 5
#: The rows of a batch that are looked at one by one for the start of another table.
MOST_SUSPECTS = 200

AROUND = "titles, notes or units next to the header"
EMPTY, REPEATED, FOOT = "empty", "repeat the header", "totals or notes"


class Block(NamedTuple):
    """Some rows below the header."""

    cells: Cells
    #: The rows that had too few or too many cells, as written, by their place in the block.
    ragged: Mapping[int, Row] = {}


class Place(NamedTuple):
    #: The line or the row of the sheet, counted from 1.
    line: int
    after_blank_line: bool


@dataclass
class Grid:
    """The rows below a header. A position counts them from 0, and skips blank lines of text."""

    name: str
    header: Header
    read: Callable[[], Iterator[Block]]
    #: This may read the file again, so it is asked only in doubt and for messages.
    locate: Callable[[int], Place]
    #: What --footer-rows says.
    footer_rows: int | None
    #: The complaint about the ragged row at a position. A sheet has no ragged rows.
    fault: Callable[[int], InputError] = InputError
    _totals: dict[tuple[int, ...], set[int]] = field(default_factory=dict)

    @property
    def numeric(self) -> list[int]:
        columns = self.header.shape.columns[: len(self.header.names)]
        return [place for place, column in enumerate(columns) if column.is_numeric]

    def totals(self, *suspects: int) -> set[int]:
        """The rows that add up. Finding them takes a pass over the table, which is made once."""
        if suspects not in self._totals and self.numeric:
            batches = (block.cells for block in self.read())
            self._totals[suspects] = find_totals(batches, self.numeric, suspects)
        return self._totals.get(suspects, set())


def data_rows(grid: Grid, set_aside: SetAside) -> Iterator[Cells]:
    """The records. Once they have all been read, `set_aside` accounts for the other rows."""
    counts = {AROUND: grid.header.notes, EMPTY: 0, REPEATED: 0, FOOT: 0}
    gaps, start, kept = [np.empty(0, np.int64)], 0, 0
    totals = _totals_near_the_top(grid)
    for block, is_last in _with_whole_foot(grid.read()):
        cells, size = block.cells, len(block.cells[0])
        empty = _rows_equal_to(cells, [""] * len(cells))
        repeated = _rows_equal_to(cells, grid.header.written) & ~empty
        foot = np.isin(np.arange(start, start + size), list(totals))
        if is_last:
            foot[_foot(grid, block, start, np.flatnonzero(~empty & ~repeated))] = True
        aside = empty | repeated | foot
        if grid.footer_rows is None:
            _require_one_table(grid, block, start, empty, repeated, foot)
        for row in block.ragged:
            if not aside[row]:
                raise grid.fault(start + row)
        for cause, rows in (EMPTY, empty), (REPEATED, repeated), (FOOT, foot):
            counts[cause] += int(rows.sum())
        dropped = np.flatnonzero(aside)
        gaps.append(kept + dropped - np.arange(len(dropped)))
        start, kept = start + size, kept + size - len(dropped)
        yield [column.filter(~aside) for column in cells] if len(dropped) else cells
    set_aside.counts, set_aside.gaps = counts, np.concatenate(gaps)


def _with_whole_foot(blocks: Iterator[Block]) -> Iterator[tuple[Block, bool]]:
    """Each block and whether it is the last. A short one is joined to the one before."""
    held = None
    for block in blocks:
        if held and len(block.cells[0]) <= FOOT_ROWS:
            moved = {len(held.cells[0]) + place: row for place, row in block.ragged.items()}
            cells = [pa.concat_arrays(pair) for pair in zip(held.cells, block.cells, strict=True)]
            block = Block(cells, {**held.ragged, **moved})
        elif held:
            yield held, False
        held = block
    if held:
        yield held, True


def _rows_equal_to(cells: Cells, values: Row) -> Mask:
    same = np.full(len(cells[0]), not (any(values) and len(cells) == 1))
    # In a lone column the name may well be a value too.
    for column, value in zip(cells, [*values, *[""] * len(cells)], strict=False):
        if not same.any():
            break
        if is_text(column):
            text = column if value else pc.ascii_trim_whitespace(column)
            same &= np.asarray(pc.fill_null(pc.equal(text, value), not value))
        else:
            same &= np.asarray(column.is_null()) & (not value)
    return same


def _rows(block: Block, places: Sequence[int] | Ints) -> list[Row]:
    """These rows as text."""
    taken = (c.take(pa.array(places, pa.int64())) for c in block.cells[:SHOWN_COLUMNS])
    columns = [(c if is_text(c) else as_text(c.to_pylist())).to_pylist() for c in taken]
    return [
        block.ragged.get(place) or [cell or "" for cell in row]
        for place, row in zip(places, zip(*columns, strict=True), strict=True)
    ]


def _totals_near_the_top(grid: Grid) -> set[int]:
    """A total under the header and, if the first rows show any, the table's subtotals."""
    if not grid.header.records:
        return set()
    first, *others = grid.header.records
    width = len(grid.header.names)
    is_large = dwarfs(first[:width], others, grid.numeric)
    if not (is_large or any(map(is_labelled, grid.header.records)) or is_labelled(first[width:])):
        return set()
    cells = next(grid.read()).cells
    top = int(np.argmin(_rows_equal_to(cells, [""] * width)))
    if is_labelled(first[width:]):  # a label past the last column makes the row no record
        return {top}
    totals = grid.totals(top)
    if is_large and is_labelled(first) and top not in totals and grid.footer_rows is None:
        raise _in_doubt(grid, top, "Delete it if it is one, or give --footer-rows 0 to keep it")
    return totals


def _in_doubt(grid: Grid, position: int, advice: str) -> InputError:
    return InputError(
        f"Row {grid.locate(position).line:,} of {grid.name} looks like a total, but the other "
        f"rows do not add up to it. {advice}."
    )


def _foot(grid: Grid, block: Block, start: int, places: Ints) -> list[int]:
    """Which of these places in the last block hold totals and notes."""
    if grid.footer_rows is not None:
        return list(places[max(len(places) - grid.footer_rows, 0) :])
    last: list[int] = places[-FOOT_ROWS - 1 :].tolist()
    rows, shape = _rows(block, last), grid.header.shape
    loose = [
        p in block.ragged or shape.is_sparse(row) or _is_note(row, shape, False)
        for p, row in zip(last, rows, strict=True)
    ]

    def is_apart(row: int) -> bool:
        """Whether a blank row parts it from the records, with only loose rows in between."""
        if row and last[row] - last[row - 1] > 1:
            return True
        if grid.locate(start + last[row]).after_blank_line:
            return True
        return row > 1 and bool(loose[row - 1]) and is_apart(row - 1)

    end, totals = len(rows), set[int]()
    while end > 1:
        row, position = rows[end - 1], start + last[end - 1]
        is_note = _is_note(row, shape, bool(loose[end - 1]))
        if not (is_note or (is_note is None and is_apart(end - 1))):
            records = [other for other in rows[: end - 1] if not is_labelled(other)]
            is_large = dwarfs(row, records, grid.numeric)
            totals |= grid.totals(position) if is_large or is_labelled(row) else set()
            if position not in totals and is_large and is_labelled(row):
                advice = f"Give --footer-rows {len(rows) - end + 1} to set it aside, or "
                raise _in_doubt(grid, position, f"{advice}{len(rows) - end} to keep it")
            if position not in totals:
                break
        end -= 1
    if holds_table([row for row in rows[end:] if not is_labelled(row)]):
        raise several_tables(grid.name, f"in row {grid.locate(start + last[end]).line:,}")
    return last[end:] + [position - start for position in totals if position >= start]


def _is_note(row: Row, shape: Shape, is_loose: bool) -> bool | None:
    """Whether a last row is a remark. None if it would be one below a blank row, and not else."""
    places = filled(row)
    if not places or shape.fits(row, places[0]) or row[places[0]].lower() in NUMERIC_BLANKS:
        return False
    if not is_loose and (shape.votes(row).fitting or not shape.is_names(row)):
        return False
    first, column = row[places[0]], shape.columns[min(places[0], len(shape.columns) - 1)]
    if is_number(first) or (column.is_measured and shape.fits(row, places[0]) is False):
        return not is_number(first)
    stands_out = is_prose(first) and sum(map(is_prose, column.values)) <= len(column.values) / 2
    return stands_out or is_labelled(row) or None


def _require_one_table(
    grid: Grid, block: Block, start: int, empty: Mask, repeated: Mask, foot: Mask
) -> None:
    """Refuses another row of names, or the same names under another title."""
    shape, size = grid.header.shape, len(empty)
    # Names follow a blank row, perhaps with a title in between, or put a word among the numbers.
    near = np.flatnonzero(empty[:-1] & ~empty[1:])[:, None] + [1, 2]
    suspects = np.union1d(near, _rare_words(block.cells, shape))
    suspects = suspects[suspects < size - 1]
    suspects = np.union1d(suspects[~(empty | foot)[suspects]], np.flatnonzero(repeated))
    suspects = suspects[suspects > 0][:MOST_SUSPECTS]
    if not len(suspects):
        return
    pairs = zip(_rows(block, suspects - 1), _rows(block, suspects), strict=True)
    for place, (above, row) in zip(suspects.tolist(), pairs, strict=True):
        has_title = len(filled(above)) == 1 and _is_note(above, shape, True) is not False
        fitting, words, unseen = shape.votes(row)
        if repeated[place]:
            is_new = has_title and len(shape.columns) > 1
        elif len(filled(row)) < 2 or len(words) + unseen <= fitting or is_labelled(row[:1]):
            is_new = False
        elif not fitting and len(set(words)) > 1:
            is_new = True
        else:
            is_new = has_title or empty[place - 1] or grid.locate(start + place).after_blank_line
        if is_new:
            raise several_tables(grid.name, f"in row {grid.locate(start + place).line:,}")


def _rare_words(cells: Cells, shape: Shape) -> Ints:
    """The rows with a rare word in one of the first columns whose cells begin with no letter."""
    found = [np.empty(0, np.int64)]
    measured = (
        column
        for column, known in zip(cells, shape.columns, strict=False)
        if known.is_numeric or (known.is_measured and all(p[0] == "9" for p in known.patterns))
    )
    for column in list(filter(is_text, measured))[:2]:
        if not column.buffers()[2]:
            continue
        # Looking at first bytes alone takes a hundredth of the time of a regular expression.
        starts = np.frombuffer(column.buffers()[1], np.int32)[column.offset :][: len(column) + 1]
        text = np.frombuffer(column.buffers()[2], np.uint8)
        lettered = text.take(starts[:-1], mode="clip") >= ord("A")
        rows = np.flatnonzero(lettered & (starts[1:] > starts[:-1]))
        words = column.take(rows).dictionary_encode().indices.to_numpy()
        found.append(rows[np.bincount(words)[words] <= RARE_WORD])
    return np.concatenate(found)

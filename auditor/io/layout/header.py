"""Finds where a table starts: its names, and the titles above and the units below them."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from auditor.errors import InputError
from auditor.io.layout.shapes import Row, Shape, filled, holds_table, is_number

#: The header is looked for among this many rows.
HEAD_ROWS = 200
#: A few lines above the names may look like records, such as `Account, 1234`.
RECORDS_ABOVE = 3
#: The most rows of units or questions between the names and the records.
SUBHEADINGS = 2


class Header(NamedTuple):
    names: list[str]
    #: The row with the names, or with the first part of names over two rows.
    written: Row
    #: How many of the first rows are not data, the header among them.
    skipped: int
    #: How many of those held something other than the names.
    notes: int
    #: The records that follow, as far as they were looked at.
    records: Sequence[Row]
    shape: Shape


def several_tables(name: str, where: str) -> InputError:
    return InputError(
        f"{name} holds several tables: another starts {where}. Save each in a file or sheet of "
        "its own. If it is one table, say where it lies with --header-row and --footer-rows."
    )


def find_header(head: Sequence[Row], name: str, header_row: int | None) -> Header:
    """The header among a file's first rows. `header_row` counts from 1, and 0 means none."""
    rows = [row for row in head if filled(row)]
    if not rows:
        raise InputError(f"{name} is empty.")
    if header_row is None:
        inside = Shape(rows[max(len(rows) // 2, 1) :])
        first = _first_full_row(head, _start(head, inside), inside)
        if holds_table(head[:first]):
            raise several_tables(name, f"in row {first + 1:,}")
    elif header_row > len(head) or (header_row and not filled(head[header_row - 1])):
        raise InputError(f"--header-row is {header_row}, but that row of {name} is empty.")
    else:
        first = max(header_row - 1, 0)
    below = [row for row in head[first + 1 :] if row != head[first]]
    # Past any rows of units, where there are enough records to spare them.
    shape = Shape(below[SUBHEADINGS * (len(below) > 5 * SUBHEADINGS) :])
    above = head[first - 1] if first and header_row is None else []
    names, end = list(head[first]), first + 1
    if _are_one_header(above, names, shape):
        names, first = _joined(above, names), first - 1
    elif header_row == 0 or (header_row is None and _is_record(names, shape, name, first)):
        names, end = [""] * max(map(len, head[first : first + 2])), first
    elif end < len(head) and _are_one_header(names, head[end], shape):
        names, end = _joined(names, head[end]), end + 1
    units = 0
    while end > first and units < SUBHEADINGS and _is_subheading(head[end + units :], shape):
        units += 1
    notes = sum(bool(filled(row)) for row in head[:first]) + units
    written = head[first] if end > first else names
    records = [row for row in head[end + units :] if filled(row)]
    if header_row is None and (column := _second_table(names, records)):
        raise several_tables(name, f"in column {column + 1:,}")
    return Header(names, written, end + units, notes, records, shape)


def _second_table(names: Row, records: Sequence[Row]) -> int | None:
    """The first column past an empty one, if the columns on its two sides end in different rows."""
    for gap in range(2, len(names) - 2):
        if not names[gap].strip() and all(names[gap - 2 : gap]) and all(names[gap + 1 : gap + 3]):
            sides = [
                [bool(filled(part)) for part in (r[:gap], r[gap : gap + 1], r[gap + 1 :])]
                for r in records
            ]
            left, middle, right = np.array(sides, bool).reshape(-1, 3).T
            ends = any(
                side[0] and not side[side.sum() :].any() and not side[-3:].any()
                for side in (left, right)
                if len(side)
            )
            if ends and not middle.any():
                return gap + 1
    return None


def _start(head: Sequence[Row], shape: Shape) -> int:
    """Where the unbroken run of lines begins that holds the last names above the records."""
    start, run, records = None, 0, 0
    for place, row in enumerate(head):
        if shape.is_names(row):
            if records and run == place and filled(head[place - 1]):
                break
            start = run
        elif shape.is_record(row):
            records, run = records + 1, place + 1
            if start is not None or records > RECORDS_ABOVE:
                break
        elif not filled(row):
            run = place + 1
    return start or 0


def _first_full_row(head: Sequence[Row], start: int, shape: Shape) -> int:
    """The first row that is no title, and names most of the columns that the rows below fill."""
    places = [place for place in range(start, len(head)) if filled(head[place])]
    for number, place in enumerate(places):
        row, below = head[place], [head[other] for other in places[number + 1 : number + 31]]
        if below and _is_title(row, below[0], shape):
            continue
        counts = Counter(column for other in below for column in filled(other))
        used = {column for column, count in counts.items() if count > len(below) / 4}
        # A saved index has no name, so an empty first cell is no sign of a title.
        if used <= {0, *filled(row)} or len(filled(row)) > len(used) / 2:
            return place
    return places[0]


def _is_title(row: Row, following: Row, shape: Shape) -> bool:
    """Whether a line is a comment, or a sentence that its own commas have cut into cells."""
    if row[0].startswith("#") and len(row) != len(following):
        return True  # of the same length, it may be a name such as `# of orders`
    if not shape.is_names(following) or len(following) != shape.width:
        return False
    spaced = [any(cell.startswith(" ") and cell.strip() for cell in r) for r in (row, following)]
    fewer = len(filled(row)) < len(filled(following))
    return fewer or filled(row)[-1] >= shape.width or (spaced[0] and not spaced[1])


def _is_record(row: Row, shape: Shape, name: str, place: int) -> bool:
    """Whether the first row is like the others, so that the table has no header."""
    fitting, words, unseen = shape.votes(row)
    numbers = [i for i in filled(row) if shape.fits(row, i) and shape.columns[i].is_numeric]
    against = len(words) + unseen
    if _are_numbered_names(row, numbers, shape, beside_names=against > 0):
        return False
    if fitting <= against:
        return False
    if words:
        raise InputError(
            f"Row {place + 1} of {name} may hold the column names or a record. Give --header-row "
            f"{place + 1} for names, or --header-row 0 if the table has none."
        )
    return True


def _are_numbered_names(row: Row, places: list[int], shape: Shape, *, beside_names: bool) -> bool:
    """Whether the numbers of a row are names: years, wavelengths, or pandas' 0, 1, 2."""
    cells = [row[place].strip() for place in places]
    if not cells or not all(re.fullmatch(r"\d+(\.\d+)?", cell) for cell in cells):
        return False
    steps = np.diff([float(cell) for cell in cells])
    if cells == [str(number) for number in range(len(cells))] and len(cells) == len(filled(row)):
        return True
    # A few measurements are nearly even by chance, but hardly exactly.
    slack = 0.2 if len(cells) > 4 else 1e-9
    if len(cells) > 2 and steps[0] and np.allclose(steps, steps[0], rtol=slack):
        return True
    if beside_names and all(map(str.isdigit, cells)) and (steps > 0).all():
        return True
    year = re.compile(r"(19|20)\d\d")
    return all(
        year.fullmatch(cell) and not any(map(year.fullmatch, shape.columns[place].values))
        for place, cell in zip(places, cells, strict=True)
    ) and (len(cells) > 1 or len(filled(row)) > 1)


def _is_plain_record(row: Row, shape: Shape) -> bool:
    """Whether nothing speaks against a record: no names, and no blank where records have none."""
    cells = zip(shape.columns, row, strict=False)
    has_gap = any(column.is_full and not cell.strip() for column, cell in cells)
    repeats = [cell for cell in row if cell.strip()]
    # Years under each of two headings are numbers, but come round again in step.
    cycles = len(repeats) > 3 and all(re.fullmatch(r"(19|20)\d\d", c) for c in repeats[1:])
    return not (shape.is_names(row) or has_gap or cycles)


def _are_one_header(upper: Row, lower: Row, shape: Shape) -> bool:
    """Whether headings span the columns, and the lower row tells those columns apart."""
    headings, parts = filled(upper), filled(lower)
    if (
        not headings
        or len(upper) != len(lower)
        or headings == [0]
        or _is_plain_record(lower, shape)
    ):
        return False
    used = [place for place, column in enumerate(shape.columns) if column.values]
    spanned = [
        place
        for place in used
        if place > headings[0] and upper[place].strip() in ("", upper[place - 1].strip())
    ]
    if not spanned or not set(spanned) <= set(parts):
        return False
    # Names that stand alone need no heading, so what is above them may be a title.
    stands_alone = set(used) <= set(parts) and len({lower[i] for i in parts}) == len(parts)
    return not stands_alone or sum(place - 1 not in spanned for place in spanned) > 1


def _joined(upper: Row, lower: Row) -> list[str]:
    names, heading = [], ""
    for above, below in zip(map(str.strip, upper), map(str.strip, lower), strict=True):
        heading = above or heading
        names.append(" ".join(dict.fromkeys([heading, below])).strip() if below else above)
    return names


def _is_subheading(rows: Sequence[Row], shape: Shape) -> bool:
    """Whether the first of these rows holds units or questions."""
    if len(rows) < 4 or not filled(rows[0]):
        return False
    fitting, words, _ = shape.votes(rows[0])
    if (fitting and len(words) <= fitting) or any(map(is_number, rows[0])):
        return False
    # A record without numbers has one word for "none", and something in its other columns.
    columns = [shape.columns[place] for place in filled(rows[0]) if place < len(shape.columns)]
    others = len(shape.columns) > shape.measured
    return len(set(words)) > 1 or (others and all(column.is_numeric for column in columns))

"""How many cells a sheet of an .xlsx file spans, learnt without loading it.

Loading takes memory for the whole span, and where there is none the process aborts. The size that a
sheet states is no guide: it may be missing, and it includes empty cells that have a format.
"""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

CHUNK_BYTES = 1 << 20
#: More than the tag of a cell, so that one which a chunk cuts off is whole in the next.
OVERLAP = 200
_FIRST_FILLED = re.compile(rb'c r="([A-Z]+)(\d+)"[^>/]*>\s*<[^/]')
_LAST_FILLED = re.compile(b".*" + _FIRST_FILLED.pattern, re.DOTALL)


def growing_span(path: Path, sheet: str) -> Iterator[int]:
    """The cells spanned by the values read so far. Nothing for another kind of workbook."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        if not (member := _member(archive, sheet)):
            return
        columns, rows, text = set[int](), set[int](), b""
        with archive.open(member) as stream:
            while chunk := stream.read(CHUNK_BYTES):
                text = text[-OVERLAP:] + chunk
                if ends := [cell for row in text.split(b"row>") for cell in _ends(row)]:
                    columns.update(map(_column_number, {letters for letters, _ in ends}))
                    rows.update((int(ends[0][1]), int(ends[-1][1])))
                    yield (max(rows) - min(rows) + 1) * (max(columns) - min(columns) + 1)


def _ends(row: bytes) -> list[tuple[bytes, ...]]:
    """The column and row of the first and the last cell that hold a value."""
    return [cell.groups() for cell in (_FIRST_FILLED.search(row), _LAST_FILLED.match(row)) if cell]


def _member(archive: zipfile.ZipFile, sheet: str) -> str | None:
    try:
        book, links = (
            ElementTree.fromstring(archive.read(f"xl/{part}"))
            for part in ("workbook.xml", "_rels/workbook.xml.rels")
        )
        entry = next(e for e in book.iterfind("{*}sheets/*") if e.get("name") == sheet)
        link = next(value for key, value in entry.items() if key.endswith("}id"))
        target = next(e.attrib["Target"] for e in links if e.get("Id") == link)
        return archive.getinfo("xl/" + target.removeprefix("/").removeprefix("xl/")).filename
    except (KeyError, StopIteration, ElementTree.ParseError):
        return None


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(letters[::-1]))

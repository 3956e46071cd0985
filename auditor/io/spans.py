"""How many cells a sheet of an .xlsx or .ods file spans, learnt without loading it.

Loading takes memory for the whole span, and where there is none the process aborts. The size that a
sheet states is no guide: it may be missing, and it includes empty cells that have a format.
"""

import re
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree
from xml.parsers import expat

CHUNK_BYTES = 1 << 20
#: More than the tag of a cell, so that one which a chunk cuts off is whole in the next.
OVERLAP = 200
_FIRST_FILLED = re.compile(rb'c r="([A-Z]+)(\d+)"[^>/]*>\s*<[^/]')
_LAST_FILLED = re.compile(b".*" + _FIRST_FILLED.pattern, re.DOTALL)


def growing_span(path: Path, sheet: str) -> Iterator[int]:
    """The cells spanned by an .xlsx sheet's values so far. Nothing for another kind of file."""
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


def open_document_spans(path: Path) -> Iterator[tuple[str, int]]:
    """The largest sheet of an .ods file so far, and the cells that all its sheets span.

    A row or a cell says how often it repeats, so a tiny file can span a whole sheet. And every
    sheet is loaded as soon as the file is opened.
    """
    spans: dict[str, int] = {}
    sheet, top, left = "", sys.maxsize, sys.maxsize
    row = next_row = column = right = 0

    def on_tag(tag: str, attributes: dict[str, str]) -> None:
        nonlocal sheet, top, left, row, next_row, column, right
        if tag == "table:table":
            sheet, top, left = attributes.get("table:name", ""), sys.maxsize, sys.maxsize
            next_row = right = 0
        elif tag == "table:table-row":
            row, column = next_row, 0
            next_row += int(attributes.get("table:number-rows-repeated", 1))
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            first = column
            column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes or "table:formula" in attributes:
                top, left, right = min(top, row), min(left, first), max(right, column)
                spans[sheet] = (next_row - top) * (right - left)

    parser = expat.ParserCreate()
    parser.StartElementHandler = on_tag
    # Another kind of workbook, or a damaged one, is left to the reader.
    others = suppress(zipfile.BadZipFile, KeyError, expat.ExpatError, ValueError)
    with others, zipfile.ZipFile(path) as archive, archive.open("content.xml") as stream:
        while chunk := stream.read(CHUNK_BYTES):
            parser.Parse(chunk)
            yield max(spans, key=spans.__getitem__, default=""), sum(spans.values())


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

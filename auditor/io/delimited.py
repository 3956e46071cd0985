"""CSV and its relatives. Every cell is read as text; the table stage decides what it is."""

import io
import re
from collections import Counter
from functools import partial
from pathlib import Path

import chardet

from auditor.config import ReadOptions
from auditor.errors import InputError
from auditor.io import layout
from auditor.io.limits import check_width
from auditor.io.lines import records
from auditor.io.records import SetAside, Source
from auditor.io.text_file import BLOCK_BYTES, TextFile, decompressed

#: Bytes in which the encoding and the header are looked for.
HEAD_BYTES = 2 << 20
SEPARATORS = [",", ";", "\t", "|"]
#: Enough to show the separator; the detector's time grows with every cell that it sees.
SNIFFED_LINES, SNIFFED_CHARACTERS = 40, 2_000
#: What spreadsheets and databases write. Offered every encoding, chardet takes one stray
#: accent for Big5 or a DOS code page.
ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (1250, 1251, 1252, 1253, 1254, 1255, 1256, 932, 949)),
    "gb18030",
]


def open_delimited(path: Path, name: str, options: ReadOptions) -> Source:
    with decompressed(path, name) as stream:
        start = stream.read(HEAD_BYTES)
    encoding = options.encoding or _encoding(start, name)
    text = start.decode(encoding, errors="replace").removeprefix("\ufeff")
    if text.count("\0") > len(text) / 10:  # a few are padding; many are UTF-16 or binary
        raise InputError(f"{name} is not text in {encoding}. If it is a table, give --encoding.")
    lines = io.StringIO(text, newline=None).readlines()
    if len(start) == HEAD_BYTES and len(lines) > 1:
        lines.pop()  # it may be cut short
    lines = lines[: layout.HEAD_ROWS + (options.header_row or 0)]
    separator = options.separator or _separator(lines, name)
    found = list(records(lines, separator, BLOCK_BYTES))
    head = [record.cells for record in found]
    check_width(name, max(map(len, head), default=0), or_more=len(start) == HEAD_BYTES)
    if not options.separator and separator == "," and _is_one_column_of_numbers(head):
        raise InputError(
            f"{name} has one name above numbers with commas. If they are one column, give "
            "--separator ';'. If they are several, name each one or give --separator ','."
        )
    header = layout.find_header(head, name, options.header_row)
    header = header._replace(names=_fitted(header.names, head[header.skipped :]))
    skipped = sum(len(record.lines) for record in found[: header.skipped])
    text_file = TextFile(path, name, encoding, separator, header, skipped)
    text_file.require_closed_quotes(found[: header.skipped])
    grid = layout.Grid(
        name, header, text_file.blocks, text_file.locate, options.footer_rows, text_file.fault
    )
    set_aside = SetAside()
    read = partial(layout.data_rows, grid, set_aside)
    return Source(name, header.names, read, set_aside, separator, parsed=True, typed=False)


def _encoding(start: bytes, name: str) -> str:
    found = chardet.detect(start, max_bytes=HEAD_BYTES, include_encodings=ENCODINGS)["encoding"]
    if found is None:
        raise InputError(f"{name} is a binary file, not CSV, Parquet, Excel, JSON Lines or DuckDB.")
    return "utf-8" if found.lower() in ("ascii", "utf-8-sig") else found


def _separator(lines: list[str], name: str) -> str:
    import clevercsv  # a tenth of a second that only text files should cost

    if not "".join(lines).strip():
        raise InputError(f"{name} is empty.")
    sample = "".join(map(_shortened, lines[:SNIFFED_LINES])).replace("\0", "")
    dialect = clevercsv.Detector().detect(sample, delimiters=SEPARATORS)
    if dialect is None:
        raise InputError(f"The separator of {name} is unclear. Give --separator.")
    return dialect.delimiter or ","  # a lone column has none


def _shortened(line: str) -> str:
    if len(line) <= SNIFFED_CHARACTERS:
        return line
    # Quoted cells are emptied first, so that the cut leaves no quote open.
    return re.sub(r'"[^"]*"?', '""', line[:SNIFFED_CHARACTERS]).rstrip("\n") + "\n"


def _is_one_column_of_numbers(head: list[list[str]]) -> bool:
    first, *body = (",".join(row) for row in head if row)
    numbers = [line for line in body if re.fullmatch(r"-?\d+(\.\d{3})*(,\d+)?", line)]
    return "," not in first and numbers == body and any("," in line for line in body)


def _fitted(names: list[str], body: list[list[str]]) -> list[str]:
    """Names for as many columns as most rows have, where the difference has a known cause."""
    widths = Counter(len(row) for row in body if any(row))
    width = widths.most_common(1)[0][0] if widths else len(names)
    if not any(names[width:]) and not any(any(row[len(names) :]) for row in body):
        return (names + [""] * width)[:width]  # separators at the ends of lines
    first = [row[0] for row in body if any(row)]
    are_names = len(set(first)) == len(first) > 1 and not re.fullmatch(r"-?\d+\.\d+", first[0])
    if width == len(names) + 1 and len(widths) == 1 and are_names:
        return ["", *names]  # R writes no name for its row names
    return names

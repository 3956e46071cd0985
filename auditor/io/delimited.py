"""CSV and its relatives. Every cell is read as text; the table stage decides what it is."""

import csv
import io
import itertools
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import chardet
import pyarrow as pa
import pyarrow.csv as arrow_csv

from auditor._utils.names import first_line, unique_names
from auditor.config import ReadOptions
from auditor.errors import InputError
from auditor.io import extent as layout
from auditor.io.limits import MAX_CELL_BYTES, check_width
from auditor.io.records import Cells, Source

#: Bytes parsed at once, which is also the longest row.
BLOCK_BYTES = 8 << 20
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


@dataclass(frozen=True)
class _File:
    path: Path
    name: str
    encoding: str
    separator: str


def open_delimited(path: Path, name: str, options: ReadOptions) -> Source:
    with _opened(path, name) as stream:
        start = stream.read(HEAD_BYTES)
    encoding = options.encoding or _encoding(start, name)
    text = start.decode(encoding, errors="replace").removeprefix("\ufeff")
    if text.count("\0") > len(text) / 10:  # a few are padding; many are UTF-16 or binary
        raise InputError(f"{name} is not text in {encoding}. If it is a table, give --encoding.")
    lines = io.StringIO(text, newline=None).readlines()
    if len(start) == HEAD_BYTES and len(lines) > 1:
        lines.pop()  # it may be cut short
    lines = lines[: layout.HEAD_ROWS + (options.header_row or 0)]
    file = _File(path, name, encoding, options.separator or _separator(lines, name))
    numbered = list(_records(file, iter(lines)))
    head = [row for _, row in numbered]
    check_width(name, max(map(len, head), default=0), or_more=len(start) == HEAD_BYTES)
    header = layout.find_header(head, name, options.header_row)
    if not options.separator and file.separator == "," and _is_one_column_of_numbers(head):
        raise InputError(
            f"{name} has one name above numbers with commas. If they are one column, give "
            "--separator ';'. If they are several, name each one or give --separator ','."
        )
    names = _fitted(header.names, head[header.skipped :])
    skipped_lines = numbered[header.skipped - 1][0] if header.skipped else 0
    set_aside: dict[str, int] = {}

    def read() -> Iterator[Cells]:
        set_aside.clear()
        set_aside[layout.ABOVE] = header.notes
        if header.skipped < len(head) or len(start) == HEAD_BYTES:
            batches = _parse(file, len(names), skipped_lines, set_aside)
            yield from layout.data_rows(batches, names, set_aside)

    return Source(name, unique_names(names), read, set_aside, file.separator, parsed=True)


@contextmanager
def _opened(path: Path, name: str) -> Iterator[IO[bytes]]:
    """The file's bytes, decompressed as its suffix says."""
    import bz2
    import gzip
    import lzma
    import zlib

    openers: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
    try:
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as archive:
                members = [m for m in archive.namelist() if not m.startswith("__MACOSX/")]
                members = [member for member in members if not member.endswith("/")]
                if len(members) != 1:
                    raise InputError(f"{name} holds {len(members)} files. Unpack the one to read.")
                with archive.open(members[0]) as stream:
                    yield stream
        else:
            with openers.get(path.suffix.lower(), pa.input_stream)(path) as stream:
                yield stream
    except (OSError, EOFError, zipfile.BadZipFile, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"{name} is cut short or damaged: {first_line(error)}.") from None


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


def _records(file: _File, lines: Iterator[str]) -> Iterator[tuple[int, list[str]]]:
    """Each row with the line on which it ends."""
    # The csv module's limit on a cell is process-wide, so long lines are thinned to fit it.
    reader = csv.reader((_thinned(line, file) for line in lines), delimiter=file.separator)
    try:
        for row in reader:
            yield reader.line_num, row
    except csv.Error:
        raise InputError(
            f"{file.name} has a quote that is still open on line {reader.line_num:,}."
        ) from None


def _thinned(line: str, file: _File) -> str:
    if len(line) < 50_000:
        return line
    pieces = (piece.split('"') for piece in line.split(file.separator))
    return file.separator.join('"'.join(part[-200:] for part in piece) for piece in pieces)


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


def _parse(file: _File, width: int, skipped: int, set_aside: dict[str, int]) -> Iterator[Cells]:
    footers: list[int] = []
    spaces = rows = 0

    def on_ragged(row: arrow_csv.InvalidRow) -> str:
        nonlocal spaces
        cells = next(csv.reader([row.text[:10_000]], delimiter=file.separator), [])
        if not "".join(cells).strip(" \t\x1a"):
            spaces += 1
        elif len(footers) < layout.FOOT_ROWS and layout.is_footer(cells):
            footers.append(row.number - skipped - spaces)
        else:
            return "error"
        return "skip"

    names = [str(place) for place in range(width)]
    try:
        with _opened(file.path, file.name) as stream:
            for batch in arrow_csv.open_csv(
                stream,
                arrow_csv.ReadOptions(
                    # Rows are numbered only when one thread parses them.
                    use_threads=False,
                    block_size=BLOCK_BYTES,
                    skip_rows=skipped,
                    column_names=names,
                    encoding=file.encoding,
                ),
                arrow_csv.ParseOptions(
                    delimiter=file.separator, newlines_in_values=True, invalid_row_handler=on_ragged
                ),
                arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            ):
                rows += len(batch)
                yield batch.columns
    except (pa.ArrowInvalid, UnicodeError) as error:
        if "Empty CSV" not in str(error):
            raise _explained(file, width, skipped, error) from None
    if footers and footers[0] <= rows:
        raise _explained(file, width, skipped, ValueError("a note stands among the rows"))
    set_aside[layout.EMPTY] = set_aside.get(layout.EMPTY, 0) + spaces
    set_aside[layout.FOOT] = len(footers)


def _explained(file: _File, width: int, skipped: int, error: Exception) -> InputError:
    """Reads the file again, slowly, to name the line at fault."""
    if isinstance(error, UnicodeError) or "UTF8" in str(error):
        return InputError(
            f"{file.name} is not all in {file.encoding}. Give --encoding, such as cp1252."
        )
    if "straddl" in str(error):
        return InputError(
            f"{file.name} has a quote that is never closed, or a row past the limits of "
            f"{MAX_CELL_BYTES:,} bytes a cell and {BLOCK_BYTES:,} a row."
        )
    with _opened(file.path, file.name) as stream:
        text = io.TextIOWrapper(stream, file.encoding, errors="replace")
        line = skipped
        for end, row in _records(file, itertools.islice(text, skipped, None)):
            if len(row) != width and "".join(row).strip():
                return InputError(
                    f"Line {line + 1:,} of {file.name} has {len(row):,} "
                    f"{'cell' if len(row) == 1 else 'cells'} where the header has {width:,}. "
                    f"The line may be cut short or have a stray quote or {file.separator!r}; "
                    "if the file is sound, give --separator or --header-row."
                )
            line = skipped + end
    return InputError(f"{file.name} cannot be read as separated text: {first_line(error)}.")

"""Parses the rows of separated text, and names the line of whatever is wrong with them."""

import io
import itertools
import zipfile
from array import array
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from auditor._utils.names import first_line
from auditor.errors import InputError
from auditor.io import layout
from auditor.io.limits import MAX_CELL_BYTES
from auditor.io.lines import Record, is_well_quoted, records, split
from auditor.io.records import Cells

#: Bytes parsed at once, which is also the longest row.
BLOCK_BYTES = 8 << 20
#: Ragged lines may be notes and subtotals. With more than this, the file is at fault.
MOST_RAGGED = 1_000


@contextmanager
def decompressed(path: Path, name: str) -> Iterator[IO[bytes]]:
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


@dataclass
class TextFile:
    """The lines below a header. Arrow parses them, and a slow second reading explains a doubt."""

    path: Path
    name: str
    encoding: str
    separator: str
    header: layout.Header
    #: The lines down to the end of the header.
    skipped: int
    _quotes_are_closed: bool = False

    def blocks(self) -> Iterator[layout.Block]:
        """Every row, with the ragged ones in their places."""
        ragged = deque[tuple[int, list[str]]]()
        spaces = irregular = done = 0

        def on_ragged(row: arrow_csv.InvalidRow) -> str:
            nonlocal spaces, irregular
            if not row.text.strip(" \t\x1a"):
                spaces += 1
                return "skip"
            cells = split(row.text, self.separator)
            ragged.append((row.number - self.skipped - spaces - 1, cells))
            irregular += any(cells)
            return "skip" if irregular <= MOST_RAGGED else "error"

        names = [str(place) for place in range(len(self.header.names))]
        try:
            with decompressed(self.path, self.name) as stream:
                for batch in arrow_csv.open_csv(
                    stream,
                    arrow_csv.ReadOptions(
                        # Rows are numbered only when one thread parses them.
                        use_threads=False,
                        block_size=BLOCK_BYTES,
                        skip_rows=self.skipped,
                        column_names=names,
                        encoding=self.encoding,
                    ),
                    arrow_csv.ParseOptions(
                        delimiter=self.separator,
                        newlines_in_values=True,
                        invalid_row_handler=on_ragged,
                    ),
                    arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
                ):
                    block = self._block(batch.columns, ragged, done)
                    done += len(block.cells[0])
                    yield block
        except (pa.ArrowInvalid, UnicodeError) as error:
            if "Empty CSV" not in str(error):
                raise self._explained(error) from None
        if ragged:
            yield self._block([pa.array([], pa.string()) for _ in names], ragged, done)

    def _block(
        self, cells: Cells, ragged: deque[tuple[int, list[str]]], start: int
    ) -> layout.Block:
        """The cells, with the ragged rows that stand among them or right after them."""
        size, rows = len(cells[0]), dict[int, list[str]]()
        while ragged and ragged[0][0] - start <= size + len(rows):
            position, row = ragged.popleft()
            rows[position - start] = row
        if rows:
            places = np.fromiter(rows, int) - np.arange(len(rows))
            order = np.insert(np.arange(size), places, size + np.arange(len(rows)))
            added = (["".join(row[i : i + 1]) for row in rows.values()] for i in range(len(cells)))
            pairs = zip(cells, added, strict=True)
            cells = [pa.concat_arrays([c, pa.array(a, pa.string())]).take(order) for c, a in pairs]
        # A quote that is never closed ends in a ragged row or in the very last cell.
        ends = [*itertools.chain(*rows.values()), *cells[-1][-1:].to_pylist()]
        joined = any("\n" in cell or "\r" in cell for cell in ends)
        if not self._quotes_are_closed and (joined or any(map(self._may_hold_records, cells))):
            self.require_closed_quotes(self._records())
            self._quotes_are_closed = True
        return layout.Block(cells, rows)

    def _may_hold_records(self, column: pa.Array) -> bool:
        """A quote that swallows a record leaves its line break and its separators in a cell."""
        text = column.buffers()[2]
        if not text or np.frombuffer(text, np.uint8).min() > ord("\r"):
            return False
        broken = column.filter(pc.match_substring_regex(column, r"[\r\n]"))
        most = pc.max(pc.count_substring(broken, self.separator)).as_py()
        return most is not None and most >= len(self.header.names) - 1

    def require_closed_quotes(self, found: Iterable[Record]) -> None:
        for record in found:
            if len(record.lines) > 1 and self._swallows_records(record):
                raise InputError(
                    f"Line {record.line:,} of {self.name} has a quote that is not closed, and "
                    "would take the lines after it for one cell. Close it or remove it."
                )

    def _swallows_records(self, record: Record) -> bool:
        if not is_well_quoted(record, self.separator):
            return True
        # A later stray quote, such as the mark for inches, may seem to close it.
        shape, width = self.header.shape, len(self.header.names)
        rows = [split(line, self.separator) for line in record.lines[1:] if line.strip()]
        if any(len(row) != width for row in rows) or width == 1:
            return False
        return all(map(shape.is_record, rows)) if shape.measured else len(rows) > 2

    def _records(self) -> Iterator[Record]:
        """The records below the header, and its blank lines."""
        with decompressed(self.path, self.name) as stream:
            text = io.TextIOWrapper(stream, self.encoding, errors="replace")
            lines = iter(partial(text.readline, BLOCK_BYTES), "")
            for record in records(lines, self.separator, BLOCK_BYTES):
                if len(record.lines[-1]) == BLOCK_BYTES:
                    raise self._too_long(f"Line {record.line:,}")
                if record.line > self.skipped:
                    yield record

    def _is_blank(self, record: Record) -> bool:
        line = record.lines[0]
        return not line.strip(" \t\x1a\n") and len(record.cells) != len(self.header.names)

    @cached_property
    def _lines(self) -> "array[int]":
        """The line on which each row starts; negative if it follows a blank line."""
        lines, sign = array("q"), 1
        for record in self._records():
            if not (is_blank := self._is_blank(record)):
                lines.append(sign * record.line)
            sign = -1 if is_blank else 1
        return lines

    def locate(self, position: int) -> layout.Place:
        line = self._lines[position]
        return layout.Place(abs(line), after_blank_line=line < 0)

    def fault(self, position: int = 0) -> InputError:
        """The complaint about the first ragged row from this position on."""
        width = len(self.header.names)
        rows = itertools.islice(
            itertools.filterfalse(self._is_blank, self._records()), position, None
        )
        rows_from_it = itertools.dropwhile(lambda record: len(record.cells) == width, rows)
        found = list(itertools.islice(rows_from_it, 10))
        if not found:
            return InputError(f"{self.name} cannot be read as separated text.")
        self.require_closed_quotes(found[:1])
        line, size = found[0].line, len(found[0].cells)
        has_rows_above = line > self.skipped + 2 and not self.header.shape.is_record(found[0].cells)
        if has_rows_above and layout.holds_table([record.cells for record in found]):
            return layout.several_tables(self.name, f"in row {line:,}")
        return InputError(
            f"Line {line:,} of {self.name} has {size:,} {'cell' if size == 1 else 'cells'} where "
            f"the header has {width:,}. The line may be cut short or have a stray quote or "
            f"{self.separator!r}; if the file is sound, give --separator, --header-row or "
            "--footer-rows."
        )

    def _explained(self, error: Exception) -> InputError:
        """Arrow's own message would quote the row."""
        if isinstance(error, UnicodeError) or "UTF8" in str(error):
            return InputError(
                f"{self.name} is not all in {self.encoding}. Give --encoding, such as cp1252."
            )
        self.require_closed_quotes(self._records())
        return self._too_long("A row") if "straddl" in str(error) else self.fault()

    def _too_long(self, what: str) -> InputError:
        return InputError(
            f"{what} of {self.name} is past the limits of {MAX_CELL_BYTES:,} bytes a cell and "
            f"{BLOCK_BYTES:,} a row."
        )

"""Excel and OpenDocument workbooks."""

import datetime
import zipfile
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any

import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from auditor._utils.names import find_name, first_line
from auditor._utils.text import quoted_listing
from auditor.config import ReadOptions
from auditor.errors import InputError
from auditor.io import layout
from auditor.io.cells import as_text
from auditor.io.frames import sliced
from auditor.io.limits import MAX_SHEET_CELLS, check_width
from auditor.io.records import SetAside, Source
from auditor.io.spans import growing_span, open_document_spans

NUMBERS = (float, int)


def open_workbook(path: Path, name: str, options: ReadOptions) -> Source:
    try:
        for title, span in open_document_spans(path):
            _check_span(name, title, span)
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            load = partial(_loaded, book, path, name)
            sheet = load(_sheet_name(book, load, name, options.sheet))
            top, rows = _rows(sheet, name, options)
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{name} cannot be read as a workbook: {first_line(error)}.") from None
    head = [
        _as_text(row).to_pylist() for row in rows[: layout.HEAD_ROWS + (options.header_row or 0)]
    ]
    header = layout.find_header(head, name, options.header_row)
    columns = [_to_arrow(column) for column in zip(*rows[header.skipped :], strict=True)]
    grid = layout.Grid(
        name,
        header,
        lambda: map(layout.Block, sliced(columns)),
        lambda position: layout.Place(top + header.skipped + position + 1, False),
        options.footer_rows,
    )
    set_aside = SetAside()
    batches = list(layout.data_rows(grid, set_aside))
    return Source(name, header.names, lambda: iter(batches), set_aside, typed=False)


def _check_span(name: str, title: str, span: int) -> None:
    if span > MAX_SHEET_CELLS:
        raise InputError(
            f"Sheet {title!r} of {name} spans at least {span:,} cells, and the limit is "
            f"{MAX_SHEET_CELLS:,}. Clear any stray cell far from the table, or save it as CSV."
        )


def _loaded(book: CalamineWorkbook, path: Path, name: str, title: str) -> CalamineSheet:
    for span in growing_span(path, title):
        _check_span(name, title, span)
    try:
        sheet = book.get_sheet_by_name(title, load_merged_cells=True)
    except MergedCellsNotSupported:
        sheet = book.get_sheet_by_name(title, load_merged_cells=False)
    _check_span(name, title, sheet.width * sheet.height)
    return sheet


def _rows(sheet: CalamineSheet, name: str, options: ReadOptions) -> tuple[int, list[list[Any]]]:
    """The sheet's rows, and how many empty ones above them are left out."""
    check_width(name, sheet.width)
    trimmed = options.header_row is None
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=trimmed, preserve_errors=True)
    top, left = sheet.start if trimmed and sheet.start else (0, 0)
    with suppress(MergedCellsNotSupported):
        for (first, column), (last, _) in sheet.merged_cell_ranges:
            if top <= first < top + len(rows) and left <= column < left + len(rows[0]):
                label = rows[first - top][column - left]
                # A merged label or date holds for each of its rows, but a number may be their sum.
                if type(label) not in NUMBERS:
                    for row in rows[first - top : last - top + 1]:
                        row[column - left] = label
    return top, rows


def _sheet_name(
    book: CalamineWorkbook, load: Callable[[str], CalamineSheet], name: str, wanted: str | None
) -> str:
    if wanted is not None:
        return find_name(wanted, book.sheet_names, "sheet", name)
    shown = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    if len(shown) > 1:
        # A cover or a page of notes has a single column; the table is not in doubt beside those.
        sizes = map(attrgetter("name", "height", "width"), map(load, shown))
        widths = {sheet: width for sheet, height, width in sizes if height > 1}
        shown = [sheet for sheet in widths if widths[sheet] > 1] or [*widths] or shown[:1]
    if len(shown) != 1:
        raise InputError(
            f"Name a sheet of {name} with --sheet. It has {quoted_listing(book.sheet_names)}."
        )
    return shown[0]


def _to_arrow(column: Sequence[object]) -> pa.Array:
    values = [None if value == "" else value for value in column]
    if {*map(type, values)} <= {*NUMBERS, type(None)}:
        return pa.array([None if v is None else float(v) for v in values], pa.float64())  # type: ignore[arg-type]
    return _as_text(values)


def _as_text(values: Sequence[object]) -> pa.Array:
    def simplified(value: object) -> object:
        if isinstance(value, CellError):
            return "#ERROR!"  # one spelling for all, since #N/A in a text file is only a blank
        return value.total_seconds() if isinstance(value, datetime.timedelta) else value

    return as_text(map(simplified, values))

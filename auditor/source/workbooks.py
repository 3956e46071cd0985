"""Excel and OpenDocument workbooks."""

import datetime
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from auditor.errors import InputError
from auditor.source import layout
from auditor.source.cells import as_text
from auditor.source.frames import sliced
from auditor.source.limits import MAX_SHEET_CELLS, check_width
from auditor.source.names import find_name, first_line, listed, unique_names
from auditor.source.options import ReadOptions
from auditor.source.records import Source


def open_workbook(path: Path, name: str, options: ReadOptions) -> Source:
    try:
        with (
            path.open("rb") as stream,
            CalamineWorkbook.from_filelike(stream) as book,
        ):
            sheet = book.get_sheet_by_name(
                _sheet_name(book, name, options.sheet), load_merged_cells=False
            )
            check_width(name, sheet.width)
            if sheet.width * sheet.height > MAX_SHEET_CELLS:
                raise InputError(
                    f"{name} spans {sheet.width * sheet.height:,} cells, and the limit for a "
                    f"workbook is {MAX_SHEET_CELLS:,}. Save it as CSV."
                )
            rows = sheet.to_python(skip_empty_area=options.header_row is None)
    except CalamineError as error:
        raise InputError(f"{name} cannot be read as a workbook: {first_line(error)}.") from None
    head = [
        as_text(row).to_pylist() for row in rows[: layout.HEAD_ROWS + (options.header_row or 0)]
    ]
    header = layout.find_header(head, name, options.header_row)
    columns = [_to_arrow(column) for column in zip(*rows[header.skipped :], strict=True)]
    set_aside = {layout.ABOVE: header.notes}
    batches = list(layout.data_rows(sliced(columns), header.names, set_aside))
    return Source(name, unique_names(header.names), lambda: iter(batches), set_aside)


def _sheet_name(book: CalamineWorkbook, name: str, wanted: str | None) -> str:
    if wanted is not None:
        return find_name(wanted, book.sheet_names, "sheet", name)
    shown = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    if len(shown) > 1:
        # A cover or a page of notes has a single column; the table is not in doubt beside those.
        sizes = {sheet: book.get_sheet_by_name(sheet, load_merged_cells=False) for sheet in shown}
        filled = [sheet for sheet in shown if sizes[sheet].height > 1]
        shown = [sheet for sheet in filled if sizes[sheet].width > 1] or filled or shown[:1]
    if len(shown) != 1:
        raise InputError(f"Name a sheet of {name} with --sheet. It has {listed(book.sheet_names)}.")
    return shown[0]


def _to_arrow(column: Sequence[object]) -> pa.Array:
    values = [None if value == "" else value for value in column]
    if all(value is None or type(value) in (float, int) for value in values):
        return pa.array([None if v is None else float(v) for v in values], pa.float64())  # type: ignore[arg-type]
    return as_text(v.total_seconds() if isinstance(v, datetime.timedelta) else v for v in values)

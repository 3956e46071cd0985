"""Where rows come from: files, databases and frames, all handed on as batches of Arrow cells."""

from auditor.io.cells import (
    BLANKS,
    ERRORS,
    NUMERIC_BLANKS,
    as_text,
    finite_times,
    is_number_list,
    is_text,
    plain,
)
from auditor.io.database import connect
from auditor.io.frames import sliced
from auditor.io.limits import batch_rows
from auditor.io.opening import is_query, open_source
from auditor.io.records import Cells, SetAside, Source
from auditor.io.rows import Batch, Keys, Rows, Tally, then
from auditor.io.sql import Expr, any_of, only_if, without_nan
from auditor.io.warehouse import Warehouse, WarehouseSource
from auditor.io.writing import SUFFIXES, are_plain_integers, is_text_file, needs_guard, write_rows

__all__ = [
    "BLANKS",
    "ERRORS",
    "NUMERIC_BLANKS",
    "SUFFIXES",
    "Batch",
    "Cells",
    "Expr",
    "Keys",
    "Rows",
    "SetAside",
    "Source",
    "Tally",
    "Warehouse",
    "WarehouseSource",
    "any_of",
    "are_plain_integers",
    "as_text",
    "batch_rows",
    "connect",
    "finite_times",
    "is_number_list",
    "is_query",
    "is_text",
    "is_text_file",
    "needs_guard",
    "only_if",
    "open_source",
    "plain",
    "sliced",
    "then",
    "without_nan",
    "write_rows",
]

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
from auditor.io.opening import is_query, open_source
from auditor.io.records import Cells, SetAside, Source
from auditor.io.rows import Batch, Keys, Rows, Tally, then
from auditor.io.writing import SUFFIXES, are_plain_integers, is_text_file, needs_guard, write_rows

__all__ = [
    "BLANKS",
    "ERRORS",
    "NUMERIC_BLANKS",
    "SUFFIXES",
    "Batch",
    "Cells",
    "Keys",
    "Rows",
    "SetAside",
    "Source",
    "Tally",
    "are_plain_integers",
    "as_text",
    "connect",
    "finite_times",
    "is_number_list",
    "is_query",
    "is_text",
    "is_text_file",
    "needs_guard",
    "open_source",
    "plain",
    "then",
    "write_rows",
]

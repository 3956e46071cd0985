"""Where rows come from: files, databases and frames, all handed on as batches of Arrow cells."""

from auditor.io.cells import is_text
from auditor.io.database import connect
from auditor.io.opening import is_query, open_source
from auditor.io.records import Cells, Source
from auditor.io.rows import Batch, Keys, Rows, Tally, then
from auditor.io.writing import SUFFIXES, write_rows

__all__ = [
    "SUFFIXES",
    "Batch",
    "Cells",
    "Keys",
    "Rows",
    "Source",
    "Tally",
    "connect",
    "is_query",
    "is_text",
    "open_source",
    "then",
    "write_rows",
]

"""Finds the table in a sheet or a text file.

One rule serves every exporter. The rows well inside the file show what a record looks like. The
table starts at the row of names above the first record and ends at the last record. A total is a
row that adds up, and another row of names starts another table.
"""

from auditor.io.layout.body import Block, Grid, Place, data_rows
from auditor.io.layout.header import HEAD_ROWS, Header, find_header, several_tables
from auditor.io.layout.shapes import holds_table

__all__ = [
    "HEAD_ROWS",
    "Block",
    "Grid",
    "Header",
    "Place",
    "data_rows",
    "find_header",
    "holds_table",
    "several_tables",
]

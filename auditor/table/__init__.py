"""What the columns are, a sample of the rows, and the checks that run on all of them."""

from auditor.table.quality import table_measures
from auditor.table.reading import read_table
from auditor.table.starter import starter_schema

__all__ = ["read_table", "starter_schema", "table_measures"]

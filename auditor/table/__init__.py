"""What the columns are, a sample of the rows, and the checks that run on all of them."""

from auditor.table.choosing import restricted
from auditor.table.conversion import Conversion, choose_conversions, convert
from auditor.table.extracts import Extract, Typed
from auditor.table.kinds import LEVELLED, Answer, Plan
from auditor.table.loading import read_table
from auditor.table.people import is_contact
from auditor.table.periods import NUMERIC_DATES
from auditor.table.placeholders import date_codes
from auditor.table.quality import table_measures
from auditor.table.records import (
    CYCLE,
    IGNORED,
    PROFILED,
    RFM_PREFIX,
    UNCHOSEN,
    Column,
    Finding,
    Kind,
    RowKey,
    Table,
    Violation,
)
from auditor.table.starter import starter_schema
from auditor.table.survey import Survey, survey_batch
from auditor.table.text import folded, spell_numbers
from auditor.table.vectors import as_matrix

__all__ = [
    "CYCLE",
    "IGNORED",
    "LEVELLED",
    "NUMERIC_DATES",
    "PROFILED",
    "RFM_PREFIX",
    "UNCHOSEN",
    "Answer",
    "Column",
    "Conversion",
    "Extract",
    "Finding",
    "Kind",
    "Plan",
    "RowKey",
    "Survey",
    "Table",
    "Typed",
    "Violation",
    "as_matrix",
    "choose_conversions",
    "convert",
    "date_codes",
    "folded",
    "is_contact",
    "read_table",
    "restricted",
    "spell_numbers",
    "starter_schema",
    "survey_batch",
    "table_measures",
]

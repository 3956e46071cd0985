"""Compares an audit with the stored result of an earlier one."""

from auditor.baseline.changes import Changes, compare
from auditor.baseline.stored import FORMAT_VERSION, read_baseline

__all__ = ["FORMAT_VERSION", "Changes", "compare", "read_baseline"]

"""Opens a stored result of any release."""

from auditor.stored.migration import FORMAT_VERSION
from auditor.stored.result import StoredResult, load, opened, read_result

__all__ = ["FORMAT_VERSION", "StoredResult", "load", "opened", "read_result"]

"""An assertion for test suites."""

from typing import Any

from auditor.gate import Verdict
from auditor.pipeline import audit
from auditor.result import Audit


def assert_clusterable(source: Any, **options: Any) -> Audit:
    """Returns the result of `auditor.audit`, or fails with its reasons unless it is a pass."""
    __tracebackhide__ = True  # pytest then points at the caller's line
    result = audit(source, **options)
    if result.verdict is not Verdict.PASS:
        raise AssertionError(str(result))
    return result

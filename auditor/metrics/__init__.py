"""The names and values of what rules can test. Nothing heavy is imported."""

from auditor.metrics.catalogue import METRICS
from auditor.metrics.measure import NO_GROUPS, Measure, Undefined, plain

__all__ = ["METRICS", "NO_GROUPS", "Measure", "Undefined", "plain"]

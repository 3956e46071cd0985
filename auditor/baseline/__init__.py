"""Puts a table's rows through the segments of an earlier audit, and says what has changed."""

from auditor.baseline.changes import Changes, Fate, Move, SegmentChange
from auditor.baseline.following import Succession, follow
from auditor.baseline.reading import Baseline, read_baseline
from auditor.baseline.reference import Reference, measure_reference, reference_document

__all__ = [
    "Baseline",
    "Changes",
    "Fate",
    "Move",
    "Reference",
    "SegmentChange",
    "Succession",
    "follow",
    "measure_reference",
    "read_baseline",
    "reference_document",
]

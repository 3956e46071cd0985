"""The outputs, each a view of one `AuditRecord`."""

from auditor.report.record import AuditRecord, Provenance
from auditor.report.registry import FORMATS, Unaudited, format_for
from auditor.report.style import Style
from auditor.report.terminal import WIDTH, aligned, render_text, wrap
from auditor.report.wording import explain, rule_wording

__all__ = [
    "FORMATS",
    "WIDTH",
    "AuditRecord",
    "Provenance",
    "Style",
    "Unaudited",
    "aligned",
    "explain",
    "format_for",
    "render_text",
    "rule_wording",
    "wrap",
]

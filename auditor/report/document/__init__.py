"""The report for people: one set of templates, as a self-contained HTML file or as a PDF."""

import logging

from auditor.report.document.fonts import font_notice, spelt_out
from auditor.report.document.pages import render_html, require_style
from auditor.report.document.pdf import print_pdf, require_pdf
from auditor.report.record import AuditRecord
from auditor.report.style import Style

__all__ = ["render_html", "render_pdf", "require_pdf", "require_style"]


def render_pdf(record: AuditRecord, style: Style) -> bytes:
    content, missing = print_pdf(render_html(record, style))
    if not missing:
        return content
    notice = font_notice(missing)
    logging.getLogger("auditor").warning(notice)
    return print_pdf(spelt_out(render_html(record, style, [notice]), missing))[0]

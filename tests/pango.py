"""Lets the suite pass on a machine without pango, where everything but the PDF works."""

import pytest

from auditor.errors import InputError
from auditor.report.document import require_pdf


def skip_without_pango():
    try:
        require_pdf()
    except InputError:
        pytest.skip("pango is not installed")

"""Prints HTML as a PDF. WeasyPrint needs system libraries, so it is imported only on demand."""

import io
import os
from contextlib import redirect_stdout
from importlib import import_module

from auditor._utils.imports import contained
from auditor.errors import InputError
from auditor.report.document.fonts import missing_characters

NO_PANGO = (
    "A PDF needs the pango library, which could not be loaded. Install it with "
    "`sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0` on Debian or "
    "Ubuntu, or `brew install pango` on macOS. On Windows, install MSYS2, run `pacman -S "
    "mingw-w64-x86_64-pango` in its shell, and set WEASYPRINT_DLL_DIRECTORIES to its mingw64\\bin "
    "folder. --html gives the same report without it."
)


def require_pdf() -> None:
    try:
        # Without pango, WeasyPrint prints advice of its own where the JSON may be going.
        # Without HarfBuzz-Subset it warns, then subsets fonts with fontTools, which does as well.
        with redirect_stdout(io.StringIO()), contained():
            import_module("weasyprint")
    except OSError as error:
        raise InputError(NO_PANGO) from error


def print_pdf(html: str) -> tuple[bytes, set[str]]:
    """The PDF, and the characters in it that no installed font has."""
    require_pdf()
    from weasyprint import HTML
    from weasyprint.urls import FatalURLFetchingError, URLFetcher

    fetcher = URLFetcher(allowed_protocols={"data"}, fail_on_errors=True)
    try:
        with contained(), missing_characters() as missing:
            # Where fontTools subsets the fonts, it would stamp them with the time of day.
            os.environ.setdefault("SOURCE_DATE_EPOCH", "0")
            content: bytes = HTML(string=html, url_fetcher=fetcher).write_pdf()
    except FatalURLFetchingError as error:
        raise InputError(
            "A report fetches no file and no URL, but a template or the logo refers to one. "
            f"Embed it as a data: URL. {error}"
        ) from error
    return content, missing

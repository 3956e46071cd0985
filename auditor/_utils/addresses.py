"""URLs and connection strings, which may hold credentials and so are never repeated."""

import glob
import os
import re

from auditor._utils.names import first_line
from auditor.errors import InputError

# A password may hold any character, so only where an address starts can be told, not where it ends.
_ADDRESS = re.compile(
    r"""\b[a-z][a-z0-9+.-]+:/                       # a URL, even once a path has merged its slashes
    | \b(jdbc|odbc|md|motherduck):
    | (?<![^\s'"`(=/])[^\s'"`(=/:@]+:(?![\s\\])\S*@   # user:password@host
    | (password|passwd|pwd|secret|token|signature|\bsig|credentials?|(access|account|api)[_.-]?key)
      \w*['"]?\s*[=:]
    """,
    re.IGNORECASE | re.VERBOSE,
)


def refuse_address(given: str, what: str) -> None:
    """Raises if what should be a path names no file and looks like an address."""
    files = glob.iglob(given, recursive=True)  # noqa: PTH207
    if _ADDRESS.search(given) and not os.path.lexists(given) and not any(files):
        raise InputError(
            f"{what} names no local file. It looks like a URL or a connection string, so it is not "
            "repeated here. Download the file or, for a table in a database, put the connection "
            "string in an environment variable and name that with --connection-env."
        )


def complaint(error: BaseException | str) -> str:
    """An engine's message, short, safe to print, and cut off where an address starts."""
    line = str(error).strip().partition("\n")[0][:2000]
    found = _ADDRESS.search(line)
    return first_line(Exception(f"{line[: found.start()]}[address withheld]" if found else line))

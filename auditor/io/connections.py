"""A table by its name, in the database whose connection string an environment variable holds."""

import os
import re
import weakref
from typing import Any
from urllib.parse import parse_qsl, unquote, unquote_plus, urlsplit

from auditor._utils.imports import extra
from auditor._utils.names import suggestion
from auditor._utils.text import printable
from auditor.errors import InputError
from auditor.io.ibis import explained, open_ibis
from auditor.io.records import Source

#: Drivers quote the host, the user, or whatever part they could not parse. So their words are
#: never repeated, and only tell which of these to say.
_CAUSES = {
    "password|authenticat|access denied|pg_hba": "the server refused the user or the password",
    "does not exist|unknown database": "the server has no such database or user",
    "resolve|translate host|not known": "the host's name is not known",
    "refused|timed out|timeout|unreachable": "no server answers there",
    "ssl|certificate": "the encrypted connection could not be set up",
}
_FORM = (
    "it must hold a URL that ibis.connect takes, such as postgresql://USER:PASSWORD@HOST/DATABASE, "
    "with special characters percent-encoded"
)


def open_connected(table: str, variable: str) -> Source:
    """`table` is `name`, `schema.name` or `catalog.schema.name`."""
    url, name = os.environ.get(variable, "").strip(), printable(table)
    if not url:
        raise InputError(f"--connection-env names {variable}, which is not set, or is empty.")
    backend = _connect(url, variable)
    *place, last = table.split(".", 2)
    database, secrets = tuple(place) or None, _secrets(url)
    try:
        with explained(name, secrets):
            found = _table(backend, last, database, variable)
        source = open_ibis(found, name, secrets)
    except BaseException:
        backend.disconnect()
        raise
    # Rows are labelled on request, so the connection lasts as long as anything can read from it.
    weakref.finalize(source.read, backend.disconnect)
    return source


def _connect(url: str, variable: str) -> Any:
    ibis = extra("ibis", "postgres", "A database", package="ibis-framework")
    try:
        return ibis.connect(url)
    except ImportError:
        cause = (
            "its driver is not installed. For PostgreSQL, install auditor with its `postgres` "
            "extra, and for another database `ibis-framework` with that database's extra"
        )
    except (ValueError, TypeError):
        cause = _FORM
    except Exception as error:  # each backend raises its own driver's errors
        fitting = (said for words, said in _CAUSES.items() if re.search(words, str(error), re.I))
        cause = next(fitting, f"the driver raised {type(error).__name__}")
    # Outside the handlers, so that the error does not even hold the driver's.
    raise InputError(f"Cannot connect to the database in {variable}: {cause}.")


def _table(backend: Any, name: str, database: tuple[str, ...] | None, variable: str) -> Any:
    from ibis.common.exceptions import TableNotFound

    try:
        return backend.table(name, database=database)
    except TableNotFound:
        where = f" in {'.'.join(database)!r}" if database else ""
        hint = suggestion(name, backend.list_tables(database=database))
        raise InputError(
            f"The database in {variable} has no table {name!r}{where}. {hint}"
        ) from None


def _secrets(url: str) -> list[str]:
    """The connection string, and the parts of it that may let someone in."""
    parts = urlsplit(url)
    password = parts.password or ""
    keys = [v for k, v in parse_qsl(parts.query) if re.search("pass|token|secret|key", k, re.I)]
    return list(filter(None, [url, password, unquote(password), unquote_plus(password), *keys]))

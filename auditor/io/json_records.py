"""JSON Lines, or an array of records. Values are read as text and typed like a CSV file's."""

import codecs
import glob
from collections.abc import Iterator
from pathlib import Path

from auditor.config import ReadOptions
from auditor.errors import InputError
from auditor.io.database import fetched, quoted, reading, streamed
from auditor.io.limits import check_width
from auditor.io.records import Cells, Source

FORM = "JSON Lines or one array of records in UTF-8"


def open_json(path: Path, name: str, options: ReadOptions) -> Source:
    with path.open("rb") as stream:
        # Left to itself, DuckDB takes an array behind a byte-order mark for one record.
        form = "array" if stream.read(4) == codecs.BOM_UTF8 + b"[" else "auto"
    # DuckDB would also add a column for each `key=value` folder above the file, or overwrite one.
    file = (
        f"{quoted(glob.escape(str(path)), chr(39))}, format = '{form}', hive_partitioning = false"
    )
    fields = _fields(file, name)
    if len({field.lower() for field in fields if field}) == len(fields):
        text = ", ".join(f"{quoted(field)}: 'VARCHAR'" for field in fields)
        query = f"FROM read_json({file}, records = true, columns = {{{text}}})"
    else:
        # Slower, but SQL's names can neither be empty nor differ only in case.
        pointers = ("/" + field.replace("~", "~0").replace("/", "~1") for field in fields)
        cells = (f"json ->> {quoted(p, chr(39))} AS c{i}" for i, p in enumerate(pointers))
        query = f"SELECT {', '.join(cells)} FROM read_json_objects({file})"

    def read() -> Iterator[Cells]:
        with reading(name, FORM) as connection:
            yield from streamed(connection.sql(query))

    return Source(name, fields, read, parsed=True, typed=False)


def _fields(file: str, name: str) -> list[str]:
    """Every key of every record, in order. Reading stops as soon as there are too many."""
    fields: dict[str, None] = {}
    records = 0
    with reading(name, FORM) as connection:
        query = f"SELECT json_keys(json), json_type(json) FROM read_json_objects({file})"
        for batch in fetched(connection.sql(query)):
            if set(batch[1].unique().to_pylist()) - {"OBJECT"}:
                raise InputError(f"{name} holds something other than records. Save it as {FORM}.")
            records += len(batch)
            fields |= dict.fromkeys(batch[0].flatten().unique().to_pylist())
            check_width(name, len(fields), or_more=True)
        if records == 1 and connection.sql(_NESTED.format(file)).fetchall()[0][0]:
            raise InputError(f"{name} holds a single record. Save the table as {FORM}.")
    if not fields:
        raise InputError(f"{name} is empty.")
    return list(fields)


#: Whether a lone record wraps a table. A flat one may be the only row in a part of a table.
_NESTED = (
    "SELECT list_has_any(json_type(json, '$.*'), ['OBJECT', 'ARRAY']) FROM read_json_objects({})"
)

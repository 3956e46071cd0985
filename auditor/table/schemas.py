"""Loads a pandera schema, and refuses what would otherwise go unchecked without a word."""

import os
from pathlib import Path
from typing import Any

import pandera.pandas as pandera
import yaml
from pandera.errors import SchemaDefinitionError, SchemaInitError
from pandera.io.pandas_io import deserialize_schema

from auditor._utils.names import find_name, first_line
from auditor._utils.text import printable
from auditor.errors import InputError

#: The built-in checks that judge each row by itself, so that batches give the whole table's answer.
ROW_CHECKS = (
    *("equal_to", "not_equal_to", "greater_than", "greater_than_or_equal_to", "less_than"),
    *("less_than_or_equal_to", "in_range", "isin", "notin", "str_matches", "str_contains"),
    *("str_startswith", "str_endswith", "str_length"),
)
_SHARED_KEYS = (
    *("name", "title", "description", "metadata", "dtype", "checks", "coerce", "unique"),
    *("report_duplicates", "drop_invalid_rows"),
)
_TABLE_KEYS = (
    *_SHARED_KEYS,
    *("schema_type", "version", "api", "dataframe_library", "columns", "index", "multiindex"),
    *("strict", "ordered", "unique_column_names", "add_missing_columns"),
)
_COLUMN_KEYS = (*_SHARED_KEYS, "nullable", "required", "regex", "default")


def load_schema(given: object) -> pandera.DataFrameSchema:
    schema: Any = given
    if isinstance(given, str | os.PathLike):
        schema = _from_yaml(Path(given))
    elif isinstance(given, type) and issubclass(given, pandera.DataFrameModel):
        schema = given.to_schema()
    if not isinstance(schema, pandera.DataFrameSchema):
        raise InputError(
            "The schema must be a YAML file, or a DataFrameSchema or DataFrameModel from "
            f"pandera.pandas, not {type(given).__name__}."
        )
    if schema.index is not None:
        raise InputError("The schema's `index` cannot be checked. Make the index a column.")
    if schema.parsers or any(column.parsers for column in schema.columns.values()):
        raise InputError("The schema's `parsers` cannot be run. Apply them before the audit.")
    return schema


def _from_yaml(path: Path) -> Any:
    name = f"The schema {printable(str(path))}"
    try:
        document = yaml.safe_load(path.read_bytes())
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.") from None
    except yaml.YAMLError as error:
        detail = printable(" ".join(str(error).split())[:300])
        raise InputError(f"{name} is not valid YAML: {detail}") from None
    if not isinstance(document, dict) or not document:
        raise InputError(f"{name} holds no pandera schema. `auditor init` writes one.")
    # pandera passes over keys that it does not know, so a misspelt check would never fail.
    for key in document:
        find_name(key, _TABLE_KEYS, "key", name)
    columns = document.get("columns")
    known = [*_COLUMN_KEYS, *pandera.Check.CHECK_FUNCTION_REGISTRY]
    for column, entry in columns.items() if isinstance(columns, dict) else ():
        for key in entry if isinstance(entry, dict) else ():
            find_name(key, known, "key", f"{name}, under {column!r},")
    try:
        return deserialize_schema(document)  # type: ignore[no-untyped-call]
    except (
        AttributeError,
        LookupError,
        TypeError,
        ValueError,
        SchemaDefinitionError,
        SchemaInitError,
    ) as error:
        raise InputError(f"{name} is not a pandera schema: {first_line(error)}.") from None

"""Loads a pandera schema, and refuses what would otherwise go unchecked without a word."""

import copy
import os
import re
from dataclasses import dataclass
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
_SHORT_CHECKS = ("eq", "ne", "gt", "ge", "lt", "le", "between")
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


#: How `auditor init` 0.1 began its schemas, which say `float64` for any column of numbers.
_FIRST_STARTER = b"# A pandera schema, checked on every row. It starts loose"


@dataclass(frozen=True)
class Contract:
    #: A copy of the user's schema, which gives no warnings and reports every failing row.
    schema: pandera.DataFrameSchema
    #: Whether its types are met as in a text file, whatever types the source has.
    reads_cells: bool


def every_check(schema: pandera.DataFrameSchema) -> list[pandera.Check]:
    return [check for part in (schema, *schema.columns.values()) for check in part.checks]


def load_contract(given: object) -> Contract:
    """`given` is a YAML file's path or its bytes, a DataFrameSchema or a DataFrameModel."""
    schema: Any = given
    reads_cells = False
    if isinstance(given, str | os.PathLike):
        name = f"The schema {printable(str(given))}"
        try:
            content = Path(given).read_bytes()
        except OSError as error:
            raise InputError(f"{name} cannot be read: {error.strerror}.") from None
        schema, reads_cells = _from_yaml(content, name), _FIRST_STARTER in content
    elif isinstance(given, bytes):
        schema = _from_yaml(given, "The schema")
    elif isinstance(given, type) and issubclass(given, pandera.DataFrameModel):
        schema = given.to_schema()
    if not isinstance(schema, pandera.DataFrameSchema):
        raise InputError(
            "The schema must be a YAML file, or a DataFrameSchema or DataFrameModel from "
            f"pandera.pandas, not {type(given).__name__}."
        )
    schema = copy.deepcopy(schema)
    for part in (schema, *schema.columns.values()):
        for option in "parsers", "drop_invalid_rows":
            if getattr(part, option):
                raise InputError(
                    f"With the schema's `{option}`, pandera would check a changed table. "
                    "Validate the frame with pandera first, and audit what it returns."
                )
        # A warning cannot fail, and would print the values that it is about.
        part.checks = [check for check in part.checks if not check.raise_warning]
    for check in every_check(schema):
        check.n_failure_cases = None
    for key, column in schema.columns.items():
        column.on_missing = None
        try:
            re.compile(str(key) if column.regex else "")
        except re.error as error:
            raise InputError(f"The schema's pattern {key!r} is not valid: {error}.") from None
    schema.on_missing_columns = None
    return Contract(schema, reads_cells)


def _from_yaml(content: bytes, name: str) -> Any:
    try:
        document = yaml.safe_load(content)
    except yaml.YAMLError as error:
        detail = printable(" ".join(str(error).split())[:300])
        raise InputError(f"{name} is not valid YAML: {detail}") from None
    if not isinstance(document, dict) or not document:
        raise InputError(f"{name} holds no pandera schema. `auditor init` writes one.")
    # pandera passes over keys that it does not know, so a misspelt check would never fail.
    for key in document:
        find_name(key, _TABLE_KEYS, "key", name)
    columns = document.get("columns")
    known = [*_COLUMN_KEYS, *pandera.Check.CHECK_FUNCTION_REGISTRY, *_SHORT_CHECKS]
    known += pandera.Check.REGISTERED_CUSTOM_CHECKS
    for column, entry in columns.items() if isinstance(columns, dict) else ():
        for key in entry if isinstance(entry, dict) else ():
            find_name(key, known, "key", f"{name}, under {column!r},")
            if key not in _COLUMN_KEYS and entry.get("checks") is not None:
                raise InputError(
                    f"{name} has both `checks` and `{key}` under {column!r}, and pandera would "
                    "skip the second. Write all of a column's checks in one way."
                )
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

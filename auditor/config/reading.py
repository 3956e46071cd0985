"""What a user can say about how a table is read. Nothing heavy is imported, so it loads at once."""

import codecs
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from auditor.errors import InputError

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}
#: The rows at the foot of a file that are held back until its end is in sight.
FOOT_ROWS = 100


@dataclass(frozen=True)
class ReadOptions:
    #: One character, or the word `tab` or `space`.
    separator: str | None = None
    encoding: str | None = None
    #: The sheet of a workbook, by name.
    sheet: str | None = None
    #: The table or view of a DuckDB database, as `name` or `schema.name`.
    table: str | None = None
    #: The environment variable with a database's URL. The source is then a table's name.
    connection_env: str | None = None
    #: The decimal mark, "." or ",".
    decimal: str | None = None
    #: How to read 01/02/2024: "dmy" or "mdy".
    date_order: str | None = None
    #: The row that holds the column names, counted from 1; 0 if there is none.
    header_row: int | None = None
    #: How many of the last rows that hold anything are totals or notes.
    footer_rows: int | None = None
    #: For each column, the name of a kind or a list of its levels from lowest to highest.
    kinds: Mapping[str, str | Sequence[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.separator is not None:
            mark = _SEPARATOR_NAMES.get(self.separator, self.separator)
            if len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0':
                raise InputError(f"--separator must be one character or 'tab', not {mark!r}.")
            object.__setattr__(self, "separator", mark)
        if self.encoding is not None:
            try:
                codecs.lookup(self.encoding)
                "".encode(self.encoding)  # refuses codecs, such as base64, that are not for text
            except LookupError:
                raise InputError(
                    f"--encoding {self.encoding!r} is not known. Try utf-8, utf-16 or cp1252."
                ) from None
        if self.connection_env is not None:
            if not self.connection_env.isidentifier():
                # It is likely to be the connection string itself, so it is not repeated.
                raise InputError(
                    "--connection-env takes the name of an environment variable, such as "
                    "WAREHOUSE_URL, without a $ and not its value."
                )
            if self.table is not None or self.sheet is not None:
                raise InputError(
                    "With --connection-env, name the table in place of a file, as in "
                    "`shop.customers`. --table and --sheet are for files."
                )
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal must be '.' or ',', not {self.decimal!r}.")
        if self.date_order not in (None, "dmy", "mdy"):
            raise InputError(f"--date-order must be 'dmy' or 'mdy', not {self.date_order!r}.")
        if self.header_row is not None and self.header_row < 0:
            raise InputError(f"--header-row must be 0 (no header) or more, not {self.header_row}.")
        if self.footer_rows is not None and not 0 <= self.footer_rows <= FOOT_ROWS:
            raise InputError(
                f"--footer-rows must be from 0 to {FOOT_ROWS}, not {self.footer_rows}."
            )

"""Separated text, a line at a time. It is slow, and serves the first rows and the explanations.

The csv module would not do: it limits the size of a cell for the whole process, and it does not
say which lines a quote has joined.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_QUOTED = r'"(?:[^"]++|"")*+'


class Record(NamedTuple):
    #: The line on which it starts, counted from 1.
    line: int
    #: Its lines as written: several where a quoted cell holds a line break.
    lines: list[str]
    #: No cells at all for a blank line.
    cells: list[str]


def split(text: str, separator: str) -> list[str]:
    """The cells of one record, without their quotes."""
    text = text.removesuffix("\n")
    if '"' not in text:
        return text.split(separator) if text else []
    mark = re.escape(separator)
    found = re.findall(rf'{mark}(?:({_QUOTED})"?)?([^{mark}]*)', separator + text)
    return [quoted[1:].replace('""', '"') + rest for quoted, rest in found]


def records(lines: Iterable[str], separator: str, longest: int) -> Iterator[Record]:
    """Every record. One that is still open after `longest` characters is cut off there."""
    mark = re.escape(separator)
    cell = rf'(?:{_QUOTED}"|(?!"))[^{mark}]*+'
    closed = re.compile(rf"{cell}(?:{mark}{cell})*+")
    held: list[str] = []
    size = number = 0
    for number, line in enumerate(lines, 1):
        is_open = (held or '"' in line) and not closed.fullmatch('"' * bool(held) + line)
        held.append(line)
        size += len(line)
        if not is_open or size > longest:
            yield Record(number - len(held) + 1, held, split("".join(held), separator))
            held, size = [], 0
    if held:
        yield Record(number - len(held) + 1, held, split("".join(held), separator))


def is_well_quoted(record: Record, separator: str) -> bool:
    """Whether every quote that opens a cell is closed, and closed at the end of that cell."""
    mark = re.escape(separator)
    cell = rf'(?:{_QUOTED}" *+|(?!")[^{mark}\n]*+)'
    return re.fullmatch(rf"{cell}(?:{mark}{cell})*+\n?", "".join(record.lines)) is not None

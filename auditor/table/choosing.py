"""Chooses columns by name or by pattern, for `--columns` and for named sets."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from auditor._utils.names import find_column
from auditor._utils.text import quoted_listing
from auditor.errors import InputError
from auditor.table.records import UNCHOSEN, Table

WILDCARDS = frozenset("*?[")


def matching(patterns: Iterable[str], names: Sequence[str], owner: str) -> set[str]:
    """The names that any pattern matches, in any letter case. Each must match at least one."""
    found: set[str] = set()
    for pattern in patterns:
        # A name such as `weight [kg]` means itself, although it looks like a pattern.
        if WILDCARDS.isdisjoint(pattern) or pattern.casefold() in map(str.casefold, names):
            found.add(find_column(pattern, names, owner))
        elif own := {name for name in names if fnmatchcase(name.casefold(), pattern.casefold())}:
            found |= own
        else:
            raise InputError(
                f"No column of {owner} matches {pattern!r}. Choose from {quoted_listing(names)}."
            )
    return found


def restricted(table: Table, name: str, patterns: Iterable[str]) -> Table:
    """The table with only those of its used columns that the set of this name matches."""
    sources = [column.split_from or column.name for column in table.columns]
    chosen = matching(patterns, list(dict.fromkeys(sources)), table.name)
    columns = tuple(
        replace(column, used=False, reason=UNCHOSEN, described=False)
        if column.used and source not in chosen
        else column
        for column, source in zip(table.columns, sources, strict=True)
    )
    if not any(column.used for column in columns):
        causes = {f"{c.name[:60]!r}: {c.reason}" for c in table.columns if c.name in chosen}
        raise InputError(
            f"The set {name!r} has no usable column ({'; '.join(sorted(causes)[:8])})."
        )
    # The contract is about the whole table, and would hide what the set shows.
    return replace(table, columns=columns, violations=())

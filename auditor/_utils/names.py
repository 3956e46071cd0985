"""Column names: made unique and safe to print, and looked up with a suggestion on a miss."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence

from auditor._utils.text import printable, quoted_listing
from auditor.errors import InputError

_NAMELESS = re.compile(r"Unnamed: \d+")


def tidy_name(name: object) -> str:
    parts = name if isinstance(name, tuple) else (name,)
    text = " ".join(str(part) for part in parts if part is not None)
    text = text.replace("\ufeff", "").replace("\u200b", "")
    return printable(" ".join(unicodedata.normalize("NFC", text).split()))


def unique_names(names: Iterable[object]) -> tuple[str, ...]:
    """Missing and repeated names are filled in as pandas does, so a file and its frame agree."""
    tidy = [tidy_name(name) or f"Unnamed: {place}" for place, name in enumerate(names)]
    reserved, copies, result = set(tidy), dict[str, int](), []
    for name in tidy:
        unique = name
        while name in copies and unique in reserved:
            copies[name] += 1
            unique = f"{name}.{copies[name]}"
        copies.setdefault(name, 0)
        reserved.add(unique)
        result.append(unique)
    return tuple(result)


def is_nameless(name: str) -> bool:
    return _NAMELESS.fullmatch(name) is not None


def find_name(wanted: object, names: Sequence[str], what: str, owner: str) -> str:
    """Returns the one of `names` that the user means, or raises with the nearest."""
    by_tidy = {tidy_name(name): name for name in names}
    name = tidy_name(wanted)
    if name in by_tidy:
        return by_tidy[name]
    raise InputError(f"{owner} has no {what} {name!r}. {suggestion(name, [*by_tidy])}")


def find_column(wanted: object, names: Sequence[str], owner: str, what: str = "column") -> str:
    """As `find_name`, but in any letter case that leaves no doubt: exports differ in it."""
    alike = [name for name in names if name.casefold() == tidy_name(wanted).casefold()]
    return alike[0] if len(alike) == 1 else find_name(wanted, names, what, owner)


def suggestion(name: str, names: Sequence[str]) -> str:
    """What to tell someone who asked for a name that is not among these."""
    by_lower = {known.lower(): known for known in names}
    if nearest := difflib.get_close_matches(name.lower(), by_lower, n=1):
        return f"Did you mean {by_lower[nearest[0]]!r}?"
    return f"Choose from {quoted_listing(names)}." if names else "There are none."


def first_line(error: BaseException) -> str:
    """A library's complaint, short and safe to print."""
    return printable(str(error).strip().partition("\n")[0][:200]).rstrip(".")

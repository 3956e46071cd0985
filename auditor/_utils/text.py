"""Numbers, lists and names as every output prints them."""

import re
import unicodedata
from collections.abc import Iterable

LONGEST_LISTING = 6
#: Longer column names and levels are cut short in a segment's name and on page one.
LONGEST_WORD = 36
#: Stands in a table where there is no figure.
NO_FIGURE = "\N{EN DASH}"
# Control characters and the marks that reverse the direction of text.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def isolated(name: str) -> str:
    """Ends a right-to-left name, or it would pull the numbers and names after it into its order."""
    right_to_left = any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in name)
    return name + "\N{LEFT-TO-RIGHT MARK}" * right_to_left


def shortened(name: str) -> str:
    """Keeps both ends, since long names often differ only in their last words."""
    half = LONGEST_WORD // 2
    cut = f"{name[:half].rstrip()}…{name[-half:].lstrip()}"
    return isolated(name if len(name) <= LONGEST_WORD else cut)


def number(value: float | None, digits: int = 3) -> str:
    if value is None:
        return "undefined"
    if isinstance(value, int) or 10**digits <= abs(value) < 1e15:
        return f"{value:,.0f}"
    return f"{value:.{digits}g}"


def beside(value: float | None, threshold: float) -> str:
    """A value with enough digits to show which side of the threshold it is on."""
    if value is None:
        return number(value)

    def side(shown: float) -> tuple[bool, bool]:
        return shown < threshold, shown > threshold

    texts = [number(value, digits) for digits in range(3, 18)]
    return next((t for t in texts if side(float(t.replace(",", ""))) == side(value)), texts[-1])


def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def listing(items: Iterable[object], longest: int = LONGEST_LISTING) -> str:
    """`a, b and c`, or `a, b and 3 more` where there are too many to read."""
    words = [str(item) for item in items]
    if len(words) > longest:
        words[longest - 1 :] = [f"{len(words) - longest + 1:,} more"]
    return " and ".join([", ".join(words[:-1]), words[-1]] if len(words) > 1 else words)


def quoted_listing(names: Iterable[str]) -> str:
    """A `listing` of users' names for an error message: quoted, and cut to a readable length."""
    return listing((repr(name[:60]) for name in names), longest=12) or "none"

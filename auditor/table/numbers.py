"""Numbers as people write them: either decimal mark, grouped digits, signs and units."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor._utils.arrays import Floats, Mask
from auditor.table.text import among, floats, matches

_CURRENCY = (
    r"(?:US|CA|AU|NZ|HK|[ACRS])?\p{Sc}|"
    r"(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|CZK|BRL|MXN|ZAR|kr\.?|zł|Kč|Rs\.?)"
)
_MEASURE = (
    r"[mck]?m|[mk]?g|lbs?|oz|ft|mi|m?l|m?s|sec|min|h|hrs?|days?|months?|years?|k?Wh?|[kKMGT]B"
)
_KNOWN_UNIT = rf"^({_CURRENCY}|%|°[CF]?|{_MEASURE}|)$"
#: Any short word after a number, which is a unit only if the column bears that out. A repeated
#: class of all letters would take 10 ms to compile at each call.
_SUFFIX = r"(?:[a-zA-Z$%/]|[^\x00-\x7f])(?:[a-zA-Z$/.]|[^\x00-\x7f]){0,11}"
_MULTIPLES = {"k": 1e3, "K": 1e3, "M": 1e6, "mn": 1e6, "B": 1e9, "bn": 1e9}
#: How spreadsheets are told to keep a cell as text.
_GUARD = r"""(?:="|["'])?"""
_GAP = r"[ \x{a0}\x{202f}\x{2009}]"
_GROUP = r" \x{a0}\x{202f}\x{2009}'\x{2019}"
_SIGN = r"[-+\x{2212}\x{2013}]"
_WRITTEN = (
    rf"^{_GUARD}(?P<bound>[<>≤≥~]=? ?|)"
    rf"(?P<open>\(?)(?P<sign>{_SIGN}?){_GAP}*(?P<before>{_CURRENCY}|){_GAP}*(?P<inner>{_SIGN}?|\()"
    rf"(?P<digits>[.,]?\d(?:[\d.,{_GROUP}]*\d)?\.??(?:[eE][-+]?\d+)?|(?i:inf|infinity))"
    rf"(?:[.,]-)?(?P<trailing>-?)(?P<plus>\+?){_GAP}*(?P<after>{_SUFFIX}|)(?P<close>\)?)\"?$"
)
#: What programs write for a missing number.
_PLAIN_BLANKS = ("", " ", "NA", "N/A", "#N/A", "null", "NULL", "None", "?", "-", "\\N")
#: A first sieve, in ASCII because Unicode classes take a millisecond to compile at each call.
NUMBER_LIKE = r"^[^a-zA-Z]*\d|^\W*([A-Z]{1,2}\W|[A-Z]{3}[^_a-zA-Z]|Rs|kr|zł)|^.?(?i:inf)"
#: Digits that a float would change: leading zeros, a dialling code, or too many to hold.
CODE = rf"^{_GUARD}(0\d+|\+\d{{8,}}|-?\d{{17,}}|-?9\d{{15}})\"?$"
EXPONENT = r"^\d+[eE]\d+$"


def _pattern(decimal: str) -> str:
    group = f"[{'.' if decimal == ',' else ','}{_GROUP}]"
    # The last form is the Indian 12,34,567.
    whole = rf"\d+|[1-9]\d{{0,2}}({group}\d{{3}})+|[1-9]\d?(,\d\d)+{group}\d{{3}}"
    return rf"^-?((({whole})([{decimal}]\d*)?|[{decimal}]\d+)([eE][-+]?\d+)?|(?i:inf|infinity))$"


PATTERNS = {decimal: _pattern(decimal) for decimal in ".,"}


def plain_numbers(cells: pa.Array) -> Floats | None:
    """The quick way, for text that a program wrote; None if any cell needs more than that."""
    if not pa.types.is_string(cells.type):
        return None
    # A cast that fails is slow on every cell, so a few are tried first.
    head = cells.slice(0, 64)
    if not among(head, _PLAIN_BLANKS).any() and _cast(head) is not None:
        values = _cast(cells)
        if values is not None:
            return values
    return None if _cast(_blanked(head)) is None else _cast(_blanked(cells))


def with_points(cells: pa.Array) -> pa.Array | None:
    """Text that begins as plain numbers with decimal commas, with its commas and points swapped."""
    if pa.types.is_dictionary(cells.type):
        return None
    head = cells.slice(0, 64)
    if not pc.any(pc.match_substring(head, ",")).as_py() or plain_numbers(_swapped(head)) is None:
        return None
    return _swapped(cells)


def comma_numbers(cells: pa.Array) -> Floats | None:
    """The quick way for decimal commas."""
    pointed = with_points(cells)
    return None if pointed is None else plain_numbers(pointed)


def _swapped(cells: pa.Array) -> pa.Array:
    # A slice shares the bytes of its whole column, and a copy holds only its own.
    valid, offsets, text = pa.concat_arrays([cells]).buffers()
    swapped = pa.py_buffer(text.to_pybytes().translate(bytes.maketrans(b",.", b".,")))
    return pa.Array.from_buffers(cells.type, len(cells), [valid, offsets, swapped])


def _cast(cells: pa.Array) -> Floats | None:
    try:
        return floats(cells)
    except pa.ArrowInvalid:
        return None


def _blanked(cells: pa.Array) -> pa.Array:
    return pc.if_else(among(cells, _PLAIN_BLANKS), None, cells)


def is_whole(cells: pa.Array, values: Floats) -> bool:
    """Whether plain numbers are whole, and written without a point."""
    return not ((np.floor(values) < values).any() or pc.any(pc.match_substring(cells, ".")).as_py())


def count_codes(cells: pa.Array) -> int:
    suspect = pc.or_(pc.starts_with(cells, "0"), pc.greater(pc.binary_length(cells), 8))
    return int(matches(pc.unique(cells.filter(suspect)), CODE).sum())


def count_exponents(cells: pa.Array) -> int:
    """Cells such as 10E1. Programs write 1e+02 or 1.0E2, so these are as likely to be codes."""
    return int(matches(cells.filter(pc.invert(pc.ascii_is_decimal(cells))), EXPONENT).sum())


def shows_decimal_point(cells: pa.Array) -> bool:
    """One plain number such as 2.6 settles the mark for its column; 2.600 does not."""
    settles = r"\.(\d{0,2}|\d{4,})$|^[-+]?(0|\d{4,}|)\.|\..*[eE]"
    return any(matches(part, settles).any() for part in (cells.slice(0, 64), cells))


class Numbers(NamedTuple):
    #: For each decimal mark asked for, the words' values; NaN if not a number.
    values: list[Floats]
    #: The units that the words bear, and of those the ones that are surely units.
    units: set[str]
    known_units: set[str]
    #: Words that may be labels rather than numbers, such as 4G, 12B, <5 or 3+.
    doubtful: Mask
    #: Those of them with a word that is no known unit, such as 12 approx or 2 million.
    worded: Mask


def read_numbers(words: pa.Array, decimals: str) -> Numbers:
    results = [np.full(len(words), np.nan) for _ in decimals]
    doubtful, worded = np.zeros((2, len(words)), bool)
    places = np.flatnonzero(matches(words, NUMBER_LIKE))
    if len(places):  # bare digits and marks need no taking apart
        bare = matches(words.take(places), r"^-?\d([\d.,]*\d)?$")
        for decimal, result in zip(decimals, results, strict=True):
            result[places[bare]] = _marked(words.take(places[bare]), decimal)
        places = places[~bare]
    if len(places):
        places = places[matches(words.take(places), _WRITTEN)]
    if not len(places):
        return Numbers(results, set(), set(), doubtful, worded)
    found = pc.extract_regex(words.take(places), _WRITTEN)

    def joined(*fields: str) -> pa.Array:
        return pc.binary_join_element_wise(*map(found.field, fields), "")

    sign = joined("open", "sign", "inner", "trailing", "close")
    signed = matches(sign, rf"^({_SIGN}|\(\))?$")
    multiple = (
        pc.index_in(found.field("after"), pa.array(list(_MULTIPLES))).fill_null(-1).to_numpy()
    )
    factor = (
        np.where(matches(sign, r"^\+?$"), 1, -1) * np.array([*_MULTIPLES.values(), 1])[multiple]
    )
    for decimal, result in zip(decimals, results, strict=True):
        with np.errstate(over="ignore"):
            values = factor * _marked(found.field("digits"), decimal)
        result[places] = np.where(signed, values, np.nan)
    # All multiples are one unit, which differs from the m of "2m" beside "950k".
    multiplied = pc.replace_substring_regex(found.field("before"), "^$", "k")
    units = pc.if_else(multiple < 0, joined("before", "after"), multiplied)
    known = matches(found.field("after"), _KNOWN_UNIT) | (multiple >= 0)
    worded[places] = ~known
    doubtful[places] = ~known | (multiple >= 0) | matches(joined("bound", "plus"), ".")
    return Numbers(results, _singular(units), _singular(units.filter(known)), doubtful, worded)


def _marked(digits: pa.Array, decimal: str) -> Floats:
    """The values under this decimal mark, with the other one as a mark of thousands."""
    digits = pc.if_else(matches(digits, PATTERNS[decimal]), digits, None)
    groups = rf"[{'.,'.replace(decimal, '')}{_GROUP}]"
    if matches(digits, groups).any():
        digits = pc.replace_substring_regex(digits, groups, "")
    return floats(pc.replace_substring(digits, ",", "."))


def _singular(units: pa.Array) -> set[str]:
    # "ms" is not several "m".
    spelled = filter(None, pc.unique(units).to_pylist())
    return {unit.removesuffix("s") if len(unit) > 2 else unit for unit in spelled}

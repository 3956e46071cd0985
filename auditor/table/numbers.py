"""Numbers as people write them: either decimal mark, grouped digits, signs and units."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor.arrays import Floats
from auditor.table.text import among, floats, matches

_CURRENCY = (
    r"(?:US|CA|AU|NZ|HK|[ACRS])?\p{Sc}|"
    r"(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|CZK|BRL|MXN|ZAR|kr\.?|zł|Kč|Rs\.?)"
)
_MEASURE = (
    r"[mck]?m|[mk]?g|lbs?|oz|ft|mi|m?l|m?s|sec|min|h|hrs?|days?|months?|years?|k?Wh?|[kKMGT]B"
)
_UNIT = rf"{_CURRENCY}|%|°[CF]?|{_MEASURE}"
_GAP = r"[ \x{a0}\x{202f}\x{2009}]"
_GROUP = r" \x{a0}\x{202f}\x{2009}'\x{2019}"
_SIGN = r"[-+\x{2212}\x{2013}]"
_WRITTEN = (
    rf"^(?P<open>\(?)(?P<sign>{_SIGN}?){_GAP}*(?P<before>{_CURRENCY}|){_GAP}*(?P<inner>{_SIGN}?|\()"
    rf"(?P<digits>[.,]?\d(?:[\d.,{_GROUP}]*\d)?\.?(?:[eE][-+]?\d+)?|(?i:inf|infinity))"
    rf"(?P<trailing>-?){_GAP}*(?P<after>{_UNIT}|)(?P<close>\)?)$"
)
#: What programs write for a missing number.
_PLAIN_BLANKS = ("", " ", "NA", "N/A", "#N/A", "null", "NULL", "None", "?", "-", "\\N")
#: A first sieve, in ASCII because Unicode classes take a millisecond to compile at each call.
NUMBER_LIKE = r"^[^a-zA-Z]*\d|^\W*([A-Z]{1,2}\W|[A-Z]{3}[^_a-zA-Z]|Rs|kr|zł)|^.?(?i:inf)"
#: Digits that a float would change: leading zeros, a dialling code, or too many to hold.
CODE = r"^(0\d+|\+\d{8,}|-?\d{17,}|-?9\d{15})$"


def _pattern(decimal: str) -> str:
    group = f"[{'.' if decimal == ',' else ','}{_GROUP}]"
    # The last form is the Indian 12,34,567.
    whole = rf"\d+|[1-9]\d{{0,2}}({group}\d{{3}})+|[1-9]\d?(,\d\d)+{group}\d{{3}}"
    return rf"^((({whole})([{decimal}]\d*)?|[{decimal}]\d+)([eE][-+]?\d+)?|(?i:inf|infinity))$"


PATTERNS = {decimal: _pattern(decimal) for decimal in ".,"}


def plain_numbers(cells: pa.Array) -> Floats | None:
    """The quick way, for text that a program wrote; None if any cell needs more than that."""
    if pa.types.is_dictionary(cells.type):
        return None
    # A cast that fails is slow on every cell, so a few are tried first.
    head = cells.slice(0, 64)
    if not among(head, _PLAIN_BLANKS).any() and _cast(head) is not None:
        values = _cast(cells)
        if values is not None:
            return values
    return None if _cast(_blanked(head)) is None else _cast(_blanked(cells))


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


def shows_decimal_point(cells: pa.Array) -> bool:
    """One plain number such as 2.6 settles the mark for its column; 2.600 does not."""
    settles = r"\.(\d{0,2}|\d{4,})$|^[-+]?(0|\d{4,}|)\.|\..*[eE]"
    return any(matches(part, settles).any() for part in (cells.slice(0, 64), cells))


def read_numbers(words: pa.Array, decimals: str) -> tuple[list[Floats], set[str]]:
    """The words' values under each decimal mark (NaN if not a number), and the units they bear."""
    results = [np.full(len(words), np.nan) for _ in decimals]
    places = np.flatnonzero(matches(words, NUMBER_LIKE))
    if len(places):
        places = places[matches(words.take(places), _WRITTEN)]
    if not len(places):
        return results, set()
    found = pc.extract_regex(words.take(places), _WRITTEN)
    signs = [found.field(name) for name in ("open", "sign", "inner", "trailing", "close")]
    sign = pc.binary_join_element_wise(*signs, "")
    signed = matches(sign, rf"^({_SIGN}|\(\))?$")
    factor = np.where(matches(sign, r"^\+?$"), 1.0, -1.0)
    for decimal, result in zip(decimals, results, strict=True):
        valid = signed & matches(found.field("digits"), PATTERNS[decimal])
        digits = found.field("digits").filter(valid)
        digits = pc.replace_substring_regex(digits, rf"[{'.,'.replace(decimal, '')}{_GROUP}]", "")
        result[places[valid]] = factor[valid] * floats(pc.replace_substring(digits, ",", "."))
    units = pc.binary_join_element_wise(found.field("before"), found.field("after"), "")
    return results, {
        unit.removesuffix("s") or unit for unit in pc.unique(units).to_pylist() if unit
    }

"""Dates and times of day as people write them. A date is microseconds since 1970, in UTC."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor._utils.arrays import Floats
from auditor.table.months import month_numbers
from auditor.table.text import floats, mask, matches

_CLOCK = (
    r"(?P<hour>\d{1,3}):(?P<minute>[0-5]\d)(?::(?P<second>[0-6]\d(?:\.\d+)?))?"
    r"[\s\x{202f}]?(?P<half>[ap]m)?"
)
# A zone's abbreviation may mean several zones, so only an offset moves the time.
_ZONE = r"(?:z|utc|[a-z]{1,3}t)?(?: ?(?P<zone>[-+]\d\d?):?(?P<zone_minute>\d\d)?)?"
_TIME = rf"(?:(?:t|,? +(?:at |um |à |a las )?){_CLOCK}(?: uhr)? ?{_ZONE}(?: \(.*\))?)?$"
#: A repeated class of all letters would take 10 ms to compile at each call.
_LETTER = r"(?:[a-z]|[^\x00-\x7f])"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_FULL_YEAR = r"(?P<year>(?:19|20)\d\d)"
_NAME = rf"(?P<name>{_LETTER}{{3,}})\.?"
_FORMS = (
    rf"^(?P<year>\d{{4}})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?){_TIME}",
    rf"^{_FULL_YEAR}[-/年](?P<month>\d\d)月?$",
    rf"^(?P<month>\d\d?)[-/]{_FULL_YEAR}$",
    rf"^{_FULL_YEAR} ?[年년] ?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?) ?[日일]{_TIME}",
    rf"^{_FULL_YEAR}(?P<month>\d\d)(?P<day>\d\d)[t ](?P<hour>\d\d):?(?P<minute>[0-5]\d)"
    r":?(?P<second>[0-5]\d)?(?P<half>)z?$",
    rf"^{_FULL_YEAR}\.?[- ]{_NAME}[- ](?P<day>\d\d?)\.?{_TIME}",
    rf"^{_WEEKDAY}{_NAME} +(?P<day>\d\d?) {_CLOCK}(?: ?[a-z]{{1,3}}[tc]| ?\+0000)? ?{_FULL_YEAR}$",
    # No one writes the month first with dots. Short years need full days, unlike version 1.2.10.
    rf"^(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{{4}}){_TIME}",
    rf"^(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d){_TIME}",
    rf"^(?P<first>\d\d?)[-/](?P<next>\d\d?)[-/]{_YEAR}{_TIME}",
    rf"^(?:{_LETTER}+(?:-feira)?\.?,? (?:den )?)?(?P<day>\d\d?)(?:st|nd|rd|th|er|\.?º|\.)?"
    rf"(?: de | of |[-/ ]?){_NAME}(?: del? |[-/, ]*){_YEAR}(?: ?[^\x00-\x7f]\.| r\.)?{_TIME}",
    rf"^{_WEEKDAY}{_NAME}[- ](?P<day>\d\d?)(?:st|nd|rd|th)?[-, ]+{_YEAR}{_TIME}",
    rf"^{_NAME}(?: de |[- ]){_FULL_YEAR}$",
)
DATE_LIKE = (
    r"^\d+[-/.] ?\d+[-/.] ?\d|^\d+[-/]\d+$|^\d{4} ?[年년]|^\d{8}[Tt ]|"
    r"(?i:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)|"
    r"\d(er|º)?[-. ]+\D{3,}[- ]\d\d|^\D{3,}[- ][12]\d{3}$"
)
#: Two-digit years below this are in the 2000s, as in POSIX.
PIVOT_YEAR = 69
DAY = 86_400e6
#: The style of a stopwatch, which leaves out the hours when there are none.
MINUTES = "minutes and seconds"


def plain_dates(cells: pa.Array) -> Floats | None:
    """The quick way, for ISO dates; None if any cell needs more than that."""
    if not pa.types.is_string(cells.type) or (cells[0].as_py() or "")[4:5] != "-":
        return None
    if pc.min(pc.binary_length(cells)).as_py() == 0:
        cells = pc.if_else(pc.equal(cells, ""), None, cells)
    try:
        cells.slice(0, 64).cast(pa.timestamp("us"))
        return microseconds(cells.cast(pa.timestamp("us")))
    except pa.ArrowInvalid:
        return None


def microseconds(times: pa.Array) -> Floats:
    return floats(times.view(pa.int64()))


def read_dates(words: pa.Array) -> dict[str, Floats]:
    """The words' dates (NaN if not one), when the day comes first and when the month does."""
    results = {order: np.full(len(words), np.nan) for order in ("dmy", "mdy")}
    places = np.flatnonzero(matches(words, DATE_LIKE))
    for form in _FORMS:
        if not len(places):
            break
        parts, fits = _extract(words.take(places), form)
        if not fits.any():
            continue
        year = parts["year"]
        year = np.where(year < 100, year + np.where(year < PIVOT_YEAR, 2000, 1900), year)
        for order, day, month in ("dmy", "first", "next"), ("mdy", "next", "first"):
            days = calendar_days(
                year,
                parts.get(month, parts.get("name", parts.get("month", year))),
                parts.get(day, parts.get("day", np.ones(len(year)))),
            )
            results[order][places[fits]] = days * DAY + np.round(_seconds(parts) * 1e6)
        places = places[~fits]
    return results


def read_clocks(words: pa.Array, style: str = "clock") -> Floats:
    """Times of day and durations, in seconds. In the style MINUTES, 59:22 has no hours."""
    result = np.full(len(words), np.nan)
    places = np.flatnonzero(matches(words, r"^(\d+ days? )?\d+:\d\d"))
    if len(places):
        words = words.take(places)
        if style == MINUTES:
            words = pc.replace_substring_regex(words, r"^(\d):(\d\d(?:\.\d+)?)$", r"0:0\1:\2")
            words = pc.replace_substring_regex(words, r"^(\d\d:\d\d(?:\.\d+)?)$", r"0:\1")
        parts, fits = _extract(words, rf"^(?:(?P<days>\d+) days? )?{_CLOCK}$")
        result[places[fits]] = parts["days"] * 86_400 + _seconds(parts)
    return result


def _extract(words: pa.Array, form: str) -> tuple[dict[str, Floats], "np.typing.NDArray[np.bool_]"]:
    """The numbered parts of the words that fit the form, 0 where absent, and which words fit."""
    found = pc.extract_regex(pc.utf8_lower(words), form)
    fits = mask(found.is_valid())
    found = found.filter(fits)
    parts = {}
    for field, text in zip(found.type, found.flatten(), strict=True):
        if field.name == "name":
            parts["name"] = month_numbers(text)
        elif field.name == "half":
            parts["half"] = floats(pc.index_in(text, pa.array(["", "am", "pm"])))
        else:
            parts[field.name] = floats(pc.if_else(pc.equal(text, ""), "0", text))
    return parts, fits


def calendar_days(year: Floats, month: Floats, day: Floats) -> Floats:
    """Days since 1970, or NaN where the calendar has no such day."""
    months = ((year - 1970) * 12 + month - 1).astype(np.int64)
    start, end = (
        (months + ahead).astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)
        for ahead in (0, 1)
    )
    exists = (month >= 1) & (month <= 12) & (day >= 1) & (day <= end - start)
    return np.where(exists, start + day - 1, np.nan)


def _seconds(parts: dict[str, Floats]) -> Floats | float:
    if "hour" not in parts:
        return 0.0
    hour = np.where(parts["half"] > 0, parts["hour"] % 12 + 12 * (parts["half"] - 1), parts["hour"])
    minutes = hour * 60 + parts["minute"]
    if "zone" in parts:
        minutes -= parts["zone"] * 60 + np.copysign(parts["zone_minute"], parts["zone"])
    return np.asarray(minutes * 60 + parts["second"])

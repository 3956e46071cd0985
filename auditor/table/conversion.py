"""Decides from the survey whether a column holds numbers, dates or text, and converts its cells."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor._utils.arrays import Floats
from auditor._utils.text import quoted_listing
from auditor.config import ReadOptions
from auditor.errors import InputError
from auditor.io import BLANKS, Batch, is_text
from auditor.table.clocks import NUMERIC_CLOCKS, are_times, read_times
from auditor.table.dates import MINUTES, microseconds, plain_dates, read_clocks, read_dates
from auditor.table.hints import Hint, is_named_like_a_date, name_hint
from auditor.table.numbers import comma_numbers, plain_numbers, read_numbers
from auditor.table.periods import ELAPSED, NUMERIC_DATES, PERIODS, YEAR_LAST, read_periods
from auditor.table.records import Kind
from auditor.table.survey import FEW, Survey
from auditor.table.text import among, floats, narrowed, spell_numbers, spellings
from auditor.table.ticks import are_code_lists
from auditor.table.vectors import read_vectors, spelled

#: Up to this share of a column's cells may be slips of the keyboard, and are read as blanks.
STRAY_SHARE = 0.05
#: So many different words, such as "refused", may stand for blanks in any share of the cells.
STRAY_WORDS = 3
#: Whole numbers are dates despite this share of slips such as 20240231; amounts miss far more.
PERIOD_SLIPS = 0.01

_QUICK = {".": plain_numbers, ",": comma_numbers, "dmy": plain_dates, "mdy": plain_dates}
_DAY_OR_MONTH = (
    "Column {!r} has dates of the form {}, where the day or the month may come first. "
    "Give --date-order dmy or --date-order mdy."
)

Form = Literal["number", "date", "clock", "vector", "text"]


@dataclass(frozen=True)
class Conversion:
    form: Form
    #: The decimal mark of numbers; the order of dates, or one of the NUMERIC_DATES
    #: or NUMERIC_CLOCKS.
    style: str = ""
    #: Marks for a blank, in lower case, that are values here: "na" is Namibia among codes like it.
    keeps: tuple[str, ...] = ()
    #: How many numbers a vector has.
    length: int = 0
    #: Whether the text is all digits, such as 007.
    digits: bool = False
    #: Cells that do not fit the form, and so become blanks.
    strays: int = 0
    #: Cells of a text column that are numbers, where those are the most.
    numbers: int = 0
    #: Whether a number with any other word, such as "2 million", is one of the strays.
    known_units_only: bool = False

    @property
    def in_digits(self) -> bool:
        """Whether the cells are numbers that stand for dates or times."""
        return self.style in NUMERIC_DATES or self.style in NUMERIC_CLOCKS


class _UnclearError(InputError):
    """The cells can be read in two ways, which matters only if the column is used."""


def choose_conversions(
    surveys: Mapping[str, Survey],
    options: ReadOptions,
    separator: str | None,
    kinds: Mapping[str, Kind],
    unused: Mapping[str, str],
) -> list[Conversion]:
    # Such cells as 1,2 say nothing of the decimal mark until it is known that they are numbers.
    doubtful = {
        n
        for n, s in surveys.items()
        if s.code_lists and s.counts["code_list"] == s.counts["filled"]
    }
    plain = {name: survey for name, survey in surveys.items() if name not in doubtful}
    shown = options.decimal or _shown_by_columns(plain, ".", ",")
    listing = {name for name in doubtful if are_code_lists(surveys[name].code_lists, shown)}
    amounts = {name: survey for name, survey in surveys.items() if name not in listing}
    decimal = options.decimal or _shown_by_columns(amounts, ".", ",")
    order = options.date_order or _shown_order(surveys)
    conversions = []
    for name, survey in surveys.items():
        counts = survey.counts
        if vector := _vector(name, survey, kinds.get(name)):
            conversions.append(vector)
            continue
        if name in listing and kinds.get(name) is not Kind.NUMBER:
            conversions.append(Conversion("text"))
            continue
        try:
            if in_digits := _in_digits(name, survey, kinds.get(name), order):
                conversions.append(in_digits)
                continue
            form = _form(name, survey, kinds.get(name))
            if form == "number":
                style = _decimal(name, survey, options.decimal, decimal, separator)
            elif form == "date":
                style = _date_order(name, survey, options.date_order, order)
            else:
                style = MINUTES if _has_minutes_first(survey) else form
        except _UnclearError as error:
            if name not in unused:
                raise InputError(str(error)) from None
            form = "text"
        if form == "text":
            conversions.append(_as_text(survey))
        else:
            slips = 0 if form != "number" or _has_own_unit(survey) else counts["worded"]
            strays = counts["filled"] - counts[style] + slips
            conversions.append(Conversion(form, style, strays=strays, known_units_only=slips > 0))
    return conversions


def _vector(name: str, survey: Survey, kind: Kind | None) -> Conversion | None:
    """The reading of lists of numbers that have one length, but for a few strays."""
    filled = survey.counts["filled"]
    length, count = (survey.lengths.most_common(1) or [(0, 0)])[0]
    if length > 1 and count >= (1 - STRAY_SHARE) * filled and kind in (None, Kind.VECTOR):
        return Conversion("vector", length=length, strays=filled - count)
    if kind is Kind.VECTOR:
        raise InputError(f"--kind makes {name!r} a vector, but it holds no lists of one length.")
    return None


def _has_minutes_first(survey: Survey) -> bool:
    """Whether 12:30 is minutes and seconds: it stands beside 1:03:40, and no time of day does."""
    counts = survey.counts
    within_hours = counts["two parts, from 5"] and not counts["three parts, not 1 to 4"]
    with_tenths = counts[MINUTES] > counts["clock"]
    return bool(
        with_tenths or (counts["three parts"] and (counts["two parts, from 25"] or within_hours))
    )


def _as_text(survey: Survey) -> Conversion:
    counts = survey.counts
    filled, numbers = counts["filled"], counts["number"] - counts["doubtful"]
    return Conversion(
        "text",
        keeps=("na",) if counts["wordy"] < STRAY_SHARE * filled else (),
        digits=0 < numbers == filled,
        numbers=numbers if filled / 2 < numbers < filled else 0,
    )


def _shown_by_columns(surveys: Mapping[str, Survey], one: str, other: str) -> str | None:
    """The style of every column that fits only one of the two, if they agree."""
    shown = {
        max(one, other, key=counts.__getitem__)
        for counts in (survey.counts for survey in surveys.values())
        if counts[one] != counts[other] and max(counts[one], counts[other]) > 0.9 * counts["filled"]
    }
    return shown.pop() if len(shown) == 1 else None


def _shown_order(surveys: Mapping[str, Survey]) -> str | None:
    shown = _shown_by_columns(surveys, "dmy", "mdy") or _shown_by_columns(surveys, *YEAR_LAST)
    return shown and shown.removesuffix(" digits")


def _in_digits(
    name: str, survey: Survey, kind: Kind | None, order: str | None
) -> Conversion | None:
    """The reading of numbers that are really dates or times of day."""
    counts = survey.counts
    if style := _period(name, survey, kind):
        if style in YEAR_LAST and counts["dmy digits"] == counts["mdy digits"]:
            if not order:
                raise _UnclearError(_DAY_OR_MONTH.format(name, "01022024"))
            style = f"{order} digits"
        return Conversion("date", style, strays=counts["filled"] - counts[style])
    if kind or survey.units or counts["doubtful"] or name_hint(name) is not Hint.NONE:
        return None
    for style, minutes in survey.minutes.items():
        strays, words = counts["filled"] - counts[style], counts["filled"] - counts["number"]
        few_words = words <= STRAY_SHARE * counts["filled"]
        if few_words and are_times(minutes, slips=strays - words - counts["no_time"]):
            return Conversion("clock", style, strays=strays)
    return None


def _period(name: str, survey: Survey, kind: Kind | None) -> str | None:
    """Which of the NUMERIC_DATES the column's numbers are, if any."""
    counts = survey.counts
    style, elapsed = (max(styles, key=counts.__getitem__) for styles in (PERIODS, ELAPSED))
    if kind is Kind.DATE:
        style = style if counts[style] > 0.9 * counts[elapsed] else elapsed
        return style if counts[style] > max(counts["dmy"], counts["mdy"]) else None
    if kind or survey.units or counts["doubtful"] or _named_like_a_code(name):
        return None
    filled = counts["filled"] - counts["no_date"]
    needed = max(filled * (1 - PERIOD_SLIPS) if len(survey.values) > FEW else filled, 1)
    period, beginnings = PERIODS[style], sum(of == style for of, _ in survey.beginnings)
    varied = len(survey.values) >= period.values and beginnings >= period.beginnings
    if counts[style] >= needed and varied:
        return style
    return elapsed if counts[elapsed] >= needed and is_named_like_a_date(name) else None


def _form(name: str, survey: Survey, kind: Kind | None) -> Form:
    counts, filled = survey.counts, survey.counts["filled"]
    fitting: dict[Form, int] = {
        "number": counts["number"],
        "date": max(counts["dmy"], counts["mdy"]),
        "clock": max(counts["clock"], counts[MINUTES]),
    }
    form = max(fitting, key=fitting.__getitem__)
    fit = fitting[form]
    if kind in (Kind.NUMBER, Kind.DATE):
        form = "date" if kind is Kind.DATE else "clock" if form == "clock" else "number"
        if filled and not fitting[form]:
            advice = " Write them as 2024-01-31." if form == "date" else ""
            raise InputError(f"--kind makes {name!r} a {kind}, but no cell holds one.{advice}")
        return form
    if kind is not None:
        # Labels stay as typed, except that 3 and 3.0 are one label in every format.
        exact = fit == filled and not (counts["code"] or counts["doubtful"] or survey.units)
        styles = ("fraction", "exponent", "grouped", "two_way")
        typed = kind in (Kind.KEY, Kind.TEXT) and any(counts[style] for style in styles)
        return "number" if form == "number" and exact and not typed else "text"
    if not fit or (form == "number" and counts["code"] and not counts["fraction"]):
        return "text"
    if (
        form == "number"
        and (fit < filled or survey.units or counts["doubtful"])
        and _named_like_a_code(name)
    ):
        return "text"
    few = len(survey.values) <= FEW
    if form == "number" and (_are_labels(name, survey) or _are_styled_codes(name, survey)):
        return "text"
    if fit == filled:
        return form
    if filled - fit <= STRAY_SHARE * filled and not (few and filled - fit > 2):
        return form
    is_blank = [not any(map(str.isdigit, word)) for word in survey.words]
    if not few and 0 < len(is_blank) <= STRAY_WORDS and all(is_blank):
        return form
    if not few and fit > filled / 2 and (form != "number" or counts["fraction"]):
        what = Kind.DATE if form == "date" else Kind.NUMBER
        raise _UnclearError(
            f"Column {name!r} holds {fit:,} {what}s and {filled - fit:,} cells that are not, or "
            f"are written another way. Give --kind '{name}={what}' to read those as blanks, or "
            f"--kind '{name}=text' to leave the column out."
        )
    return "text"


def _has_own_unit(survey: Survey) -> bool:
    """Whether words after numbers are too common to be slips."""
    return survey.counts["worded"] > STRAY_SHARE * survey.counts["filled"]


def _are_labels(name: str, survey: Survey) -> bool:
    """Whether numbers with letters or signs are labels, such as 4G or seat 12A, and not amounts."""
    counts, few = survey.counts, len(survey.values) <= FEW
    if few:
        return counts["doubtful"] > 2 or len(survey.units) > 1
    units = survey.units if _has_own_unit(survey) else survey.known_units
    if _has_own_unit(survey) and counts["worded"] < (1 - STRAY_SHARE) * counts["number"]:
        units = units | {"none"}
    if len(units) < 2:
        return False
    unknown = units != survey.known_units and not counts["fraction"]
    if unknown or len(survey.words) > FEW or counts["number"] < counts["filled"] / 2:
        return True
    raise _UnclearError(
        f"Column {name!r} mixes the units {quoted_listing(sorted(units))}. Convert them to "
        f"one, or give --kind '{name}=number' to read the numbers as they stand."
    )


def _are_styled_codes(name: str, survey: Survey) -> bool:
    """Whether cells such as 10E1 and 1,000 are keys, which their values would not tell apart."""
    counts = survey.counts
    is_styled = counts["exponent"] or (counts["grouped"] and counts["two_way"])
    return 2 * counts["exponent"] > counts["filled"] or bool(
        is_styled and name_hint(name) is Hint.CERTAIN
    )


def _named_like_a_code(name: str) -> bool:
    return name_hint(name) in (Hint.CERTAIN, Hint.LIKELY)


def _decimal(
    name: str, survey: Survey, given: str | None, shown: str | None, separator: str | None
) -> str:
    counts = survey.counts
    best = max(".,", key=counts.__getitem__)
    if counts[best] < counts["number"] and not given:
        raise _UnclearError(
            f"Column {name!r} has both decimal points and decimal commas. Make them alike, or "
            "give --decimal to read the others as blanks."
        )
    if counts["."] != counts[","]:
        # Cells such as 2.6 outweigh the option, which then settles only the doubtful columns.
        return given if given and counts[best] < counts["number"] else best
    if shown or not counts["two_way"]:
        return shown or "."
    # With three digits after every mark, only whole cells such as 950 tell the two marks apart by
    # more than a factor; and semicolons are the separator where commas mark decimals.
    dotted = any("." in value for value in survey.values)
    if separator == ";" or (counts["two_way"] < counts["number"] and separator and dotted):
        raise _UnclearError(
            f"Column {name!r} has numbers of the form {'1.234' if dotted else '1,234'}, where the "
            "mark may set off decimals or thousands. Give --decimal . or --decimal , to say which "
            "is the decimal mark."
        )
    return "."


def _date_order(name: str, survey: Survey, given: str | None, shown: str | None) -> str:
    counts = survey.counts
    if counts["dmy"] != counts["mdy"]:
        return max("dmy", "mdy", key=counts.__getitem__)
    if counts["swappable"] and not (given or shown):
        raise _UnclearError(_DAY_OR_MONTH.format(name, "01/02/2024"))
    return given or shown or "dmy"


def convert_batch(conversions: Mapping[int, Conversion], batch: Batch) -> Batch:
    if not conversions:
        raise InputError("Every cell of the table is blank.")
    return Batch(
        batch.start, [convert(batch.cells[i], conversion) for i, conversion in conversions.items()]
    )


def convert(cells: pa.Array, conversion: Conversion) -> pa.Array:
    """Text as a dictionary array and vectors as lists, with null blanks; else float64 with NaN."""
    if conversion.form == "vector":
        return read_vectors(cells, conversion.length)
    cells = spelled(cells)
    if conversion.form != "text":
        return pa.array(_values(cells, conversion))
    if not is_text(cells):
        is_float = pa.types.is_floating(cells.type)
        cells = spell_numbers(floats(cells)) if is_float else cells.cast(pa.string())
    words, places = spellings(cells)
    lower = pc.utf8_lower(words)
    blank = among(lower, [mark for mark in (*BLANKS, "na") if mark not in conversion.keeps])
    if conversion.digits:
        blank |= ~pc.match_substring_regex(words, r"\d").to_numpy(zero_copy_only=False)
    missing = np.append(blank, True)[places]
    indices = pa.array(places, pa.int32(), mask=missing if missing.any() else None)
    return pa.DictionaryArray.from_arrays(indices, words, safe=False)


def _values(cells: pa.Array, conversion: Conversion) -> Floats:
    if conversion.in_digits:
        numbers = _values(cells, Conversion("number", "."))
        if np.isnan(numbers).any():
            numbers = np.where(
                np.isnan(numbers), _values(cells, Conversion("number", ",")), numbers
            )
        return (read_periods if conversion.form == "date" else read_times)(
            numbers, conversion.style
        )
    if not is_text(cells):
        is_time = pa.types.is_timestamp(cells.type)
        if is_time != (conversion.form == "date"):
            return np.full(len(cells), np.nan)
        return microseconds(cells) if is_time else floats(cells)
    quick = _QUICK.get(conversion.style)
    if quick and (values := quick(cells)) is not None:
        return values
    words, places = spellings(cells)
    words = narrowed(words)
    if conversion.form == "number":
        found = read_numbers(words, conversion.style)
        values = np.where(found.worded & conversion.known_units_only, np.nan, found.values[0])
    else:
        values = (
            read_dates(words)[conversion.style]
            if conversion.form == "date"
            else read_clocks(words, conversion.style)
        )
    return np.append(values, np.nan)[places]

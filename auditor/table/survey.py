"""The first pass over all rows: how many cells of each column fit each way of reading it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor._utils.arrays import Floats, Ints
from auditor.io import ERRORS, NUMERIC_BLANKS, Batch, is_text
from auditor.table.clocks import NO_TIME, NUMERIC_CLOCKS, count_minutes, read_times
from auditor.table.dates import (
    DATE_LIKE,
    MINUTES,
    microseconds,
    plain_dates,
    read_clocks,
    read_dates,
)
from auditor.table.numbers import (
    CODE,
    EXPONENT,
    NUMBER_LIKE,
    count_codes,
    count_exponents,
    is_whole,
    plain_numbers,
    read_numbers,
    shows_decimal_point,
    with_points,
)
from auditor.table.periods import FIRST_YEAR, NO_DATE, NUMERIC_DATES, beginnings_of, read_periods
from auditor.table.text import among, matches, narrowed, spellings
from auditor.table.ticks import CODE_LIST
from auditor.table.vectors import spelled, vector_lengths

#: Sets of spellings are exact up to this size; past it, only that they are larger is known.
FEW = 12
#: Past this a float64 no longer holds every whole number.
EXACT = 2**53
# Capitals that are words rather than codes, so that "NA" beside them is a blank.
_ANSWERS = ("YES", "TRUE", "FALSE", "MALE", "LOW", "HIGH", "GOOD", "BAD", "PASS", "FAIL", "OFF")
_CLOCK_PARTS = {
    "three parts": r"^\d+:\d\d:\d\d",
    "three parts, not 1 to 4": r"^(0?[05-9]|[1-9]\d+):\d\d:\d\d",
    "two parts, from 5": r"^(0?[5-9]|[1-5]\d):\d\d(\.\d+)?$",
    "two parts, from 25": r"^(2[5-9]|[3-5]\d):\d\d(\.\d+)?$",
}


@dataclass
class Survey:
    """Counts of cells. Those that only need to be told from zero may be counted short.

    filled       not blank
    "." and ","  numbers, under each decimal mark
    number       numbers under either
    two_way      numbers whose value depends on the mark, such as 1.234
    doubtful     numbers that may be labels, such as 4G or 3+
    worded       those of them with a word that is no known unit
    fraction     numbers that are not whole
    code         digits that a float would change, such as 007
    exponent     numbers that may be codes, such as 10E1
    grouped      numbers with more than digits and a point, such as 1,000
    code_list    one or more small whole numbers, such as 1,2 or 1,2,5
    errors       cells such as #DIV/0!, which count as blank
    dmy, mdy     dates, in each order
    swappable    dates whose day depends on the order, such as 01/02/2024
    clock        times of day and durations; MINUTES likewise, where 59:22 has no hours
    and the other keys of _CLOCK_PARTS: those with two or three parts, by their first number
    day, month   and the other NUMERIC_DATES: numbers that are dates, such as 20240131
    no_date      codes that stand for a blank among those
    hours and minutes, and the other of the NUMERIC_CLOCKS: numbers that are times, such as 930
    no_time      codes that stand for a blank among those
    text         batches that hold text, whatever it spells
    parsed       batches whose spellings were dropped for their values
    padded       batches in which a word has a space before or after it
    wordy        text that is not a short code such as DE or EMEA
    """

    counts: Counter[str] = field(default_factory=Counter)
    values: set[str] = field(default_factory=set)
    #: Spellings that are neither numbers nor dates.
    words: set[str] = field(default_factory=set)
    #: The spellings such as 1,2 that may list codes.
    code_lists: set[str] = field(default_factory=set)
    #: The cells that are lists of numbers, by their length.
    lengths: Counter[int] = field(default_factory=Counter)
    units: set[str] = field(default_factory=set)
    known_units: set[str] = field(default_factory=set)
    #: What the numbers begin with, for each of the PERIODS that they fit.
    beginnings: set[tuple[str, float]] = field(default_factory=set)
    #: The cells at each minute of the day, for each of the NUMERIC_CLOCKS that they fit.
    minutes: dict[str, Counter[int]] = field(default_factory=dict)

    def merge(self, other: "Survey") -> None:
        self.counts.update(other.counts)
        capped = (self.values, other.values), (self.words, other.words), (self.units, other.units)
        for mine, theirs in capped:
            if len(mine) <= FEW:
                mine |= theirs
        if len(self.code_lists) <= FEW**2:
            self.code_lists |= other.code_lists
        self.lengths.update(other.lengths)
        self.known_units |= other.known_units
        self.beginnings |= other.beginnings
        for style, minutes in other.minutes.items():
            self.minutes.setdefault(style, Counter()).update(minutes)


def survey_batch(batch: Batch) -> tuple[int, list[Survey]]:
    return batch.size, [_survey(cells) for cells in batch.cells]


def survey_parsed(batch: Batch) -> tuple[int, list[Survey]]:
    """The survey of a batch that `parse_batch` has been through."""
    size, surveys = survey_batch(batch)
    for cells, survey in zip(batch.cells, surveys, strict=True):
        survey.counts["parsed"] = not is_text(cells)
        if survey.counts["parsed"] and survey.counts["fraction"]:
            survey.counts[","] = 0
    return size, surveys


def _survey(cells: pa.Array) -> Survey:
    lengths = vector_lengths(cells)
    if len(lengths) == 1 and min(lengths) > 1:
        return Survey(Counter(filled=lengths.total()), lengths=lengths)
    survey = _survey_values(spelled(cells))
    survey.lengths, survey.counts["text"] = lengths, is_text(cells)
    return survey


def _survey_values(cells: pa.Array) -> Survey:
    dates = microseconds(cells) if pa.types.is_timestamp(cells.type) else plain_dates(cells)
    if dates is not None:
        filled = int(np.count_nonzero(~np.isnan(dates)))
        return Survey(Counter(filled=filled, dmy=filled, mdy=filled))
    if not is_text(cells):
        survey = _survey_numbers(cells.to_numpy(zero_copy_only=False))
        if pa.types.is_integer(cells.type):
            ends = pc.min_max(cells).as_py().values()
            survey.counts["code"] = any(abs(end or 0) > EXACT for end in ends)
        return survey
    values = plain_numbers(cells)
    if values is not None:
        survey = _survey_numbers(values)
        if is_whole(cells, values):
            survey.counts["code"] = count_codes(cells)
            survey.counts["exponent"] = count_exponents(cells)
            return survey
        if shows_decimal_point(cells):
            survey.counts[","] = 0
            return survey
    may_list_codes = matches(cells.slice(0, 64).cast(pa.string()), f"{CODE_LIST}|^$").all()
    pointed = None if may_list_codes else with_points(cells)
    values = plain_numbers(pointed) if pointed and shows_decimal_point(pointed) else None
    if values is not None:
        survey = _survey_numbers(values)
        survey.counts["."] = 0
        return survey
    return _survey_text(cells)


def _survey_numbers(values: Floats) -> Survey:
    filled = len(values) - int(np.count_nonzero(np.isnan(values)))
    counts = Counter(dict.fromkeys(("filled", "number", ".", ",", "wordy"), filled))
    counts["fraction"] = int(np.count_nonzero(np.floor(values) < values))
    distinct = np.unique(values[:256])
    if len(distinct) <= FEW + 1:
        distinct = pc.unique(pa.array(values)).to_numpy()
    distinct = distinct[~np.isnan(distinct)][: FEW + 1]
    survey = Survey(counts, {f"{value:.15g}" for value in distinct.tolist()})
    _count_periods(survey, values)
    if not counts["fraction"]:
        _count_times(survey, values)
    return survey


def _probe(values: Floats, codes: Sequence[int]) -> Floats | None:
    """A few values, which spare the work on all the others where a column is plainly an amount."""
    known = np.flatnonzero(np.isfinite(values))
    probe = values[known[:: len(known) // 16 + 1]]
    return probe[~np.isin(probe, codes)] if len(known) else None


def _count_times(survey: Survey, values: Floats, weights: Ints | None = None) -> None:
    if (probe := _probe(values, NO_TIME)) is None:
        return
    for style in NUMERIC_CLOCKS:
        if np.isnan(read_times(probe, style)).sum() > 1:
            continue
        if weights is None:
            values, weights = (part.to_numpy() for part in pc.value_counts(values).flatten())
        seconds = read_times(values, style)
        survey.counts[style] = int(weights[~np.isnan(seconds)].sum())
        survey.counts["no_time"] = int(weights[np.isin(values, NO_TIME)].sum())
        survey.minutes[style] = count_minutes(seconds, weights)


def _count_periods(survey: Survey, values: Floats, weights: Ints | None = None) -> None:
    probe = _probe(values, NO_DATE)
    if probe is None or (len(probe) and probe.max() < FIRST_YEAR):
        return
    weights = np.ones(len(values), np.int64) if weights is None else weights
    survey.counts["no_date"] = int(weights[np.isin(values, NO_DATE)].sum())
    for style in NUMERIC_DATES:
        if np.isnan(read_periods(probe, style)).sum() <= len(probe) / 2:
            fits = ~np.isnan(read_periods(values, style))
            survey.counts[style] = int(weights[fits].sum())
            survey.beginnings |= {(style, each) for each in beginnings_of(values[fits], style)}


def _survey_text(cells: pa.Array) -> Survey:
    words, places = spellings(cells)
    weights = np.bincount(places, minlength=len(words) + 1)[:-1]
    lower = pc.utf8_lower(words)
    errors = int(weights[among(lower, ERRORS)].sum())
    filled = (weights > 0) & ~among(lower, NUMERIC_BLANKS)
    words, weights = narrowed(words.filter(filled)), weights[filled]
    found = {"wordy": ~matches(words, "^([A-Z]{2,5}|[A-Za-z]{2})$") | among(words, _ANSWERS)}
    survey = Survey(Counter(errors=errors, padded=_is_padded(cells)), _few(words))
    if not matches(words, f"{NUMBER_LIKE}|{DATE_LIKE}").any():
        survey.words = set(survey.values)
    else:
        (dot, comma), survey.units, survey.known_units, doubtful, worded = read_numbers(words, ".,")
        dates = read_dates(words)
        for name, values in {".": dot, ",": comma, "clock": read_clocks(words), **dates}.items():
            found[name] = ~np.isnan(values)
        found["number"] = found["."] | found[","]
        found["doubtful"] = found["number"] & doubtful
        found["worded"] = found["number"] & worded
        found["two_way"] = found["."] & found[","] & (dot != comma)
        found["fraction"] = (np.floor(dot) < dot) | (np.floor(comma) < comma)
        found["code"] = matches(words, CODE)
        found["exponent"] = matches(words, EXPONENT)
        found["grouped"] = found["number"] & ~matches(words, r"^-?[\d.]+$")
        found["code_list"] = matches(words, CODE_LIST)
        lists = words.filter(found["code_list"])
        survey.code_lists = set(lists.filter(matches(lists, ",")).slice(0, FEW**2).to_pylist())
        if matches(words, r"^\d+:\d\d").any():
            found[MINUTES] = ~np.isnan(read_clocks(words, MINUTES))
            found |= {name: matches(words, pattern) for name, pattern in _CLOCK_PARTS.items()}
        found["swappable"] = found["dmy"] & found["mdy"] & (dates["dmy"] != dates["mdy"])
        known = found["number"] | found["dmy"] | found["mdy"] | found["clock"]
        survey.words = _few(words.filter(~known))
        either = np.where(found["."], dot, comma)
        _count_periods(survey, either, weights)
        _count_times(survey, either, weights)
        numbers = np.unique(dot[found["."]])[: FEW + 1]
        survey.values = _few(words.filter(~found["."])) | {f"{n:.15g}" for n in numbers.tolist()}
    survey.counts.update({name: int(weights[where].sum()) for name, where in found.items()})
    survey.counts["filled"] = int(weights.sum())
    return survey


def _is_padded(cells: pa.Array) -> bool:
    text = cells.dictionary if pa.types.is_dictionary(cells.type) else cells
    return bool(pc.starts_with(text, " ").true_count or pc.ends_with(text, " ").true_count)


def _few(words: pa.Array) -> set[str]:
    return set(pc.unique(words.slice(0, 100 * FEW)).slice(0, FEW + 1).to_pylist())

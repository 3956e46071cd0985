"""Decides what each column is, from its name and the sample. This is done once for every format."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor._utils.arrays import Floats, Ints
from auditor.errors import InputError
from auditor.table.conversion import Conversion
from auditor.table.hints import Hint, name_hint
from auditor.table.people import numbers_name_people, words_name_people
from auditor.table.placeholders import LARGEST, date_codes, number_codes
from auditor.table.records import Kind
from auditor.table.sampling import cell_keys
from auditor.table.text import folded, matches, spell_numbers

#: With more levels in the sample, few have the rows to tell anything.
MAX_LEVELS = 2_000
#: A code with up to this many values is a list of choices, whatever its name suggests.
SHORT_LIST = 20
#: Zero-padded codes (months, regions, departments) are levels up to this many values.
PADDED_LEVELS = 100
#: Values that are extreme lie this many times the central 80% range outside it: about nine
#: standard deviations from the middle of a normal column.
OUTLIER_RANGES = 3

REASONS = {
    Kind.KEY: "identifies rows or entities",
    Kind.TEXT: "free text",
    Kind.CONSTANT: "has one value",
}
LEVELLED = (Kind.CATEGORY, Kind.ORDERED, Kind.FLAG)


@dataclass(frozen=True)
class Answer:
    column: str
    separator: str
    text: str


@dataclass(frozen=True)
class Plan:
    """All that is needed to type one column of any batch."""

    name: str
    conversion: Conversion
    kind: Kind
    #: Why the column is left out; None when it is used.
    reason: str | None = None
    #: Levels in their order and commonest spelling; for a constant, its value.
    levels: tuple[str, ...] = ()
    placeholders: tuple[float, ...] = ()
    #: The bounds outside which a number is extreme.
    fences: tuple[float, float] | None = None
    #: Distinct values in the sample.
    distinct: int = 0
    #: Whether the user listed the levels, so that there can be no others.
    listed: bool = False
    #: Whether it names people, so that no output may show its values.
    personal: bool = False
    #: Whether it is a tick box, where a blank means the first level and any value the second.
    tick_box: bool = False
    #: For a flag of one answer among several in a cell: where to look, and for what.
    answer: Answer | None = None

    @property
    def source(self) -> str:
        """The source's column that it is read from."""
        return self.answer.column if self.answer else self.name


def plan_column(
    name: str,
    cells: pa.Array,
    conversion: Conversion,
    rows: int,
    kind: Kind | None,
    order: Sequence[str] | None,
) -> Plan:
    """`cells` is the column's sample, out of `rows`; `kind` and `order` are the user's word."""
    if conversion.form == "vector":
        plan = Plan(name, conversion, Kind.VECTOR, distinct=len(set(cell_keys(cells)) - {0}))
    elif conversion.form == "text":
        plan = _plan_text(name, cells, conversion, kind)
    else:
        plan = _plan_numbers(name, cells.to_numpy(), conversion, rows, kind)
    if order is not None:
        plan = replace(plan, levels=tuple(order), listed=True)
    elif kind is Kind.ORDERED and conversion.form == "text" and not conversion.digits:
        raise InputError(f"The levels of {name!r} are words, so list them from lowest to highest.")
    if kind is Kind.FLAG and plan.distinct > 2:
        raise InputError(f"--kind makes {name!r} a flag, but it has {plan.distinct:,} values.")
    if plan.kind in LEVELLED and plan.distinct > MAX_LEVELS:
        raise InputError(
            f"--kind gives {name!r} at least {plan.distinct:,} levels, and the limit is "
            f"{MAX_LEVELS:,}."
        )
    if plan.distinct < 2:
        return replace(plan, reason=REASONS[Kind.CONSTANT] if plan.distinct else "all blank")
    is_person = plan.personal and plan.kind is Kind.KEY
    return replace(plan, reason="may identify people" if is_person else REASONS.get(plan.kind))


def _plan_numbers(
    name: str, values: Floats, conversion: Conversion, rows: int, kind: Kind | None
) -> Plan:
    distinct, counts = np.unique(values[np.abs(values) <= LARGEST], return_counts=True)
    is_date = conversion.form == "date"
    personal = not is_date and numbers_name_people(name, distinct)
    if kind is None and not is_date:
        kind = Kind.KEY if personal or _is_key(name, distinct, counts, rows / len(values)) else None
    codes: tuple[float, ...] = ()
    # A code in a key or in declared levels is a label like any other.
    if kind in (None, Kind.NUMBER, Kind.DATE):
        codes = date_codes(distinct) if is_date else number_codes(distinct, counts)
    if codes:
        real = ~np.isin(distinct, codes)
        distinct, counts = distinct[real], counts[real]
    if kind is None and len(distinct) < 2:
        kind = Kind.CONSTANT
    kind = kind or (Kind.DATE if is_date else Kind.FLAG if len(distinct) == 2 else Kind.NUMBER)
    named = kind in LEVELLED or kind is Kind.CONSTANT
    levels = tuple(spell_values(distinct, conversion).to_pylist()) if named else ()
    fences = _fences(distinct, counts) if kind is Kind.NUMBER and len(distinct) else None
    return Plan(
        name, conversion, kind, None, levels, codes, fences, len(distinct), personal=personal
    )


def spell_values(values: Floats, conversion: Conversion) -> pa.Array:
    if conversion.form != "date":
        return spell_numbers(values)
    return pa.array(values.astype("datetime64[us]"), from_pandas=True).cast(pa.string())


def _is_key(name: str, distinct: Floats, counts: Ints, rows_per_draw: float) -> bool:
    if len(distinct) < 3 or (distinct != np.floor(distinct)).any():
        return False
    filled, hint = int(counts.sum()), name_hint(name)
    unique = len(distinct) == filled
    if hint is Hint.CERTAIN or (hint is Hint.LIKELY and (unique or len(distinct) > SHORT_LIST)):
        return True
    if distinct[0] < 0:
        return False
    if hint is Hint.POSSIBLE and not name.startswith("Unnamed"):
        same_width = distinct[0] >= 1000 and distinct[-1] < 10 * distinct[0]
        if len(distinct) > SHORT_LIST and (unique or same_width):
            return True
    if name == "Unnamed: 0" and counts.max() <= 3 and distinct[-1] < 20 * filled * rows_per_draw:
        return True  # a saved index, perhaps of filtered or stacked frames
    # Measurements that fill a range without one tie do not happen; row numbers do.
    span = distinct[-1] - distinct[0] + 1
    if filled < 30:
        return unique and filled >= 5 and span == filled and distinct[0] <= 1
    return len(distinct) >= 0.95 * filled and bool(
        span <= (1.5 if unique else 1.05) * filled * rows_per_draw and (unique or rows_per_draw < 2)
    )


def _fences(distinct: Floats, counts: Ints) -> tuple[float, float] | None:
    ranks = np.cumsum(counts)
    low, high = distinct[np.searchsorted(ranks, ranks[-1] * np.array([0.1, 0.9]))].tolist()
    reach = OUTLIER_RANGES * (high - low)
    return (low - reach, high + reach) if reach else None


def _plan_text(name: str, cells: pa.Array, conversion: Conversion, kind: Kind | None) -> Plan:
    found = pc.value_counts(cells.drop_null())
    words, counts = found.field("values"), found.field("counts").to_numpy()
    keys = folded(words)
    distinct = len(pc.unique(keys))
    personal = words_name_people(name, words, counts)
    if kind is None:
        kind = (
            Kind.KEY
            if personal
            else _text_kind(name, words, distinct, int(counts.sum()), conversion)
        )
    levels: dict[str, str] = {}
    if kind in LEVELLED or kind is Kind.CONSTANT:
        for _, word, key in sorted(zip(-counts, words.to_pylist(), keys.to_pylist(), strict=True)):
            # Formats spell truth in their own ways, and systems their accents.
            spelling = key.title() if key in ("true", "false") else word
            levels.setdefault(key, unicodedata.normalize("NFC", spelling))
    # By length first, zero-padded and plain digits alike fall in the order of their numbers.
    ordered = sorted(levels, key=lambda key: (len(key) * conversion.digits, key))
    return Plan(
        name,
        conversion,
        kind,
        levels=tuple(map(levels.__getitem__, ordered)),
        distinct=distinct,
        personal=personal,
    )


def _text_kind(
    name: str, words: pa.Array, distinct: int, filled: int, conversion: Conversion
) -> Kind:
    if distinct < 3:
        return Kind.FLAG if distinct == 2 else Kind.CONSTANT
    hint, many = name_hint(name), distinct > SHORT_LIST
    if hint is Hint.CERTAIN:
        return Kind.KEY
    mostly_unique = distinct > filled / 2 and (distinct > 10 or distinct == filled)
    if conversion.digits:
        is_key = mostly_unique or distinct > PADDED_LEVELS or (many and hint is Hint.LIKELY)
        return Kind.KEY if is_key else Kind.CATEGORY
    spaces = float(np.mean(pc.count_substring(words, " ").to_numpy()))
    if many and hint is Hint.LIKELY and matches(words, r"[\d@]").mean() > 0.5:
        return Kind.KEY
    if mostly_unique or distinct > MAX_LEVELS:
        is_code = distinct == filled or matches(words, r"[\d@]").mean() > 0.5
        return Kind.KEY if is_code and spaces < 0.3 else Kind.TEXT
    # Product names and stock answers repeat often; people's names and remarks do not.
    if many and distinct > filled / 5 and (hint is Hint.NAME or spaces >= 4):
        return Kind.TEXT
    return Kind.CATEGORY

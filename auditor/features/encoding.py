"""Chooses the columns and the rows that count, and encodes them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from auditor._utils.arrays import Floats, Ints, Mask
from auditor._utils.geometry import varying
from auditor._utils.text import listing
from auditor.errors import InputError
from auditor.features.artefacts import Examiner
from auditor.features.blanks import fill_blanks
from auditor.features.copies import without_copies, without_near_copies
from auditor.features.dependence import Ranked
from auditor.features.encoder import Encoder, fit_encoder
from auditor.features.entities import (
    FEWEST_ENTITIES,
    ROWS_AN_ENTITY,
    find_entities,
    firsts,
    key_values,
    thin_series,
)
from auditor.features.redundancy import (
    find_determined,
    find_formulas,
    find_repeats,
    find_shared_zeros,
)
from auditor.features.variables import Selection, Variable, variables_of
from auditor.table import Column, Kind, Table, as_matrix

#: Past this share of blanks, a column would be mostly copies of its few known values.
BLANKEST_COLUMN = 2 / 3
#: A row with fewer values than this share, or than three, gets a segment but gives no evidence.
FEWEST_KNOWN = 0.2


@dataclass(frozen=True)
class Features:
    #: One row for each row of the table's sample, with NaN for blanks.
    matrix: Floats
    encoder: Encoder
    #: The rows that count as evidence, one for each entity, in an order that is as good as random.
    independent: Ints
    #: How rows that depend on each other were recognised; None where every row stands alone.
    entity: str | None
    #: Columns that were left out because others determine them, with the reason.
    derived: Mapping[str, str]
    #: Columns that were left out because they say too little, with the reason.
    uninformative: Mapping[str, str]

    def filled(self, most: int) -> Floats:
        """The first independent rows, with their blanks filled alike on every call."""
        rows = self.matrix[self.independent[:most]]
        return fill_blanks(rows, rows, self.encoder.design, np.random.default_rng(0))

    def examiner(self, table: Table) -> Examiner:
        """The independent rows, ready for the questions that are put to a cut."""
        used = Selection(table.sample, list(self.encoder.variables))
        return Examiner.of(
            self.encoder, used.values[self.independent], self.matrix[self.independent]
        )

    def without(self, reasons: Mapping[int, str]) -> "Features":
        """The features with these variables set aside too."""
        variables = self.encoder.variables
        named = {name: why for at, why in reasons.items() for name in variables[at].columns}
        kept = ~np.isin(self.encoder.design.variable, list(reasons))
        if not kept.any():
            return replace(
                self, matrix=np.zeros_like(self.matrix), derived={**self.derived, **named}
            )
        return replace(
            self,
            matrix=np.ascontiguousarray(self.matrix[:, kept]),
            encoder=self.encoder.keeping(kept),
            derived={**self.derived, **named},
        )

    def columns(self, table: Table) -> tuple[Column, ...]:
        """The table's columns, each with the reason why it is not among the features, if any."""
        left_out = {**self.uninformative, **self.derived}
        return tuple(
            replace(column, used=False, reason=left_out[column.name])
            if column.name in left_out
            else column
            for column in table.columns
        )


def encode(table: Table) -> Features:
    sample = table.sample
    used = Selection(sample, variables_of(sample, [c for c in table.columns if c.used]))
    uninformative = used.drop(_constant(used.values), "has one value in the rows drawn")
    uninformative |= used.drop(_mostly_blank(used), "is mostly blank")
    keys = {c.name: key_values(sample[c.name]) for c in table.columns if c.kind is Kind.KEY}
    entity, rows = _independent_rows(table, used, keys)
    uninformative |= used.drop(_constant(used.values[rows]), "has one value for all entities")
    redundant = _redundant(used, rows, keys)
    uninformative |= used.drop(
        _mostly_blank(used) | ~varying(used.values[rows]),
        "is mostly zero, along with another column",
    )
    encoder = fit_encoder(used.variables, used.values[rows])
    features = Features(encoder(sample), encoder, rows, entity, {}, uninformative)
    places = {variable.name: at for at, variable in enumerate(encoder.variables)}
    copies = {places[name]: why for name, why in redundant.items() if name in places}
    artefacts = features.examiner(table).screen(
        {at: [places.get(name, -1) for name in by] for at, (by, _) in copies.items()}
    )
    features = features.without({at: why for at, (_, why) in copies.items()} | artefacts)
    return _settled(features, sample)


def _settled(features: Features, sample: pd.DataFrame) -> Features:
    """The features as they would be had the table never had the columns that were set aside.

    One of those may have been all that told copies apart, and so have moved the scales.
    """
    kept = Selection(sample, list(features.encoder.variables))
    rows = features.independent[without_copies(kept.values[features.independent], kept.is_number)]
    if len(rows) < len(features.independent) and features.matrix.any():
        encoder = fit_encoder(kept.variables, kept.values[rows])
        features = replace(features, matrix=encoder(sample), encoder=encoder)
    rows = rows[_by_content(sample.iloc[rows], kept.variables)]
    rows = rows[without_near_copies(features.matrix[rows], features.encoder.design.numbers)]
    copies = "copies of a row" if len(rows) < len(features.independent) else None
    return replace(features, entity=features.entity or copies, independent=rows)


def _independent_rows(
    table: Table, used: Selection, keys: Mapping[str, Floats]
) -> tuple[str | None, Ints]:
    """One row for each entity, set of copies or stretch of a series, and which it was."""
    names, values, is_number = _with_keys(used, keys)
    is_key = np.arange(len(names)) >= len(used.variables)
    # In an order that the seed has no part in, so that every seed keeps the same rows and columns.
    order = _by_content(table.sample, used.variables)
    values, kept = values[order], used.values[order]
    rows: Ints = np.arange(len(values))
    how, ranked = None, Ranked.of(values, is_number)
    if table.entity is not None:
        how = f"rows with the same {table.entity}"
        rows = firsts(key_values(table.sample[table.entity])[order, None])
    elif found := find_entities(ranked, is_key):
        at, fixed = found
        # Two entities can share a number by accident, but hardly all of their attributes.
        whole = fixed[np.isnan(values[:, fixed]).mean(axis=0) < 0.05]
        naming = [at, *whole] if is_number[at] else [at]
        how = f"rows with the same {listing((names[n] for n in naming), longest=3)}"
        rows = firsts(values[:, naming])
        # A row without its key may be any entity's, unless having none is the usual thing.
        keyless = np.isnan(values[:, at])
        rows = rows if is_key[at] and keyless.mean() > 0.5 else rows[~keyless[rows]]
    originals = rows[without_copies(kept[rows], used.is_number)]
    if len(originals) < len(rows):
        how, rows = how or "copies of a row", originals
    ranked = replace(ranked, values=ranked.values[rows])
    counters = is_key & (ranked.distinct >= 0.9 * len(values))
    clocks = np.flatnonzero(np.r_[used.are(Kind.DATE), counters[is_key]])
    measured = np.flatnonzero(used.are(Kind.NUMBER))
    for clock in clocks.tolist():
        if (spaced := thin_series(ranked, clock, measured)) is not None:
            how, rows = f"rows close in {names[clock]}", rows[spaced]
            break
    rows = rows[_telling_rows(kept[rows])]
    if len(rows) < 2:
        raise InputError(
            f"The table has too few rows to compare once {how or 'blank rows'} count as one."
        )
    return how, order[rows]


def _redundant(
    used: Selection, rows: Ints, keys: Mapping[str, Floats]
) -> dict[str, tuple[list[str], str]]:
    """Maps each variable that says again what others say to those others, and to the reason.

    Zeros that several amounts share become blanks in all but one.
    """
    names, values, is_number = _with_keys(used, keys)
    ranked = Ranked.of(values[rows], is_number)
    free = np.r_[~used.declared, np.zeros(len(keys), bool)]
    # What goes with a key of few rows, such as a product's category, is a trait like any other.
    sources = ranked.distinct < max(len(rows) / ROWS_AN_ENTITY, FEWEST_ENTITIES)
    sources[: len(used.variables)] = True
    found = find_determined(ranked, sources, free)
    reasons = {at: ([names[by]], f"determined by {names[by]}") for at, by in found.items()}

    def numbers() -> Ints:
        measured = np.flatnonzero(used.are(Kind.NUMBER) | used.are(Kind.DATE))
        return np.setdiff1d(measured, list(reasons))

    formulas = find_formulas(values[rows], numbers())
    for at, by in find_repeats(values[rows], numbers()).items():
        if free[at]:
            reasons[at] = [names[by]], f"repeats {names[by]}, but for a few factors or amounts"
    for at, terms in formulas.items():
        if free[at] and reasons.keys().isdisjoint(terms.tolist()):
            named = [names[term] for term in terms]
            reasons[at] = named, f"follows from {listing(named, longest=3)}"
    used.take_zero_for_blank(find_shared_zeros(values[rows], numbers(), ranked.distinct))
    return {names[at]: reason for at, reason in reasons.items()}


def _by_content(sample: pd.DataFrame, variables: Iterable[Variable]) -> Ints:
    """An order of the rows that is as good as random, and depends only on these variables."""
    columns = {
        name: as_matrix(sample[name])[:, 0] if variable.kind is Kind.VECTOR else sample[name].array
        for variable in variables
        for name in variable.columns
    }
    hashes = pd.util.hash_pandas_object(pd.DataFrame(columns), index=False)
    # Copies of a row are told apart by their count, or they would all come together.
    return np.argsort(
        pd.util.hash_array(
            hashes.to_numpy() + hashes.groupby(hashes).cumcount().to_numpy(np.uint64)
        )
    )


def _with_keys(used: Selection, keys: Mapping[str, Floats]) -> tuple[list[str], Floats, Mask]:
    values = np.column_stack([used.values, *keys.values()])
    return [*used.names, *keys], values, np.r_[used.is_number, np.zeros(len(keys), bool)]


def _mostly_blank(used: Selection) -> Mask:
    blanks = np.isnan(used.values).mean(axis=0)
    mostly: Mask = (blanks > max(BLANKEST_COLUMN, blanks.min())) & ~used.declared
    return mostly


def _telling_rows(values: Floats) -> Mask:
    """The rows that have enough values of their own to count as evidence."""
    known, width = (~np.isnan(values)).sum(axis=1), values.shape[1]
    least = max(FEWEST_KNOWN * width, min(3, width / 2))
    telling: Mask = known >= min(least, float(np.median(known)))
    return telling


def _constant(values: Floats) -> Mask:
    varies = varying(values)
    if not varies.any():
        raise InputError("The rows are all but alike: no usable column varies among those drawn.")
    return ~varies

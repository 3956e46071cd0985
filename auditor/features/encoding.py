"""Chooses the columns and the rows that count, and encodes them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from auditor._utils.arrays import Floats, Ints, Mask
from auditor._utils.geometry import varying
from auditor.errors import InputError
from auditor.features.artefacts import Evidence, judge_cut, screen, thresholded
from auditor.features.blanks import fill_blanks
from auditor.features.copies import without_copies, without_near_copies
from auditor.features.dependence import Ranked
from auditor.features.encoder import Encoder, fit_encoder
from auditor.features.entities import FEWEST_ENTITIES, ROWS_AN_ENTITY, key_values
from auditor.features.independence import (
    COPIES,
    Independent,
    by_content,
    independent_rows,
    shuffled,
)
from auditor.features.multiples import is_multiple
from auditor.features.redundancy import (
    find_determined,
    find_repeats,
    find_shared_zeros,
)
from auditor.features.variables import Selection, variables_of
from auditor.table import Column, Kind, Table

#: Past this share of blanks, a column would be mostly copies of its few known values.
BLANKEST_COLUMN = 2 / 3
#: So few independent rows may hide a rule, which the other rows obey just as well.
FEW_ROWS = 200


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

    def without_artefact(
        self, table: Table, sides: Callable[[Floats], Mask], depth: float
    ) -> "Features | None":
        """None unless an artefact made this cut. `sides` takes rows without blanks."""
        evidence = Evidence.of(table, self.encoder, self.matrix, self.independent)
        if artefact := judge_cut(evidence, sides(self.filled(len(evidence.values))), depth):
            return _settled(self.without(artefact), table.sample, self.independent, self.entity)
        return None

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
    """Rows are judged by the columns and columns by the rows, so the rows are chosen twice."""
    sample = table.sample
    used = Selection.of(sample, variables_of(sample, [c for c in table.columns if c.used]))
    used = used.without(_constant(used.values), "has one value in the rows drawn")
    used = used.without(_mostly_blank(used), "is mostly blank")
    keys = {c.name: key_values(sample[c.name]) for c in table.columns if c.kind is Kind.KEY}
    chosen = independent_rows(table, used, keys, np.ones(len(used.variables), bool))
    features, artefacts = _encoded(table, used, keys, chosen)
    heard = ~np.isin(used.names, list(artefacts))
    if artefacts and heard.any():
        first, chosen = chosen, independent_rows(table, used, keys, heard)
        if chosen.entity != first.entity:
            features, _ = _encoded(table, used, keys, chosen)
    return _settled(features, sample, chosen.rows, chosen.how)


def _encoded(
    table: Table, used: Selection, keys: Mapping[str, Floats], chosen: Independent
) -> tuple[Features, set[str]]:
    """Also names the variables that were set aside as saying nothing of the rows themselves."""
    rows = chosen.rows
    used = used.without(_constant(used.values[rows]), "has one value for all entities")
    redundant, shared_zeros = _redundant(used, rows, keys)
    used = used.with_zero_for_blank(shared_zeros)
    used = used.without(
        _mostly_blank(used) | ~varying(used.values[rows]),
        "is mostly zero, along with another column",
    )
    encoder = fit_encoder(used.variables, used.values[rows])
    features = Features(encoder(table.sample), encoder, rows, chosen.how, {}, used.dropped)
    places = {variable.name: at for at, variable in enumerate(encoder.variables)}
    copies = {places[name]: why for name, why in redundant.items() if name in places}
    sources = {at: [places.get(name, -1) for name in by] for at, (by, _) in copies.items()}
    artefacts = screen(Evidence.of(table, encoder, features.matrix, rows), sources)
    if len(rows) < min(FEW_ROWS, len(table.sample) / 2):
        every = Evidence.of(table, encoder, features.matrix, shuffled(table.sample, used))
        artefacts |= thresholded(every, sources, artefacts)
    looked_up = {at for at, (by, _) in copies.items() if by[0] in keys}
    return (
        features.without({at: why for at, (_, why) in copies.items()} | artefacts),
        {encoder.variables[at].name for at in {*artefacts, *looked_up}},
    )


def _settled(features: Features, sample: pd.DataFrame, chosen: Ints, how: str | None) -> Features:
    """The features as they would be had the table never had the columns that were set aside."""
    kept = Selection.of(sample, list(features.encoder.variables))
    rows = chosen[without_copies(kept.values[chosen], kept.is_number)]
    refit = set(rows) != set(features.independent) and features.matrix.any()
    if refit and varying(kept.values[rows]).all():
        encoder = fit_encoder(kept.variables, kept.values[rows])
        features = replace(features, matrix=encoder(sample), encoder=encoder)
    rows = rows[by_content(sample.iloc[rows], kept)]
    rows = rows[without_near_copies(features.matrix[rows], features.encoder.design.numbers)]
    copies = COPIES if len(rows) < len(chosen) else None
    return replace(features, entity=how or copies, independent=rows)


def _redundant(
    used: Selection, rows: Ints, keys: Mapping[str, Floats]
) -> tuple[dict[str, tuple[list[str], str]], Ints]:
    """Maps each variable that says again what others say to those others, and to the reason.

    Also gives the amounts whose zeros only say what another's do.
    """
    names, values, is_number = used.beside(keys)
    ranked = Ranked.of(values[rows], is_number)
    free = np.r_[~used.declared, np.zeros(len(keys), bool)]
    # What goes with a key of few rows, such as a product's category, is a trait like any other.
    sources = ranked.distinct < max(len(rows) / ROWS_AN_ENTITY, FEWEST_ENTITIES)
    sources[: len(used.variables)] = True
    reasons = {}
    for at, by in find_determined(ranked, sources, free).items():
        if (
            free[by]
            and is_number[[at, by]].all()
            and is_multiple(values[rows, by], values[rows, at])
        ):
            reasons[by] = [names[at]], f"follows from {names[at]}"
        else:
            reasons[at] = [names[by]], f"determined by {names[by]}"

    def numbers() -> Ints:
        measured = np.flatnonzero(used.are(Kind.NUMBER) | used.are(Kind.DATE))
        return np.setdiff1d(measured, list(reasons))

    for at, by in find_repeats(values[rows], numbers()).items():
        if free[at]:
            reasons[at] = [names[by]], f"repeats {names[by]}, but for a few factors or amounts"
    shared_zeros = find_shared_zeros(values[rows], numbers(), ranked.distinct)
    return {names[at]: reason for at, reason in reasons.items()}, shared_zeros


def _mostly_blank(used: Selection) -> Mask:
    blanks = np.isnan(used.values).mean(axis=0)
    mostly: Mask = (blanks > max(BLANKEST_COLUMN, blanks.min())) & ~used.declared
    return mostly


def _constant(values: Floats) -> Mask:
    varies = varying(values)
    if not varies.any():
        raise InputError("The rows are all but alike: no usable column varies among those drawn.")
    return ~varies

"""Turns a table's sample into a matrix in which distance means something."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from auditor.arrays import Floats, Ints, Mask
from auditor.encoding.copies import without_near_copies
from auditor.encoding.derived import find_derived
from auditor.encoding.encoder import Encoder, fit_encoder
from auditor.encoding.entities import find_entities
from auditor.encoding.variables import Variable, variables_of
from auditor.encoding.zeros import amounts_of_events
from auditor.errors import InputError
from auditor.table.records import Kind, Table

#: Past this share of blanks, a column would be mostly copies of its few known values.
BLANKEST_COLUMN = 2 / 3
#: Likewise for a row this blank or with so few values. It gets a segment but gives no evidence.
BLANKEST_ROW = 0.8
FEWEST_KNOWN = 3


@dataclass(frozen=True)
class Encoded:
    #: One row for each row of the sample, with NaN for blanks.
    matrix: Floats
    encoder: Encoder
    #: The rows that count as evidence, one for each entity, in the sample's random order.
    independent: Ints
    #: How rows of one entity were recognised; None where every row stands alone.
    entity: str | None
    #: Columns that were left out because others determine them, with the reason.
    derived: Mapping[str, str]
    #: Columns that were left out because they say too little, with the reason.
    uninformative: Mapping[str, str]
    #: Columns that repeat with an entity and may only have been looked up.
    attributes: tuple[str, ...]

    @property
    def left_out(self) -> dict[str, str]:
        return {**self.uninformative, **self.derived}


def encodings(table: Table, entity: str | None = None) -> list[Encoded]:
    """The table as one row for each entity and, where those may be lookups, row by row as well."""
    first = encode(table, entity)
    return [first, encode(table, entity, first.attributes)] if first.attributes else [first]


def encode(table: Table, entity: str | None = None, looked_up: Collection[str] = ()) -> Encoded:
    sample = table.sample
    kinds = {c.name: c.kind for c in table.columns if c.used and c.name not in looked_up}
    variables = variables_of(sample, kinds)
    values = np.array([variable.read(sample) for variable in variables]).T
    uninformative = dict.fromkeys(
        looked_up, "is looked up: it repeats on rows that are otherwise unalike"
    )

    def keep(kept: Mask, reason: str) -> tuple[list[Variable], Floats]:
        for at in np.flatnonzero(~kept):
            uninformative.update(dict.fromkeys(variables[at].columns, reason))
        return [variables[at] for at in np.flatnonzero(kept)], values[:, kept]

    variables, values = keep(_varies(values), "has one value in the rows drawn")
    blanks = np.isnan(values).mean(axis=0)
    variables, values = keep(blanks <= max(BLANKEST_COLUMN, blanks.min()), "is mostly blank")
    keys = [column.name for column in table.columns if column.kind is Kind.KEY]
    entities = find_entities(sample, variables, values, keys, entity)
    entity, rows = entities.how, entities.rows[_telling(values[entities.rows])]
    if len(rows) < 2:
        raise InputError(
            f"The table has too few rows to compare once {entity or 'blank rows'} count as one."
        )
    amounts = amounts_of_events(values[rows], np.array([v.kind is Kind.NUMBER for v in variables]))
    for at in np.flatnonzero(amounts):
        variables[at] = replace(variables[at], zero_is_blank=True)
        values[:, at] = variables[at].read(sample)
    seldom = amounts & (np.isnan(values[rows]).mean(axis=0) > BLANKEST_COLUMN)
    variables, values = keep(~seldom, "is zero in most rows, along with a count")
    variables, values = keep(_varies(values[rows]), "has one value for all entities")

    derived = find_derived(values[rows], np.array([variable.is_number for variable in variables]))
    reasons = {
        name: "determined by " + " and ".join(variables[source].name for source in sources)
        for at, sources in derived.items()
        for name in variables[at].columns
    }
    kept = [at for at in range(len(variables)) if at not in derived]
    encoder = fit_encoder([variables[at] for at in kept], values[rows][:, kept])
    matrix = encoder(sample)
    apart = rows[without_near_copies(matrix[rows], encoder.layout.numbers)]
    if len(apart) < len(rows):
        entity = entity or "near copies of a row"
    return Encoded(matrix, encoder, apart, entity, reasons, uninformative, entities.attributes)


def _telling(values: Floats) -> Mask:
    """The rows that have enough values of their own to count as evidence."""
    known, width = (~np.isnan(values)).sum(axis=1), values.shape[1]
    least = max((1 - BLANKEST_ROW) * width, min(FEWEST_KNOWN, width / 2))
    telling: Mask = known >= min(least, float(np.median(known)))
    return telling


def _varies(values: Floats) -> Mask:
    varies: Mask = np.fmin.reduce(values) < np.fmax.reduce(values)
    if not varies.any():
        raise InputError("The rows are all but alike: no usable column varies among those drawn.")
    return varies

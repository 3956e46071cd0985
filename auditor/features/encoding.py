"""Turns a table's sample into a matrix in which distance means something."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from auditor._utils.arrays import Floats, Ints, Mask
from auditor._utils.geometry import varying
from auditor.errors import InputError
from auditor.features.copies import without_near_copies
from auditor.features.derived import find_derived, stepped_results
from auditor.features.derived.calendar import find_calendar_parts
from auditor.features.encoder import Encoder, fit_encoder
from auditor.features.entities import find_entities
from auditor.features.variables import Selection, variables_of
from auditor.features.zeros import find_empty_zeros
from auditor.table import Column, Kind, Table

#: Past this share of blanks, a column would be mostly copies of its few known values.
BLANKEST_COLUMN = 2 / 3
#: Likewise for a row this blank or with so few values. It gets a segment but gives no evidence.
BLANKEST_ROW = 0.8
FEWEST_KNOWN = 3


@dataclass(frozen=True)
class Encoded:
    #: One row for each row of the sample, with NaN for blanks.
    matrix: Floats
    #: The same rows of the numbers alone, as they were written.
    numbers: Floats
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

    def columns(self, table: Table) -> tuple[Column, ...]:
        """The table's columns, each with the reason why it is not among the features, if any."""
        return tuple(
            replace(column, used=False, reason=self.left_out[column.name])
            if column.name in self.left_out
            else column
            for column in table.columns
        )


def encodings(table: Table) -> list[Encoded]:
    """The table as one row for each entity and, where those may be lookups, row by row as well."""
    first = encode(table)
    return [first, encode(table, first.attributes)] if first.attributes else [first]


def encode(table: Table, looked_up: Collection[str] = ()) -> Encoded:
    sample = table.sample
    kinds = {c.name: c.kind for c in table.columns if c.used and c.name not in looked_up}
    used = Selection(sample, variables_of(sample, kinds))
    uninformative = dict.fromkeys(
        looked_up, "is looked up: it repeats on rows that are otherwise unalike"
    )
    uninformative |= used.drop(_constant(used.values), "has one value in the rows drawn")
    blanks = np.isnan(used.values).mean(axis=0)
    uninformative |= used.drop(blanks > max(BLANKEST_COLUMN, blanks.min()), "is mostly blank")
    parts = find_calendar_parts(used.values, used.is_number, np.flatnonzero(used.are(Kind.DATE)))
    derived = used.drop_each({at: f"determined by {used.names[by]}" for at, by in parts.items()})

    keys = [column.name for column in table.columns if column.kind is Kind.KEY]
    entities = find_entities(sample, used, keys, table.entity)
    entity, rows = entities.how, entities.rows[_telling_rows(used.values[entities.rows])]
    if len(rows) < 2:
        raise InputError(
            f"The table has too few rows to compare once {entity or 'blank rows'} count as one."
        )

    amounts = find_empty_zeros(used.values, used.are(Kind.NUMBER))
    used.take_zero_for_blank(amounts)
    seldom = amounts & (np.isnan(used.values[rows]).mean(axis=0) > BLANKEST_COLUMN)
    uninformative |= used.drop(seldom, "is zero in most rows, along with a count")
    uninformative |= used.drop(_constant(used.values[rows]), "has one value for all entities")
    derived |= used.drop_each(find_derived(used.values[rows], used.is_number, used.names))

    encoder = fit_encoder(used.variables, used.values[rows])
    matrix = encoder(sample)
    apart = rows[without_near_copies(matrix[rows], encoder.design.numbers)]
    if len(apart) < len(rows):
        entity = entity or "near copies of a row"
    numbers, attributes = used.values[:, used.is_number], entities.attributes
    return Encoded(matrix, numbers, encoder, apart, entity, derived, uninformative, attributes)


def telling_columns(rows: Floats, numbers: Floats) -> Mask:
    """The encoded columns that say something of their own about this part of the rows.

    One that does not apply here holds only what other rows lent it. One that is a multiple of a
    count here repeats its steps, though other groups have other multiples.
    """
    telling: Mask = np.isnan(rows).mean(axis=0) <= BLANKEST_COLUMN
    known = np.flatnonzero(telling[: numbers.shape[1]])
    telling[known[stepped_results(numbers[:, known])]] = False
    return telling


def _telling_rows(values: Floats) -> Mask:
    """The rows that have enough values of their own to count as evidence."""
    known, width = (~np.isnan(values)).sum(axis=1), values.shape[1]
    least = max((1 - BLANKEST_ROW) * width, min(FEWEST_KNOWN, width / 2))
    telling: Mask = known >= min(least, float(np.median(known)))
    return telling


def _constant(values: Floats) -> Mask:
    varies = varying(values)
    if not varies.any():
        raise InputError("The rows are all but alike: no usable column varies among those drawn.")
    return ~varies

"""Turns a table's sample into a matrix in which distance means something."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from auditor.arrays import Floats, Ints, Mask
from auditor.encoding.copies import without_near_copies
from auditor.encoding.derived import find_derived
from auditor.encoding.encoder import Encoder, fit_encoder
from auditor.encoding.entities import independent_rows
from auditor.encoding.variables import Variable, variables_of
from auditor.errors import InputError
from auditor.table.records import Kind, Table

#: Past this share of blanks, a column would be mostly copies of its few known values.
BLANKEST_COLUMN = 2 / 3
#: Likewise for a row. It still gets a segment, but gives no evidence.
BLANKEST_ROW = 0.5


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

    @property
    def left_out(self) -> dict[str, str]:
        return {**self.uninformative, **self.derived}


def encode(table: Table, entity: str | None = None) -> Encoded:
    sample = table.sample
    kinds = {column.name: column.kind for column in table.columns if column.used}
    variables = variables_of(sample, kinds)
    values = np.array([variable.read(sample) for variable in variables]).T
    uninformative: dict[str, str] = {}

    def keep(kept: Mask, reason: str) -> tuple[list[Variable], Floats]:
        for at in np.flatnonzero(~kept):
            uninformative.update(dict.fromkeys(variables[at].columns, reason))
        return [variables[at] for at in np.flatnonzero(kept)], values[:, kept]

    variables, values = keep(_varies(values), "has one value in the rows drawn")
    blanks = np.isnan(values).mean(axis=0)
    variables, values = keep(blanks <= max(BLANKEST_COLUMN, blanks.min()), "is mostly blank")
    keys = [column.name for column in table.columns if column.kind is Kind.KEY]
    entity, rows = independent_rows(sample, variables, values, keys, entity)
    row_blanks = np.isnan(values[rows]).mean(axis=1)
    rows = rows[row_blanks <= max(BLANKEST_ROW, float(np.median(row_blanks)))]
    if len(rows) < 2:
        raise InputError(
            f"The table has too few rows to compare once {entity or 'blank rows'} count as one."
        )
    variables, values = keep(_varies(values[rows]), "has one value for all entities")

    derived = find_derived(values[rows], np.array([variable.is_number for variable in variables]))
    reasons = {
        name: "determined by " + " and ".join(variables[source].name for source in sources)
        for at, sources in derived.items()
        for name in variables[at].columns
    }
    kept = [at for at in range(len(variables)) if at not in derived]
    encoder = fit_encoder([variables[at] for at in kept], values[np.ix_(rows, kept)])
    matrix = encoder(sample)
    apart = rows[without_near_copies(matrix[rows], encoder.layout.numbers)]
    if len(apart) < len(rows):
        entity = entity or "near copies of a row"
    return Encoded(matrix, encoder, apart, entity, reasons, uninformative)


def _varies(values: Floats) -> Mask:
    varies: Mask = np.fmin.reduce(values) < np.fmax.reduce(values)
    if not varies.any():
        raise InputError("The rows are all but alike: no usable column varies among those drawn.")
    return varies

"""Turns a table's sample into a matrix in which distance means something."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from auditor.arrays import Floats, Ints
from auditor.encoding.derived import find_derived
from auditor.encoding.encoder import Encoder, fit_encoder
from auditor.encoding.entities import first_of_each, naming_variables, originals
from auditor.encoding.variables import Variable, variables_of
from auditor.errors import InputError
from auditor.table.records import Kind, Table


@dataclass(frozen=True)
class Encoded:
    #: One row for each row of the sample, with NaN for blanks.
    matrix: Floats
    encoder: Encoder
    #: The first row of each entity. The sample's order is random, so this is a random choice.
    independent: Ints
    #: How rows of one entity were recognised; None where every row stands alone.
    entity: str | None
    #: Columns that were left out because others determine them, with the reason.
    derived: Mapping[str, str]


def encode(table: Table, entity: str | None = None) -> Encoded:
    sample = table.sample
    kinds = {column.name: column.kind for column in table.columns if column.used}
    variables, values = _varying(variables_of(sample, kinds), sample)
    keys = [column.name for column in table.columns if column.kind is Kind.KEY]
    entity, rows = _entities(sample, variables, values, keys, entity)

    is_number = np.array([variable.is_number for variable in variables])
    derived = find_derived(values[rows], is_number)
    reasons = {
        name: "determined by " + " and ".join(variables[source].name for source in sources)
        for at, sources in derived.items()
        for name in variables[at].columns
    }
    kept = [at for at in range(len(variables)) if at not in derived]
    encoder = fit_encoder([variables[at] for at in kept], values[:, kept])
    matrix = encoder(sample)

    rows = rows[originals(matrix[rows], encoder.layout.numbers)]
    if len(rows) < len(sample):
        entity = entity or "copies and near copies of a row"
    return Encoded(matrix, encoder, rows, entity, reasons)


def _varying(variables: list[Variable], sample: pd.DataFrame) -> tuple[list[Variable], Floats]:
    """A column that varies in the whole table may still hold one value in the sample."""
    read = [(variable, variable.read(sample)) for variable in variables]
    read = [pair for pair in read if np.fmin.reduce(pair[1]) < np.fmax.reduce(pair[1])]
    if not read:
        raise InputError("the rows are all but alike: no usable column varies in the sample")
    return [variable for variable, _ in read], np.array([column for _, column in read]).T


def _entities(
    sample: pd.DataFrame,
    variables: list[Variable],
    values: Floats,
    keys: list[str],
    named: str | None,
) -> tuple[str | None, Ints]:
    """How entities were recognised, and the first row of each."""
    if named is not None:
        return f"rows with the same {named}", first_of_each(_codes(sample[named])[:, None])
    names = [variable.name for variable in variables] + keys
    values = np.column_stack([values, *(_codes(sample[key]) for key in keys)])
    is_number = np.array([variable.is_number for variable in variables] + [False] * len(keys))
    found = naming_variables(values, is_number, np.arange(len(names)) >= len(variables))
    if not found:
        return None, np.arange(len(sample))
    shared = ", ".join(names[at] for at in found[:3]) + (" and more" if len(found) > 3 else "")
    return f"rows with the same {shared}", first_of_each(values[:, found])


def _codes(column: pd.Series) -> Floats:
    codes = pd.factorize(column)[0]
    return np.where(codes < 0, np.nan, codes)

"""Hands the rows to pandera: a pandas frame as it is, and any other source a batch at a time."""

import copy
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pandera.pandas as pandera

from auditor._utils.names import tidy_name
from auditor.errors import InputError
from auditor.io import Batch, Keys, Rows, Source
from auditor.table.census import Census
from auditor.table.contract.declared import as_declared, as_stored
from auditor.table.contract.failures import (
    Failure,
    matching,
    unique_failure,
    unique_sets,
    validated,
)
from auditor.table.contract.schemas import ROW_CHECKS, Contract, every_check
from auditor.table.kinds import Plan
from auditor.table.records import SHOWN_ROWS, Column, Violation
from auditor.table.sampling import count_repeats, mix

#: Gives a batch as a frame, and the failures that showed while reading it.
Reader = Callable[[Batch], tuple[pd.DataFrame, list[Failure]]]


@dataclass(frozen=True)
class Read:
    """One of the source's columns."""

    place: int
    plan: Plan
    has_blanks: bool


def check_contract(
    contract: Contract, census: Census, plans: Sequence[Plan], columns: Sequence[Column]
) -> tuple[Violation, ...]:
    return violations(check_rows(contract, census, plans, census.stored), census.source, columns)


def check_rows(
    contract: Contract, census: Census, plans: Sequence[Plan], stored: Rows
) -> list[Failure]:
    """Every failure among the rows of `stored`, which are the source's own cells."""
    schema, source = contract.schema, census.source
    if source.frame is not None and not contract.reads_cells:
        return validated(schema, source.frame)[1]
    if schema.index is not None:
        raise InputError("The schema's `index` needs a pandas frame. Make the index a column.")
    reads = columns_read(schema, census, plans)
    if source.typed and not contract.reads_cells:
        read: Reader = partial(stored_frame, reads, source.dtypes)
    else:
        schema, declared = _without_types(schema, [*reads])
        read = partial(_declared_frame, reads, declared)
    failures = in_batches(schema, read, stored, census.total)
    names = [name for name in map(tidy_name, source.names) if name]
    if schema.unique_column_names and len(set(names)) < len(names):
        failures.append(Failure(None, "unique_column_names"))
    return failures


def columns_read(
    schema: pandera.DataFrameSchema, census: Census, plans: Sequence[Plan]
) -> dict[Any, Read]:
    """The columns to check, each under the name that the schema has for it."""
    source, keys = census.source, {tidy_name(key): key for key in schema.columns}
    places = {name: place for place, name in enumerate(source.columns)}
    return {
        keys.get(plan.name, plan.name): Read(
            places[plan.name], plan, plan.name in census.with_nulls
        )
        for plan in plans
        # To pandera, an index is no column.
        if not plan.answer and (source.kinds.get(plan.name) != "key" or plan.name in keys)
    }


def stored_frame(
    reads: Mapping[Any, Read], dtypes: Mapping[str, str], batch: Batch
) -> tuple[pd.DataFrame, list[Failure]]:
    columns = {
        key: as_stored(batch.cells[read.place], dtypes.get(read.plan.name), read.has_blanks)
        for key, read in reads.items()
    }
    return pd.DataFrame(columns), []


def _without_types(
    schema: pandera.DataFrameSchema, names: Sequence[Any]
) -> tuple[pandera.DataFrameSchema, dict[Any, list[Any]]]:
    """A copy that leaves the types to our reading of the cells, and what it says of each name."""
    schema = copy.deepcopy(schema)
    if schema.dtype is not None and not schema.columns:
        schema.columns = {name: pandera.Column(name=name) for name in names}
    declared: dict[Any, list[Any]] = defaultdict(list)
    for key, column in schema.columns.items():
        typed = copy.copy(column)
        typed.dtype, column.dtype, column.coerce = schema.dtype or column.dtype, None, False
        for name in matching(key, column, names):
            declared[name].append(typed)
    # A check on the whole frame may look at any column, and else only the declared ones matter.
    declared |= {
        name: [pandera.Column()]
        for name in names
        if schema.checks or schema.unique
        if name not in declared
    }
    schema.dtype, schema.coerce = None, False
    return schema, dict(declared)


def _declared_frame(
    reads: Mapping[Any, Read], declared: Mapping[Any, Sequence[Any]], batch: Batch
) -> tuple[pd.DataFrame, list[Failure]]:
    columns: dict[Any, Any] = dict.fromkeys(reads, np.zeros(batch.size, bool))
    failures = []
    for key in filter(declared.__contains__, reads):
        for column in declared[key]:
            columns[key], unfit = as_declared(
                batch.cells[reads[key].place], reads[key].plan, column
            )
            if column.dtype is not None and unfit.any():
                failures.append(Failure(key, f"dtype({column.dtype})", np.flatnonzero(unfit)))
    return pd.DataFrame(columns), failures


def in_batches(
    schema: pandera.DataFrameSchema, read: Reader, stored: Rows, total: int
) -> list[Failure]:
    parts = list(stored.map(partial(_check_batch, schema, read, total)))
    failures = [failure for part, _ in parts for failure in part]
    # Rows that repeat each other may lie in different batches.
    for names in parts[0][1] if len(parts) > 1 else ():
        count, positions, _ = count_repeats(stored, partial(_row_hashes, schema, read, names))
        failures += [unique_failure(names, positions, count)] if count else []
    return failures


def _check_batch(
    schema: pandera.DataFrameSchema, read: Reader, total: int, batch: Batch
) -> tuple[list[Failure], list[list[Any]]]:
    """The batch's failures, and the sets of columns that must be unique over all batches."""
    is_whole = batch.size == total
    for check in () if is_whole else every_check(schema):
        if check.groupby is not None or not (check.name in ROW_CHECKS or check.element_wise):
            raise InputError(
                f"The check {tidy_name(check.name)!r} may need whole columns or groups, and rows "
                "are checked in batches. Use a built-in check or element_wise=True, or audit a "
                "pandas frame."
            )
    frame, unfit = read(batch)
    frame, failures = validated(schema, frame, with_unique=is_whole)
    for misfit in unfit:
        # A cell that does not fit its type was handed on as a blank, but is none.
        failures = [
            f.without(misfit.rows) if (f.column, f.check) == (misfit.column, "not_nullable") else f
            for f in failures
        ]
    found = [failure.moved(batch.start) for failure in (*unfit, *failures) if failure.count]
    return found, list(unique_sets(schema, frame))


def _row_hashes(
    schema: pandera.DataFrameSchema, read: Reader, names: list[Any], batch: Batch
) -> Keys:
    # Only the steps that change values matter here: defaults and coercion.
    schema = copy.deepcopy(schema)
    for part in (schema, *schema.columns.values()):
        part.checks = []
    frame = validated(schema, read(batch)[0], with_unique=False)[0][names]
    frame = frame.apply(lambda column: column + 0.0 if column.dtype.kind == "f" else column)
    return mix(np.asarray(pd.util.hash_pandas_object(frame, index=False) + 1, np.uint64))


def violations(
    failures: Iterable[Failure], source: Source, columns: Sequence[Column]
) -> tuple[Violation, ...]:
    found, private = [], {column.name for column in columns if not column.described}
    gathered: dict[tuple[str | None, str], list[Failure]] = defaultdict(list)
    for failure in failures:
        column = None if failure.column is None else tidy_name(failure.column)
        gathered[column, failure.check].append(failure)
    for (column, check), parts in gathered.items():
        rows = np.sort(np.concatenate([part.rows for part in parts]))[:SHOWN_ROWS]
        # What fails as a whole fails in every batch, and counts once.
        count = sum(part.count for part in parts if len(part.rows)) or 1
        if column in private and not check.startswith("dtype("):
            check = re.sub(r"\(.*\)", "", check, flags=re.DOTALL)  # `isin([...])` lists values
        numbers = source.set_aside.row_numbers(rows).tolist()
        found.append(Violation(column, check, count, tuple(numbers)))
    return tuple(found)

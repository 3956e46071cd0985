"""Checks a contract in the database, and streams to pandera only what SQL cannot check.

Whether columns are present and have their types, pandera tells from a few cells of each.
"""

import copy
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pandera.pandas as pandera
import pyarrow as pa
from pandera import dtypes

from auditor._utils.names import tidy_name
from auditor.io import Batch, Cells, Expr, Rows, Source, Warehouse, without_nan
from auditor.table.census import Census
from auditor.table.contract.checking import (
    Read,
    check_rows,
    columns_read,
    in_batches,
    stored_frame,
    violations,
)
from auditor.table.contract.declared import as_stored
from auditor.table.contract.failures import (
    Failure,
    label_of,
    matching,
    unique_failure,
    unique_sets,
    validated,
)
from auditor.table.contract.schemas import Contract
from auditor.table.contract.translating import Translated, keeps_values, translate
from auditor.table.kinds import Plan
from auditor.table.records import SHOWN_ROWS, Column, Violation

#: A column that was streamed, or None for all of them, and what SQL could not express.
Streamed = tuple[str | None, str]


def check_in_warehouse(
    contract: Contract,
    census: Census,
    warehouse: Warehouse,
    sample: Cells,
    plans: Sequence[Plan],
    columns: Sequence[Column],
) -> tuple[tuple[Violation, ...], list[Streamed]]:
    schema, source = contract.schema, census.source
    reads = columns_read(schema, census, plans)
    declared = [
        (name, _named(column, name, coerce=column.coerce or schema.coerce))
        for key, column in schema.columns.items()
        for name in matching(key, column, reads)
    ]
    work = _Work(warehouse, census.total, reads, sample)
    if cause := _needs_whole_rows(contract, declared):
        failures = check_rows(contract, census, plans, work.rows(warehouse.columns))
        return violations(failures, source, columns), [(None, cause)]

    first = stored_frame(reads, {}, Batch(0, [cells.slice(0, 1) for cells in sample]))[0]
    failures = validated(_without_values(schema), first)[1]
    for name, column in declared:
        work.add_column(name, column)
    for names in unique_sets(schema, first):
        work.add_unique(names, {name: column for name, column in declared if name in names})
    failures += work.finish()
    return violations(failures, source, columns), work.streamed


def _needs_whole_rows(contract: Contract, declared: Sequence[tuple[Any, Any]]) -> str | None:
    """What keeps the columns from being checked one by one, if anything."""
    schema = contract.schema
    names = [name for name, _ in declared]
    shared = [column for name, column in declared if names.count(name) > 1]
    causes = {
        "a check on the whole frame": schema.checks,
        "a type for the whole frame": schema.dtype is not None,
        "an index": schema.index is not None,
        "add_missing_columns": schema.add_missing_columns and {*schema.columns} - {*names},
        "the types of a schema from auditor init 0.1": contract.reads_cells,
        "two entries that change one column": any(c.coerce or _has_default(c) for c in shared),
    }
    return next((cause for cause, holds in causes.items() if holds), None)


def _has_default(column: pandera.Column) -> bool:
    return pd.isna(column.default) is not True


def _named(column: pandera.Column, name: Any, **changes: Any) -> pandera.Column:
    """A copy for one column, with uniqueness left to whoever sees all rows."""
    column = copy.deepcopy(column)
    for key, value in {"name": name, "regex": False, "unique": False, **changes}.items():
        setattr(column, key, value)
    return column


def _without_values(schema: pandera.DataFrameSchema) -> pandera.DataFrameSchema:
    """A copy that asks only which columns there are, and in which order."""
    schema = copy.deepcopy(schema)
    schema.coerce, schema.unique = False, None
    for column in schema.columns.values():
        column.dtype, column.coerce, column.checks = None, False, []
        column.nullable, column.unique, column.default = True, False, None
    return schema


@dataclass
class _Work:
    """Gathers the checks, so that one scan counts the failures of all that SQL can express."""

    warehouse: Warehouse
    total: int
    reads: Mapping[Any, Read]
    sample: Cells
    streamed: list[Streamed] = field(default_factory=list)
    _failures: list[Failure] = field(default_factory=list)
    #: The columns whose type or default only pandera can apply.
    _changed: set[Any] = field(default_factory=set)
    _declared: list[tuple[pandera.Column, list[Translated | None]]] = field(default_factory=list)

    def add_column(self, name: Any, column: pandera.Column) -> None:
        seen = self._typed(name, column)
        if seen is None:
            self._changed.add(name)
            self._stream({name: column}, "the column's declared type or default")
            return
        stored = self._stored(name)
        if not column.nullable and self.reads[name].has_blanks:
            self._count(name, "not_nullable", stored.isnull())
        self._declared.append((column, [translate(c, stored, seen) for c in column.checks]))

    def add_unique(self, names: list[Any], declared: Mapping[Any, pandera.Column]) -> None:
        if self._changed.isdisjoint(names):
            count, rows = self.warehouse.repeats([*map(self._stored, names)], SHOWN_ROWS)
            self._failures += [unique_failure(names, rows, count)] if count else []
            return
        bare = {name: declared.get(name) or pandera.Column() for name in names}
        bare = {name: _named(c, name, checks=[], nullable=True) for name, c in bare.items()}
        self._stream(bare, "the column's declared type or default", unique=names)

    def finish(self) -> list[Failure]:
        conditions = {
            (entry, place, what): condition
            for entry, (_, translations) in enumerate(self._declared)
            for place, translated in enumerate(translations)
            for what, condition in (translated._asdict() if translated else {}).items()
            if condition is not None
        }
        counts = self.warehouse.count(conditions)
        for entry, (column, translations) in enumerate(self._declared):
            rest = []
            for place, (check, sql) in enumerate(zip(column.checks, translations, strict=True)):
                if sql is None or counts.get((entry, place, "doubtful")):
                    rest.append(check)
                elif count := counts[entry, place, "fails"]:
                    self._count(column.name, label_of(check), sql.fails, count)
            if rest:
                # Without their arguments, which may list private values.
                names = ", ".join(dict.fromkeys(tidy_name(check.name) for check in rest))
                left = _named(column, column.name, checks=rest, nullable=True)
                self._stream({column.name: left}, f"the check {names} here")
        return self._failures

    def rows(self, values: Sequence[Expr]) -> Rows:
        query = self.warehouse.select(values)
        return Rows.of(Source("stream", query.columns, partial(self.warehouse.stream, query)))

    def _stored(self, name: Any) -> Expr:
        return without_nan(self.warehouse.columns[self.reads[name].place])

    def _count(self, name: Any, check: str, fails: Expr, count: int | None = None) -> None:
        if count := count or self.warehouse.count({check: fails})[check]:
            self._add([Failure(name, check, self.warehouse.positions(fails, SHOWN_ROWS), count)])

    def _add(self, failures: Sequence[Failure]) -> None:
        """As in pandera's own report, a check that two entries share counts once."""
        known = {(failure.column, failure.check) for failure in self._failures}
        self._failures += [each for each in failures if (each.column, each.check) not in known]

    def _typed(self, name: Any, column: pandera.Column) -> "pd.Series[Any] | None":
        """A few cells as pandera sees them, or None if their type does not speak for all cells."""
        read, kind, dtype = self.reads[name], self._stored(name).type(), column.dtype
        is_coerced = column.coerce and dtype is not None
        if (
            (is_coerced and not keeps_values(kind, dtype))
            or (dtype is not None and (kind.is_nested() or isinstance(dtype, dtypes.Decimal)))
            or (read.has_blanks and _has_default(column))
        ):
            return None
        cells = pa.concat_arrays([*self._witnesses(name, has_type=dtype is not None)])
        frame = pd.DataFrame({name: as_stored(cells, None, read.has_blanks)})
        typed = pandera.DataFrameSchema({name: _named(column, name, checks=[], nullable=True)})
        frame, failures = validated(typed, frame)
        # pandera blames the cells that it could not coerce, which only in some types are known.
        if failures and not keeps_values(kind, dtype):
            return None
        blank, stored = np.asarray(cells.is_null()), self._stored(name)
        for failure in failures:
            blamed = np.isin(np.arange(len(cells)), failure.rows)
            if not blamed.any():
                self._add([failure])
            elif (blamed == blank).all():
                self._count(name, failure.check, stored.isnull())
            elif (blamed != blank).all():
                self._count(name, failure.check, stored.notnull())
            else:
                return None
        return pd.Series(frame[name])

    def _witnesses(self, name: Any, *, has_type: bool) -> Iterator[pa.Array]:
        """A value, a blank if the column has any, and the dates that a type may not reach."""
        read, stored = self.reads[name], self._stored(name)
        cells, table = self.sample[read.place], self.warehouse.table
        known = cells.drop_null().slice(0, 1)
        if not len(known):
            [known] = self.warehouse.fetch(self.warehouse.select([stored]).drop_null().limit(1))
        yield known
        yield pa.nulls(int(read.has_blanks), cells.type)
        if has_type and stored.type().is_temporal():
            yield from self.warehouse.fetch(table.aggregate(low=stored.min(), high=stored.max()))

    def _stream(
        self, declared: dict[Any, pandera.Column], cause: str, unique: list[Any] | None = None
    ) -> None:
        reads = {name: replace(self.reads[name], place=at) for at, name in enumerate(declared)}
        rows = self.rows([self.warehouse.columns[self.reads[name].place] for name in declared])
        schema = pandera.DataFrameSchema(declared, unique=unique)
        self._add(in_batches(schema, partial(stored_frame, reads, {}), rows, self.total))
        self.streamed += [(read.plan.name, cause) for read in reads.values()]

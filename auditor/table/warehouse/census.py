"""A census that the database takes. Only its sample is at hand."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import pyarrow.compute as pc

from auditor.io import Cells, Expr, Rows, Source, WarehouseSource, any_of, sliced, without_nan
from auditor.table.census import Census, Chooser, contracts
from auditor.table.conversion import convert_batch
from auditor.table.kinds import MAX_LEVELS, Plan
from auditor.table.quality import Counts, count_batch
from auditor.table.records import Column, Finding, Kind, Violation
from auditor.table.sampling import SAMPLE_ROWS
from auditor.table.survey import Survey, survey_batch
from auditor.table.warehouse.cells import (
    Reading,
    is_error,
    is_no_plain_number,
    read_in_sql,
    read_text,
    with_one_spelling,
)
from auditor.table.warehouse.values import Values

STREAMED = "streamed"


@contextmanager
def census_of(source: Source, ignored: Collection[str], seed: int) -> Iterator[Census]:
    """The census that moves the fewest rows. A warehouse holds still while it is in use."""
    if not isinstance(source, WarehouseSource):
        yield Census(source)
        return
    warehouse = source.warehouse
    with warehouse.unchanging():
        total = warehouse.count({"rows": None})["rows"]
        if total <= SAMPLE_ROWS:
            yield Census(_held(source, warehouse.fetch(warehouse.table)))
        elif not warehouse.can_draw():
            yield _copied(source, total, "This database lacks a function that sampling needs")
        elif drawn := warehouse.draw(SAMPLE_ROWS, seed):
            yield SqlCensus(source, total, *drawn, ignored)
        else:
            yield _copied(source, total, "The query gives other rows each time that it runs")


def _held(source: Source, cells: Cells) -> Source:
    # Whoever holds these rows has no more need of the connection.
    return Source(source.name, source.names, partial(sliced, cells))


def _copied(source: Source, total: int, cause: str) -> Census:
    finding = Finding(STREAMED, None, total, f"{cause}, so every row was copied to this machine.")
    return Census(Source(source.name, source.names, source.read), [finding])


class SqlCensus(Census):
    def __init__(
        self,
        source: WarehouseSource,
        total: int,
        sample: Cells,
        digest: int,
        ignored: Collection[str],
    ) -> None:
        super().__init__(source)
        self.at_hand, self.total, self.digest = Rows.of(_held(source, sample)), total, (digest,)
        self._warehouse, self._ignored = source.warehouse, ignored
        self._sample = dict(zip(source.columns, sample, strict=True))
        self._columns = dict(zip(source.columns, source.warehouse.columns, strict=True))
        #: The columns that are read here, by their distinct values.
        self._values: dict[str, Values] = {}
        #: The text columns in which every cell is a plainly written number.
        self._plain: set[str] = set()

    def complete(self, rows: int, surveys: dict[str, Survey], choose: Chooser) -> None:
        """The sample shows how to read a typed column or prose. Other text needs every value."""
        text = [name for name, column in self._columns.items() if column.type().is_string()]
        varied = [n for n in text if pc.count_distinct(self._sample[n]).as_py() > MAX_LEVELS]
        coded = [name for name in varied if _may_hold_values(surveys[name])]
        counts = self._warehouse.count(
            {("null", n): without_nan(column).isnull() for n, column in self._columns.items()}
            | {("error", name): is_error(self._columns[name]) for name in varied}
            | {("other", name): is_no_plain_number(self._columns[name]) for name in coded}
        )
        self.with_nulls = {name for name in self._columns if counts["null", name]}
        self._plain = {name for name in coded if not counts["other", name]}
        for name in varied:
            surveys[name].counts["errors"] = counts["error", name]
        unseen = (n for n in self._columns if not surveys[n].counts["filled"])
        unclear = {*unseen, *text}.difference(varied) | {*coded}.difference(self._plain)
        self._survey(unclear, surveys)
        self._survey({name for name, how in choose(surveys).items() if how.in_digits}, surveys)

    def _survey(self, names: Collection[str], surveys: dict[str, Survey]) -> None:
        for name in surveys:
            if name in names and name not in self._values and name not in self._ignored:
                surveys[name] = Survey()
                for _, [part] in self._values_of(name).rows().map(survey_batch):
                    surveys[name].merge(part)

    def _values_of(self, name: str) -> Values:
        return self._values.setdefault(name, Values(self._warehouse, [self._columns[name]], [name]))

    def count(self, converted: Rows, plans: Sequence[Plan]) -> Counts:
        readings = {plan.name: sql for plan in plans if (sql := self._reading(plan))}
        conditions: dict[tuple[str, str], Expr] = {
            (what, name): value.isnull() if what == "value" else value
            for name, reading in readings.items()
            for what, value in reading._asdict().items()
            if value is not None
        }
        extremes = [value for (what, _), value in conditions.items() if what == "extreme"]
        if extremes:
            conditions["row", ""] = any_of(extremes)
        found = self._warehouse.count(conditions)

        by_column = np.zeros((5, len(plans)), np.int64)
        for place, plan in enumerate(plans):
            if plan.name not in readings:
                by_column[:, [place]] = _counted(self._values_of(plan.source), [plan])[0]
            elif not plan.tick_box:
                null, code, infinite, extreme = (
                    found.get((what, plan.name), 0) for what in Reading._fields
                )
                by_column[:4, place] = null + code + infinite, code, infinite, extreme
        self._report([name for name, values in self._values.items() if values.are_many])

        blanks, placeholders, infinities, outliers, unlisted = by_column
        others = [p for p, n in zip(plans, outliers, strict=True) if n and p.name not in readings]
        rows = found.get(("row", ""), 0) + self._extreme_rows(others, conditions.get(("row", "")))
        duplicates = self._duplicates(plans, readings)
        return Counts(blanks, placeholders, infinities, outliers, unlisted, rows, duplicates)

    def _reading(self, plan: Plan) -> Reading | None:
        """None for a column that is read by its values."""
        name, column = plan.source, self._columns[plan.source]
        if name in self._values or plan.kind in (Kind.CONSTANT, Kind.ORDERED):
            return None
        reading = read_in_sql(column, plan, has_plain_numbers=name in self._plain)
        return reading or (read_text(column, plan.conversion) if name in self._ignored else None)

    def _extreme_rows(self, plans: Sequence[Plan], counted: Expr | None) -> int:
        """The rows with an extreme value in these columns, but for those already counted."""
        if not plans:
            return 0
        names = [plan.source for plan in plans]
        columns = [self._columns[name] for name in names]
        values = Values(self._warehouse, columns, names, None if counted is None else ~counted)
        rows = _counted(values, plans)[1]
        self._report(names if values.are_many else [])
        return rows

    def _duplicates(self, plans: Sequence[Plan], readings: Mapping[str, Reading]) -> int:
        content = []
        for plan in plans:
            if plan.kind is Kind.KEY or plan.answer:
                continue
            value = self._columns[plan.name]
            if plan.name in readings:
                value = readings[plan.name].value
            elif value.type().is_string() and (few := self._values[plan.name].few):
                value = with_one_spelling(value, few[0], plan.conversion)
            content.append(value if plan.name in readings else without_nan(value))
        return self._warehouse.duplicates(content) if content else 0

    def check(
        self, contract: Any, plans: Sequence[Plan], columns: Sequence[Column]
    ) -> tuple[Violation, ...]:
        with self._warehouse.unchanging():
            violations, streamed = contracts().check_in_warehouse(
                contract, self, self._warehouse, [*self._sample.values()], plans, columns
            )
        for name, check in streamed:
            self._report([name], f"express {check}")
        return tuple(violations)

    def _report(self, names: Sequence[str | None], lacking: str = "read these cells") -> None:
        for name in names:
            what = "every column" if name is None else "this column"
            message = f"SQL cannot {lacking}, so {what} was streamed from the database."
            if (finding := Finding(STREAMED, name, self.total, message)) not in self.findings:
                self.findings.append(finding)


def _may_hold_values(survey: Survey) -> bool:
    """Whether most of a text column are numbers, dates or times. Keys such as 007 are none."""
    counts = survey.counts
    numbers = 0 if counts["code"] and not counts["fraction"] else counts["number"]
    fitting = numbers - counts["doubtful"], counts["dmy"], counts["mdy"], counts["clock"]
    return max(fitting) > counts["filled"] / 2


def _counted(values: Values, plans: Sequence[Plan]) -> tuple[Any, int]:
    """What `count_batch` gives for all rows of these columns."""
    conversions = dict(enumerate(plan.conversion for plan in plans))
    rows = values.rows().view(partial(convert_batch, conversions))
    parts = list(rows.map(partial(count_batch, plans)))
    return sum(counts for counts, _ in parts), sum(extreme for _, extreme in parts)

"""The questions that only all rows can answer. Here, the rows are gone through in batches."""

from collections.abc import Callable, Mapping, Sequence
from types import ModuleType
from typing import Any

from auditor._utils.imports import contained
from auditor.io import Rows, Source
from auditor.table import quality
from auditor.table.conversion import Conversion
from auditor.table.kinds import Plan
from auditor.table.records import Column, Finding, Violation
from auditor.table.survey import Survey

#: Decides from the surveys how each column is read.
Chooser = Callable[[Mapping[str, Survey]], Mapping[str, Conversion]]


class Census:
    def __init__(self, source: Source, findings: Sequence[Finding] = ()) -> None:
        self.source, self.stored = source, Rows.of(source)
        #: The rows that are surveyed and drawn from: all of them, or a sample drawn elsewhere.
        self.at_hand = self.stored
        #: A digest of the rows that are not at hand, if there are any.
        self.digest: tuple[int, ...] = ()
        #: What a reader should know of how the rows were reached.
        self.findings = list(findings)
        self.total = 0
        #: The columns with a missing cell, which pandas holds in a wider type.
        self.with_nulls: set[str] = set()

    def complete(self, rows: int, surveys: dict[str, Survey], choose: Chooser) -> None:
        """Takes the surveys of the rows at hand, and makes them those of the table."""
        self.total = rows
        self.with_nulls = {name for name, s in surveys.items() if s.counts["filled"] < rows}

    def count(self, converted: Rows, plans: Sequence[Plan]) -> quality.Counts:
        """`converted` has the rows at hand, with a column for each plan."""
        return quality.count(converted, plans)

    def check(
        self, contract: Any, plans: Sequence[Plan], columns: Sequence[Column]
    ) -> tuple[Violation, ...]:
        found: tuple[Violation, ...] = contracts().check_contract(contract, self, plans, columns)
        return found


def contracts() -> ModuleType:
    # pandera takes a quarter of a second to import, which only a contract should cost.
    with contained():
        from auditor.table import contract
    return contract

"""A rule compares one metric with a threshold."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

OPERATORS: dict[str, Callable[[float, float], bool]] = {
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
}


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"


@dataclass(frozen=True)
class Rule:
    name: str
    metric: str
    operator: str
    threshold: float
    severity: Severity = Severity.ERROR
    #: What the rule asks for, in plain words.
    description: str | None = None
    #: Values in this range are so near the threshold that another sample could cross it.
    borderline: tuple[float, float] | None = None
    only_with_baseline: bool = False

    def __str__(self) -> str:
        return f"{self.metric} {self.operator} {self.threshold:.10g}"

    def holds(self, value: float) -> bool:
        return OPERATORS[self.operator](value, self.threshold)

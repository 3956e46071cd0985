"""What one rule says of one table."""

from dataclasses import dataclass
from enum import StrEnum

from auditor.config import Rule, Severity
from auditor.metrics import Measure, Undefined


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    #: The metric is undefined for this table.
    UNEVALUATED = "unevaluated"
    #: The rule is for audits with a baseline, and this one has none.
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Outcome:
    rule: Rule
    status: Status
    #: Whether the rule counts towards the verdict: an error, or a warning under `fail_on`.
    binding: bool
    value: float | None = None
    #: Why there is no value.
    reason: str | None = None

    @property
    def borderline(self) -> bool:
        band = self.rule.borderline
        return band is not None and self.value is not None and band[0] <= self.value <= band[1]

    @property
    def blocks(self) -> bool:
        return self.binding and self.status in (Status.FAILED, Status.UNEVALUATED)


def evaluate(rule: Rule, measure: Measure, fail_on: Severity, *, has_baseline: bool) -> Outcome:
    binding = rule.severity in (Severity.ERROR, fail_on)
    if rule.only_with_baseline and not has_baseline:
        return Outcome(rule, Status.SKIPPED, binding, reason="no baseline was given")
    if isinstance(measure, Undefined):
        return Outcome(rule, Status.UNEVALUATED, binding, reason=measure.reason)
    return Outcome(rule, Status.PASSED if rule.holds(measure) else Status.FAILED, binding, measure)

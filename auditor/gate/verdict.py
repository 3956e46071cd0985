"""Turns the outcomes of the rules into one verdict, and names its cause."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from auditor.gate.outcomes import Outcome, Status
from auditor.metrics import Measure, Undefined

#: From this mean Jaccard similarity up, a cluster is conventionally called stable.
REPRODUCIBLE_SLICES = 0.75
#: With this share of its columns left out, a table may well have groups that nobody looked at.
NEARLY_ALL = 0.8

#: Rules on these metrics ask whether there are groups. Other rules ask something else, so the
#: groups stand when they fail.
GROUP_EVIDENCE = (
    "graph.modularity",
    "agreement.",
    "separation.p_value",
    "separation.depth",
    "tendency.",
)
#: These count only what is beyond chance, however few the rows are.
DRIFT = (
    "baseline.segments_lost",
    "baseline.share_shift",
    "baseline.columns_moved",
    "baseline.links_broken",
)


class Verdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    INCONCLUSIVE = "inconclusive"


class Cause(StrEnum):
    RULES_PASSED = "rules_passed"
    CONTRACT_VIOLATED = "contract_violated"
    #: No groups, but the rows can be sliced reproducibly, at arbitrary borders.
    ONE_POPULATION = "one_population"
    #: No groups, and not even slices come out the same twice.
    NO_STRUCTURE = "no_structure"
    #: A gap shows only beside groups that are under the smallest segment.
    SMALL_GROUPS = "small_groups"
    #: A rule failed that is not about the existence of groups.
    RULE_FAILED = "rule_failed"
    TOO_FEW_ROWS = "too_few_rows"
    #: No groups in what was read, but that is too little of the table to go by.
    TOO_FEW_COLUMNS = "too_few_columns"
    RULE_UNEVALUATED = "rule_unevaluated"


VERDICTS = {
    Cause.RULES_PASSED: Verdict.PASS,
    Cause.CONTRACT_VIOLATED: Verdict.FAIL,
    Cause.ONE_POPULATION: Verdict.FAIL,
    Cause.NO_STRUCTURE: Verdict.FAIL,
    Cause.SMALL_GROUPS: Verdict.FAIL,
    Cause.RULE_FAILED: Verdict.FAIL,
    Cause.TOO_FEW_ROWS: Verdict.INCONCLUSIVE,
    Cause.TOO_FEW_COLUMNS: Verdict.INCONCLUSIVE,
    Cause.RULE_UNEVALUATED: Verdict.INCONCLUSIVE,
}


@dataclass(frozen=True)
class Decision:
    cause: Cause
    outcomes: tuple[Outcome, ...]

    @property
    def verdict(self) -> Verdict:
        return VERDICTS[self.cause]

    @property
    def borderline(self) -> bool:
        """Whether evidence near a threshold is all that stands between this and another verdict."""
        if self.cause is Cause.RULES_PASSED:
            return any(outcome.binding and outcome.borderline for outcome in self.outcomes)
        blocking = [outcome for outcome in self.outcomes if outcome.blocks]
        near = all(outcome.borderline for outcome in blocking)
        return near and self.cause is not Cause.CONTRACT_VIOLATED


def cause_of(outcomes: Sequence[Outcome], measures: Mapping[str, Measure]) -> Cause:
    blocking = [outcome for outcome in outcomes if outcome.blocks]

    def number(metric: str) -> float:
        measure = measures[metric]
        return 0 if isinstance(measure, Undefined) else measure

    if number("contract.violations"):
        return Cause.CONTRACT_VIOLATED
    if not blocking:
        return Cause.RULES_PASSED
    failed = [outcome.rule.metric for outcome in blocking if outcome.status is Status.FAILED]
    if number("table.entities") < number("separation.rows_needed"):
        # Too few rows to show groups can still show that they are not the baseline's.
        return Cause.RULE_FAILED if set(failed) & set(DRIFT) else Cause.TOO_FEW_ROWS
    if not failed:
        return Cause.RULE_UNEVALUATED
    about_groups = GROUP_EVIDENCE + (("segments.",) if number("segments.count") == 1 else ())
    if not any(metric.startswith(about_groups) for metric in failed):
        return Cause.RULE_FAILED
    if number("table.lone_category") or number("quality.unused_share") >= NEARLY_ALL:
        return Cause.TOO_FEW_COLUMNS
    if number("separation.small_groups"):
        return Cause.SMALL_GROUPS
    reproducible = number("slices.stability") >= REPRODUCIBLE_SLICES
    return Cause.ONE_POPULATION if reproducible else Cause.NO_STRUCTURE

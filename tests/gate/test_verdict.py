import pytest

from auditor._utils.text import beside
from auditor.config.rules import Rule, Severity
from auditor.gate import Gate
from auditor.metrics.measure import Undefined

RULES = [
    Rule("gap", "separation.p_value", "<", 0.05, borderline=(0.01, 0.1)),
    Rule("agreement", "agreement.nmi", ">=", 0.5),
    Rule("blanks", "quality.blank_share", "<=", 0.2),
    Rule("copies", "quality.duplicate_share", "<=", 0.1, Severity.WARNING),
    Rule("kept", "baseline.segments_lost", "==", 0, only_with_baseline=True),
]
UNDEFINED = Undefined("it has no meaning here")
GOOD = {
    "separation.p_value": 1e-6,
    "agreement.nmi": 0.5,
    "quality.blank_share": 0.0,
    "quality.duplicate_share": 0.0,
    "baseline.segments_lost": UNDEFINED,
    "contract.violations": 0,
    "table.entities": 500,
    "separation.rows_needed": 40,
    "segments.count": 2,
    "slices.stability": 0.75,
}
NO_GAP = {"separation.p_value": 0.9}


@pytest.mark.parametrize(
    ("changes", "verdict", "cause"),
    [
        ({}, "pass", "rules_passed"),
        ({"table.entities": 39}, "pass", "rules_passed"),
        ({"quality.duplicate_share": 0.5}, "pass", "rules_passed"),
        ({"quality.duplicate_share": UNDEFINED}, "pass", "rules_passed"),
        ({"separation.p_value": 0.05}, "fail", "one_population"),
        (NO_GAP | {"slices.stability": 0.74}, "fail", "no_structure"),
        (NO_GAP | {"slices.stability": UNDEFINED}, "fail", "no_structure"),
        (NO_GAP | {"table.entities": 40}, "fail", "one_population"),
        (NO_GAP | {"table.entities": 39}, "inconclusive", "too_few_rows"),
        (NO_GAP | {"agreement.nmi": UNDEFINED}, "fail", "one_population"),
        ({"agreement.nmi": UNDEFINED}, "inconclusive", "rule_unevaluated"),
        ({"quality.blank_share": 0.3}, "fail", "rule_failed"),
        ({"contract.violations": 1}, "fail", "contract_violated"),
        (NO_GAP | {"contract.violations": 1, "table.entities": 5}, "fail", "contract_violated"),
    ],
)
def test_verdict_and_cause(changes, verdict, cause):
    decision = decide(RULES, GOOD | changes)
    assert (decision.verdict, decision.cause) == (verdict, cause)


def test_warnings_bind_on_request():
    for share, verdict in [(0.0, "pass"), (0.5, "fail"), (UNDEFINED, "inconclusive")]:
        measures = GOOD | {"quality.duplicate_share": share}
        assert decide(RULES, measures, Severity.WARNING).verdict == verdict


def test_only_a_rule_that_says_so_is_skipped_without_a_baseline():
    assert decide(RULES, GOOD).outcomes[-1].status == "skipped"
    assert decide([Rule("kept", "baseline.segments_lost", "==", 0)], GOOD).verdict == "inconclusive"
    assert decide(RULES, GOOD | {"baseline.segments_lost": 1}, has_baseline=True).verdict == "fail"


@pytest.mark.parametrize(
    ("changes", "borderline"),
    [
        ({}, False),
        ({"separation.p_value": 0.04}, True),
        ({"separation.p_value": 0.06}, True),
        ({"separation.p_value": 0.06, "agreement.nmi": 0.0}, False),
        ({"contract.violations": 1}, False),
    ],
)
def test_a_verdict_is_borderline_only_if_near_misses_decide_it(changes, borderline):
    assert decide(RULES, GOOD | changes).borderline is borderline


def test_only_rules_about_groups_can_reject_them():
    assert not Gate(tuple(RULES), Severity.ERROR).given(GOOD | NO_GAP).accepts_groups
    assert (
        Gate(tuple(RULES), Severity.ERROR).given(GOOD | {"quality.blank_share": 0.9}).accepts_groups
    )


@pytest.mark.parametrize(
    ("value", "shown"),
    [(0.31234, "0.312"), (0.29996, "0.29996"), (0.3, "0.3"), (1234567, "1,234,567")],
)
def test_rounding_never_puts_a_value_on_the_wrong_side_of_its_threshold(value, shown):
    assert beside(value, 0.3) == shown


def decide(rules, measures, fail_on=Severity.ERROR, has_baseline=False):
    return Gate(tuple(rules), fail_on, has_baseline).given(measures).closed().decision


def test_each_rule_is_evaluated_once_and_when_its_metric_arrives():
    early = Gate(tuple(RULES)).given({"separation.p_value": 0.5})
    ((rule, outcome),) = early.outcomes.items()
    assert early.given({"separation.depth": 0.9}).closed().outcomes[rule] is outcome

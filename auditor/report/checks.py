"""The words for one rule and its outcome."""

from typing import TYPE_CHECKING

from auditor._utils.text import beside, number
from auditor.config import Rule
from auditor.gate import GROUP_EVIDENCE, Cause, Outcome, Status
from auditor.metrics import METRICS

if TYPE_CHECKING:
    from auditor.report.record import AuditRecord

CONTRACT = Rule("contract", "contract.violations", "==", 0, description="The rows meet the schema")

GAP_METRICS = ("separation.p_value", "separation.depth")
AGREEMENT_METRICS = ("agreement.nmi", "agreement.fmi")
#: The same metric on one population with the table's columns and correlations.
ON_NOISE = {
    "graph.modularity": "graph.noise_modularity",
    "agreement.nmi": "agreement.noise_nmi",
    "agreement.fmi": "agreement.noise_fmi",
}
#: Below this a p-value's digits tell a reader nothing.
LEAST_P_VALUE = 0.001


def echo(outcome: Outcome, record: "AuditRecord") -> str | None:
    """Where a rule is unmet only for a reason that is given elsewhere, that reason in brief."""
    metric = outcome.rule.metric
    if not is_unmet(outcome) or record.has_groups:
        return None
    if record.decision.cause is Cause.TOO_FEW_ROWS:
        return "too few rows" if metric.startswith((*GROUP_EVIDENCE, "segments.")) else None
    gap = [rule for rule in blocking(record, Status.FAILED) if rule.metric in GAP_METRICS]
    if not gap or outcome.rule == gap[0]:
        return None
    if metric in GAP_METRICS:
        return "no clear gap"
    return "no groups" if metric.startswith(("segments.", *AGREEMENT_METRICS)) else None


def rule_wording(rule: Rule) -> str:
    """What a rule asks for, or else what its metric means."""
    meaning = METRICS[rule.metric].meaning
    return (rule.description or meaning[0].upper() + meaning[1:]).rstrip(".")


def status_word(outcome: Outcome) -> str:
    if outcome.status is Status.FAILED and not outcome.binding:
        return "warning"
    return "not evaluated" if outcome.status is Status.UNEVALUATED else outcome.status.value


def shown_outcomes(record: "AuditRecord") -> tuple[Outcome, ...]:
    """The rules' outcomes, after a violated contract's, so that a fail never looks all green."""
    contract = Outcome(CONTRACT, Status.FAILED, binding=True, value=len(record.violations))
    return (contract,) * bool(record.violations) + record.decision.outcomes


def shown_value(outcome: Outcome) -> str:
    rule, value = outcome.rule, outcome.value
    if rule.metric.endswith("p_value") and value is not None and rule.threshold > 0:
        least = min(LEAST_P_VALUE, rule.threshold)
        if value < least:
            return f"<{number(least)}"
    return beside(value, rule.threshold)


def shown_metric(name: str, value: float) -> str:
    if name.endswith("p_value") and value < LEAST_P_VALUE:
        return f"<{LEAST_P_VALUE}"
    # Cut-offs crowd towards 1.
    return number(value, 6 if name == "graph.cutoff" else 3)


def on_noise(outcome: Outcome, record: "AuditRecord") -> float | None:
    """The rule's metric on one population with the table's columns and correlations."""
    return record.metrics.get(ON_NOISE.get(outcome.rule.metric, ""))


def plain_answer(outcome: Outcome) -> str:
    """Whether what the rule's wording says is so."""
    return {Status.PASSED: "Yes", Status.FAILED: "No"}.get(outcome.status, "Untested")


def plain_remark(outcome: Outcome, record: "AuditRecord") -> str:
    """What belongs beside that answer, for a reader who is shown no figures."""
    noise = on_noise(outcome, record)
    if outcome.reason:
        return outcome.reason
    if outcome.borderline:
        return "a close call"
    if outcome.status is Status.PASSED and noise is not None and outcome.rule.holds(noise):
        return "a table without groups passes this too"
    return "only a warning" if is_unmet(outcome) and not outcome.binding else ""


def requirement(rule: Rule) -> str:
    return str(rule).removeprefix(f"{rule.metric} ")


def remark(outcome: Outcome, record: "AuditRecord") -> str:
    """What belongs beside a rule's value."""
    notes = ["borderline"] if outcome.borderline else []
    notes += filter(None, [echo(outcome, record)])
    if (noise := on_noise(outcome, record)) is not None:
        notes.append(f"one population scores {number(noise)}")
    return "; ".join(notes)


def outcome_sentence(outcome: Outcome) -> str:
    rule = outcome.rule
    if outcome.value is None:
        verb = "was skipped" if outcome.status is Status.SKIPPED else "could not be evaluated"
        return f"Rule {rule.name} ({rule}) {verb}: {outcome.reason}."
    verb = {"warning": "warns"}.get(status_word(outcome), status_word(outcome))
    near = ", and it is borderline" if outcome.borderline else ""
    return (
        f"Rule {rule.name} {verb}{near}: {rule.metric} is {shown_value(outcome)} "
        f'and must be {requirement(rule)} ("{rule_wording(rule)}").'
    )


def is_unmet(outcome: Outcome) -> bool:
    return outcome.status in (Status.FAILED, Status.UNEVALUATED)


def blocking(record: "AuditRecord", status: Status) -> list[Rule]:
    return [o.rule for o in record.decision.outcomes if o.blocks and o.status is status]

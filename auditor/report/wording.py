"""The sentences that explain a verdict. Every output, and every template, takes its words here."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from auditor._utils.text import counted, listing, number, percent
from auditor.config import Rule
from auditor.gate import Cause, Outcome, Status
from auditor.report.advice import next_steps, notices
from auditor.report.baseline_wording import baseline_sentences, main_cause, rests_on_baseline
from auditor.report.checks import (
    AGREEMENT_METRICS,
    GAP_METRICS,
    ON_NOISE,
    blocking,
    echo,
    is_unmet,
    on_noise,
    outcome_sentence,
    plain_answer,
    plain_remark,
    remark,
    requirement,
    rule_wording,
    shown_metric,
    shown_outcomes,
    shown_value,
    status_word,
)
from auditor.report.groups import (
    class_finding,
    class_sentences,
    class_summary,
    direction_sentences,
    direction_words,
    segment_sentences,
    set_table,
    slice_sentences,
)

if TYPE_CHECKING:
    from auditor.report.record import AuditRecord
    from auditor.table import Finding, Violation

#: What the outputs and the templates use of the modules above.
__all__ = [
    "GAP_METRICS",
    "ON_NOISE",
    "baseline_sentences",
    "class_finding",
    "class_summary",
    "direction_words",
    "echo",
    "on_noise",
    "outcome_sentence",
    "plain_answer",
    "plain_remark",
    "remark",
    "requirement",
    "rule_wording",
    "set_table",
    "shown_metric",
    "shown_outcomes",
    "shown_value",
    "status_word",
]

HEADLINES = {
    Cause.RULES_PASSED: "Distinct groups found",
    Cause.CONTRACT_VIOLATED: "The table violates its contract",
    Cause.ONE_POPULATION: "No distinct groups found",
    Cause.NO_STRUCTURE: "No distinct groups found",
    Cause.SMALL_GROUPS: "Only very small groups found",
    Cause.RULE_FAILED: "The table fails a rule",
    Cause.TOO_FEW_ROWS: "Too few rows to tell",
    Cause.TOO_FEW_COLUMNS: "Too few columns to tell",
    Cause.RULE_UNEVALUATED: "A rule could not be evaluated",
}

#: A build log must stay readable, and a pull-request comment has a limit on its size.
MOST_REASONS = 100
MOST_REMARKS = 6


@dataclass(frozen=True)
class Explanation:
    #: A few words that follow the verdict.
    headline: str
    #: Why, in a sentence or two.
    summary: str
    #: Each violation of the contract, and each rule that only just passed, or did not and is
    #: no echo of another reason.
    reasons: tuple[str, ...]
    #: What to do next.
    advice: tuple[str, ...]
    #: Cautions that every output must show.
    notices: tuple[str, ...]


def explain(record: "AuditRecord") -> Explanation:
    cause = record.decision.cause
    unconfirmed = cause is Cause.RULES_PASSED and (
        not record.has_groups or rests_on_baseline(record)
    )
    headline = "The rules are met" if unconfirmed else HEADLINES[cause]
    if cause is Cause.RULES_PASSED and record.drivers.restates:
        headline = "The groups only restate a column"
    notable = [outcome for outcome in record.decision.outcomes if _is_a_reason(outcome, record)]
    return Explanation(
        headline=headline + (" (borderline)" if record.decision.borderline else ""),
        summary=" ".join(
            filter(None, [_restatement(record), _summary(record), main_cause(record)])
        ),
        reasons=(
            *map(violation_sentence, record.violations),
            *(outcome_sentence(o) for o in sorted(notable, key=lambda o: not o.blocks)),
        ),
        advice=tuple(map(str, next_steps(record))),
        notices=tuple(notices(record)),
    )


def _is_a_reason(outcome: Outcome, record: "AuditRecord") -> bool:
    if outcome.rule.metric in AGREEMENT_METRICS and not outcome.binding:
        # A notice says in plain words when this second opinion differs.
        return False
    if record.decision.cause is Cause.TOO_FEW_ROWS and echo(outcome, record):
        return False
    return outcome.borderline or (is_unmet(outcome) and not echo(outcome, record))


def violation_sentence(violation: "Violation") -> str:
    subject = "The table" if violation.column is None else f"Column {violation.column}"
    if not violation.rows:
        # A check with no rows to point at is phrased as what is wrong, such as a missing column.
        return f"{subject} breaks the contract: {violation.check}."
    some = "such as " if violation.count > len(violation.rows) else ""
    rows = listing(violation.rows, longest=len(violation.rows))
    where = f"in {counted(violation.count, 'row')} ({some}{rows})"
    return f"{subject} fails the check {violation.check} {where}."


def finding_sentence(finding: "Finding") -> str:
    return finding.message if finding.column is None else f"{finding.column}: {finding.message}"


def table_sentence(record: "AuditRecord") -> str:
    metrics = record.metrics
    rows, sampled = metrics["table.rows"] or 0, metrics["table.rows_sampled"] or 0
    drawn = f" ({number(sampled)} drawn for the audit)" if sampled < rows else ""
    if record.separation.rows < sampled:
        drawn += f", of which {number(record.separation.rows)} count as evidence"
    used = sum(column.used for column in record.columns)
    return (
        f"{counted(rows, 'row')}{drawn}; {used:,} of {counted(len(record.columns), 'column')} used."
    )


def entity_sentence(record: "AuditRecord") -> str | None:
    """`record.entity` names the rows that depend on each other, such as `copies of a row`."""
    rows = record.entity
    return rows and f"In the test for a gap, {rows} count as one."


def left_out(record: "AuditRecord") -> list[str]:
    """The columns that were not used, gathered by their reason."""
    by_reason: dict[str | None, list[str]] = {}
    for column in record.columns:
        if not column.used:
            by_reason.setdefault(column.reason, []).append(column.name)
    return [f"{listing(names)}: {reason}" for reason, names in by_reason.items()]


def sections(record: "AuditRecord") -> list[tuple[str, Sequence[str]]]:
    """What the text outputs say after the rules, as titled lists of sentences."""
    explanation = explain(record)
    entity = filter(None, [entity_sentence(record)])
    # Constant columns are named among those left out.
    findings = _first([finding_sentence(f) for f in record.findings if f.code != "constant"])
    baseline = record.baseline.name if record.baseline else None
    titled: list[tuple[str, Sequence[str]]] = [
        ("Why", _first(explanation.reasons, MOST_REASONS)),
        ("Groups", segment_sentences(record)),
        ("Slices (not groups: their borders are a choice)", slice_sentences(record)),
        ("Where the rows differ most", direction_sentences(record)),
        ("Known classes", class_sentences(record)),
        (f"Since the baseline ({baseline})", baseline_sentences(record)),
        ("Table", [table_sentence(record), *entity, *findings]),
        ("Left out", _first(left_out(record))),
        ("Next", explanation.advice),
    ]
    return [(title, sentences) for title, sentences in titled if sentences]


def _first(items: Sequence[str], most: int = MOST_REMARKS) -> Sequence[str]:
    more = len(items) - most
    return [*items[:most], f"... and {more:,} more; --json lists all."] if more > 1 else items


def _restatement(record: "AuditRecord") -> str | None:
    """Comes before all else, since groups that a column already names are no finding."""
    column, count = record.drivers.restates, len(record.profiles.segments)
    if column is None:
        return None
    return f"The {count} groups only restate the column {column}, which the table already has."


def _lack(record: "AuditRecord") -> str:
    """No more than the failed rules show: finding no gap does not prove one population."""
    failed = {rule.metric for rule in blocking(record, Status.FAILED)}
    if failed.isdisjoint(GAP_METRICS):
        return "The evidence for groups falls short"
    clear = "clear " * (record.decision.borderline or "separation.p_value" not in failed)
    return f"As far as these columns show, no {clear}gap divides the rows"


def _summary(record: "AuditRecord") -> str:
    count, separation = len(record.profiles.segments), record.separation
    groups = f"The rows form {count} distinct groups"
    match record.decision.cause:
        case Cause.RULES_PASSED if rests_on_baseline(record):
            return "The rows fit the baseline's segments, but do not show the groups on their own."
        case Cause.RULES_PASSED if record.drivers.restates:
            return "The gap between them is real."
        case Cause.RULES_PASSED if record.has_groups:
            return f"{groups}, with thinly populated space between them."
        case Cause.RULES_PASSED:
            return "The table meets these rules, but no gap between groups was confirmed."
        case Cause.CONTRACT_VIOLATED:
            failed = counted(len(record.violations), "check")
            return f"The table is not what its schema describes: {failed} failed."
        case Cause.NO_STRUCTURE if not any(column.used for column in record.columns):
            return "Every column had to be left out, so no gap remains to divide the rows."
        case Cause.ONE_POPULATION:
            return (
                f"{_lack(record)}. They can be sliced reproducibly, but the borders are arbitrary."
            )
        case Cause.NO_STRUCTURE:
            return f"{_lack(record)}. Even slices come out differently from one sample to the next."
        case Cause.SMALL_GROUPS:
            smallest = percent(record.provenance.settings.smallest_segment)
            return (
                f"Distinct groups show, but each holds under {smallest} of the rows, "
                "the least that counts as a segment."
            )
        case Cause.TOO_FEW_COLUMNS:
            used = listing(column.name for column in record.columns if column.used)
            return (
                f"Only {used} could be used, which is too little to tell whether there are groups."
            )
        case Cause.TOO_FEW_ROWS:
            return (
                f"The table has {counted(separation.rows, 'independent row')}, and even a clean "
                f"gap between groups needs {separation.rows_needed:,} to show."
            )
        case Cause.RULE_FAILED:
            opening = f"{groups}, but the table" if record.has_groups else "The table"
            return f"{opening} fails {_named(blocking(record, Status.FAILED))}."
        case Cause.RULE_UNEVALUATED:
            rules = _named(blocking(record, Status.UNEVALUATED))
            return f"No rule failed, but {rules} could not be evaluated, which is not a pass."


def _named(rules: list[Rule]) -> str:
    return f"the rule{'s' if len(rules) > 1 else ''} {listing(rule.name for rule in rules)}"

"""The sentences that explain a verdict. Every output takes its words from here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from auditor._utils.text import beside, counted, listing, number, percent
from auditor.config import Rule
from auditor.gate import GROUP_EVIDENCE, Cause, Outcome, Status
from auditor.metrics import METRICS
from auditor.report.baseline_wording import baseline_sentences, main_cause, rests_on_baseline

if TYPE_CHECKING:
    from auditor.report.record import AuditRecord
    from auditor.table import Finding, Violation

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

NOT_FAULTY = "This does not mean that the data is faulty."
#: The columns that a sentence names as carrying the structure, and the least they must carry.
NAMED_DRIVERS = 3
LEAST_STRENGTH = 0.1
#: A build log must stay readable, and a pull-request comment has a limit on its size.
MOST_REASONS = 100
MOST_REMARKS = 6


@dataclass(frozen=True)
class Explanation:
    #: A few words that follow the verdict.
    headline: str
    #: One sentence that says why.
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
    notable = [
        outcome
        for outcome in record.decision.outcomes
        if outcome.borderline or (_is_unmet(outcome) and not echo(outcome, record))
    ]
    return Explanation(
        headline=headline + (" (borderline)" if record.decision.borderline else ""),
        summary=" ".join(filter(None, [_summary(record), main_cause(record)])),
        reasons=(
            *map(violation_sentence, record.violations),
            *(outcome_sentence(o) for o in sorted(notable, key=lambda o: not o.blocks)),
        ),
        advice=tuple(_advice(record)),
        notices=tuple(_notices(record)),
    )


def echo(outcome: Outcome, record: "AuditRecord") -> str | None:
    """Where a rule is unmet only for a reason that is given elsewhere, that reason in brief."""
    metric = outcome.rule.metric
    if not _is_unmet(outcome) or record.has_groups:
        return None
    if record.decision.cause is Cause.TOO_FEW_ROWS:
        return "too few rows" if metric.startswith((*GROUP_EVIDENCE, "segments.")) else None
    gap = [rule for rule in _blocking(record, Status.FAILED) if rule.metric in GAP_METRICS]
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
    if (
        rule.metric.endswith("p_value")
        and value is not None
        and value < LEAST_P_VALUE <= rule.threshold
    ):
        return f"<{LEAST_P_VALUE}"
    return beside(value, rule.threshold)


def requirement(rule: Rule) -> str:
    return str(rule).removeprefix(f"{rule.metric} ")


def remark(outcome: Outcome, record: "AuditRecord") -> str:
    """What belongs beside a rule's value."""
    notes = ["borderline"] if outcome.borderline else []
    notes += filter(None, [echo(outcome, record)])
    noise = record.metrics.get(ON_NOISE.get(outcome.rule.metric, ""))
    if noise is not None:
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


def left_out(record: "AuditRecord") -> list[str]:
    """The columns that were not used, gathered by their reason."""
    by_reason: dict[str | None, list[str]] = {}
    for column in record.columns:
        if not column.used:
            by_reason.setdefault(column.reason, []).append(column.name)
    return [f"{listing(names)}: {reason}" for reason, names in by_reason.items()]


def segment_sentences(record: "AuditRecord") -> list[str]:
    if not record.has_groups:
        return []
    sizes = [f"{s.number} ({percent(s.share)})" for s in record.profiles.segments]
    sentences = [f"Segments {listing(sizes, longest=12)}."]
    strong = [name for name, share in record.drivers.strengths.items() if share >= LEAST_STRENGTH]
    if strong:
        sentences.append(f"They differ most in {listing(strong[:NAMED_DRIVERS])}.")
    if len(record.tree) > 1:
        coarsest = (
            listing(branch, longest=12) for branch in record.numbered(record.tree[0].branches)
        )
        sentences.append(
            f"The first split is {' against '.join(coarsest)}; --max-segments K merges them."
        )
    if record.drivers.hangs_on:
        sentences.append(
            f"They hang on one column: without {record.drivers.hangs_on} no gap remains."
        )
    return sentences


def sections(record: "AuditRecord") -> list[tuple[str, Sequence[str]]]:
    """What the text outputs say after the rules, as titled lists of sentences."""
    explanation = explain(record)
    entity = [f"Rows of one entity count once: {record.entity}."] if record.entity else []
    # Constant columns are named among those left out.
    findings = _first([finding_sentence(f) for f in record.findings if f.code != "constant"])
    baseline = record.baseline.name if record.baseline else None
    titled: list[tuple[str, Sequence[str]]] = [
        ("Why", _first(explanation.reasons, MOST_REASONS)),
        ("Groups", segment_sentences(record)),
        (f"Since the baseline ({baseline})", baseline_sentences(record)),
        ("Table", [table_sentence(record), *entity, *findings]),
        ("Left out", _first(left_out(record))),
        ("Next", explanation.advice),
    ]
    return [(title, sentences) for title, sentences in titled if sentences]


def _first(items: Sequence[str], most: int = MOST_REMARKS) -> Sequence[str]:
    more = len(items) - most
    return [*items[:most], f"... and {more:,} more; --json lists all."] if more > 1 else items


def _is_unmet(outcome: Outcome) -> bool:
    return outcome.status in (Status.FAILED, Status.UNEVALUATED)


def _blocking(record: "AuditRecord", status: Status) -> list[Rule]:
    return [o.rule for o in record.decision.outcomes if o.blocks and o.status is status]


def _summary(record: "AuditRecord") -> str:
    count, separation = len(record.profiles.segments), record.separation
    groups = f"The rows form {count} distinct groups"
    no_gap = any(r.metric.startswith("separation.") for r in _blocking(record, Status.FAILED))
    lack = "no clear gap divides it" if no_gap else "the evidence for groups falls short"
    match record.decision.cause:
        case Cause.RULES_PASSED if rests_on_baseline(record):
            return "The rows fit the baseline's segments, but do not show the groups on their own."
        case Cause.RULES_PASSED if column := record.drivers.restates:
            return (
                f"The {count} groups only restate the column {column}, which the table already has."
            )
        case Cause.RULES_PASSED if record.has_groups:
            return f"{groups}, with thinly populated space between them."
        case Cause.RULES_PASSED:
            return "The table meets these rules, but no gap between groups was confirmed."
        case Cause.CONTRACT_VIOLATED:
            failed = counted(len(record.violations), "check")
            return f"The table is not what its schema describes: {failed} failed."
        case Cause.ONE_POPULATION:
            return (
                f"The rows are one population: it can be sliced reproducibly, but {lack}, so the "
                "borders are arbitrary."
            )
        case Cause.NO_STRUCTURE:
            return (
                f"The table has no stable structure: {lack}, and even slices come out "
                "differently from one sample to the next."
            )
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
            return f"{opening} fails {_named(_blocking(record, Status.FAILED))}."
        case Cause.RULE_UNEVALUATED:
            rules = _named(_blocking(record, Status.UNEVALUATED))
            return f"No rule failed, but {rules} could not be evaluated, which is not a pass."


def _named(rules: list[Rule]) -> str:
    return f"the rule{'s' if len(rules) > 1 else ''} {listing(rule.name for rule in rules)}"


def _advice(record: "AuditRecord") -> Iterator[str]:
    match record.decision.cause:
        case Cause.RULES_PASSED if record.has_groups:
            yield "Export every row's segment with --segments FILE."
            if column := record.drivers.restates:
                yield f"To look for groups beyond it, audit the rows of one {column} at a time."
            elif column := record.drivers.hangs_on:
                yield f"Check that {column} is a trait of the rows, not of how they were recorded."
        case Cause.RULES_PASSED:
            yield "Audit with the default rules before you build a segmentation on this table."
        case Cause.CONTRACT_VIOLATED:
            columns = dict.fromkeys(v.column for v in record.violations if v.column is not None)
            yield f"Mend {listing(columns) or 'the table'}, or the schema if the change is meant."
        case Cause.ONE_POPULATION:
            yield (
                "If you need tiers all the same, export them with --slices K --segments FILE, "
                "and present their borders as a choice."
            )
        case Cause.NO_STRUCTURE:
            used = listing((column.name for column in record.columns if column.used), longest=4)
            yield f"Do not segment on {used}. Look for columns on which you expect rows to differ."
        case Cause.SMALL_GROUPS:
            yield "To see them, audit again with --smallest-segment 0.002."
        case Cause.TOO_FEW_COLUMNS:
            yield "Add columns that describe the rows, or bring one back with --kind COLUMN=KIND."
        case Cause.TOO_FEW_ROWS:
            missing = record.separation.rows_needed - record.separation.rows
            yield f"Collect at least {counted(missing, 'more independent row')}, and audit again."
        case Cause.RULE_FAILED:
            metrics = [rule.metric for rule in _blocking(record, Status.FAILED)]
            if any(metric.startswith("baseline.") for metric in metrics):
                yield "Find out what changed. If it is meant, make this result the new baseline."
            else:
                yield f"Look into {listing(metrics)}, or change the rule in a pack of your own."
        case Cause.RULE_UNEVALUATED if not record.graph.connected:
            yield "Give a lower --cutoff."
        case Cause.RULE_UNEVALUATED:
            yield "Supply what the rule needs, or remove it in a pack of your own."
    if record.decision.borderline:
        yield "Another sample could give another verdict. More rows would settle it."


def _notices(record: "AuditRecord") -> Iterator[str]:
    pack = record.provenance.pack
    if pack.notice:
        yield pack.notice
    if skipped := record.graph.skipped_cutoffs:
        yield f"Cut-offs skipped because the graph is disconnected there: {listing(skipped)}."
    linked, rows = len(record.points), record.metrics["table.rows"] or 0
    if record.provenance.settings.recipe == "paper" and linked < rows:
        yield f"The recipe ran on a sample of {linked:,} of the {counted(rows, 'row')}."
    yield from _second_opinion(record)
    if record.decision.cause in (Cause.ONE_POPULATION, Cause.NO_STRUCTURE):
        yield NOT_FAULTY
    if record.baseline and not any(rule.metric.startswith("baseline.") for rule in pack.rules):
        yield "None of these rules tests the baseline. Those of the strict pack do."


def _second_opinion(record: "AuditRecord") -> Iterator[str]:
    """Says so where the test for a gap and the clusterers, which are independent, disagree."""
    gap, agreed = (
        [o.status is Status.PASSED for o in record.decision.outcomes if o.rule.metric in metrics]
        for metrics in (GAP_METRICS, AGREEMENT_METRICS)
    )
    if not gap or not agreed or record.verdict == "inconclusive":
        return
    if all(gap) and not all(agreed):
        yield "The evidence is mixed: a gap is confirmed, but the clusterers do not agree."
    elif all(agreed) and not all(gap):
        yield "The evidence is mixed: the clusterers agree on a division, but no gap is confirmed."

"""What to do next, and the cautions that go with a verdict."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from auditor._utils.text import counted, listing, percent, shortened
from auditor.gate import Cause, Status
from auditor.report.checks import AGREEMENT_METRICS, GAP_METRICS, blocking
from auditor.report.groups import direction_words, leading_columns
from auditor.report.portraits import Division, segments_of, slices_of

if TYPE_CHECKING:
    from auditor.report.record import AuditRecord
    from auditor.segments import Trait

NOT_FAULTY = "This does not mean that the data is faulty."
#: With more of the rows than this in parts too small to split, the limit chose the segments.
MOSTLY = 0.5
#: A profiled column is worth acting on when this share of its variation lies between the parts,
#: or when a rate is this many times higher in one, as that of a rare event can be without it.
TELLING, TELLING_LIFT = 0.02, 1.5
#: One or two columns are read more easily than a score that is made of them.
FEWEST_IN_A_SCALE = 3
#: Among so few columns, groups are not lost in the others.
FEW_COLUMNS = 4


class Step(NamedTuple):
    #: For someone who will not run the tool, so it names no flag and no metric.
    what: str = ""
    #: For the one who does.
    how: str = ""

    def __str__(self) -> str:
        return f"{self.what} {self.how}".strip()


def next_steps(record: AuditRecord) -> list[Step]:
    own, sets = list(_for_cause(record)), list(_for_sets(record))
    # Where only a set of columns holds groups, that is the way forward.
    promising = not record.has_groups and any(each.has_groups for each in record.sets.values())
    return [*(sets + own if promising else own + sets), *_for_borderline(record)]


def _for_cause(record: AuditRecord) -> Iterator[Step]:
    match record.decision.cause:
        case Cause.RULES_PASSED if segments := segments_of(record):
            yield from _for_segments(record, segments)
        case Cause.RULES_PASSED:
            yield Step("Audit with the default rules before you segment this table.")
        case Cause.CONTRACT_VIOLATED:
            columns = dict.fromkeys(v.column for v in record.violations if v.column is not None)
            mend = listing(columns) or "the table"
            yield Step(f"Mend {mend}, or the schema if the change is meant.")
        case Cause.ONE_POPULATION | Cause.NO_STRUCTURE:
            yield from _without_groups(record)
        case Cause.SMALL_GROUPS:
            yield Step(
                "Have the small groups looked at: they may be niches, or errors in the data.",
                "To see the small groups, audit again with --smallest-segment 0.002.",
            )
            yield from _for_slices(record)
        case Cause.TOO_FEW_COLUMNS:
            yield Step(
                "Add columns that describe the rows, and audit again.",
                "--kind COLUMN=KIND brings back one that was left out.",
            )
        case Cause.TOO_FEW_ROWS:
            missing = record.separation.rows_needed - record.separation.rows
            rows = counted(missing, "more independent row")
            yield Step(f"Collect at least {rows}, and audit again.")
        case Cause.RULE_FAILED:
            metrics = [rule.metric for rule in blocking(record, Status.FAILED)]
            if any(metric.startswith("baseline.") for metric in metrics):
                yield Step(
                    "Find out what changed. If it is meant, make this result the new baseline."
                )
            else:
                yield Step(
                    "Settle the failed checks before you rely on this table.",
                    f"Look into {listing(metrics)}, or change the rule in a pack of your own.",
                )
        case Cause.RULE_UNEVALUATED:
            supply = "Supply what the rule needs, or remove it in a pack of your own."
            yield Step(
                "Have the audit run again, so that every check can be made.",
                supply if record.graph.connected else "Give a lower --cutoff.",
            )


def _for_segments(record: AuditRecord, segments: Division) -> Iterator[Step]:
    if column := record.drivers.restates:
        yield Step(
            f"Use {shortened(column)} itself: these segments add nothing to it.",
            f"To look for other groups, audit the rows of one {column} at a time.",
        )
    else:
        leading = listing(leading_columns(segments))
        tell = f", and tell them apart first by {leading}" if leading else ""
        yield Step(f"Plan for {len(segments.portraits)} segments instead of one average{tell}.")
        if column := record.drivers.hangs_on:
            yield Step(
                f"Check that {shortened(column)} is a trait of the rows, not of how they were "
                "recorded: without it no gap remains."
            )
    if (record.metrics["segments.at_limit"] or 0) > MOSTLY:
        smallest = record.provenance.settings.smallest_segment
        yield Step(
            f"Expect finer groups: the search stopped at {percent(smallest)} of the rows.",
            f"To see them, audit again with --smallest-segment {smallest / 4:g}.",
        )
    yield from _for_outcome(segments)
    if fragile := [portrait.segment.number for portrait in segments.portraits if portrait.fragile]:
        which = f"segment{'s' * (len(fragile) > 1)} {listing(fragile)}"
        yield Step(f"Confirm {which} on fresh data first: the borders move from sample to sample.")
    yield Step(how="Export every row's segment with --segments FILE.")


def _without_groups(record: AuditRecord) -> Iterator[Step]:
    for main in record.slicing.directions[:1] if record.slicing else ():
        if len(main.loadings) >= FEWEST_IN_A_SCALE:
            yield Step(
                "Score the rows instead of sorting them into kinds. Those at one end of the main "
                f"scale have {direction_words(main)}."
            )
    yield from _for_slices(record)
    if sum(column.used for column in record.columns) <= FEW_COLUMNS:
        yield Step("If you expect groups, add columns on which you expect the rows to differ.")
    elif not record.sets:
        yield Step(
            "If you expect groups, look in fewer columns that belong together, or in new ones.",
            "--columns audits some of the columns, and --set compares several such sets.",
        )


def _for_slices(record: AuditRecord) -> Iterator[Step]:
    slices = slices_of(record)
    if slices is None:
        return
    count = len(slices.portraits)
    export = f"Export the slices with --slices {count} --segments FILE."
    if any(portrait.fragile for portrait in slices.portraits):
        yield Step(
            "If you need tiers, set their borders by a business rule: these slices come out "
            "differently from one sample to the next."
        )
    else:
        yield Step(
            f"If you need tiers, use these {count} slices, and present their borders as a choice.",
            export,
        )
    yield from _for_outcome(slices)


def _for_outcome(division: Division) -> Iterator[Step]:
    for trait in division.outcomes[:1]:
        known = [(value, place) for place, value in enumerate(trait.values) if value is not None]
        if len(known) < 2:
            return
        name, noun = shortened(trait.column.name), division.noun
        if not _differs(trait, sum(each.segment.rows for each in division.portraits)):
            yield Step(f"Do not rely on the {noun}s to predict {name}: they explain little of it.")
            return
        high, low = (
            f"{trait.figure(place)} in {noun} {division.portraits[place].segment.number}"
            for _, place in (max(known), min(known))
        )
        figure = f"the share of “{shortened(trait.level)}” is" if trait.level else "it averages"
        advice = f"Look into {name}: {figure} {high} and {low}."
        # The highest rate is often in a small part, while most of the cases lie elsewhere.
        cases, place = max((value * trait.shares[place], place) for value, place in known)
        if trait.level and place != max(known)[1]:
            share = cases / sum(value * trait.shares[place] for value, place in known)
            number = division.portraits[place].segment.number
            advice += f" {noun.capitalize()} {number} holds {percent(share)} of all such rows."
        yield Step(advice)


def _differs(trait: Trait, rows: int) -> bool:
    """Whether an outcome differs between the parts by more than chance, and enough to matter."""
    values = [value for value in trait.values if value is not None]
    # Rows times strength is a chi-squared statistic, and this is near its 99th percentile.
    if rows * trait.strength < 4 + 2.6 * (len(values) - 1):
        return False
    lifted = trait.level is not None and max(values) >= TELLING_LIFT * min(values)
    return lifted or trait.strength >= TELLING


def _for_sets(record: AuditRecord) -> Iterator[Step]:
    grouped = " or ".join(shortened(name) for name, each in record.sets.items() if each.has_groups)
    if grouped:
        yield Step(
            f"With fewer columns, segment on {grouped}: that set shows groups too."
            if record.has_groups
            else f"Segment on {grouped}: that set of columns shows groups.",
            "To export a set's segments, give its patterns to --columns.",
        )
    elif record.sets:
        names = listing(map(shortened, record.sets))
        yield Step(f"Do not segment on one set of columns alone: no groups show in {names}.")


def _for_borderline(record: AuditRecord) -> Iterator[Step]:
    if not record.decision.borderline:
        return
    doubt = "Another sample could give another verdict"
    metrics = record.metrics
    near = {each.rule.metric for each in record.decision.outcomes if each.borderline}
    all_drawn = metrics["table.rows"] == metrics["table.rows_sampled"]
    # Rows shrink a p-value. They do not deepen a shallow gap, and past the sample none is used.
    if all_drawn and near == {"separation.p_value"}:
        yield Step(f"{doubt}. More rows would help to settle it.")
    else:
        yield Step(f"{doubt}, so treat it as a close call.", "Try a few values of --seed.")


def notices(record: AuditRecord) -> Iterator[str]:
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
    if record.unused_names:
        keys = listing(f"“{key}”" for key in record.unused_names)
        yield f"Some names of your own were not used, since no segment matches {keys}."


def _second_opinion(record: AuditRecord) -> Iterator[str]:
    """Says so where the test for a gap and the clusterers, which are independent, disagree."""
    measured = [each for each in record.decision.outcomes if each.value is not None]
    gap, agreed = (
        [each.status is Status.PASSED for each in measured if each.rule.metric in metrics]
        for metrics in (GAP_METRICS, AGREEMENT_METRICS)
    )
    if not gap or not agreed or record.verdict == "inconclusive":
        return
    methods = "standard clustering methods"
    if all(gap) and not all(agreed):
        yield f"The evidence is mixed: a gap is confirmed, but {methods} disagree on the groups."
    elif all(agreed) and not all(gap):
        yield f"The evidence is mixed: {methods} agree on a division, but no gap is confirmed."

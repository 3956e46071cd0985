"""What to do next: the advice of every output, and what only the report has room for."""

from collections.abc import Iterator, Sequence

from auditor.gate.verdict import Cause
from auditor.record import AuditRecord
from auditor.report.document.portraits import Portrait
from auditor.report.document.traits import Trait
from auditor.report.text import listing
from auditor.report.wording import explain

#: An ignored column is worth a step when this share of its variation lies between segments.
TELLING = 0.02
NAMED_COLUMNS = 3


def next_steps(
    record: AuditRecord, portraits: Sequence[Portrait], ignored: Sequence[Trait]
) -> list[str]:
    """`ignored` are traits of the ignored columns, the most telling first."""
    own: list[str] = []
    if record.decision.cause is Cause.RULES_PASSED and portraits:
        own += _for_segments(portraits, ignored)
    elif record.decision.cause is Cause.ONE_POPULATION:
        used = listing((c.name for c in record.columns if c.used), longest=NAMED_COLUMNS + 1)
        own.append(
            f"Rank or score the rows on {used}, since they differ by degree and not in kind."
        )
    return [*own, *explain(record).advice]


def _for_segments(portraits: Sequence[Portrait], ignored: Sequence[Trait]) -> Iterator[str]:
    leading = listing(
        list(dict.fromkeys(p.columns[0] for p in portraits if p.columns))[:NAMED_COLUMNS]
    )
    tell = f", and tell them apart first by {leading}" if leading else ""
    yield f"Plan for {len(portraits)} segments instead of one average{tell}."
    if ignored and (trait := ignored[0]).strength >= TELLING:
        pairs = zip(trait.values, portraits, strict=True)
        known = [(value, p.segment.number) for value, p in pairs if value is not None]
        high, low = (f"{trait.shown(v)} in segment {n}" for v, n in (max(known), min(known)))
        figure = "it averages" if trait.level is None else f"the share of “{trait.level}” is"
        yield f"Look into {trait.column.name}: {figure} {high} and {low}."
    if fragile := [portrait.segment.number for portrait in portraits if portrait.fragile]:
        which = f"segment{'s' * (len(fragile) > 1)} {listing(fragile)}"
        yield f"Confirm {which} on fresh data first: the borders move from sample to sample."

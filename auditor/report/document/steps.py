"""What to do next: the advice of every output, and what only the report has room for."""

from collections.abc import Iterator, Sequence

from auditor._utils.text import listing
from auditor.gate import Cause
from auditor.report.document.portraits import Portrait, shortened
from auditor.report.document.traits import Trait
from auditor.report.record import AuditRecord
from auditor.report.wording import explain
from auditor.table import Kind

#: A profiled column is worth a step when this share of its variation lies between segments.
TELLING = 0.02
NAMED_COLUMNS = 3


def next_steps(
    record: AuditRecord, portraits: Sequence[Portrait], profiled: Sequence[Trait]
) -> list[str]:
    """`profiled` are traits of the profiled columns, the most telling first."""
    own: list[str] = []
    if record.decision.cause is Cause.RULES_PASSED and portraits:
        own += _for_segments(portraits, profiled)
    elif record.decision.cause is Cause.ONE_POPULATION:
        scales = [shortened(c.name) for c in record.columns if c.used and c.kind is Kind.NUMBER]
        if named := listing(scales, longest=NAMED_COLUMNS + 1):
            own.append(
                f"The rows differ by degree and not in kind, so rank or score them on {named}."
            )
    return [*own, *explain(record).advice]


def _for_segments(portraits: Sequence[Portrait], profiled: Sequence[Trait]) -> Iterator[str]:
    firsts = dict.fromkeys(shortened(p.columns[0]) for p in portraits if p.columns)
    leading = listing(list(firsts)[:NAMED_COLUMNS])
    tell = f", and tell them apart first by {leading}" if leading else ""
    yield f"Plan for {len(portraits)} segments instead of one average{tell}."
    if profiled and (trait := profiled[0]).strength >= TELLING:
        pairs = zip(trait.values, portraits, strict=True)
        known = [(value, p.segment.number) for value, p in pairs if value is not None]
        high, low = (f"{trait.shown(v)} in segment {n}" for v, n in (max(known), min(known)))
        figure = f"the share of “{shortened(trait.level)}” is" if trait.level else "it averages"
        yield f"Look into {shortened(trait.column.name)}: {figure} {high} and {low}."
    if fragile := [portrait.segment.number for portrait in portraits if portrait.fragile]:
        which = f"segment{'s' * (len(fragile) > 1)} {listing(fragile)}"
        yield f"Confirm {which} on fresh data first: the borders move from sample to sample."

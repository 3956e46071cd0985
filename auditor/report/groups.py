"""The sentences on what was found: segments, slices, directions, known classes and sets."""

from __future__ import annotations

from typing import TYPE_CHECKING

from auditor._utils.text import NO_FIGURE, counted, listing, percent, shortened
from auditor.report.portraits import Division, segments_of, slices_of

if TYPE_CHECKING:
    from auditor.indices import KnownClass
    from auditor.report.record import AuditRecord
    from auditor.segments import Direction

#: The columns that a sentence names as carrying the structure, and the least they must carry.
NAMED_DRIVERS = 3
LEAST_STRENGTH = 0.1
#: Segments or classes that a summary lists one by one.
MOST_LISTED = 12
ALL_COLUMNS = "all used columns"


def leading_columns(division: Division) -> list[str]:
    strong = [name for name, share in division.strengths.items() if share >= LEAST_STRENGTH]
    return [shortened(name) for name in strong[:NAMED_DRIVERS]]


def segment_sentences(record: AuditRecord) -> list[str]:
    division = segments_of(record)
    if division is None:
        return []
    sentences = _parts(division, described=False)
    if leading := leading_columns(division):
        sentences.append(f"They differ most in {listing(leading)}.")
    if len(record.tree) > 1:
        coarsest = (
            listing(branch, MOST_LISTED) for branch in record.numbered(record.tree[0].branches)
        )
        sentences.append(
            f"The first split is {' against '.join(coarsest)}; --max-segments K merges them."
        )
    if record.drivers.hangs_on:
        sentences.append(
            f"They hang on one column: without {record.drivers.hangs_on} no gap remains."
        )
    return sentences


def slice_sentences(record: AuditRecord) -> list[str]:
    division = slices_of(record)
    return _parts(division, described=True) if division else []


def _parts(division: Division, *, described: bool) -> list[str]:
    lines = []
    for place, portrait in enumerate(division.portraits[:MOST_LISTED]):
        part, fragile = portrait.segment, ", fragile" * portrait.fragile
        facts = f"{percent(part.share)}, stability {part.stability:.2f}{fragile}"
        outcomes = [f"{trait.subject}: {trait.figure(place)}." for trait in division.outcomes]
        opening = f"{division.noun.capitalize()} {part.number} ({facts}): {part.name}."
        lines.append(" ".join([opening, *portrait.description * described, *outcomes]))
    if (more := len(division.portraits) - MOST_LISTED) > 0:
        lines.append(f"... and {more:,} more; --json lists all.")
    return lines


def direction_words(direction: Direction) -> str:
    """What the rows at one end of it have."""
    numbers = [each for each in direction.loadings if each.level is None]
    phrases = [
        f"{word} {listing(names)}"
        for word, sign in (("higher", 1), ("lower", -1))
        if (names := [shortened(each.column) for each in numbers if sign * each.correlation > 0])
    ]
    phrases += [
        f"{shortened(column)} {'more' if correlation > 0 else 'less'} often “{shortened(level)}”"
        for column, level, correlation in direction.loadings
        if level is not None
    ]
    return "; ".join(phrases)


def direction_sentences(record: AuditRecord) -> list[str]:
    directions = record.slicing.directions if record.slicing else ()
    return [f"{percent(d.share)} of the variation: {direction_words(d)}." for d in directions]


def class_summary(record: AuditRecord) -> str | None:
    """Whether the segmentation that --labels names is real, in one sentence."""
    known = record.external
    if known is None:
        return None
    column = shortened(known.column)
    if not known.classes:
        reason = getattr(record.measures["labels.separated_share"], "reason", "")
        return f"The classes of {column} could not be tested: {reason}."
    distinct, slices, untold = (
        [shortened(each.name) for each in known.classes if each.standing == standing]
        for standing in ("distinct", "slice", "too_few_rows")
    )
    count = len(known.classes)
    if len(distinct) == count:
        return f"The {count} classes of {column} are distinct: a gap sets each apart."
    if len(slices) == count:
        return f"The {count} classes of {column} are slices: no gap sets any of them apart."
    parts = [
        f"{listing(names, 4)} {one if len(names) == 1 else several}"
        for names, one, several in [
            (distinct, "is distinct", "are distinct"),
            (slices, "is a slice, with no gap beside it", "are slices, with no gap beside them"),
            (untold, "cannot be told on so few rows", "cannot be told on so few rows"),
        ]
        if names
    ]
    return f"Of the classes of {column}, {'; '.join(parts)}."


def class_finding(known: KnownClass) -> str:
    if known.standing == "distinct":
        return f"distinct: a gap divides it from its nearest class, {known.nearest}"
    if known.standing == "slice":
        return f"a slice: no gap divides it from {known.nearest}"
    return "too few rows to tell" + (f" it from {known.nearest}" if known.nearest else "")


def class_sentences(record: AuditRecord) -> list[str]:
    summary = class_summary(record)
    if summary is None or record.external is None:
        return []
    classes = record.external.classes
    lines = [f"{c.name} ({counted(c.rows, 'row')}): {class_finding(c)}." for c in classes]
    if (more := len(lines) - MOST_LISTED) > 0:
        lines[MOST_LISTED:] = [f"... and {more:,} more; --json lists all."]
    return [summary, *lines]


def set_table(record: AuditRecord) -> list[list[str]]:
    """The named sets of columns beside the whole audit, under a row of headings."""
    if not record.sets:
        return []
    audits = [(ALL_COLUMNS, record), *record.sets.items()]
    divisions = [segments_of(each) or slices_of(each) for _, each in audits]
    outcome = next((d.outcomes[0].column.name for d in divisions if d and d.outcomes), None)
    rows = [["Set", "Columns", "Verdict", "Division", "Gap depth", "Stability"]]
    rows[0] += [f"{shortened(outcome)} explained"] if outcome else []
    for (name, each), division in zip(audits, divisions, strict=True):
        used = sum(column.used for column in each.columns)
        depth = percent(each.separation.depth) if each.has_groups else NO_FIGURE
        cells = [name, str(used), str(each.verdict), NO_FIGURE, depth, NO_FIGURE, NO_FIGURE]
        if division:
            cells[3] = counted(len(division.portraits), division.noun)
            cells[5] = f"{min(p.segment.stability or 0 for p in division.portraits):.2f}"
            shares = [t.strength for t in division.profiled_traits if t.column.name == outcome]
            cells[6] = percent(shares[0]) if shares else NO_FIGURE
        rows.append(cells[: len(rows[0])])
    return rows

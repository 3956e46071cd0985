"""The last pass over all rows: blanks, placeholder codes, extreme numbers and repeated rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from auditor._utils.arrays import Ints
from auditor.io import Batch, Keys, Rows, Tally
from auditor.metrics import Measure
from auditor.table.frames import level_codes, real_values
from auditor.table.hints import Hint, name_hint
from auditor.table.kinds import Plan, spell_values
from auditor.table.placeholders import LARGEST
from auditor.table.records import IGNORED, UNCHOSEN, Finding, Kind, Table
from auditor.table.sampling import row_keys

#: A column with this share of blanks is worth a reader's notice.
NOTABLE_BLANKS = 0.05


@dataclass(frozen=True)
class Counts:
    """Counts over all rows. Each array has one for every column."""

    blanks: Ints
    placeholders: Ints
    infinities: Ints
    outliers: Ints
    #: Cells of a constant or ordered column that hold none of its planned levels.
    unlisted: Ints
    outlier_rows: int
    duplicates: int


def count(rows: Rows, plans: Sequence[Plan]) -> Counts:
    repeats, parts = rows.tally(
        partial(_content_keys, plans), _repeats, partial(count_batch, plans)
    )
    by_column, extreme = zip(*parts, strict=True)
    blanks, placeholders, infinities, outliers, unlisted = np.sum(by_column, axis=0)
    return Counts(blanks, placeholders, infinities, outliers, unlisted, sum(extreme), sum(repeats))


def _content_keys(plans: Sequence[Plan], batch: Batch) -> Keys:
    content = (c for c, plan in zip(batch.cells, plans, strict=True) if plan.kind is not Kind.KEY)
    return row_keys(content, batch.size)


def _repeats(part: Tally) -> int:
    return int(part.counts.sum()) - len(part.counts)


def count_batch(plans: Sequence[Plan], batch: Batch) -> tuple[Ints, int]:
    """The arrays of `Counts` as the rows of one, and the number of rows with an extreme."""
    counts = np.zeros((5, len(plans)), np.int64)
    blanks, placeholders, infinities, outliers, unlisted = counts
    extreme_rows = np.zeros(batch.size, bool)
    for place, (plan, cells) in enumerate(zip(plans, batch.cells, strict=True)):
        if plan.kind in (Kind.CONSTANT, Kind.ORDERED):
            unlisted[place] = np.count_nonzero(level_codes(plan, cells)[0] >= len(plan.levels))
        if plan.tick_box:
            continue
        if plan.conversion.form in ("text", "vector"):
            blanks[place] = cells.null_count
            continue
        raw, values = cells.to_numpy(), real_values(plan, cells)
        blanks[place] = np.count_nonzero(np.isnan(values))
        if blanks[place]:
            infinities[place] = np.count_nonzero(np.abs(raw) > LARGEST)
            placeholders[place] = np.count_nonzero(np.isnan(values) & (np.abs(raw) <= LARGEST))
        if plan.fences and plan.reason is None:
            extreme = (values < plan.fences[0]) | (values > plan.fences[1])
            outliers[place] = np.count_nonzero(extreme)
            extreme_rows |= extreme
    return counts, int(np.count_nonzero(extreme_rows))


def _some(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def findings(
    plans: Sequence[Plan],
    counts: Counts,
    rows: int,
    set_aside: Mapping[str, int],
    errors: Mapping[str, int],
) -> Iterator[Finding]:
    """`errors` counts the cells such as #DIV/0! in each column."""
    for cause, number in set_aside.items():
        if number:
            message = f"{_some(number, 'row')} of the file set aside: {cause}."
            yield Finding("rows_set_aside", None, number, message)
    if counts.duplicates:
        message = f"{_some(counts.duplicates, 'row')} the same as another, keys aside."
        yield Finding("duplicate_rows", None, counts.duplicates, message)
    for place, plan in enumerate(plans):
        if plan.reason in (IGNORED, UNCHOSEN):
            continue
        if number := errors.get(plan.name, 0):
            message = f"{_some(number, 'cell')} with a spreadsheet error, read as blank."
            yield Finding("spreadsheet_errors", plan.name, number, message)
        for code, number, message in _column_findings(plan, counts, place, rows):
            if number:
                yield Finding(code, plan.name, int(number), message)


def _column_findings(
    plan: Plan, counts: Counts, place: int, rows: int
) -> Iterator[tuple[str, int, str]]:
    conversion, blanks = plan.conversion, counts.blanks[place]
    if plan.kind is Kind.CONSTANT and not counts.unlisted[place]:
        yield "constant", rows, "Every cell is blank." if blanks == rows else "Has one value."
    if rows > blanks >= NOTABLE_BLANKS * rows:
        yield "blanks", blanks, f"{_some(blanks, 'cell')} blank ({blanks / rows:.0%})."
    if plan.placeholders:
        spelled = spell_values(np.array(plan.placeholders), conversion).to_pylist()
        codes = ", ".join(code.partition(" ")[0] for code in spelled[:5])
        number = counts.placeholders[place]
        yield (
            "placeholder",
            number,
            f"{_some(number, 'cell')} with the code {codes}, read as blank.",
        )
    if number := counts.infinities[place]:
        yield "infinite", number, f"{_some(number, 'infinite value')}, read as blank."
    if number := counts.outliers[place]:
        yield "outliers", number, f"{_some(number, 'value')} far outside the range of the rest."
    if number := conversion.strays:
        what = "a number" if conversion.form == "clock" else f"a {conversion.form}"
        yield "unreadable", number, f"{_some(number, 'cell')} without {what}, read as blank."
    if conversion.numbers and name_hint(plan.name) not in (Hint.CERTAIN, Hint.LIKELY):
        message = (
            f"Read as {plan.kind}, since only {conversion.numbers:,} of its {rows - blanks:,} "
            "cells are numbers. --kind can make it a number, with the others as blanks."
        )
        yield "mixed", conversion.numbers, message


def table_measures(table: Table) -> dict[str, Measure]:
    """The metrics of the table, its contract and its quality, all counted on every row."""
    used = [column for column in table.columns if column.used]

    def total(code: str) -> int:
        return sum(finding.count for finding in table.findings if finding.code == code)

    return {
        "table.rows": table.rows,
        "table.columns": len(table.columns),
        "table.columns_used": len(used),
        "table.rows_sampled": len(table.sample),
        "contract.violations": len(table.violations),
        "quality.blank_share": sum(column.blanks for column in used) / (table.rows * len(used)),
        "quality.duplicate_share": total("duplicate_rows") / table.rows,
        "quality.constant_columns": sum(finding.code == "constant" for finding in table.findings),
        "quality.placeholder_share": total("placeholder") / (table.rows * len(table.columns)),
        "quality.outlier_share": table.outlier_rows / table.rows,
    }

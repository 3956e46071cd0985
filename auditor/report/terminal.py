"""The summary that a person takes in at a glance, in a terminal or a build log."""

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

from auditor._utils.text import printable
from auditor.gate import Outcome, Status
from auditor.report import wording

if TYPE_CHECKING:
    from auditor.report.record import AuditRecord

WIDTH = 100
INDENT = "  "

RED, GREEN, YELLOW = "31", "32", "33"
COLOURS = {"pass": GREEN, "passed": GREEN, "fail": RED, "failed": RED}


def render_text(record: "AuditRecord", *, colour: bool = False, width: int = WIDTH) -> str:
    def painted(line: str, word: str) -> str:
        code = COLOURS.get(word.lower(), YELLOW)
        return line.replace(word, f"\x1b[1;{code}m{word}\x1b[0m", 1) if colour else line

    explanation, verdict = wording.explain(record), record.verdict.upper()
    lines = [painted(printable(f"{verdict}  {record.name}: {explanation.headline}"), verdict)]
    for sentence in (explanation.summary, *explanation.notices):
        lines += wrap(sentence, width)
    shown = wording.shown_outcomes(record)
    outcomes = [o for o in shown if o.status is not Status.SKIPPED]
    rows = aligned([_cells(outcome, record) for outcome in outcomes])
    lines += ["", printable(f"Rules ({record.provenance.pack.name})")]
    lines += [painted(row, wording.status_word(o)) for row, o in zip(rows, outcomes, strict=True)]
    if skipped := len(shown) - len(outcomes):
        lines.append(f"{INDENT}{skipped} more skipped: no baseline was given")
    if sets := wording.set_table(record):
        lines += ["", "Sets of columns", *aligned(sets)]
    for title, items in wording.sections(record):
        lines += ["", printable(title)]
        lines += [line for item in items for line in wrap(item, width, hanging=True)]
    return "\n".join(lines)


def wrap(text: str, width: int = WIDTH, *, hanging: bool = False) -> list[str]:
    return textwrap.wrap(
        printable(text),
        width,
        initial_indent=INDENT,
        subsequent_indent=INDENT * (1 + hanging),
        break_long_words=False,
        break_on_hyphens=False,
    )


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [(INDENT + "  ".join(map(str.ljust, row, widths))).rstrip() for row in cells]


def _cells(outcome: Outcome, record: "AuditRecord") -> list[str]:
    return [
        wording.status_word(outcome),
        outcome.rule.metric,
        wording.shown_value(outcome),
        f"needs {wording.requirement(outcome.rule)}",
        wording.remark(outcome, record),
    ]

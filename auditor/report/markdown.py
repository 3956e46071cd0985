"""Markdown for a pull-request comment or a job summary."""

import re
from collections.abc import Sequence

from auditor._utils.text import printable
from auditor.gate import Outcome, Verdict
from auditor.report import wording
from auditor.report.record import AuditRecord
from auditor.report.registry import Unaudited

MARKS = {Verdict.PASS: "✅", Verdict.FAIL: "❌", Verdict.INCONCLUSIVE: "❔"}

ACTIVE = re.compile(
    r"""
      [\\`*\[\]|~$&\#]                # markup anywhere
    | <(?![\s=])                      # a tag
    | (?<![^\W_])_ | _(?![^\W_])      # emphasis; inside a word an underscore is inert
    | :(?=\S) | (?<=www)\.            # a bare link
    | ^[-+>]                          # a list or a quotation
    """,
    re.VERBOSE | re.IGNORECASE,
)


def render_markdown(record: AuditRecord) -> str:
    explanation = wording.explain(record)
    title = f"{record.verdict.capitalize()}: {_literal(record.name)}"
    blocks = [
        f"## {MARKS[record.verdict]} {title}",
        f"**{explanation.headline}.** {_literal(explanation.summary)}",
        *(f"> {_literal(notice)}" for notice in explanation.notices),
        "\n".join(
            [
                "| Outcome | Rule | Metric | Value | Needs | Note |",
                "|---|---|---|--:|---|---|",
                *(_row(outcome, record) for outcome in wording.shown_outcomes(record)),
            ]
        ),
    ]
    if sets := wording.set_table(record):
        head, *rows = (f"| {' | '.join(map(_literal, cells))} |" for cells in sets)
        blocks += ["**Sets of columns**", "\n".join([head, "|---" * len(sets[0]) + "|", *rows])]
    for heading, sentences in wording.sections(record):
        items = "\n".join(f"- {_literal(sentence)}" for sentence in sentences)
        blocks += [f"**{_literal(heading)}**", items]
    # An indented block has no closing mark for a name to imitate.
    blocks += ["To reproduce:", f"    {printable(record.provenance.command)}"]
    return "\n\n".join(blocks) + "\n"


def combine_markdown(entries: Sequence[AuditRecord | Unaudited]) -> str:
    return "\n".join(
        f"## ⚠️ Not audited: {_literal(entry.name)}\n\n{_literal(entry.message)}\n"
        if isinstance(entry, Unaudited)
        else render_markdown(entry)
        for entry in entries
    )


def _row(outcome: Outcome, record: AuditRecord) -> str:
    rule, word = outcome.rule, wording.status_word(outcome)
    cells = [
        f"**{word}**" if outcome.blocks else word,
        _literal(wording.rule_wording(rule)),
        f"`{rule.metric}`",
        "" if outcome.value is None else wording.shown_value(outcome),
        f"`{wording.requirement(rule)}`",
        _literal(outcome.reason or wording.remark(outcome, record)),
    ]
    return f"| {' | '.join(cells)} |"


def _literal(text: str) -> str:
    """Text that shows as typed: it makes no markup, links nowhere and mentions nobody."""
    escaped = ACTIVE.sub(r"\\\g<0>", printable(text).lstrip())
    escaped = re.sub(r"^(\d+)([.)]\s)", r"\1\\\2", escaped)
    # Mentions are found after escapes are undone, so only a break in the word stops them.
    return escaped.replace("@", "@<!-- -->")

"""JUnit XML: a suite for each table and a test case for each rule."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from auditor._utils.names import unique_names
from auditor._utils.text import printable
from auditor.gate import Cause, Outcome, Status
from auditor.report import wording
from auditor.report.record import AuditRecord
from auditor.report.registry import Unaudited
from auditor.report.terminal import render_text

COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error"}
#: Beside the control characters, XML forbids these two.
NOT_XML = {0xFFFE: 0xFFFD, 0xFFFF: 0xFFFD}


def render_junit(record: AuditRecord) -> str:
    return combine_junit([record])


def combine_junit(entries: Sequence[AuditRecord | Unaudited]) -> str:
    root = Element("testsuites", name="auditor")
    # Viewers merge the suites that share a name.
    for entry, name in zip(entries, unique_names(e.name for e in entries), strict=True):
        suite = SubElement(root, "testsuite", name=name)
        if isinstance(entry, Unaudited):
            _problem(_case(suite, "audit"), "error", "not_audited", entry.message)
        else:
            _fill(suite, entry)
        _count(suite, COUNTED | {"skipped": "skipped"})
    _count(root, COUNTED)
    indent(root)
    body = tostring(root, encoding="unicode").translate(NOT_XML)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{body}\n'


def _fill(suite: Element, record: AuditRecord) -> None:
    explanation = wording.explain(record)
    suite.set("time", f"{sum(record.provenance.timings.values()):.3f}")
    properties = SubElement(suite, "properties")
    facts = [("verdict", str(record.verdict)), ("cause", str(record.decision.cause))]
    for name, value in facts + [("notice", notice) for notice in explanation.notices]:
        SubElement(properties, "property", name=name, value=printable(value))
    if record.violations:
        details = [wording.violation_sentence(violation) for violation in record.violations]
        case = _case(suite, "contract")
        _problem(case, "failure", Cause.CONTRACT_VIOLATED, explanation.summary, details)
    for outcome in record.decision.outcomes:
        _rule(_case(suite, outcome.rule.name), outcome, record.decision.cause, explanation)
    SubElement(suite, "system-out").text = render_text(record)


def _rule(case: Element, outcome: Outcome, cause: Cause, explanation: wording.Explanation) -> None:
    sentence = wording.outcome_sentence(outcome)
    details = [explanation.summary, *explanation.advice]
    if not outcome.blocks:
        # A warning leaves the build green, so it leaves its test case green too.
        if outcome.value is None:
            SubElement(case, "skipped", message=printable(sentence))
        else:
            SubElement(case, "system-out").text = printable(sentence)
    elif outcome.status is Status.UNEVALUATED:
        _problem(case, "error", Cause.RULE_UNEVALUATED, sentence, details)
    elif cause in (Cause.TOO_FEW_ROWS, Cause.TOO_FEW_COLUMNS):
        _problem(case, "error", cause, sentence, details)
    else:
        _problem(case, "failure", Cause.RULE_FAILED, sentence, details)


def _case(suite: Element, name: str) -> Element:
    return SubElement(
        suite, "testcase", classname=suite.attrib["name"], name=printable(name), time="0"
    )


def _problem(case: Element, tag: str, kind: str, message: str, details: Sequence[str] = ()) -> None:
    # Some viewers show only the attribute and others only the text, so both hold the message.
    problem = SubElement(case, tag, type=str(kind), message=printable(message))
    problem.text = "\n".join(map(printable, [message, *details]))


def _count(element: Element, tags: dict[str, str]) -> None:
    for attribute, tag in tags.items():
        element.set(attribute, str(len(element.findall(f".//{tag}"))))

import json
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pandera.pandas as pa
import pytest
from jsonschema import Draft202012Validator
from markdown_it import MarkdownIt

import auditor
from auditor.gate.verdict import Cause
from auditor.metrics.measure import Undefined
from auditor.report.as_json import render_json
from auditor.report.junit import render_junit
from auditor.report.markdown import render_markdown
from auditor.report.terminal import render_text
from auditor.table.records import Column, Finding, Kind

pytestmark = pytest.mark.usefixtures("workplace")

SCHEMA = json.loads((files("auditor.report") / "result.schema.json").read_text())
TEXT_OUTPUTS = (render_text, render_markdown, render_junit, render_json)


def closed(schema):
    """The schema with no room for keys that it does not publish."""
    if isinstance(schema, list):
        return [closed(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    strict = {"additionalProperties": False} if "properties" in schema else {}
    return {key: closed(value) for key, value in schema.items()} | strict


@pytest.fixture(params=list(Cause))
def result(request, forge, write):
    """A result for every cause that a verdict can have."""
    source, options = "customers.csv", {}
    match request.param:
        case Cause.RULES_PASSED:
            auditor.audit(source).write("then.json")
            options = {"labels": "channel", "baseline": "then.json", "rules": "strict"}
        case Cause.CONTRACT_VIOLATED:
            options = {"schema": pa.DataFrameSchema({"age": pa.Column(int, pa.Check.lt(70))})}
        case Cause.ONE_POPULATION | Cause.NO_STRUCTURE:
            source = "noise.csv"
            forge({"slices.stability": float(request.param is Cause.ONE_POPULATION)})
        case Cause.SMALL_GROUPS:
            source = "noise.csv"
            forge({"separation.small_groups": 1})
        case Cause.TOO_FEW_COLUMNS:
            source = "noise.csv"
            forge({"quality.unused_share": 0.9})
        case Cause.RULE_FAILED:
            forge({"segments.stability": 0.0})
            options = {"rules": "strict", "fail_on": "warning"}
        case Cause.TOO_FEW_ROWS:
            source = pd.read_csv("noise.csv").head(8)
        case Cause.RULE_UNEVALUATED:
            forge({"segments.stability": Undefined("too few resamples")})
            options = {"rules": "strict", "fail_on": "warning"}
    found = auditor.audit(source, **options)
    assert found.decision.cause is request.param
    return found


def test_json_meets_its_published_schema(result):
    document = json.loads(render_json(result))
    Draft202012Validator(closed(SCHEMA)).validate(document)
    assert document["cause"] in SCHEMA["properties"]["cause"]["examples"]
    assert document["metrics"] == result.metrics
    assert document["metrics"]["segments.count"] == len(document["segments"])


def test_the_schema_is_valid_and_accepts_the_first_stored_format():
    Draft202012Validator.check_schema(SCHEMA)
    stored = json.loads((Path(__file__).parents[1] / "stored/format_1.json").read_text())
    Draft202012Validator(SCHEMA).validate(stored)


def test_junit_keeps_failed_and_could_not_run_apart(result):
    [suite] = ElementTree.fromstring(render_junit(result))
    names = [outcome.rule.name for outcome in result.decision.outcomes]
    cases = [case.get("name") for case in suite.iter("testcase")]
    assert cases == ["contract"] * bool(result.violations) + names
    failures, errors = (len(suite.findall(f"testcase/{tag}")) for tag in ("failure", "error"))
    counts = [int(suite.get(name)) for name in ("tests", "failures", "errors")]
    assert counts == [len(cases), failures, errors]
    assert result.verdict == ("fail" if failures else "inconclusive" if errors else "pass")


def test_every_output_gives_the_same_why(result):
    for render in TEXT_OUTPUTS:
        assert result.reasons[0] in " ".join(render(result).split())


def test_every_output_of_the_paper_pack_says_that_it_passes_noise():
    result = auditor.audit(pd.read_csv("noise.csv").head(150), "paper")
    for render in TEXT_OUTPUTS:
        assert "passes pure noise" in " ".join(render(result).split())


def test_json_holds_no_key_even_when_it_is_given_as_the_labels():
    assert "C00" not in render_json(auditor.audit("customers.csv", labels="customer_id"))


@pytest.mark.parametrize(
    "name",
    [
        "<script>alert(1)</script>",
        "a|b `c` **d** _e_ ~~f~~ [g](h) ![i](j) &amp; $x^2$ \\",
        "# 1. - > title",
        "1. first",
        "www.example.com https://example.com",
    ],
)
def test_names_show_as_typed_in_markdown(passed, name):
    record = replace(passed, name=name, columns=(Column(name, Kind.KEY, False, "a key", 0),))
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(render_markdown(record))
    lines = [token.children for token in tokens if token.type == "inline"]
    plain = [line[0].content for line in lines if [part.type for part in line] == ["text"]]
    assert f"✅ Pass: {name}" in plain
    assert f"{name}: a key" in plain


def test_control_characters_reach_no_terminal_and_break_no_xml(passed):
    name = "a\x1b[2J\r\n\x00\u202e\uffff"
    record = replace(passed, name=name, findings=(Finding("blanks", name, 1, name),))
    assert not set("\x1b\r\x00\u202e") & set(render_text(record) + render_markdown(record))
    assert ElementTree.fromstring(render_junit(record))[0].get("name").startswith(r"a\x1b[2J")


def test_a_notebook_shows_the_report_in_a_frame_of_its_own(passed):
    shown = passed._repr_html_()
    assert shown.count("<") == 2 and shown.startswith("<iframe")
    assert "Distinct groups found" in shown


def test_colour_only_adds_colour(failed):
    coloured = render_text(failed, colour=True)
    assert coloured.startswith("\x1b[1;31mFAIL")
    for code in ("1;31", "1;32", "1;33", "0"):
        coloured = coloured.replace(f"\x1b[{code}m", "")
    assert coloured == render_text(failed)


def test_the_paper_pack_reports_no_groups_across_an_unconfirmed_gap(forge):
    forge({"separation.p_value": 0.2})
    result = auditor.audit("customers.csv", "paper")
    assert (result.verdict, result.metrics["segments.count"]) == ("pass", 1)


def test_a_skipped_cutoff_is_named():
    result = auditor.audit("customers.csv", cutoffs=[0.5, 0.999])
    assert "disconnected there: 0.999." in " ".join(str(result).split())


@pytest.mark.parametrize("rules", ["default", "strict"])
def test_a_table_without_groups_gets_its_one_reason_and_keeps_every_rule(rules):
    result = auditor.audit("noise.csv", rules=rules)
    assert [r.partition(":")[0] for r in result.reasons if r.startswith("Rule")] == [
        "Rule separation failed"
    ]
    assert str(result).count("  no groups; one population scores") == 2
    result.write("a.xml")
    assert len(ElementTree.parse("a.xml").findall(".//failure")) == 2


def test_methods_that_disagree_on_real_groups_are_mentioned(forge):
    forge({"agreement.nmi": 0.0})
    result = auditor.audit("customers.csv")
    assert result.verdict == "pass"
    assert result.reasons[1:] == (
        "The evidence is mixed: a gap is confirmed, but standard clustering methods disagree on "
        "the groups.",
    )


def test_every_output_names_the_segments(passed):
    for render in TEXT_OUTPUTS:
        text = " ".join(render(passed).split())
        assert all(segment.name in text for segment in passed.profiles.segments)


@pytest.mark.parametrize("forged", [{}, {"quality.blank_share": 0.9}])
def test_a_restated_column_comes_first_whatever_the_verdict(forge, forged):
    forge(forged)
    result = auditor.audit("customers.csv", "strict", fail_on="warning")
    assert result.verdict == ("fail" if forged else "pass")
    result = replace(result, drivers=replace(result.drivers, restates="plan"))
    assert result.reasons[0].startswith("The 3 groups only restate the column plan")
    assert "Plan for" not in str(result)


@pytest.mark.parametrize(
    ("forged", "promised"),
    [
        ({"separation.p_value": 0.05}, True),
        ({"separation.p_value": 0.05, "table.rows": 50_000}, False),
        ({"separation.depth": 0.22}, False),
    ],
)
def test_more_rows_are_advised_only_where_they_would_count(forge, forged, promised):
    forge(forged)
    text = " ".join(str(auditor.audit("customers.csv")).split())
    assert "Another sample could give another verdict" in text
    assert ("More rows" in text) == promised


def test_no_p_value_is_zero(passed):
    assert min(passed.metrics["tendency.dip_p_value"], passed.metrics["separation.p_value"]) > 0


def test_copies_are_not_called_an_entity(passed):
    assert "copies of a row count as one." in render_text(replace(passed, entity="copies of a row"))


def test_too_few_rows_is_the_one_reason():
    result = auditor.audit(pd.read_csv("noise.csv").head(13))
    assert result.verdict == "inconclusive"
    assert len(result.reasons) == 1

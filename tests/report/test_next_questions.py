"""Slices, names and sets of columns, from the option to every output."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from jsonschema import Draft202012Validator

import auditor
from tests.report.test_outputs import SCHEMA, closed

pytestmark = pytest.mark.usefixtures("workplace")


def test_the_exported_slices_are_the_described_ones(cli):
    run = cli("check", "noise.csv", "--slices", "auto", "--segments", "s.csv", "--json", "r.json")
    stored = json.loads(Path("r.json").read_text())
    table = pd.read_csv("noise.csv").groupby(pd.read_csv("s.csv")["arbitrary_slice"])
    assert (run.status, len(stored["segments"])) == (1, 1)
    for part, (_, rows) in zip(stored["slices"]["parts"], table, strict=True):
        assert part["rows"] == len(rows)
        assert part["profile"]["income"]["quartiles"][1] == rows["income"].median()
        facts = f"({part['share']:.0%}, stability {part['stability']:.2f})"
        assert f"Slice {part['number']} {facts}: {part['name']}." in " ".join(run.out.split())


def test_slices_are_described_unasked_only_without_groups(passed, failed):
    assert passed.slicing is None
    described = failed.slicing.profiles.to_frame()
    assert failed.slices().value_counts().to_dict() == described["rows"].to_dict()
    asked = auditor.audit("customers.csv", slices=4)
    assert asked.slicing.profiles.to_frame()["name"].nunique() == asked.slices().nunique() == 4


def test_directions_are_the_planted_factors():
    random = np.random.default_rng(0)
    wealth, youth = random.normal(size=(2, 400, 1))
    values = np.c_[wealth * [1, 1, -1], youth * [1, 1], 0 * youth] + random.normal(0, 0.5, (400, 6))
    table = pd.DataFrame(values, columns=["income", "home", "debt", "sport", "games", "other"])
    first, second = auditor.audit(table).slicing.directions
    signs = {each.column: np.sign(each.correlation) for each in first.loadings}
    assert signs.keys() == {"income", "home", "debt"}
    assert signs["income"] == signs["home"] == -signs["debt"]
    assert {each.column for each in second.loadings} == {"sport", "games"}
    assert first.share == pytest.approx((1 + 2 * 0.8) / 6, abs=0.04)


def test_names_from_the_config(cli, write, passed):
    built = passed.profiles.segments[1].name
    write("auditor.toml", f'[names]\n0 = "Families"\n"{built}" = "*Young*"\n9 = "Gone"')
    run = cli("check", "customers.csv", "--json", "r.json", "--markdown", "r.md")
    stored = json.loads(Path("r.json").read_text())
    assert [each["name"] for each in stored["segments"][:2]] == ["Families", "*Young*"]
    assert "Families" in run.out and "no segment matches “9”" in run.out
    assert r"\*Young\*" in Path("r.md").read_text(encoding="utf-8")
    assert "--name 0=Families" in stored["provenance"]["command"]


def test_a_segments_name_does_not_pass_to_a_slice():
    result = auditor.audit("noise.csv", names={0: "Loyal"})
    assert "Loyal" not in str(result)
    assert result.unused_names == ("0",)


@pytest.fixture
def mixed():
    """Behaviour has groups, and the body's measurements have none."""
    table = pd.read_csv("customers.csv")
    table[["body_height", "body_weight"]] = np.random.default_rng(0).normal(size=(len(table), 2))
    table.to_csv("mixed.csv", index=False)


def test_sets_are_compared_side_by_side(cli, mixed):
    sets = ["--set", "behaviour=visits*,basket_value", "--set", "body=body_*"]
    run = cli("check", "mixed.csv", *sets, "--json=r.json", "--html=r.html", "--markdown=r.md")
    stored = json.loads(Path("r.json").read_text())
    Draft202012Validator(closed(SCHEMA)).validate(stored)
    assert run.status == 0
    assert [(each["name"], each["verdict"], each["columns"]) for each in stored["sets"]] == [
        ("behaviour", "pass", ["visits_per_month", "basket_value"]),
        ("body", "fail", ["body_height", "body_weight"]),
    ]
    printed = " ".join(run.out.split())
    assert "behaviour 2 pass" in printed and "body 2 fail" in printed
    assert "segment on behaviour" in printed
    assert "| body | 2 | fail |" in Path("r.md").read_text(encoding="utf-8")
    assert 'data-set="behaviour"' in Path("r.html").read_text(encoding="utf-8")


def test_a_set_gives_what_its_columns_give_alone(mixed):
    patterns = ["visits*", "basket_value"]
    result = auditor.audit("mixed.csv", sets={"behaviour": patterns})
    alone = auditor.audit("mixed.csv", columns=patterns)
    assert result.sets["behaviour"].segments.equals(alone.segments)
    assert pickle.loads(pickle.dumps(result.record())).sets["behaviour"].verdict == "pass"

import re

import pytest

from auditor import InputError
from auditor.config.packs import load_pack, shipped_packs
from auditor.config.settings import Settings
from auditor.gate.evaluation import CONFIRMED_GAP

pytestmark = pytest.mark.usefixtures("workplace")

EXTENDS = 'extends = "default"\n'


def by_name(pack):
    return {rule.name: rule for rule in pack.rules}


def test_three_packs_ship_and_strict_tests_all_that_default_does():
    assert list(shipped_packs()) == ["default", "paper", "strict"]
    assert by_name(load_pack("default")).keys() < by_name(load_pack("strict")).keys()


def test_a_pack_without_a_gap_rule_reports_groups_where_the_default_pack_would():
    rule = next(r for r in load_pack("default").rules if r.metric == CONFIRMED_GAP.metric)
    assert (rule.operator, rule.threshold) == (CONFIRMED_GAP.operator, CONFIRMED_GAP.threshold)


def test_paper_carries_its_method_and_hands_on_its_caution(write):
    pack = load_pack(write("mine.toml", 'extends = "paper"\n[method]\nsmallest_segment = 0.1'))
    assert pack.settings == Settings("paper", (0.25, 0.5, 0.75), 0.1)
    assert "noise" in pack.notice


def test_a_pack_changes_adds_and_removes_rules(write):
    text = """
        extends = "default"
        remove = ["agreement_fmi"]
        rules.depth.threshold = 0.9
        rules.separation.severity = "warning"
        rules.rows = { metric = "table.rows", operator = ">=", threshold = 1000 }
    """
    rules, default = by_name(load_pack(write("mine.toml", text))), by_name(load_pack("default"))
    assert rules.keys() == default.keys() - {"agreement_fmi"} | {"rows"}
    assert str(rules["rows"]) == "table.rows >= 1000"
    assert (str(rules["depth"]), rules["depth"].borderline) == ("separation.depth >= 0.9", None)
    assert rules["separation"].severity == "warning"
    assert rules["separation"].borderline == default["separation"].borderline


def test_a_parent_is_found_beside_the_pack_that_names_it(write):
    write("team/base.toml", EXTENDS + "rules.depth.threshold = 0.7")
    pack = load_pack(write("team/mine.toml", 'extends = "base.toml"'))
    assert by_name(pack)["depth"].threshold == 0.7
    assert [file.name for file in pack.files] == ["base.toml", "mine.toml"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no rules"),
        ("rules = [", "not valid TOML"),
        ('extend = "default"', "Did you mean 'extends'?"),
        ('extends = "defualt"', "Did you mean 'default'?"),
        ('extends = "mine.toml"', "extends itself"),
        ('extends = "gone.toml"', "Cannot read gone.toml"),
        ("[[rules]]\nthreshold = 1", "rules must be a table"),
        (EXTENDS + 'remove = ["dept"]', "Did you mean 'depth'?"),
        (EXTENDS + "rules.dept.threshold = 1", "Did you mean 'depth'?"),
        (EXTENDS + "rules.depth.treshold = 1", "Did you mean 'threshold'?"),
        (EXTENDS + 'rules.depth.metric = "separation.dept"', "Did you mean 'separation.depth'?"),
        (EXTENDS + 'rules.depth.operator = "=>"', "operator must be one of"),
        (EXTENDS + 'rules.depth.severity = "warn"', "Did you mean 'warning'?"),
        (EXTENDS + 'rules.depth.threshold = "1 + 1"', "threshold must be a number"),
        (EXTENDS + "rules.depth.threshold = true", "threshold must be a number"),
        (EXTENDS + "rules.depth.threshold = nan", "must be finite"),
        (EXTENDS + "rules.depth.borderline = [5, 6]", "borderline must be [low, high]"),
        (EXTENDS + 'rules.new.metric = "table.rows"', "needs operator and threshold"),
        (EXTENDS + "method.cutoffs = [75]", "from 0 to 1, not 75"),
        (EXTENDS + "method.smallest_segment = 5", "such as 0.05"),
        (EXTENDS + 'method.recipe = "mine"', "'default' or 'paper'"),
    ],
)
def test_a_broken_pack_is_refused_with_its_cause(write, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load_pack(write("mine.toml", text))

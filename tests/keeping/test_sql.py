from dataclasses import replace

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import sqlglot

import auditor
from auditor.keeping import rules_in_words
from auditor.keeping.rules import Rules
from auditor.keeping.splits import Nominal, Ordinal
from auditor.keeping.sql import case_expression
from auditor.keeping.tree import find_rules
from auditor.report import Style
from auditor.report.document import render_html
from examples.make_tables import customers
from tests.keeping.awkward import CASES, LEVEL, NAME, RULES

pytestmark = pytest.mark.usefixtures("workplace")


def on_duckdb(expression, rows):
    with duckdb.connect() as database:
        database.register("rows", pa.table(rows))
        return np.array(database.sql(f"SELECT {expression} FROM rows").fetchall()).ravel()


def test_duckdb_runs_the_rules():
    assert on_duckdb(case_expression(RULES, "duckdb"), CASES).tolist() == CASES[0].to_pylist()


def test_postgresql_runs_the_rules(postgres):
    import psycopg
    from psycopg import sql

    columns = sql.SQL('{} text, "order" float, "Paid" bool, plan text, joined date')
    with psycopg.connect(postgres) as database:
        create = sql.SQL("CREATE TEMPORARY TABLE cases (expected int, {})")
        database.execute(create.format(columns.format(sql.Identifier(NAME))))
        for row in CASES.to_pylist():
            database.execute("INSERT INTO cases VALUES (%s, %s, %s, %s, %s, %s)", [*row.values()])
        found = database.execute(f"SELECT {case_expression(RULES, 'PostgreSQL')} FROM cases")
        assert [segment for (segment,) in found] == CASES["expected"].to_pylist()


@pytest.mark.parametrize("dialect", ["bigquery", "snowflake", "tsql", "mysql", "sqlite"])
def test_names_and_levels_stay_text_in_other_dialects(dialect):
    case = sqlglot.parse_one(case_expression(RULES, dialect), dialect)
    first = case.args["ifs"][0].this
    assert (len(case.args["ifs"]), first.expressions[0].name) == (5, LEVEL)


def test_the_rules_label_fresh_rows_as_the_segmenter_does(cli, passed):
    passed.write("result.json")
    run, fresh = cli("sql", "result.json", "--dialect", "duckdb"), customers(2000, seed=1)
    assert run.out == passed.sql("duckdb") + "\n" and run.out.count("WHEN") == 2
    assert f"label {passed.segmenter.rules.agreeing} of 180 held-out rows" in run.err
    assert np.mean(on_duckdb(run.out, fresh) == passed.assign(fresh)) > 0.98
    assert "Did you mean 'postgres'" in cli("sql", "result.json", "--dialect", "postgers").err


def test_the_stated_agreement_is_that_of_the_query():
    rng = np.random.default_rng(0)
    x, y, level = rng.normal(size=1000), rng.normal(size=1000), rng.integers(4, size=1000)
    labels = np.where(np.isin(level, [0, 2]), 7, 1 + (x + y > 0))
    x[(labels == 2) & (rng.random(1000) < 0.3)] = np.nan
    levels = LEVEL, "b", "c"
    columns = [Ordinal(name, "number", values, (), 1) for name, values in (("x", x), ("y", y))]
    rules = find_rules([*columns, Nominal(NAME, "text", levels, level, 1)], labels)
    rows = pd.DataFrame({"x": x, "y": y, NAME: np.array([*levels, None])[level]})
    expression = case_expression(rules, "duckdb")
    agreeing = (on_duckdb(expression, rows) == labels)[-rules.held_out :]
    assert 270 < agreeing.sum() == rules.agreeing < rules.held_out == 300
    assert len(rules.rules) <= 8


def test_columns_are_named_and_compared_as_the_source_holds_them():
    rng = np.random.default_rng(0)
    group = rng.choice(3, 300)
    numbers = {
        "spend": [f"${value:,.0f}" for value in rng.normal(5000 + 9000 * group, 900)],
        " all  visits": [f"{value:.0f}" for value in rng.normal(20 + 30 * group, 3)],
    }
    rows = pd.DataFrame({**numbers, "town": rng.choice([" Leeds", "York", "york"], 300)})
    result = auditor.audit(rows)
    assert result.segments.nunique() == 3
    assert on_duckdb(result.sql(), rows).tolist() == result.segments.tolist()
    untidy = {"spend": "styled", "all visits": "digits", "town": "spellings"}
    assert result.labeller.table.origin.untidy == untidy


def test_the_rules_in_words(passed):
    words = [text for text, _ in rules_in_words(replace(passed.segmenter, rules=RULES))]
    assert words[0] == f"{NAME} is “{LEVEL}” or “naïve\\”"
    assert words[1] == "order is under -1.5"
    assert words[4:] == [
        "order is at least 1e+16 or blank, and joined is before 2024-02-01",
        "any other row",
    ]
    page = render_html(passed, Style())
    assert all(text in page for text, _ in rules_in_words(passed.segmenter))
    assert "180 held-out rows" in page


def test_segments_that_no_rule_can_tell_apart_say_so(passed):
    assert find_rules([], np.arange(100) % 2) is None
    assert isinstance(find_rules([], np.zeros(100, int)), Rules)
    without = replace(passed, segmenter=replace(passed.segmenter, rules=None))
    with pytest.raises(auditor.InputError, match="auditor assign"):
        without.sql()
    assert 'id="segment-rules"' not in render_html(without, Style())

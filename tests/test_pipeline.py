import json
import logging
import pickle
import random
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_info

import auditor
from auditor.config.packs import load_pack
from auditor.metrics.catalogue import METRICS

pytestmark = pytest.mark.usefixtures("workplace")


def test_the_examples_pass_and_fail(passed, failed):
    assert (passed.verdict, failed.verdict) == ("pass", "fail")
    assert list(passed.metrics) == list(METRICS)
    assert {type(value) for value in passed.metrics.values()} == {int, float, type(None)}
    assert (passed.metrics["segments.count"], failed.metrics["segments.count"]) == (3, 1)
    assert failed.segments.tolist() == [0] * 600


def test_every_metric_of_the_catalogue_is_measured_or_explained(passed):
    assert "does not measure" not in str(passed.measures)


def test_segments_lie_on_the_index_and_outlive_changes_to_the_frame():
    frame = pd.read_csv("customers.csv").set_axis([f"r{n // 2}" for n in range(600)])
    before = frame.copy()
    result = auditor.audit(frame)
    pd.testing.assert_frame_equal(frame, before)
    frame.loc[:, ["age", "basket_value"]] = 0
    spoilt = result.segments
    spoilt[:] = 9
    assert result.segments.index.equals(before.index)
    assert adjusted_rand_score(np.digitize(before.age, [32, 56]), result.segments) > 0.95


def test_groups_that_the_rules_reject_are_nowhere_in_the_result(forge):
    forge({"graph.modularity": 0.0})
    result = auditor.audit("customers.csv", labels="channel")
    assert result.verdict == "fail"
    assert set(result.segments) == set(result.point_segments) == {0}
    assert (result.metrics["segments.count"], len(result.profiles.segments)) == (1, 1)
    assert (result.metrics["segments.silhouette"], result.metrics["labels.ari"]) == (None, 0)


def test_groups_stand_when_another_rule_fails(write):
    rule = 'rules.rows = { metric = "table.rows", operator = ">", threshold = 9000 }'
    result = auditor.audit("customers.csv", write("mine.toml", f'extends = "default"\n{rule}'))
    assert (result.verdict, result.segments.nunique()) == ("fail", 3)
    assert (
        result.reasons[0] == "The rows form 3 distinct groups, but the table fails the rule rows."
    )


def test_a_near_miss_is_called_borderline_on_either_side(forge):
    [rule] = [rule for rule in load_pack("default").rules if rule.name == "separation"]
    for p_value, verdict in zip(rule.borderline, ["pass", "fail"], strict=True):
        forge({"separation.p_value": p_value})
        result = auditor.audit("customers.csv")
        assert result.verdict == verdict
        assert any("separation" in reason and "borderline" in reason for reason in result.reasons)


def test_a_fail_says_which_kind_it_is(forge):
    for stability, words in [
        (0.9, "borders are arbitrary"),
        (0.4, "Even slices come out differently"),
    ]:
        forge({"slices.stability": stability})
        assert words in auditor.audit("noise.csv").reasons[0]


def test_a_copy_of_a_column_is_shown_as_not_used():
    frame = pd.read_csv("noise.csv").assign(cents=lambda frame: frame.basket_value * 100)
    result = auditor.audit(frame)
    [copy] = [c for c in result.columns if c.name in ("cents", "basket_value") and not c.used]
    assert copy.reason in str(result)
    assert result.metrics["table.columns_used"] == sum(column.used for column in result.columns)


def global_state():
    return (
        random.getstate(),
        pickle.dumps(np.random.get_state()),  # noqa: NPY002
        torch.get_rng_state().tolist(),
        torch.get_num_threads(),
        {pool["filepath"]: pool["num_threads"] for pool in threadpool_info()},
        (logging.root.level, list(logging.root.handlers)),
        matplotlib.get_backend(auto_select=False),
    )


def test_a_second_call_gives_the_same_json_in_silence_and_leaves_global_state(
    passed, afresh, capfd
):
    before, stages = global_state(), []
    again = auditor.audit("customers.csv", progress=stages.append)
    assert global_state() == before
    assert capfd.readouterr() == ("", "")
    documents = []
    for result in (passed, again):
        result.write("result.json")
        documents.append(json.loads(Path("result.json").read_text()))
        timings = documents[-1].pop("timings")
    assert documents[0] == documents[1]
    assert set(timings) == set(stages)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"entiy": "age"}, "Did you mean 'entity'"),
        ({"ignore": "agee"}, "Did you mean 'age'"),
        ({"rules": "stritc"}, "Did you mean 'strict'"),
        ({"seed": -1}, "seed must be"),
        ({"seed": 1.5}, "seed must be"),
        ({"cutoffs": 0.5}, "cutoffs must be a list"),
        ({"fail_on": "warnings"}, "Did you mean 'warning'"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(auditor.InputError, match=message):
        auditor.audit("customers.csv", **options)


def test_write_refuses_an_unknown_suffix_and_the_input(passed):
    with pytest.raises(auditor.InputError, match="must end in"):
        passed.write("report.docx")
    with pytest.raises(auditor.InputError, match="the audit reads it"):
        passed.write_segments("customers.csv")


def test_columns_are_named_in_any_letter_case_that_leaves_no_doubt():
    frame = pd.read_csv("customers.csv").assign(Tier=lambda f: f["age"] > 40)
    result = auditor.audit(frame, labels="TIER", ignore="Age")
    reasons = {column.name: column.reason for column in result.columns}
    assert (reasons["Tier"], reasons["age"]) == ("holds the labels", "ignored")
    assert result.external is not None
    with pytest.raises(auditor.InputError, match="no column 'TIER'"):
        auditor.audit(frame.assign(tier=1), labels="TIER")

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import auditor
from auditor.baseline.changes import compare
from auditor.baseline.stored import Baseline, read_baseline
from auditor.gate.verdict import Verdict
from auditor.segments.profiles import profile_segments
from auditor.table.records import Column, Kind
from examples.make_tables import customers

pytestmark = pytest.mark.usefixtures("workplace")

CENTRES = np.array([[0, 0], [6, 0], [0, 6], [20, 20]])
NAMES = [f"x{number}" for number in range(30)]


def planted(seed, groups=(0, 1, 2), labels=None, rows=300):
    """The profiles of groups in two columns among 28 of skewed noise, as `labels` divides them."""
    random = np.random.default_rng(seed)
    place = random.integers(len(groups), size=rows)
    values = random.lognormal(size=(rows, len(NAMES)))
    values[:, :2] = random.normal(CENTRES[list(groups)][place])
    found = np.array(labels or range(len(groups)))[place]
    columns = [Column(name, Kind.NUMBER, True, None, 0) for name in NAMES]
    sample = pd.DataFrame(values, columns=NAMES)
    return profile_segments(sample, columns, found, [1.0] * (found.max() + 1))


def changes(then, now):
    baseline = Baseline("then.json", "", Verdict.PASS, 0.9, tuple(NAMES), then)
    return compare(baseline, now, NAMES, Verdict.PASS, 0.8)


@pytest.mark.parametrize("seed", range(0, 20, 2))
def test_a_fresh_sample_keeps_its_segments_and_their_numbers(seed):
    found = changes(planted(seed), planted(seed + 1, groups=(2, 0, 1)))
    assert [segment.number for segment in found.segments] == [2, 0, 1]
    assert found.profile_match > 0.8


def test_a_vanished_segment_is_lost_and_its_number_is_not_reused():
    found = changes(planted(0), planted(1, groups=(1, 3, 0)))
    assert (found.lost, found.new) == ([2], [3])
    assert found.measures()["baseline.share_shift"] == pytest.approx(1 / 3, abs=0.1)
    assert found.measures()["baseline.depth_change"] == pytest.approx(-0.1)


def test_merged_segments_are_lost():
    found = changes(planted(0), planted(1, labels=[0, 0, 1]))
    assert found.lost == [0, 1]
    assert found.measures()["baseline.segments_change"] == -1


def test_a_splinter_that_was_not_stable_is_not_expected_back():
    then = planted(0, groups=(0, 1, 2, 2))
    splinter = replace(then.segments[3], stability=0.2)
    found = changes(replace(then, segments=(*then.segments[:3], splinter)), planted(1))
    assert (found.lost, found.measures()["baseline.segments_change"]) == ([], -1)
    assert changes(then, planted(1)).lost != []


def test_without_groups_there_is_only_segment_zero():
    whole = planted(1, labels=[0, 0, 0])
    found = changes(planted(0), whole)
    assert (found.lost, found.new) == ([0, 1, 2], [0])
    assert changes(planted(0, labels=[0, 0, 0]), whole).lost == []
    assert changes(whole, planted(0)).lost == []


def test_a_stored_result_reads_back_whole(passed):
    passed.write("then.json")
    assert read_baseline("then.json").profiles == passed.profiles


def test_strict_passes_a_fresh_sample_and_fails_a_vanished_segment(passed):
    passed.write("then.json")
    options = {"rules": "strict", "baseline": "then.json"}
    assert auditor.audit(customers(seed=1), **options).verdict == "pass"

    frame = customers(seed=2, groups=("students", "retirees"))
    result = auditor.audit(frame, **options)
    assert (result.verdict, result.decision.cause) == ("fail", "rule_failed")
    assert "Segment 0 (" in str(result) and "has vanished" in str(result)
    ages = frame.age.groupby(result.segments).median()
    assert ages.to_dict() == pytest.approx({1: 23, 2: 69}, abs=1)

    result.write("accepted.json")
    again = auditor.audit(frame, rules="strict", baseline="accepted.json")
    assert (again.verdict, again.metrics["baseline.verdict_changed"]) == ("pass", 0)
    assert again.segments.equals(result.segments)


def test_the_first_stored_format_still_opens():
    # Written by the first release. Never regenerate it.
    result = auditor.audit("customers.csv", baseline=(Path(__file__).parents[1] / "format_1.json"))
    assert result.metrics["baseline.segments_lost"] == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a whole result"),
        ("[1]", "not a whole result"),
        (json.dumps({"format_version": 1}), "not a whole result"),
        (json.dumps({"format_version": 99}), "newer release"),
    ],
)
def test_a_bad_baseline_is_refused_before_the_table_is_read(write, text, message):
    with pytest.raises(auditor.InputError, match=message):
        auditor.audit("absent.csv", baseline=write("then.json", text))

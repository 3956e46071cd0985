"""A seeded slice of the accuracy benchmarks: one small table of every family."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import auditor
from benchmarks import families, invariance
from benchmarks.families import frame, generate, planted

ROWS = 400


def name(function):
    return function.__name__


@pytest.mark.parametrize("family", families.ONE_POPULATION, ids=name)
def test_one_population_does_not_pass(family):
    result = auditor.audit(generate(family, rows=ROWS))
    assert result.verdict != "pass"
    assert result.segments.nunique() == 1


@pytest.mark.parametrize("family", families.GROUPED, ids=name)
def test_planted_groups_pass_and_are_recovered(family):
    table = generate(family, rows=ROWS)
    truth = table.pop("truth")
    result = auditor.audit(table)
    assert result.verdict == "pass"
    assert adjusted_rand_score(truth[truth >= 0], result.segments[truth >= 0]) > 0.7


@pytest.fixture(scope="module")
def mixed():
    table = generate(families.groups_with_long_tails, rows=200).drop(columns="truth")
    return table, auditor.audit(table)


@pytest.mark.parametrize("change", invariance.CHANGES, ids=name)
def test_changes_without_meaning_keep_the_verdict_and_the_segments(mixed, change):
    table, before = mixed
    after = auditor.audit(change(table, np.random.default_rng(0)))
    assert after.verdict == before.verdict == "pass"
    assert adjusted_rand_score(before.segments, after.segments.sort_index()) > 0.95
    assert change is not invariance.shuffled_rows or after.metrics == before.metrics


def test_the_rows_said_to_be_needed_are_enough_for_a_clean_gap():
    def table(rows):
        noise = np.random.default_rng(0).normal(size=(rows, 4))
        return frame(noise + 6 * (np.arange(rows) % 2)[:, None])

    small = auditor.audit(table(10))
    assert small.verdict == "inconclusive"
    assert auditor.audit(table(small.metrics["separation.rows_needed"])).verdict == "pass"


def test_groups_that_overlap_into_one_peak_do_not_pass():
    values, _ = planted(np.random.default_rng(0), 3000, groups=2, gap=2)
    assert auditor.audit(frame(values)).verdict == "fail"


@pytest.mark.parametrize(
    "family",
    [families.fee_with_surcharge, families.discounted_orders, families.branch_readings],
    ids=name,
)
def test_blanks_hide_neither_formulas_nor_entities(family):
    table = generate(family, rows=800)
    blank = np.random.default_rng(0).random(table.shape) < 0.3
    assert auditor.audit(table.mask(blank)).verdict != "pass"


@pytest.mark.parametrize("index", range(3))
def test_a_band_that_winds_straight_through_its_middle_is_one_population(index):
    assert auditor.audit(generate(families.s_curve, index, seed=5, rows=800)).verdict == "fail"


def test_many_groups_are_found_although_each_is_under_the_smallest_segment():
    rng = np.random.default_rng(0)
    values = 4 * rng.normal(size=(60, 10))[rng.integers(60, size=1800)] + rng.normal(
        size=(1800, 10)
    )
    result = auditor.audit(frame(values))
    assert result.verdict == "pass"
    assert "--smallest-segment 0.005" in " ".join(str(result).split())


def test_a_group_under_the_smallest_segment_is_not_called_one_population():
    values = np.random.default_rng(0).normal(size=(6000, 3))
    values[:70] += 12
    result = auditor.audit(frame(values))
    assert (result.verdict, result.decision.cause) == ("fail", "small_groups")
    assert "--smallest-segment" in str(result)


def test_one_flag_or_a_table_that_is_nearly_all_text_is_inconclusive():
    rng = np.random.default_rng(0)
    flag = pd.DataFrame({"id": np.arange(300), "member": rng.random(300) < 0.5})
    notes = frame(np.char.add("a long remark by customer ", rng.random((300, 6)).astype(str)), "t")
    for table in (flag, notes.assign(age=rng.normal(size=300))):
        result = auditor.audit(table)
        assert (result.verdict, result.decision.cause) == ("inconclusive", "too_few_columns")


def test_blanks_do_not_make_a_flag_the_cause_of_the_gap_that_it_names():
    table = generate(families.groups_named_by_a_flag, rows=800).drop(columns="truth")
    blank = np.random.default_rng(0).random(table.shape) < 0.3
    assert auditor.audit(table.mask(blank)).verdict == "pass"


def test_groups_show_in_a_questionnaire_that_gives_each_row_a_third_of_its_questions():
    rng = np.random.default_rng(0)
    answers = rng.normal(size=(300, 60)) + 4 * rng.choice([-1, 0, 1], (300, 1), p=[0.15, 0.7, 0.15])
    answers[(np.arange(300)[:, None] + np.arange(60)) % 60 >= 21] = np.nan
    assert auditor.audit(families.frame(answers)).metrics["separation.p_value"] < 0.01


def test_values_filled_into_blanks_make_no_valley():
    """Were they lent by the proposing rows, the held-out rows would score 1.8 on average."""
    rng = np.random.default_rng(5)
    values = rng.normal(size=(4000, 4)) + 2 * rng.normal(size=(4000, 1))
    values[rng.random(values.shape) < 0.5] = np.nan
    assert np.mean(auditor.audit(families.frame(values)).separation.scores) < 0.5

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import auditor
from auditor.segments.recurrence import recovery
from benchmarks import families
from benchmarks.families import cloud, frame, generate, planted


def test_a_segment_is_recovered_by_the_parts_of_a_refit_that_lie_mostly_within_it():
    # The refit cuts the first segment in two, and joins the third to the second.
    table = np.array([[2, 2, 0], [0, 0, 4], [0, 0, 2]])
    assert recovery(np.arange(3), [table]) == pytest.approx([1, 4 / 6, 0])
    assert recovery(np.array([0, 1, 1]), [table]) == pytest.approx([1, 1])


def test_clear_segments_are_stable_and_numbered_by_size():
    values, truth = planted(np.random.default_rng(0), 600, gap=9, shares=[0.15, 0.55, 0.3])
    result = auditor.audit(frame(values))
    assert (result.segments == np.array([2, 0, 1])[truth]).all()
    assert result.metrics["segments.stability"] > 0.95
    assert result.drivers.hangs_on is None


def test_structure_in_one_column_is_said_to_hang_on_it():
    result = auditor.audit(generate(families.one_telling_column, rows=400), ignore=["truth"])
    assert result.drivers.hangs_on == "score"
    first, second, *_ = result.drivers.strengths.values()
    assert first > 0.85
    assert second < first / 2


def test_a_spike_at_zero_inside_a_group_does_not_split_it():
    rng = np.random.default_rng(0)
    values, truth = planted(rng, 1200, groups=2, gap=9)
    bought = rng.lognormal(np.where(truth, 3.5, 1), 0.9).round() * (rng.random(1200) < 0.85)
    assert auditor.audit(frame(values).assign(bought=bought)).metrics["segments.count"] == 2


@pytest.mark.parametrize(("shared", "cause"), [(0.8, "one_population"), (0, "no_structure")])
def test_a_fail_tells_a_long_cloud_from_a_round_one(shared, cause):
    table = frame(cloud(np.random.default_rng(0), 500, 6, shared))
    assert auditor.audit(table).decision.cause == cause


def test_without_groups_no_rule_on_segments_can_pass():
    result = auditor.audit(generate(families.plain_normal, rows=200))
    assert result.metrics["segments.stability"] is None
    assert result.metrics["segments.single_column"] is None


@pytest.mark.parametrize("slices", [0, 1, 2.5, 101])
def test_slices_must_be_a_sensible_count(tmp_path, slices):
    result = auditor.audit(generate(families.plain_normal, rows=60))
    with pytest.raises(auditor.InputError, match="from 2 to 100"):
        result.write_segments(tmp_path / "slices.csv", slices=slices)


def test_equal_rows_with_blanks_get_the_same_segment():
    rng = np.random.default_rng(0)
    group = rng.integers(3, size=(3000, 1))
    codes = np.where(rng.random((3000, 6)) < 0.85, group, rng.integers(3, size=(3000, 6)))
    table = families.text_frame(codes).mask(rng.random(codes.shape) < 0.2)
    segments = auditor.audit(table).segments
    assert segments.nunique() == 3
    assert (segments.groupby([table[name] for name in table], dropna=False).nunique() == 1).all()


@pytest.mark.parametrize(
    "family", [families.groups_with_their_own_fields, families.groups_with_their_own_rates]
)
def test_a_group_is_not_split_by_borrowed_values_or_by_the_steps_of_a_count(family):
    table = generate(family, rows=1500)
    groups = table.pop("truth").nunique()
    assert auditor.audit(table).metrics["segments.count"] == groups


@pytest.fixture(scope="module")
def two_pairs():
    """Four groups, of which 0 and 1 lie together, and so do 2 and 3."""
    rng = np.random.default_rng(0)
    truth = np.repeat(np.arange(4), [200, 150, 100, 50])
    centres = np.array([[0, 0, 0], [0, 0, 9], [30, 30, 0], [30, 30, 9]])
    return frame(centres[truth] + rng.normal(size=(500, 3))), truth


def test_the_tree_runs_from_the_coarsest_split_to_the_segments(two_pairs):
    table, truth = two_pairs
    result = auditor.audit(table)
    assert (result.segments == truth).all()
    branches = [level.branches for level in result.tree]
    assert branches == [((0, 1), (2, 3)), ((0,), (1,), (2, 3)), ((0,), (1,), (2,), (3,))]


def test_fewer_segments_are_unions_of_the_finer_ones(two_pairs):
    table, truth = two_pairs
    assert (auditor.audit(table, max_segments=2).segments == truth // 2).all()
    assert (auditor.audit(table, max_segments=9).segments == truth).all()
    with pytest.raises(auditor.InputError, match="2 or more"):
        auditor.audit(table, max_segments=1)


def test_segments_that_only_restate_a_column_say_so_first():
    rng = np.random.default_rng(0)
    yen = rng.random(500) < 0.4
    amounts = frame(rng.lognormal(3, 0.3, (500, 3)) * np.where(yen, 150, 1)[:, None])
    result = auditor.audit(amounts.assign(currency=np.where(yen, "JPY", "USD")))
    assert "only restate the column currency" in result.reasons[0]
    assert auditor.audit(amounts).drivers.restates is None


def test_slices_find_classes_that_overlap_into_one_peak():
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=1500)
    values = 0.9 * np.kron(np.eye(3), np.ones(4))[truth] + rng.normal(size=(1500, 12))
    result = auditor.audit(frame(values))
    slices = result.slices()
    assert (result.verdict, slices.nunique()) == ("fail", 3)
    assert adjusted_rand_score(truth, slices) > 0.45
    assert result.slices(5).nunique() == 5


def test_vectors_count_as_one_block_of_numbers():
    values, truth = planted(np.random.default_rng(0), 400, groups=3, width=100, gap=12)
    result = auditor.audit(pd.DataFrame({"embedding": list(values)}))
    assert adjusted_rand_score(truth, result.segments) > 0.99
    assert list(result.drivers.strengths) == ["embedding"]
    noise = np.random.default_rng(0).normal(size=(400, 100))
    assert auditor.audit(pd.DataFrame({"embedding": list(noise)})).verdict == "fail"

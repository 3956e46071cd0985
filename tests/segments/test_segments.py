import numpy as np
import pytest

import auditor
from auditor.segments.stability import stability
from auditor.structure.agreement import agreement
from auditor.structure.clusterers.records import Partition
from benchmarks import families
from benchmarks.families import cloud, frame, generate, planted


def test_stability_is_the_best_jaccard_match():
    labels, again = np.repeat([0, 1, 2], [4, 4, 2]), np.repeat([0, 1], [4, 6])
    found = stability(labels, lambda drawn: again, np.random.default_rng(0))
    assert found == pytest.approx([1, 4 / 6, 2 / 6])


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
    assert second < 0.05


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


SEGMENTS = np.repeat([0, 1], [90, 10])


def agreed(**labels_by_family):
    partitions = [Partition(name, name, labels) for name, labels in labels_by_family.items()]
    return tuple(agreement(partitions, SEGMENTS).values())


def test_pieces_of_one_segment_are_merged_before_agreement_is_measured():
    assert agreed(graph=np.arange(100) // 10, centroid=SEGMENTS) == pytest.approx((1, 1))


def test_finding_no_groups_is_disagreement():
    nothing = np.zeros(100, int)
    assert agreed(graph=SEGMENTS, centroid=nothing, density=nothing - 1) == (0, 0)
    assert agreed(graph=SEGMENTS, centroid=np.arange(100) % 2) == (0, 0)


@pytest.mark.parametrize(
    "family", [families.groups_with_their_own_fields, families.groups_with_their_own_rates]
)
def test_a_group_is_not_split_by_borrowed_values_or_by_the_steps_of_a_count(family):
    table = generate(family, rows=2500)
    groups = table.pop("truth").nunique()
    assert auditor.audit(table).metrics["segments.count"] == groups

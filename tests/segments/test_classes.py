"""Known classes against their neighbours, on tables whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans

import auditor
from auditor.features import encode
from auditor.segments.classes import validate
from auditor.segments.shaping import Shaping
from auditor.table import read_table


def judged(values, labels, segments=None, **others):
    frame = pd.DataFrame(values).add_prefix("x").assign(label=labels, **others)
    table = read_table(frame, labels="label")
    known = table.sample["label"]
    found = np.zeros(len(known), int) if segments is None else segments(table.sample)
    return validate(found, known, Shaping(encode(table)))


def share(*arguments, **keywords):
    return judged(*arguments, **keywords).measures["labels.separated_share"]


@pytest.mark.parametrize(
    ("shape", "rows", "columns", "k"),
    [
        ("normal", 3000, 2, 3),
        ("normal", 3000, 10, 8),
        ("normal", 150, 40, 2),
        ("uniform", 600, 3, 5),
        ("lognormal", 1000, 4, 4),
        ("poisson", 1000, 4, 4),
    ],
)
def test_k_means_on_one_population_has_no_distinct_class(shape, rows, columns, k):
    values = getattr(np.random.default_rng(0), shape)(size=(rows, columns))
    assert share(values, KMeans(k, n_init=1, random_state=0).fit_predict(values)) == 0


def test_a_real_group_beside_one_that_was_cut_in_two():
    values = np.random.default_rng(0).normal(size=(600, 3))
    values[:200, 0] += 8
    labels = np.where(np.arange(600) < 200, "apart", np.where(values[:, 1] > 0, "high", "low"))
    found = judged(values, labels)
    assert [(c.name, c.standing) for c in found.classes] == [
        ("apart", "distinct"),
        ("high", "slice"),
        ("low", "slice"),
    ]
    assert [each.nearest for each in found.classes[1:]] == ["low", "high"]
    assert found.measures["labels.separated_share"] == pytest.approx(1 / 3)


def test_labels_that_ignore_real_groups_are_not_distinct():
    random = np.random.default_rng(0)
    values = random.normal(size=(600, 3)) + 8 * random.integers(2, size=(600, 1))
    assert share(values, random.choice(["a", "b"], 600)) == 0


def test_a_category_that_both_classes_share_does_not_hide_their_gap():
    random = np.random.default_rng(0)
    species, sex = random.integers(2, size=(2, 300))
    values = random.normal(size=(300, 2)) + np.c_[5.5 * species + 3 * sex, 0 * sex]
    assert share(values, species, sex=np.array(["f", "m"])[sex]) == 1


def test_labels_that_copy_a_lone_category_are_not_distinct():
    random = np.random.default_rng(0)
    region = random.choice(["north", "south", "west"], 900)
    assert share(random.normal(size=(900, 3)), region, region=region) == 0


def test_a_ring_is_distinct_from_its_centre_once_the_segments_part_them():
    random = np.random.default_rng(0)
    ring, angle = np.arange(400) % 2, random.uniform(0, 7, 400)
    values = 8 * ring[:, None] * np.c_[np.cos(angle), np.sin(angle)] + random.normal(size=(400, 2))
    assert share(values, ring, lambda rows: (np.hypot(rows.x0, rows.x1) > 4).to_numpy(int)) == 1


def test_a_small_class_is_not_called_a_slice_and_a_rare_one_is_not_named():
    values = np.random.default_rng(0).normal(size=(300, 2))
    found = judged(values, ["rare"] * 4 + ["small"] * 8 + ["large"] * 288)
    assert {each.name: each.standing for each in found.classes} == {
        "large": "too_few_rows",
        "small": "too_few_rows",
    }


@pytest.mark.parametrize("labels", ["same", None, np.arange(1200) // 6 / 7])
def test_labels_that_are_no_segmentation_leave_the_share_undefined(labels):
    assert "classes" in share(np.random.default_rng(0).normal(size=(1200, 2)), labels).reason


@pytest.mark.usefixtures("workplace")
def test_a_rule_can_gate_on_the_share(write):
    rule = '[rules.real]\nmetric = "labels.separated_share"\noperator = "=="\nthreshold = 1'
    pack = write("mine.toml", f'extends = "default"\n{rule}')
    result = auditor.audit("customers.csv", pack, labels="channel")
    assert (result.decision.cause, result.has_groups) == ("rule_failed", True)
    assert "The 3 classes of channel are slices" in str(result)

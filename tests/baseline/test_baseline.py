import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact

import auditor
from auditor.baseline.chance import LEVEL, Chance
from auditor.baseline.following import follow
from auditor.baseline.reading import read_baseline
from auditor.features import encode
from auditor.report.baseline_wording import baseline_sentences
from auditor.segments import Segmentation
from auditor.separation import Separation, Valley
from auditor.table import read_table
from examples import make_tables
from examples.make_tables import customers

pytestmark = pytest.mark.usefixtures("workplace")

STRICT = {"rules": "strict", "baseline": "then.json"}


@pytest.fixture(autouse=True)
def then(workplace, passed):
    passed.write("then.json")


def drift(frame):
    """The comparison alone, without an audit of the new rows."""
    table = read_table(frame)
    separation = Separation(1.0, 0.0, (), len(frame), 28, None)
    valley = Valley(encode(table), table.columns, separation, False, 0.0)
    return follow(
        read_baseline("then.json"), table, valley, Segmentation.whole(len(frame)), None
    ).drift


@pytest.mark.parametrize("rows", [12, 40, 300, 3000])
def test_fresh_samples_of_any_size_show_no_change(rows):
    for seed in range(1, 6):
        found = drift(customers(rows, seed))
        assert found.segmenter_kept and found.share_shift < 0.1 and found.profile_match > 0.8


def test_the_test_of_two_shares_is_close_to_fishers():
    for count in range(41):
        p_value = fisher_exact([[100, 400], [count, 40 - count]]).pvalue
        if not LEVEL / 3 < p_value < 3 * LEVEL:
            assert Chance(1, 1).differ(0.2, 500, count / 40, 40, tests=1) == (p_value < LEVEL)
    assert not Chance(0.1, 0.1).differ(0.2, 500, 0.5, 40, tests=1)


def test_a_new_mix_of_the_segments_moves_no_column():
    frame = customers(3000, seed=1)
    found = drift(frame[(frame.age > 55) | (frame.index % 4 == 0)])
    assert found.share_shift == pytest.approx(0.28, abs=0.04)
    assert found.segmenter_kept


@pytest.mark.parametrize(
    ("damage", "move"),
    [
        (lambda f: f.assign(income=f.income * 2), ("income", "quantile")),
        (
            lambda f: f.assign(visits_per_month=f.visits_per_month + 5),
            ("visits_per_month", "quantile"),
        ),
        (lambda f: f.assign(income=f.income.mask(f.index % 3 == 0)), ("income", "blanks")),
        (lambda f: f.assign(channel=f.channel.replace("web", "online")), ("channel", "level")),
    ],
)
def test_only_the_damaged_column_is_named(damage, move):
    assert [(m.column, m.of) for m in drift(damage(customers(seed=1))).moves] == [move]


def test_a_bad_join_breaks_links_and_fills_gaps():
    frame = customers(seed=1)
    found = drift(frame.assign(age=np.roll(frame.age, 1)))
    assert found.moves == () and found.lost
    assert found.broken_links and all("age" in link for link in found.broken_links)


def test_segments_that_have_run_together_are_lost():
    frame = customers(seed=1)
    old = frame.age > 33
    # Families and retirees are now one group, halfway between them.
    for name, noise in ("age", 3.5), ("income", 5000), ("basket_value", 10):
        drawn = np.random.default_rng(len(name)).normal(frame[name][old].mean(), noise, len(frame))
        frame[name] = np.where(old, drawn, frame[name].astype(float))
    assert drift(frame).lost == [0, 2]


def test_a_missing_or_ignored_column_is_reported_and_not_described():
    frame = customers(seed=1)
    assert drift(frame.drop(columns="income")).columns_removed == ("income",)
    result = auditor.audit(frame.assign(income=frame.income * 9), ignore="income", **STRICT)
    assert (result.baseline.columns_removed, result.baseline.moves) == (("income",), ())


def test_while_they_fit_the_baselines_own_segments_label_the_rows():
    # The retirees are now the most, and keep their number.
    frame = customers(900, seed=1)
    frame = frame[(frame.age > 55) | (frame.index % 5 < 2)]
    result = auditor.audit(frame, baseline="then.json")
    assert result.segments.equals(auditor.load("then.json").assign(frame))
    assert result.profiles.segments[0].number == 2
    assert result.sql() == auditor.load("then.json").sql()
    assert "segment 2 went from 22% to" in baseline_sentences(result)[0]


def test_a_red_build_names_the_cause_and_its_result_is_the_next_baseline():
    frame = customers(seed=1)
    frame["basket_value"] /= 2
    result = auditor.audit(frame, **STRICT)
    assert (result.verdict, result.decision.cause) == ("fail", "rule_failed")
    assert "basket_value is about half of what it was" in result.reasons[0]
    assert frame.age.groupby(result.segments).median().tolist() == pytest.approx(
        [42, 23, 69], abs=1
    )

    result.write("accepted.json")
    again = auditor.audit(frame, rules="strict", baseline="accepted.json")
    assert (again.verdict, again.metrics["baseline.verdict_changed"]) == ("pass", 0)
    assert again.segments.equals(result.segments)


def test_a_vanished_segment_fails_and_the_others_keep_their_numbers():
    frame = customers(seed=2, groups=("students", "retirees"))
    result = auditor.audit(frame, **STRICT)
    assert (
        result.verdict == "fail" and "Segment 0 (41% of the rows) has vanished" in result.reasons[0]
    )
    assert frame.age.groupby(result.segments).median().to_dict() == pytest.approx(
        {1: 23, 2: 69}, abs=1
    )
    assert result.metrics["baseline.segments_change"] == -1


def test_segments_keep_their_names_and_those_that_the_user_gave(passed):
    own = {passed.profiles.segments[1].name: "Students"}
    before = auditor.audit("customers.csv", names=own)
    before.write("then.json")
    names = {segment.number: segment.name for segment in before.profiles.segments}
    for frame in customers(18, seed=1), customers(seed=2, groups=("students", "retirees")):
        result = auditor.audit(frame, names=own, **STRICT)
        assert {(s.number, s.name) for s in result.profiles.segments} <= names.items()
        assert result.unused_names == ()


def test_fewer_segments_than_the_baselines_can_be_asked_for():
    result = auditor.audit("customers.csv", baseline="then.json", max_segments=2)
    assert (result.segments.nunique(), result.baseline.lost) == (2, [])


def test_a_new_group_warns_and_gets_a_new_number(monkeypatch):
    monkeypatch.setitem(
        make_tables.GROUPS, "traders", (0.15, 45, 200_000, 25, 900, [0.3, 0.3, 0.4])
    )
    frame = customers(seed=3, groups=tuple(make_tables.GROUPS))
    result = auditor.audit(frame, **STRICT)
    assert (result.verdict, result.baseline.new, result.baseline.moves) == ("pass", [3], ())
    assert (result.segments == 3).equals(frame.basket_value > 400)


def test_one_population_loses_every_segment():
    result = auditor.audit("noise.csv", **STRICT)
    assert (result.verdict, result.baseline.lost, result.has_groups) == ("fail", [0, 1, 2], False)


def test_an_extract_too_small_to_audit_is_still_compared():
    few = customers(18, seed=1)
    assert auditor.audit(few, "strict").verdict == "inconclusive"
    result = auditor.audit(few, **STRICT)
    assert result.verdict == "pass" and "fit the baseline's segments" in result.reasons[0]
    assert result.segments.equals(auditor.load("then.json").assign(few))
    cents = auditor.audit(few.assign(basket_value=few.basket_value * 100), **STRICT)
    assert cents.verdict == "fail" and "basket_value" in cents.reasons[0]


def test_a_baseline_without_groups_compares_the_columns(failed):
    failed.write("then.json")
    frame = pd.read_csv("noise.csv")
    assert "much like the old one" in str(auditor.audit(frame, baseline="then.json"))
    assert [move.factor for move in drift(frame.assign(age=frame.age * 12)).moves] == [12]


def test_a_pack_of_the_first_release_finds_its_metrics(write):
    kept = "verdict_changed depth_change segments_change segments_lost segments_new share_shift"
    tests = dict.fromkeys(f"{kept} columns_added columns_removed".split(), '"=="\nthreshold = 0')
    tests["profile_match"] = '">="\nthreshold = 0.99'
    rules = (f'[rules.{n}]\nmetric = "baseline.{n}"\noperator = {t}\n' for n, t in tests.items())
    result = auditor.audit(
        "customers.csv", write("mine.toml", "".join(rules)), baseline="then.json"
    )
    assert [outcome.status for outcome in result.decision.outcomes] == ["passed"] * 9


def test_a_stored_result_reads_back_whole(passed):
    baseline = read_baseline("then.json")
    assert baseline.profiles.to_frame().equals(passed.profiles.to_frame())
    assert baseline.reference.borders == passed.reference.borders != ()
    assert baseline.reference.links == passed.reference.links != ()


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

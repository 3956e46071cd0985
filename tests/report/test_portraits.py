"""Names and figures for segments whose members are known."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from auditor.report.advice import _for_outcome
from auditor.report.portraits import segments_of
from auditor.segments import Drivers, Trait, strongest, traits_of, with_own_names
from auditor.segments.names import with_names
from auditor.segments.profiles import profile_segments
from auditor.table.records import PROFILED, Column, Kind

KINDS = {"f": Kind.NUMBER, "M": Kind.DATE, "O": Kind.CATEGORY}


def segmented(sizes, values, stability=1.0):
    """A record in which each column takes the given value, or cycle of values, in each segment."""
    table = pd.DataFrame(
        {
            name: np.concatenate([np.resize(v, n) for v, n in zip(own, sizes, strict=True)])
            for name, own in values.items()
        }
    )
    columns = [Column(name, KINDS[table[name].dtype.kind], True, None, 0) for name in table]
    table = table.astype({c.name: "category" for c in columns if c.kind is Kind.CATEGORY})
    labels = np.repeat(range(len(sizes)), sizes)
    profiles = profile_segments(table, columns, labels, [stability] * len(sizes))
    profiles = with_names(profiles, table, columns, labels, np.arange(len(table)))
    return SimpleNamespace(columns=columns, profiles=profiles, has_groups=True, drivers=Drivers({}))


def portraits(record):
    return segments_of(record).portraits


def names(sizes, **values):
    return [portrait.name for portrait in portraits(segmented(sizes, values))]


def test_a_name_says_what_sets_a_segment_apart_in_its_own_units():
    values = {"shoe": [[38.0, 44]] * 2, "Income": [80e3, 30e3], "Kids": [0.0, [1.0, 2]]}
    rich, other = portraits(segmented([50, 50], values))
    assert (rich.name, other.name) == ("high Income, no Kids", "low Income, high Kids")
    assert rich.description == (
        "Income averages 80,000, against 55,000 overall.",
        "Kids averages 0, against 0.75 overall.",
    )


def test_a_segment_that_is_nearly_the_whole_table_is_named_against_the_rest():
    assert names([950, 50], spend=[10.0, 90.0]) == ["low spend", "very high spend"]


def test_the_segment_between_two_others():
    assert names([50] * 3, age=[20.0, 40.0, 60.0]) == ["low age", "mid age", "high age"]


def test_levels_and_dates():
    assert names([60, 60], shop=["web", ["mall", "mall", "web"]]) == [
        "shop: web",
        "shop: mostly mall",
    ]
    days = np.array(["2020-01-01", "2020-01-21"], "datetime64[s]")
    early, late = portraits(segmented([50, 50], {"joined": days}))
    assert (early.name, late.name) == ("early joined", "late joined")
    assert early.description == ("joined averages 2020-01-01, against 2020-01-11 overall.",)


def test_names_grow_until_they_differ():
    a, b, c = [0.0, 0, 1, 1], [1.0, 1, 2, 2], [[1.0, 2], [3.0, 4]] * 2
    assert len(set(names([50] * 4, a=a, b=b, c=c))) == 4


def test_a_fact_is_said_once_and_neighbours_are_told_apart():
    """Two segments lack a service, which five columns repeat, and differ only in their lines."""
    repeats = {f"extra {n}": [["yes", "no"][:: (-1) ** n], "none", "none"] for n in range(4)}
    values = {"internet": [["dsl"] * 2 + ["fibre"] * 2, "no", "no"], **repeats}
    _, one, two = names([200, 60, 40], **values, lines=[["one"] * 4 + ["two"] * 4, "one", "two"])
    assert set(one.split(", ")) == {"internet: no", "lines: one"}
    assert set(two.split(", ")) == {"internet: no", "lines: two"}


def test_a_column_in_other_units_is_not_said_again():
    metres = [np.linspace(1, 2, 50), np.linspace(3, 4, 50)]
    feet = [3.28 * each for each in metres]
    assert names([50, 50], metres=metres, feet=feet) == ["low metres", "high metres"]


def test_names_of_ones_own_go_by_number_or_by_built_name():
    profiles = segmented([50] * 3, {"age": [20.0, 40.0, 60.0]}).profiles
    own = {"0": "Students", "high age": "Seniors", "7": "Gone"}
    profiles, _, unused = with_own_names(profiles, None, own)
    assert [each.name for each in profiles.segments] == ["Students", "mid age", "Seniors"]
    assert unused == ("7",)


def test_the_heat_map_shows_a_repeated_fact_once():
    record = segmented([50, 50], {"a": ["x", "none"], "b": ["y", "none"]})
    assert len(strongest(traits_of(record.profiles, record.columns), 9)) == 1


def test_the_advice_says_where_the_rate_is_highest_and_where_the_cases_are():
    record = segmented([900, 100], {"age": [20.0, 60.0], "left": [["yes"] + ["no"] * 4, "yes"]})
    record.columns[1] = replace(record.columns[1], used=False, reason=PROFILED)
    [step] = _for_outcome(segments_of(record))
    assert step.what == (
        "Look into left: the share of “yes” is 100% in segment 1 and 20% in segment 0. "
        "Segment 0 holds 64% of all such rows."
    )


@pytest.mark.parametrize(("rows", "opening"), [(1000, "Look into"), (40, "Do not rely")])
def test_a_doubled_rate_is_worth_a_step_unless_chance_explains_it(rows, opening):
    rates = [["yes"] * 2 + ["no"] * 18, ["yes"] + ["no"] * 19]
    record = segmented([rows, rows], {"age": [20.0, 60.0], "bought": rates})
    record.columns[1] = replace(record.columns[1], used=False, reason=PROFILED)
    [step] = _for_outcome(segments_of(record))
    assert step.what.startswith(opening)


def test_tiers_that_share_a_word_get_their_figures():
    assert names([50] * 4, age=[20.0, 30.0, 60.0, 70.0]) == [
        "low age (age about 20)",
        "low age (age about 30)",
        "high age (age about 60)",
        "high age (age about 70)",
    ]


def test_rings_have_no_single_trait():
    assert names([50, 50], x=[[-3.0, 3], [-2.9, 2.9]]) == [
        "no single trait (1 of 2)",
        "no single trait (2 of 2)",
    ]


def test_a_column_that_is_blank_in_one_segment_does_not_name_it():
    assert names([50, 50], pay=[np.nan, [1.0, 2]], age=[20.0, 60.0]) == ["low age", "high age"]


def test_a_long_name_keeps_both_ends_and_is_described_in_full():
    column = "amount spent in the two years before the survey on wine"
    portrait = portraits(segmented([50, 50], {column: [9.0, 1.0]}, stability=0.6))[0]
    assert portrait.name == "high amount spent in th…the survey on wine"
    assert column in portrait.description[0]
    assert portrait.fragile


def test_the_heat_map_takes_the_strongest_columns_and_the_rarer_of_two_levels():
    values = {"weak": [[1.0, 5], [2.0, 6]], "flag": ["no", ["no", "yes"]], "clear": [1.0, 2.0]}
    record = segmented([50, 50], values)
    traits = traits_of(record.profiles, record.columns)
    assert [trait.label for trait in strongest(traits, 9)] == ["clear", "flag: yes", "weak"]
    assert [trait.label for trait in strongest(traits, 2, named={"weak"})] == ["weak", "clear"]


@pytest.mark.parametrize(
    ("value", "spread", "shown"),
    [
        (1968.8, 12, "1969"),
        (9609.3, 21_000, "9,609"),
        (51_770.2, 21_000, "51,770"),
        (40.7312, 0.02, "40.731"),
        (-1e-17, 3, "0"),
        (0.000_123_4, 0.0002, "0.000123"),
        (3.2e12, 1e12, "3.2e+12"),
    ],
)
def test_a_mean_has_the_digits_that_its_spread_calls_for(value, spread, shown):
    column = Column("x", Kind.NUMBER, True, None, 0)
    assert Trait(column, None, value, spread, (), ()).shown(value) == shown

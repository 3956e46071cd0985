from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import auditor
from auditor.errors import InputError
from auditor.features.blanks import fill_blanks
from auditor.features.cycles import find_cycle
from auditor.features.encoding import encode
from auditor.features.steps import is_coded, step_of
from auditor.table import read_table
from benchmarks import families
from benchmarks.families import cloud, frame, generate, planted, text_frame


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def encoded(table, **roles):
    return encode(read_table(table, **roles))


def step(values):
    return step_of(values, coded=is_coded(values))


def test_measurements_do_not_jump_and_rounded_ones_jump_by_their_step(rng):
    values = rng.normal(50, 10, 2000)
    assert step(values) == 0
    assert step(2 * (values / 2).round()) == 2


def test_a_real_gap_between_runs_of_whole_numbers_is_no_jump(rng):
    values = np.r_[rng.normal(10, 2, 500), rng.normal(60, 2, 500)].round()
    assert step(values) <= 2


def test_heaps_and_spikes_jump_further_than_the_step(rng):
    values = rng.normal(70, 10, 3000)
    heaped = np.where(rng.random(3000) < 0.5, values.round(), values.round(-1))
    assert 5 < step(heaped) < 12
    assert step(values * (rng.random(3000) < 0.7)) > 35


def test_skewed_amounts_are_logged_despite_refunds(rng):
    logs = rng.normal(5, 1.2, 1000)
    amounts = np.exp(logs) * np.where(np.arange(1000) < 3, -1, 1)
    table = read_table(pd.DataFrame({"amount": amounts}))
    scaled, paid = encode(table).matrix[:, 0], table.sample.amount > 0
    assert np.corrcoef(scaled[paid], np.log(table.sample.amount[paid]))[0, 1] > 0.999


def test_units_do_not_change_the_encoding(rng):
    table = frame(np.exp(cloud(rng, 300, 3)))
    one, other = (np.sort(encoded(table * unit).matrix, axis=0) for unit in (1, 2540))
    np.testing.assert_allclose(one, other, atol=1e-4)


def test_columns_that_others_determine_count_once(rng):
    n = 600
    store, seats, age = rng.integers(6, size=n), 1 + rng.poisson(1.5, n), rng.normal(45, 12, n)
    price = rng.lognormal(3, 0.5, n)
    table = pd.DataFrame({
        "store": [f"s{number}" for number in store],
        "region": np.where(store < 2, "north", "south"),
        "seats": seats,
        "price": price,
        "total": (seats * price).round(2),
        "age": age,
        "band": np.digitize(age, [30, 40, 50, 60]),
    })  # fmt: skip
    derived = dict(encoded(table).derived)
    assert derived.pop("region") == "determined by store"
    assert derived.pop("band") == "follows from age"
    assert derived == {"total": "repeats price, but for a few factors or amounts"}


@pytest.mark.parametrize("usual", [1.5, 5])
def test_a_count_outlives_its_noisy_multiple_but_a_rounded_copy_does_not(rng, usual):
    orders = 1 + rng.poisson(usual, 2000)
    table = pd.DataFrame({"orders": orders, "money": orders * rng.lognormal(3, 0.03, 2000)})
    assert list(encoded(table).derived) == ["money"]
    hours = rng.uniform(0, 4 * usual, 2000)
    assert list(encoded(pd.DataFrame({"hours": hours, "whole": hours // 1})).derived) == ["whole"]


def test_categories_that_nearly_always_agree_are_not_copies(rng):
    group = rng.integers(3, size=(600, 1))
    codes = np.where(rng.random((600, 6)) < 0.96, group, rng.integers(3, size=(600, 6)))
    result = encoded(text_frame(codes))
    assert (result.derived, len(result.independent)) == ({}, 600)


def test_dummies_become_one_category(rng):
    dummies = pd.get_dummies(pd.Series(rng.choice(list("abcd"), 500)))
    variables = encoded(frame(cloud(rng, 500, 1)).join(dummies)).encoder.variables
    assert [sorted(variable.columns) for variable in variables] == [["n0"], list("abcd")]


@pytest.mark.parametrize("noise", [0, 0.01])
def test_copies_and_near_copies_count_once(rng, noise):
    values = cloud(rng, 150, 5).repeat(4, axis=0) + noise * rng.normal(size=(600, 5))
    assert 150 <= len(encoded(frame(values)).independent) <= 160


def test_attributes_repeated_on_orders_reveal_the_customers(rng):
    customers = frame(cloud(rng, 120, 3).round(3)).loc[np.arange(720) % 120].reset_index(drop=True)
    result = encoded(customers.assign(amount=rng.lognormal(size=720)))
    assert len(result.independent) == 120
    assert result.entity.startswith("rows with the same n")


def test_a_named_entity_is_taken_at_its_word(rng):
    table = frame(cloud(rng, 200, 3)).assign(household=np.arange(200) // 5)
    assert len(encoded(table, entity="household").independent) == 40
    with pytest.raises(InputError, match="too few rows"):
        encoded(table.assign(household=1), entity="household")


def test_a_time_series_is_thinned_but_cohorts_are_not():
    assert len(encoded(generate(families.daily_readings, rows=800)).independent) < 150
    cohorts = generate(families.cohorts, rows=800).drop(columns="truth")
    assert len(encoded(cohorts).independent) == 800


def test_a_mostly_blank_column_is_left_out_with_its_reason():
    result = encoded(generate(families.mostly_blank_columns, rows=400))
    assert result.uninformative == {"n0": "is mostly blank", "n1": "is mostly blank"}


def test_blanks_are_filled_from_the_rows_own_group(rng):
    values, truth = planted(rng, 400, groups=2, gap=12)
    table = frame(values).assign(side=20 * truth + rng.normal(size=400), truth=truth)
    table.loc[:99, "side"] = np.nan
    read = read_table(table, labels="truth")
    result = encode(read)
    filled = fill_blanks(result.matrix, result.matrix, result.encoder.design, rng)
    assert ((filled[:, -1] > 0) == (read.sample.truth == "1")).all()
    assert np.abs(filled[:, -1]).min() > 0.5


@pytest.mark.parametrize(
    ("period", "first", "step"),
    [(12, 1, 1), (24, 0, 1), (24, 0, 0.01), (31, 1, 1), (52, 1, 1), (360, 0, 0.1), (86_400, 0, 60)],
)
def test_a_hill_across_the_seam_of_a_cycle_is_made_whole(rng, period, first, step):
    unwrapped = step * (rng.normal(0.97, 0.1, 2000).clip(0.65, 1.3) * period / step).round()
    values = unwrapped % period + first
    np.testing.assert_allclose(find_cycle(values, declared=False).opened(values), unwrapped + first)


def test_only_a_name_or_the_user_makes_a_cycle(rng):
    hours = rng.normal(23.5, 2, 600) % 24

    def passes(name, values, **options):
        return auditor.audit(pd.DataFrame({name: values}), **options).verdict == "pass"

    assert not passes("start_hour", hours)
    assert passes("hours_online", hours)
    assert passes("days_online", hours / 24)
    assert not passes("gon", hours / 24 * 400, kinds={"gon": "cycle"})


def test_flags_that_thresholds_on_several_numbers_set_are_left_out():
    derived = encoded(generate(families.computed_flags, rows=800)).derived
    assert derived.keys() == {"solvent", "strained", "eligible", "tier"}


def test_a_flag_with_exceptions_stays(rng):
    truth = rng.integers(2, size=800)
    values = rng.normal(size=(800, 5)) + 3.2 * truth[:, None]
    noisy = values[:, 0] - values[:, 1] + 0.5 * rng.normal(size=800) > 0
    assert encoded(frame(values).assign(approved=noisy)).derived == {}


def test_amounts_that_are_zero_without_events_do_not_apply_there(rng):
    count = rng.poisson(1, 600) * (rng.random(600) < 0.7)
    amounts = frame(rng.lognormal(size=(600, 2)) * (count > 0)[:, None])
    table = amounts.assign(count=count, age=rng.normal(size=600))
    assert np.isnan(encoded(table).matrix).sum() == 2 * (count == 0).sum()


@pytest.mark.parametrize(
    ("family", "gone"),
    [
        (families.floor_areas, {"upstairs"}),
        (families.instalments, {"monthly"}),
        (families.ageing_buckets, {"n0", "n1", "n2", "n3"}),
        (families.calendar_columns, {"day", "year", "month"}),
    ],
    ids=lambda case: getattr(case, "__name__", ""),
)
def test_columns_that_repeat_a_jump_are_left_out_and_their_sources_stay(family, gone):
    result = encoded(generate(family, rows=3000))
    assert result.derived.keys() == gone
    assert len(result.independent) > 2500


def test_a_date_a_hidden_length_after_another_repeats_it():
    derived = encoded(generate(families.contract_ends, rows=500)).derived
    assert derived["end"].startswith("repeats start")


def test_numbers_that_only_correlate_closely_both_stay(rng):
    base = rng.lognormal(5, 1, 2000)
    near = base * np.exp(rng.laplace(0, 0.25, 2000))
    assert encoded(pd.DataFrame({"base": base, "near": near}).round(2)).derived == {}


def test_rare_flags_are_no_results_of_a_formula(rng):
    table = frame(rng.poisson(0.6, (2000, 2))).join(frame(rng.lognormal(size=(2000, 2)), "m"))
    flags = (rng.random((2000, 3)) < 0.1) & (table.n0 == 0).to_numpy()[:, None]
    assert encoded(table.join(frame(flags, "f"))).derived == {}


def test_a_spike_at_zero_is_jittered_however_finely_the_rest_is_rounded():
    rain = generate(families.rainfall, rows=10_000)[["rain"]]
    rounded, exact = (
        encoded(table).encoder.design.steps[0]
        for table in (rain, rain * np.random.default_rng(0).uniform(0.9, 1.1, rain.shape))
    )
    assert rounded == pytest.approx(exact, rel=0.25)


def test_a_total_of_counts_makes_no_groups_and_a_well_predicted_column_stays(rng):
    counts = frame(rng.poisson(1.5, (800, 3)))
    total = counts.sum(axis=1)
    assert auditor.audit(counts.assign(total=total)).verdict == "fail"
    assert encoded(counts.assign(income=total + rng.normal(0, 0.6, 800))).derived == {}


def test_a_panel_counts_each_unit_once_and_named_groups_are_no_panel(rng):
    panel = families.countries_by_year(rng, 800)
    assert encoded(panel).entity == "rows with the same country"
    assert len(encoded(panel).independent) == 40
    assert encoded(panel.assign(year=rng.permutation(panel.year))).entity is None


def test_a_rule_may_read_a_repeating_key_but_not_a_serial_number(rng):
    """Groups that were numbered one after the other are still groups."""
    table = frame(cloud(rng, 600, 3)).assign(size=rng.normal(np.repeat([5, 12], 300), 0.5))
    assert encoded(table.assign(row_id=np.arange(600))).derived == {}
    derived = encoded(table.assign(school_id=np.arange(600) // 20)).derived
    assert derived == {"size": "its gap follows from school_id"}


def test_a_rule_is_seen_in_all_rows_where_few_are_independent(rng):
    price = 100 + rng.normal(size=(600, 2)).cumsum(axis=0)
    fee = np.where(price[:, 0] > np.median(price[:, 0]), 12, 5) + rng.normal(0, 0.3, 600)
    features = encoded(frame(price).assign(day=pd.date_range("2020", periods=600), fee=fee))
    assert len(features.independent) < 60
    assert features.derived["fee"] == "its gap follows from n0"


def test_a_column_that_is_set_aside_leaves_no_trace(rng):
    table = frame(planted(rng, 500)[0]).assign(weight=rng.normal(size=500))
    table = pd.concat([table, table.head(40)], ignore_index=True)
    fee = np.where(table.weight > 0, 12, 5) + rng.normal(0, 0.3, len(table))
    plain, cluttered = encoded(table), encoded(table.assign(fee=fee))
    assert list(cluttered.derived) == ["fee"]
    np.testing.assert_allclose(
        plain.matrix[plain.independent], cluttered.matrix[cluttered.independent], atol=1e-5
    )


def test_a_valley_in_a_count_is_not_closed_by_the_long_steps_of_its_lowest_values():
    table = pd.read_csv(Path(__file__).parents[2] / "examples" / "customers.csv")
    assert encoded(table.assign(basket_value=table.basket_value / 2)).derived == {}


def test_district_numbers_are_a_code_although_the_two_blocks_differ(rng):
    numbers = np.r_[100 + np.arange(150), 4000 + np.arange(150)]
    district = rng.integers(300, size=1500)
    budget = rng.normal(size=300)[district] + (district >= 150) + 0.3 * rng.normal(size=1500)
    table = frame(cloud(rng, 1500, 3)).assign(district=numbers[district], budget=budget)
    assert encoded(table).derived["district"].startswith("is a code")


def test_amounts_that_never_occur_together_do_not_repeat_each_other(rng):
    kind = rng.choice(2, 400, p=[0.35, 0.65])[:, None] == np.arange(2)
    table = frame(kind * rng.lognormal(4, 0.3, (400, 2))).assign(age=rng.normal(size=400))
    assert not any(reason.startswith("repeats") for reason in encoded(table).derived.values())


def test_the_seed_has_no_part_in_the_order_of_vectors_that_start_alike(rng):
    vectors = rng.normal(size=(100, 8)) * (np.arange(8) > 0)
    table = pd.DataFrame({"e": list(vectors)})
    one, other = (f.matrix[f.independent] for f in (encoded(table, seed=seed) for seed in (0, 1)))
    np.testing.assert_allclose(one, other, atol=1e-3)


def test_one_text_among_numbered_keys_is_an_entity_like_the_rest(rng):
    keys = ["G1", *map(str, range(1000, 1399))]
    table = frame(cloud(rng, 800, 3)).assign(customer_id=np.repeat(keys, 2))
    for seed in range(3):
        assert len(encoded(table, entity="customer_id", seed=seed).independent) == 400


@pytest.mark.filterwarnings("error")
def test_huge_values_overflow_nothing(rng):
    count, amount = rng.integers(1, 6, 300), np.r_[1e200, rng.lognormal(size=299)]
    columns = {"count": count * 1e200, "paid": count * rng.normal(10, 0.1, 300), "amount": amount}
    assert list(encoded(pd.DataFrame(columns)).derived) == ["paid"]

"""Tables whose right verdict is known by construction, with the habits of real data.

ONE_POPULATION tables must not pass. GROUPED tables must, and their `truth` column holds the
planted groups, with -1 for rows that belong to none.
"""

import zlib

import numpy as np
import pandas as pd
from scipy.signal import lfilter


def generate(family, index=0, seed=0, rows=None):
    """One table of a family. Without `rows`, its size is drawn too."""
    rng = np.random.default_rng([seed, index, zlib.crc32(family.__name__.encode())])
    return family(rng, rows or int(rng.choice([300, 800, 2500])))


def frame(values, prefix="n"):
    return pd.DataFrame({f"{prefix}{at}": column for at, column in enumerate(np.transpose(values))})


def text_frame(codes):
    return frame(np.char.add("v", np.asarray(codes).astype(str)), "t")


def cloud(rng, n, width, shared=0.4):
    """Standard normal columns that correlate by `shared`."""
    correlation = np.full((width, width), shared) + (1 - shared) * np.eye(width)
    return rng.multivariate_normal(np.zeros(width), correlation, n)


def planted(rng, n, groups=3, width=5, gap=7.0, shares=None):
    """Round groups at the corners of a simplex with sides of `gap`, turned at random."""
    truth = rng.choice(groups, n, p=shares)
    corners = np.linalg.qr(rng.normal(size=(width, width)))[0][:groups] * gap / np.sqrt(2)
    return corners[truth] + rng.normal(size=(n, width)), truth


def long_tail(rng, n, levels):
    weights = 1 / np.arange(1, levels + 1)
    return rng.choice(levels, n, p=weights / weights.sum())


def dates(days):
    return pd.Timestamp("2022-01-01") + pd.to_timedelta(np.round(days), unit="D")


def curve(rng, x, y, noise):
    return frame(np.column_stack([x, y]) + noise * rng.normal(size=(len(x), 2)))


def plain_normal(rng, n):
    return frame(cloud(rng, n, rng.integers(2, 9), rng.uniform(0, 0.7)))


def flat_box(rng, n):
    return frame(rng.uniform(size=(n, rng.integers(1, 4))))


def capped(rng, n):
    return frame((100 + 20 * cloud(rng, n, 4)).clip(80, 118).round(1))


def coarsely_rounded(rng, n):
    return frame((cloud(rng, n, 3) * [0.8, 1.5, 3]).round() * [1000, 5, 0.1])


def placeholder_codes(rng, n):
    values = (60 + 9 * cloud(rng, n, 4)).round(1)
    return frame(np.where(rng.random(values.shape) < 0.1, [-999, 9999, -1, 999], values))


def zeros_for_blanks(rng, n):
    values = (70 + 8 * cloud(rng, n, 4)).round(1)
    return frame(values * (rng.random(values.shape) > 0.15))


def mean_filled(rng, n):
    values = np.exp(0.5 * cloud(rng, n, 5))
    values[rng.random(n) < 0.25, :3] = values.mean(axis=0)[:3]
    return frame(values)


def blank_blocks(rng, n):
    table = frame(cloud(rng, n, 6)).join(text_frame(rng.integers(4, size=(n, 3))))
    table.iloc[: n // 3, [0, 1, 2, 6, 7]] = None
    return table


def many_blanks(rng, n):
    table = frame(cloud(rng, n, rng.integers(2, 7))).join(text_frame(rng.integers(3, size=(n, 2))))
    return table.mask(rng.random(table.shape) < 0.3)


def near_duplicate_numbers(rng, n):
    values = cloud(rng, n, 3)
    count = rng.poisson(2, n)
    slips = rng.choice([-1, 0, 1], n, p=[0.03, 0.94, 0.03])
    twin = values[:, 0] + 0.03 * rng.normal(size=n)
    return frame(values).assign(twin=twin, count=count, recount=np.abs(count + slips))


def near_duplicate_category(rng, n):
    billing = rng.integers(3, size=n)
    shipping = np.where(rng.random(n) < 0.93, billing, rng.integers(3, size=n))
    return frame(cloud(rng, n, 3)).join(text_frame(np.column_stack([billing, shipping])))


def rare_flags(rng, n):
    flags = cloud(rng, n, 12, 0.2) > rng.uniform(1.3, 2.4, 12)
    return frame(cloud(rng, n, 3)).join(frame(flags, "f"))


def long_tailed_categories(rng, n):
    codes = np.column_stack([long_tail(rng, n, levels) for levels in (8, 30, 60)])
    return frame(cloud(rng, n, 2)).join(text_frame(codes))


def category_shifts_a_number(rng, n):
    side = rng.integers(2, size=n)
    return frame(cloud(rng, n, 3) + 0.8 * side[:, None]).join(text_frame(side[:, None]))


def customer_dates(rng, n):
    joined = rng.uniform(0, 900, n)
    when = dates(joined)
    table = frame(np.exp(0.6 * cloud(rng, n, 2)))
    last = dates(joined + rng.exponential(120, n))
    return table.assign(joined=when, last_seen=last, year=when.year, weekday=when.day_name())


def shares_of_one(rng, n):
    return frame(rng.dirichlet(rng.uniform(1, 5, rng.integers(3, 7)), n))


def star_ratings(rng, n):
    stars = rng.choice([1, 2, 3, 4, 5], (n, 3), p=[0.25, 0.06, 0.08, 0.16, 0.45])
    return frame(stars).join(frame(cloud(rng, n, 2), "m"))


def price_list(rng, n):
    prices = np.sort(rng.lognormal(3, 0.9, 18)).round(2)
    return frame(cloud(rng, n, 2)).assign(price=prices[rng.permutation(18)][long_tail(rng, n, 18)])


def fee_with_surcharge(rng, n):
    usage, premium = rng.normal(40, 6, n), rng.random(n) < 0.4
    return frame(cloud(rng, n, 2)).assign(usage=usage, premium=premium, bill=usage + 9 * premium)


def funnel(rng, n):
    size = rng.gamma(2, size=n)
    return frame(np.column_stack([size, size[:, None] * rng.normal(size=(n, 3))]))


def one_ring(rng, n):
    angle = rng.uniform(0, 2 * np.pi, n)
    return curve(rng, np.cos(angle), np.sin(angle), rng.uniform(0.03, 0.15))


def horseshoe(rng, n):
    angle = rng.uniform(0, 1.5 * np.pi, n)
    return curve(rng, np.cos(angle), np.sin(angle), rng.uniform(0.05, 0.15))


def s_curve(rng, n):
    angle = rng.uniform(-1.25 * np.pi, 1.25 * np.pi, n)
    bent = curve(rng, np.sin(angle), np.sign(angle) * (1 - np.cos(angle)), 0.15)
    return bent.join(frame(rng.normal(size=(n, 2)), "m"))


def repeat_visits(rng, n):
    patient = rng.integers(n // 6, size=n)
    values = cloud(rng, n // 6, 3)[patient] + 0.15 * rng.normal(size=(n, 3))
    return frame(values).assign(patient_id=[f"P{number:05}" for number in patient])


def floored_at_zero(rng, n):
    return frame((10 + 30 * cloud(rng, n, 6, 0.6)).clip(0).round())


def shared_hurdle(rng, n):
    """Whoever is keen enough spends, in each of five departments."""
    keenness = cloud(rng, n, 5)
    return frame(np.where(keenness > -0.3, np.exp(3 + keenness).round(2), 0))


def one_significant_digit(rng, n):
    amounts = np.exp(5 + cloud(rng, n, 3))
    unit = 10 ** np.floor(np.log10(amounts))
    return frame((amounts / unit).round() * unit)


def office_hours(rng, n):
    hours = 24 * (7 * rng.integers(4, size=n) + rng.integers(5, size=n)) + rng.uniform(9, 17, n)
    return frame(cloud(rng, n, 2)).assign(
        at=pd.Timestamp("2022-01-03") + pd.to_timedelta(hours, "h")
    )


def dates_as_numbers(rng, n):
    days = dates(rng.uniform(0, 1000, n))
    return frame(cloud(rng, n, 2)).assign(booked=days.strftime("%Y%m%d").astype(int))


def daily_readings(rng, n):
    drifting = lfilter([1], [1, -0.9], rng.normal(size=(n, 4)), axis=0)
    return frame(drifting).assign(day=dates(np.arange(n)))


def mostly_blank_columns(rng, n):
    values = cloud(rng, n, 4)
    values[rng.random(n) < 0.93, :2] = np.nan
    return frame(values)


def discounted_orders(rng, n):
    quantity, price = 1 + rng.poisson(1, n), rng.lognormal(3, 0.6, n).round(2)
    paid = (quantity * price * rng.uniform(0.8, 1, n)).round(2)
    return pd.DataFrame({"quantity": quantity, "price": price, "paid": paid})


def multiples_of_a_price(rng, n):
    seats = 1 + rng.poisson(rng.choice([1, 4]), n)
    return frame(cloud(rng, n, 2)).assign(
        seats=seats, paid=(seats * rng.normal(10, 0.3, n)).round(2)
    )


def districts_in_two_blocks(rng, n):
    """The second block is a little richer, but only the numbering has a gap."""
    numbers = np.r_[100 + np.arange(n // 10), 4000 + np.arange(n // 10)]
    district = rng.integers(len(numbers), size=n)
    budget = (rng.normal(size=len(numbers)) + (numbers > 1000))[district] + rng.normal(0, 0.3, n)
    return frame(cloud(rng, n, 3)).assign(district=numbers[district], budget=budget)


def countries_by_year(rng, n):
    country, year = np.divmod(np.arange(n), n // 40)
    values = cloud(rng, country.max() + 1, 4)[country] + rng.normal(0, 0.05, (n, 4))
    return frame(values).assign(country=[f"c{number}" for number in country], year=1990 + year)


def fee_by_age_band(rng, n):
    age = rng.normal(42, 16, n).clip(5).round()
    fare = np.where((age < 26) | (age >= 60), 8, 15) + rng.normal(0, 0.5, n)
    return frame(cloud(rng, n, 3)).assign(age=age, fare=fare.round(2))


def copied_answers(rng, n):
    answers = rng.integers(1, 6, (n // 10, 6))
    return frame(answers[rng.integers(len(answers), size=n)])


def approvals(rng, n):
    """A flag that is set, with exceptions, above a threshold."""
    values = cloud(rng, n, 3)
    return frame(values).assign(approved=values[:, 0] + 0.4 * rng.normal(size=n) > 0)


def free_shipping(rng, n):
    spend = rng.lognormal(4, 0.5, n).round(2)
    shipping = np.where(spend > 50, 0, 4.99)
    return frame(cloud(rng, n, 1)).assign(spend=spend, shipping=shipping, total=spend + shipping)


def branch_readings(rng, n):
    branch = rng.integers(40, size=n)
    values = cloud(rng, 40, 5)[branch] + 0.1 * rng.normal(size=(n, 5))
    return frame(values).assign(branch_id=branch + 100)


def night_shift(rng, n):
    """Hours and months that lie across midnight and the new year."""
    hour, month = rng.normal(23, 3, n).round() % 24, rng.normal(11, 1.5, n).round() % 12 + 1
    return frame(cloud(rng, n, 2)).assign(hour=hour, month=month)


def computed_flags(rng, n):
    values = np.exp(4 + 0.5 * cloud(rng, n, 4)).round(2)
    income, rent, savings, debt = values.T
    return frame(values).assign(
        solvent=income + savings > rent + debt,
        strained=rent / income > 1.1,
        eligible=(income > 50) & (savings > 45),
        tier=np.array(list("CBA"))[np.digitize(income + savings, [95, 140])],
    )


def claim_sizes(rng, n):
    """Three amounts that are zero for whoever made no claim."""
    values = cloud(rng, n, 3)
    counts = rng.poisson(np.exp(0.5 * values[:, 2] - 0.3))
    sizes = rng.lognormal(6, 0.5, (n, counts.max())) * (np.arange(counts.max()) < counts[:, None])
    paid, largest = sizes.sum(axis=1).round(2), sizes.max(axis=1).round(2)
    mean = (paid / counts.clip(1)).round(2)
    return frame(values[:, :2]).assign(claims=counts, paid=paid, largest=largest, mean=mean)


def floor_areas(rng, n):
    """Two areas that are equal wherever there is no cellar."""
    total = rng.lognormal(4.8, 0.35, n).round(1)
    cellar = (total * rng.uniform(0.2, 0.45, n) * (rng.random(n) < 0.4)).round(1)
    return frame(cloud(rng, n, 2)).assign(total=total, cellar=cellar, upstairs=total - cellar)


def instalments(rng, n):
    """A curved formula with a term of two values."""
    amount, months = rng.lognormal(9, 0.6, n).round(), rng.choice([36, 60], n)
    rate = rng.normal(11, 2.5, n).clip(3).round(2)
    monthly = amount * rate / 1200 / (1 - (1 + rate / 1200) ** -months)
    return pd.DataFrame(
        {"amount": amount, "months": months, "rate": rate, "monthly": monthly.round(2)}
    )


def ageing_buckets(rng, n):
    amount, days = rng.lognormal(7, 0.9, n).round(2), rng.exponential(40, n).round()
    buckets = amount[:, None] * (np.digitize(days, [30, 60, 90])[:, None] == np.arange(4))
    return frame(buckets).assign(amount=amount, days=days)


def contract_ends(rng, n):
    """The end is one of three lengths after the start, and no column says which."""
    start = rng.uniform(0, 1000, n).round()
    end = start + rng.choice([365, 730, 1095], n)
    return frame(cloud(rng, n, 2)).assign(start=dates(start), end=dates(end))


def calendar_columns(rng, n):
    day = dates(rng.uniform(0, 729, n))
    parts = {"year": day.year, "quarter": day.quarter, "month": day.month_name()}
    return frame(cloud(rng, n, 2)).assign(day=day, **parts, weekend=day.day_of_week > 4)


def bounces(rng, n):
    pages = rng.geometric(0.38, n)
    seconds, clicks = rng.gamma(1.2 * (pages - 1), 45).round(), pages + rng.poisson(1.5 * pages)
    return frame(cloud(rng, n, 2)).assign(pages=pages, seconds=seconds, clicks=clicks)


def rainfall(rng, n):
    rain = rng.gamma(0.8, 6, n) * (rng.random(n) < 0.35)
    return frame(cloud(rng, n, 2)).assign(rain=rain.round(1))


def missed_tests(rng, n):
    marks = (78 + 10 * cloud(rng, n, 6)).round().clip(max=100)
    return frame(marks * (rng.random(marks.shape) > 0.07))


def plain_groups(rng, n):
    values, truth = planted(rng, n, rng.integers(2, 6))
    return frame(values).assign(truth=truth)


def capped_groups(rng, n):
    values, truth = planted(rng, n)
    return frame(values.clip(*np.quantile(values, [0.08, 0.9], axis=0)).round(1)).assign(
        truth=truth
    )


def rounded_groups(rng, n):
    values, truth = planted(rng, n)
    return frame(5 * (values / 1.5).round()).assign(truth=truth)


def groups_with_blank_blocks(rng, n):
    values, truth = planted(rng, n, width=8, gap=9)
    values[: n // 3, :3] = np.nan
    return frame(values).assign(truth=truth)


def groups_with_near_duplicates(rng, n):
    values, truth = planted(rng, n, width=3)
    idle = rng.normal(size=(n, 1)) + 0.05 * rng.normal(size=(n, 6))
    return frame(np.hstack([values, idle])).assign(truth=truth)


def groups_with_rare_flags(rng, n):
    values, truth = planted(rng, n, width=4)
    return frame(values).join(frame(rng.random((n, 15)) < 0.03, "f")).assign(truth=truth)


def groups_with_long_tails(rng, n):
    values, truth = planted(rng, n, width=4)
    codes = np.column_stack([long_tail(rng, n, levels) for levels in (20, 40, 60)])
    return frame(values).join(text_frame(codes)).assign(truth=truth)


def cohorts(rng, n):
    values, truth = planted(rng, n, groups=2, width=3)
    table = frame(values[:, 1:]).assign(joined=dates(400 + 40 * values[:, 0]))
    return table.assign(seen=dates(rng.uniform(0, 700, n)), truth=truth)


def share_groups(rng, n):
    truth = rng.integers(3, size=n)
    amounts = rng.gamma(3 + 22 * np.eye(3, 5)[truth])
    return frame(amounts / amounts.sum(axis=1, keepdims=True)).assign(truth=truth)


def unequal_spread(rng, n):
    truth = rng.integers(3, size=n)
    values = rng.normal(size=(n, 4)) * np.array([0.3, 1, 2])[truth, None]
    return frame(values + np.eye(3, 4)[truth] * np.array([4, 5, 11])[truth, None]).assign(
        truth=truth
    )


def unequal_sizes(rng, n):
    values, truth = planted(rng, max(n, 800), gap=8, shares=[0.85, 0.11, 0.04])
    return frame(values).assign(truth=truth)


def shared_trend(rng, n):
    values, truth = planted(rng, n, width=6, gap=8)
    return frame(values + 10 * rng.normal(size=(n, 1))).assign(truth=truth)


def background_scatter(rng, n):
    values, truth = planted(rng, n, width=4)
    stray = rng.random(n) < 0.2
    values[stray] = rng.uniform(values.min(axis=0) - 2, values.max(axis=0) + 2, (stray.sum(), 4))
    return frame(values).assign(truth=np.where(stray, -1, truth))


def one_telling_column(rng, n):
    truth = rng.integers(2, size=n)
    return frame(cloud(rng, n, 10)).assign(score=7 * truth + rng.normal(size=n), truth=truth)


def groups_within_groups(rng, n):
    outer, first = planted(rng, n, groups=2, width=4, gap=16)
    inner, second = planted(rng, n, groups=2, width=2)
    return frame(np.hstack([outer, inner])).assign(truth=2 * first + second)


def count_groups(rng, n):
    truth = rng.integers(3, size=n)
    return frame(rng.poisson(np.where(np.arange(9) % 3 == truth[:, None], 9, 1.5))).assign(
        truth=truth
    )


def spending_groups(rng, n):
    values, truth = planted(rng, n, width=8, gap=9)
    amounts = np.exp(3 + 0.4 * values).round(2)
    return frame(amounts * (rng.random(amounts.shape) > 0.1)).assign(truth=truth)


def survey_groups(rng, n):
    truth = rng.integers(3, size=n)
    leaning = np.column_stack([rng.permutation([1.7, 3, 4.3]) for _ in range(12)])[truth]
    return frame((leaning + 0.8 * rng.normal(size=(n, 12))).round().clip(1, 5)).assign(truth=truth)


def yes_no_groups(rng, n):
    truth = rng.integers(2, size=n)
    return frame(
        rng.random((n, 14)) < np.where(truth[:, None] == np.arange(14) % 2, 0.85, 0.15)
    ).assign(truth=truth)


def heavy_tailed_groups(rng, n):
    truth = rng.integers(3, size=n)
    return frame(rng.standard_t(3, (n, 4)) + 7 * np.eye(3, 4)[truth]).assign(truth=truth)


def groups_on_orders(rng, n):
    values, truth = planted(rng, max(n // 5, 120), width=4, gap=8)
    customer = rng.integers(len(truth), size=5 * len(truth))
    table = frame(values[customer].round(2))
    return table.assign(amount=rng.lognormal(3, 0.5, len(customer)), truth=truth[customer])


def sheared_groups(rng, n):
    values, truth = planted(rng, n)
    return frame(values @ rng.normal(size=(5, 5))).assign(truth=truth)


def nested_shells(rng, n):
    truth, ways = rng.integers(2, size=n), rng.normal(size=(n, 4))
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    return frame(ways * (1 + 2 * truth[:, None]) + 0.15 * rng.normal(size=(n, 4))).assign(
        truth=truth
    )


def groups_named_by_a_flag(rng, n):
    truth = rng.integers(2, size=n)
    spend = (50 + 40 * truth + 5 * rng.normal(size=n)).round(2)
    return frame(cloud(rng, n, 3)).assign(spend=spend, premium=truth == 1, truth=truth)


def small_distant_group(rng, n):
    truth = (rng.random(max(n, 800)) < 0.04).astype(int)
    values = rng.normal(size=(len(truth), 8)) * (1 + 2 * truth[:, None]) + 10 * truth[:, None]
    return frame(values).assign(truth=truth)


def groups_joined_to_cities(rng, n):
    values, truth = planted(rng, max(n, 800), groups=2, width=4, shares=[0.9, 0.1])
    city = rng.integers(110, size=len(truth))
    table = frame(values).join(text_frame(city[:, None]))
    return table.assign(population=rng.integers(10**4, 10**6, 110)[city], truth=truth)


def fields_that_do_not_apply(rng, n):
    truth = (rng.random(n) < 0.35).astype(int)
    values = rng.normal(size=(n, 7)) + 6 * truth[:, None]
    values[truth == 1, 3:] = np.nan
    return frame(values).assign(truth=truth)


def numbered_tiers(rng, n):
    truth = rng.integers(4, size=n)
    values = rng.normal(size=(n, 3)) + truth[:, None] * [10, 7, 0]
    return frame(values).assign(tier=truth + 1, truth=truth)


def two_currencies_with_blanks(rng, n):
    truth, missing = rng.integers(2, size=n), rng.integers(5, size=n)
    amount = 50 + 10 * truth + rng.normal(size=n)
    dollars, euros = (
        np.where(missing == at, np.nan, amount * rate) for at, rate in enumerate([1, 0.9])
    )
    return frame(cloud(rng, n, 2)).assign(dollars=dollars, euros=euros, truth=truth)


def satellites(rng, n):
    """A dense, tight core with four sparse, wide groups round it."""
    truth = rng.choice(5, n, p=[0.48, 0.13, 0.13, 0.13, 0.13])
    centres = np.array([[0, 0], [8, 1], [-1, 8], [-8, -1], [1, -8]])
    spread = np.where(truth, 1.6, 0.9)[:, None]
    return frame(centres[truth] + spread * rng.normal(size=(n, 2))).assign(truth=truth)


def groups_with_their_own_fields(rng, n):
    """A column does not apply to one group, beside a category that says nothing."""
    values, truth = planted(rng, n, width=6, gap=12)
    values[truth == 0, 0] = np.nan
    return frame(values).join(text_frame(rng.integers(7, size=(n, 1)))).assign(truth=truth)


def groups_with_their_own_rates(rng, n):
    """In each group an amount is another multiple of a count."""
    values, truth = planted(rng, n, groups=2, width=3)
    count = 1 + rng.poisson(1.5, n)
    amount = count * rng.lognormal(np.where(truth, 5, 2), 0.15)
    return frame(values).assign(count=count, amount=amount.round(2), truth=truth)


def groups_marked_by_zeros(rng, n):
    """Each kind of workshop uses its own material and machine, and the totals are given too."""
    truth = rng.integers(3, size=n)
    own = truth[:, None] == np.arange(3)
    material, machine = (own * rng.lognormal(usual, 0.3, (n, 3)) for usual in ([2, 5, 8], 4))
    table = frame(material.round(2)).join(frame(machine.round(1), "m"))
    return table.assign(material=material.round(2).sum(axis=1), truth=truth)


ONE_POPULATION = [
    plain_normal, flat_box, capped, coarsely_rounded, placeholder_codes, zeros_for_blanks,
    mean_filled, blank_blocks, many_blanks, near_duplicate_numbers, near_duplicate_category,
    rare_flags, long_tailed_categories, category_shifts_a_number, customer_dates, shares_of_one,
    star_ratings, price_list, fee_with_surcharge, funnel, one_ring, horseshoe, s_curve,
    repeat_visits, shared_hurdle, one_significant_digit, office_hours, dates_as_numbers,
    daily_readings, mostly_blank_columns, discounted_orders, copied_answers,
    approvals, free_shipping, branch_readings, floored_at_zero, night_shift, computed_flags,
    claim_sizes, floor_areas, instalments, ageing_buckets, contract_ends, calendar_columns,
    bounces, rainfall, missed_tests,
    multiples_of_a_price, districts_in_two_blocks, countries_by_year, fee_by_age_band,
]  # fmt: skip
GROUPED = [
    plain_groups, capped_groups, rounded_groups, groups_with_blank_blocks,
    groups_with_near_duplicates, groups_with_rare_flags, groups_with_long_tails, cohorts,
    share_groups, unequal_spread, unequal_sizes, shared_trend, background_scatter,
    one_telling_column, groups_within_groups, count_groups, spending_groups, survey_groups,
    yes_no_groups, heavy_tailed_groups, groups_on_orders, sheared_groups, nested_shells,
    groups_named_by_a_flag, small_distant_group, groups_joined_to_cities,
    fields_that_do_not_apply, numbered_tiers, two_currencies_with_blanks, satellites,
    groups_with_their_own_fields, groups_with_their_own_rates, groups_marked_by_zeros,
]  # fmt: skip

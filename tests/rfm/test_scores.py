from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans

from auditor.rfm.scores import best_borders, rank_by_kmeans, score_customers


def test_errors_are_the_least_by_brute_force():
    values = np.sort(np.random.default_rng(0).lognormal(size=11))
    for k, (error, borders) in enumerate(best_borders(values), 1):
        least, cuts = min(
            (sum(run.var() * len(run) for run in np.split(values, cuts)), cuts)
            for cuts in combinations(range(1, 11), k - 1)
        )
        assert error == pytest.approx(least)
        assert borders.tolist() == values[list(cuts)].tolist()


def test_many_skewed_values_fit_as_well_as_with_scikit_learn():
    values = np.random.default_rng(0).lognormal(5, 1.5, size=3000)
    for k, (error, _) in enumerate(best_borders(values), 1):
        assert error <= 1.005 * KMeans(k, n_init=3, random_state=0).fit(values[:, None]).inertia_


@pytest.mark.parametrize(
    ("values", "ranks"),
    [
        ([4.0] * 3, [0, 0, 0]),
        ([2.0, 1, 2], [1, 0, 1]),
        ([50.0, 1, 2, 99, 51, 100], [1, 0, 0, 2, 1, 2]),
    ],
)
def test_ranks_rise_with_the_value_and_stop_at_the_elbow(values, ranks):
    assert rank_by_kmeans(np.array(values)).tolist() == ranks


def test_score_and_tier_by_hand():
    customers = pd.DataFrame(
        {
            "recency": [200, 100, 100, 0, 0],
            "frequency": [1, 1, 5, 5, 25],
            "money": [10, 10, 100, 1000, 1000],
        }
    )
    scored = score_customers(customers)
    assert scored["recency_rank"].tolist() == [0, 1, 1, 2, 2]
    # The top score is 6, so these stand for 0, 1.5, 4.5, 7.5 and 9 out of 9.
    assert scored["score"].tolist() == [0, 1, 3, 5, 6]
    assert scored["tier"].tolist() == ["inactive", "inactive", "business", "premium", "premium"]


def test_a_few_large_buyers_and_some_refunds_leave_the_ranks_usable():
    random = np.random.default_rng(0)
    money = np.r_[random.lognormal(6, 1.2, 1990), [2e5] * 5, [-300, -20, 0, 0, 0]]
    customers = pd.DataFrame(
        {"recency": random.exponential(60, 2000), "frequency": money // 400 + 2, "money": money}
    )
    scored = score_customers(customers)
    for name in ("recency_rank", "money_rank", "tier"):
        assert scored[name].value_counts(normalize=True).max() <= 0.5
    assert scored["money_rank"][np.argsort(money)].is_monotonic_increasing


def test_group_names_follow_the_fifths():
    days, worth = np.divmod(np.arange(25), 5)
    customers = pd.DataFrame({"recency": days, "frequency": worth, "money": 10.0**worth})
    names = score_customers(customers)["group"].to_numpy().reshape(5, 5)
    assert (names[0, 0], names[0, 4]) == ("new", "champion")
    assert (names[4, 0], names[3, 1], names[4, 4]) == ("lost", "hibernating", "cannot lose")

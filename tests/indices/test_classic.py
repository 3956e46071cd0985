import numpy as np
import pytest

from auditor.indices.classic import hopkins, tendency
from auditor.metrics.catalogue import METRICS
from auditor.metrics.measure import Undefined


def test_hopkins_by_hand():
    points = np.array([[0.0, 0], [0, 1], [3, 4]])
    # The probe is 3 from its nearest row and the first row 1; both are squared in two dimensions.
    assert hopkins(points, np.array([[3.0, 0]])) == pytest.approx(9 / (9 + 1))


def test_hopkins_of_a_uniform_spread_follows_its_beta_distribution():
    tables = np.random.default_rng(99).random((60, 400, 2))
    values = [tendency(table, seed=seed)["tendency.hopkins"] for seed, table in enumerate(tables)]
    assert np.mean(values) == pytest.approx(0.5, abs=0.025)
    assert np.std(values) == pytest.approx(np.sqrt(1 / (4 * 81)), rel=0.3)  # Beta(40, 40)


def test_two_equal_spikes_reach_the_upper_limits():
    points = np.tile([[0.0, 5, 1], [2.0, 5, 0]], (50, 1))
    assert tendency(points, seed=0) == pytest.approx(
        {"tendency.hopkins": 1, "tendency.dip": 0.25, "tendency.dip_p_value": 1e-5}
    )


def test_dip_reads_the_first_principal_component():
    points = np.random.default_rng(0).normal(size=(400, 3))
    assert tendency(points, seed=0)["tendency.dip_p_value"] > 0.2
    points[::2, 2] += 6
    assert tendency(points, seed=0)["tendency.dip_p_value"] < 0.001


@pytest.mark.parametrize(
    ("points", "reason"),
    [(np.eye(3), "there are fewer than 4 rows"), (np.ones((9, 2)), "all rows are identical")],
)
def test_every_metric_is_undefined_with_a_reason(points, reason):
    names = [name for name in METRICS if name.startswith("tendency.")]
    assert tendency(points, seed=0) == dict.fromkeys(names, Undefined(reason))

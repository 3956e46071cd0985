import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

from auditor.rfm.factors import analyse_factors


@pytest.fixture
def planted():
    """Four indicators that follow one trait and two that follow another, in different units."""
    generator = np.random.default_rng(0)
    traits = generator.normal(size=(2000, 2))
    values = 0.9 * traits[:, [0, 0, 0, 0, 1, 1]] + 0.19**0.5 * generator.normal(size=(2000, 6))
    return traits, pd.DataFrame(values * [1, 10, 100, 1, 5, 1000] + 3)


def test_planted_traits_are_recovered(planted):
    traits, indicators = planted
    factors = analyse_factors(indicators)
    assert (factors.loadings > 0.85).to_numpy().tolist() == [[1, 0]] * 4 + [[0, 1]] * 2
    # The eigenvalues of the true correlations are 1 + 3 x 0.81 and 1 + 0.81.
    assert factors.weights.tolist() == pytest.approx([3.43 / 5.24, 1.81 / 5.24], abs=0.01)
    assert (
        factors.scores.corrwith(pd.DataFrame(traits, columns=factors.weights.index)) > 0.9
    ).all()
    assert factors.scores.std(ddof=0).tolist() == pytest.approx(factors.weights.tolist())


def test_explained_variance_agrees_with_scikit_learn(planted):
    _, indicators = planted
    expected = PCA(2).fit(indicators / indicators.std()).explained_variance_ratio_.sum()
    assert analyse_factors(indicators.assign(constant=0.1)).explained == pytest.approx(expected)


def test_no_other_rotation_spreads_the_loadings_more(planted):
    _, indicators = planted
    indicators["both"] = indicators[0] + indicators[4] / 5
    loadings = analyse_factors(indicators).loadings.to_numpy()
    angles = np.linspace(0, np.pi / 2, 200)
    turns = np.array([[np.cos(angles), np.sin(angles)], [-np.sin(angles), np.cos(angles)]]).T
    spreads = np.square(loadings @ turns).var(axis=1).sum(axis=1)
    assert spreads[0] == pytest.approx(spreads.max())


def test_alike_customers_have_no_factors():
    assert analyse_factors(pd.DataFrame(np.ones((3, 4)))).scores.shape == (3, 0)

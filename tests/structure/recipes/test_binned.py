import numpy as np
import pandas as pd
import pytest

from auditor.errors import InputError
from auditor.structure.embedding.binned import BINS, embed_binned, levels_of

NUMBERS = pd.Series(np.random.default_rng(0).lognormal(size=20 * BINS))


@pytest.mark.parametrize("column", [NUMBERS, pd.to_datetime(NUMBERS, unit="D", utc=True)])
def test_numbers_and_dates_fall_into_quantile_bins(column):
    assert levels_of(column).tolist() == pd.factorize(pd.qcut(NUMBERS, BINS))[0].tolist()


@pytest.mark.parametrize("sign", [1, -1])
def test_a_column_of_mostly_zeros_keeps_them_apart_from_the_rest(sign):
    codes = levels_of(sign * pd.Series([0.0] * 190 + list(range(1, 11))))
    assert codes.tolist() == [0] * 190 + [1] * 10


def test_few_values_stay_as_they_are_and_blanks_are_a_level():
    assert levels_of(pd.Series([1.0] * 50 + [2, 3, None, None])).tolist()[-5:] == [0, 1, 2, 3, 3]


def test_categories_are_never_binned():
    assert levels_of(pd.Series(list("abcdefghijkl"), dtype="category")).tolist() == [*range(12)]


def test_only_the_order_of_the_numbers_and_the_seed_shape_the_embedding():
    rows = pd.DataFrame({"a": NUMBERS, "b": NUMBERS[::-1].to_numpy()})
    points = embed_binned(rows, 1)
    assert np.array_equal(points, embed_binned(np.log(rows), 1))
    assert not np.array_equal(points, embed_binned(rows, 2))


def test_too_many_levels_are_refused_with_the_widest_column():
    rows = pd.DataFrame({"a": np.arange(2100.0), "town": pd.Categorical(np.arange(2100))})
    with pytest.raises(InputError, match=r"at most 2,000 levels.*2,100 are in town"):
        embed_binned(rows, 0)

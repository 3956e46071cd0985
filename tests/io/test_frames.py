"""Arrays, matrices and polars, each against the pandas frame of the same numbers."""

import numpy as np
import pandas as pd
import polars
import pytest
from scipy import sparse

from auditor.errors import InputError
from auditor.table import read_table

rng = np.random.default_rng(0)
NUMBERS = rng.normal(size=(80, 4)).round(2) * (rng.random((80, 4)) < 0.6)
FRAME = pd.DataFrame(NUMBERS)
FORMS = {
    "array": lambda: NUMBERS,
    "objects": lambda: NUMBERS.astype(object),
    "big-endian": lambda: NUMBERS.astype(">f8"),
    "records": lambda: FRAME.to_records(index=False),
    "csr": lambda: sparse.csr_matrix(NUMBERS),
    "coo": lambda: sparse.coo_array(NUMBERS),
    "lazy": lambda: polars.DataFrame(NUMBERS, schema=[*"0123"]).lazy(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_frames_table(form):
    pd.testing.assert_frame_equal(read_table(FORMS[form]()).sample, read_table(FRAME).sample)


def test_masks_and_shapes():
    masked = read_table(np.ma.masked_equal(NUMBERS, 0))
    assert [column.blanks for column in masked.columns] == (NUMBERS == 0).sum(axis=0).tolist()
    assert len(read_table(NUMBERS[:, 0]).columns) == 1
    with pytest.raises(InputError, match="3 dimensions"):
        read_table(NUMBERS.reshape(20, 4, 4))
    with pytest.raises(InputError, match="1,000,000 columns, and the limit"):
        read_table(sparse.csr_array((1000, 10**6)))


@pytest.mark.parametrize("lazy", [False, True])
def test_integers_of_128_bits(lazy):
    columns = {"id": [10**30 + n for n in range(80)], "count": [n % 9 for n in range(80)]}
    frame = polars.DataFrame(columns, schema=dict.fromkeys(columns, polars.Int128))
    read = pd.concat(read_table(frame.lazy() if lazy else frame).batches())
    assert read.to_dict("list") == {"id": list(map(str, columns["id"])), "count": columns["count"]}


def test_a_lazy_frame_that_fails_is_bad_input():
    with pytest.raises(InputError, match="The LazyFrame cannot be read"):
        read_table(polars.LazyFrame({"a": [1, 2]}).select("b"))

import json

import numpy as np
import pandas as pd
import polars
import pyarrow
import pytest

from auditor.table import as_matrix, read_table

rng = np.random.default_rng(0)
VECTORS = rng.normal(size=(60, 16)).round(4).astype(np.float32)
VECTORS[7] = np.nan
CELLS = [None if np.isnan(vector[0]) else vector for vector in VECTORS]
FRAME = pd.DataFrame({"age": rng.permutation(600)[:60] / 7, "embedding": CELLS})


def as_text(write):
    return FRAME.assign(embedding=[None if v is None else write(v) for v in CELLS])


WRITERS = {
    "t.parquet": lambda path: FRAME.to_parquet(path),
    "fixed.parquet": lambda path: (
        polars.from_pandas(FRAME)
        .cast({"embedding": polars.Array(polars.Float64, 16)})
        .write_parquet(path)
    ),
    "t.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "json.csv": lambda path: as_text(lambda v: json.dumps(v.tolist())).to_csv(path, index=False),
    "numpy.csv": lambda path: FRAME.to_csv(path, index=False),
}


@pytest.mark.parametrize("name", [None, *WRITERS])
def test_vectors_are_one_column_in_every_format(tmp_path, name):
    if name == "fixed.parquet" and pyarrow.__version__.startswith("18."):
        pytest.skip("the oldest pyarrow cannot read a blank among lists of a fixed size")
    if name:
        WRITERS[name](tmp_path / name)
    table = read_table(tmp_path / name if name else FRAME)
    assert (table.columns[1].kind, table.columns[1].blanks) == ("vector", 1)
    matrix = as_matrix(pd.concat(table.batches())["embedding"])
    assert matrix.dtype == np.float32
    np.testing.assert_array_equal(matrix, VECTORS)
    in_order = table.sample.sort_values("age")["embedding"]
    np.testing.assert_array_equal(as_matrix(in_order), VECTORS[FRAME["age"].argsort()])


def test_a_stray_length_is_a_counted_blank_and_many_lengths_are_no_vectors():
    table = read_table(FRAME.assign(embedding=[np.ones(3, np.float32), *CELLS[1:]]))
    assert [(f.code, f.count) for f in table.findings] == [("unreadable", 1)]
    ragged = [rng.normal(size=1 + n % 4) for n in range(60)]
    assert read_table(FRAME.assign(embedding=ragged)).columns[1].kind in ("text", "key")


def test_rows_that_differ_only_in_their_vector_are_not_copies():
    frame = pd.DataFrame({"side": [0, 1] * 30 + [0], "embedding": [*CELLS, CELLS[0]]})
    assert [(f.code, f.count) for f in read_table(frame).findings] == [("duplicate_rows", 1)]

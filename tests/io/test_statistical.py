"""SPSS, Stata and SAS files."""

import sys

import numpy as np
import pandas as pd
import pytest

from auditor.errors import InputError
from auditor.table import read_table

pyreadstat = pytest.importorskip("pyreadstat")

rng = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "region": np.resize([1, 2, 3], 90),
        "agree": np.resize([3, 1, 2, 4, 2], 90),
        "trust": rng.integers(1, 8, 90),
        "income": rng.normal(50, 5, 90).round(1),
    }
)
LABELS = {
    "region": {1: "North", 2: "South", 3: "Süd-West"},
    "agree": {1: "Never", 2: "Sometimes", 3: "Always", 4: "Refused"},
    "trust": {1: "None at all", 7: "Complete"},
}


def read(path):
    table = read_table(path)
    return {column.name: column.kind for column in table.columns}, pd.concat(table.batches())


@pytest.mark.parametrize("name", ["t.sav", "t.zsav", "no suffix"])
def test_spss_labels_orders_and_missing_codes(tmp_path, name):
    pyreadstat.write_sav(
        FRAME,
        str(tmp_path / name),
        compress=name == "t.zsav",
        variable_value_labels=LABELS,
        variable_measure={"agree": "ordinal"},
        missing_ranges={"agree": [4], "income": [{"lo": 55, "hi": 99}]},
    )
    kinds, rows = read(tmp_path / name)
    assert [*kinds.values()] == ["category", "ordered", "number", "number"]
    assert rows["region"].tolist() == FRAME["region"].map(LABELS["region"]).tolist()
    assert rows["agree"].cat.categories.tolist() == ["Never", "Sometimes", "Always"]
    assert rows["agree"].isna().tolist() == (FRAME["agree"] == 4).tolist()
    assert rows["income"].isna().tolist() == (FRAME["income"] >= 55).tolist()
    assert rows["trust"].tolist() == FRAME["trust"].tolist()


def test_stata_as_pandas_writes_it(tmp_path):
    frame = FRAME.assign(day=pd.date_range("2024-01-01", periods=90))
    labels = {"region": LABELS["region"]}
    frame.to_stata(
        tmp_path / "t.dta",
        write_index=False,
        version=118,
        value_labels=labels,
        convert_dates={"day": "td"},
    )
    rows = read(tmp_path / "t.dta")[1]
    assert rows["region"].tolist() == FRAME["region"].map(LABELS["region"]).tolist()
    assert rows["day"].tolist() == frame["day"].tolist()


def test_sas_transport(tmp_path):
    pyreadstat.write_xport(FRAME, str(tmp_path / "t.xpt"))
    np.testing.assert_allclose(read(tmp_path / "t.xpt")[1], FRAME)


@pytest.mark.parametrize("name", ["t.sav", "t.dta", "t.sas7bdat"])
def test_a_damaged_file_and_a_missing_extra_are_named(tmp_path, monkeypatch, name):
    (tmp_path / name).write_bytes(b"not a table" * 50)
    with pytest.raises(InputError, match="cannot be read as an SPSS, Stata or SAS file"):
        read_table(tmp_path / name)
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(InputError, match="`surveys` extra"):
        read_table(tmp_path / name)

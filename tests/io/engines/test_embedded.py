import gc
import os
import sqlite3
import subprocess
import sys
import tempfile

import duckdb
import numpy as np
import pandas as pd
import pytest

import auditor
from auditor.config.reading import ReadOptions
from auditor.io import rows
from auditor.io.database import quoted
from auditor.table import read_table
from benchmarks import scale

HOSTILE = 'x"; DROP TABLE kept; --'


@pytest.fixture
def database(customers, tmp_path):
    with duckdb.connect(tmp_path / "shop.duckdb") as connection:
        connection.execute("CREATE TABLE kept AS SELECT 1 AS one")
        connection.execute(f"CREATE TABLE {quoted(HOSTILE)} AS FROM customers")
        connection.execute(
            "CREATE VIEW shuffled AS SELECT range AS n, random() AS r FROM range(500)"
        )
    return tmp_path / "shop.duckdb"


@pytest.fixture
def backend(database):
    connection = pytest.importorskip("ibis").duckdb.connect(database)
    yield connection
    connection.disconnect()


def test_duckdb_gives_the_result_of_pandas_whatever_the_names(
    database, contract, on_pandas, evidence, monkeypatch
):
    monkeypatch.setattr(rows, "SORTED_KEYS", 100)  # tallies go to disk, as a long table's do
    result = auditor.audit(database, table=HOSTILE, schema=contract)
    assert evidence(result) == evidence(on_pandas)
    assert result.segments.equals(on_pandas.segments)


def test_ibis_gives_the_result_of_pandas(backend, contract, on_pandas, evidence):
    result = auditor.audit(backend.table(HOSTILE), schema=contract)
    assert evidence(result) == evidence(on_pandas)
    assert result.segments.equals(on_pandas.segments)
    assert backend.con.sql("FROM kept").fetchall() == [(1,)]


def test_the_violations_are_those_in_the_table(on_pandas, customers):
    counts = {(found.column, found.check): found.count for found in on_pandas.violations}
    joint = ["visits", "a.b `c`", "joined"]
    assert counts.pop(("customer_id", "unique")) == 4
    assert counts.pop((None, f"unique({', '.join(joint)})")) == sum(
        customers.duplicated(joint, keep=False)
    )
    assert counts.pop(("visits", "not_nullable")) == customers["visits"].isna().sum()
    assert counts.pop(("visits", "less_than_or_equal_to(29)")) == sum(customers["visits"] > 29)
    assert sorted(counts.values()) == [1, 40, sum(customers["region"] == "east")]


def test_the_result_says_how_many_rows_each_stage_saw(on_pandas):
    stages = "table.rows", "table.rows_sampled", "table.entities", "graph.rows"
    every, drawn, tested, clustered = (on_pandas.metrics[name] for name in stages)
    assert (every, drawn, clustered) == (12_000, 10_000, len(on_pandas.points))
    assert clustered <= tested == on_pandas.separation.rows < drawn


@pytest.mark.parametrize("limit", [50, 10_000])
def test_a_tally_agrees_with_pandas(monkeypatch, limit):
    monkeypatch.setattr(rows, "SORTED_KEYS", limit)
    rng = np.random.default_rng(0)
    pool = np.append(
        rng.integers(2**64, size=300, dtype=np.uint64), np.uint64([0, 2**63, 2**64 - 1])
    )
    keys = np.append(np.zeros(100, np.uint64), rng.choice(pool, 2000))
    parts = rows.tally(iter(np.array_split(keys, 70)))
    expected = pd.Series(range(len(keys))).groupby(keys).agg(["size", "max"]).drop(0)
    assert [row for part in parts for row in zip(*part, strict=True)] == [
        *expected.itertuples(name=None)
    ]


def test_a_view_is_run_once_and_its_copy_is_removed(database, tmp_path, monkeypatch):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    table = read_table(database, ReadOptions(table="shuffled"))
    assert sorted(table.sample["r"]) == sorted(pd.concat(table.batches())["r"])
    [copy] = (tmp_path / "scratch").iterdir()
    assert os.name != "posix" or copy.stat().st_mode & 0o077 == 0
    del table
    gc.collect()
    assert not copy.exists()


def test_an_ibis_query_is_run_once(backend):
    table = read_table(backend.table("shuffled"))
    assert sorted(table.sample["r"]) == sorted(pd.concat(table.batches())["r"])


def test_ibis_tables_in_memory_and_on_other_backends_are_read(customers, tmp_path):
    ibis, frame = pytest.importorskip("ibis"), customers[::40].drop(columns="joined")
    connection = sqlite3.connect(tmp_path / "shop.sqlite")
    frame.to_sql("customers", connection, index=False)
    backend = ibis.sqlite.from_connection(connection)
    for table in backend.table("customers"), ibis.memtable(frame):
        assert read_table(table).fingerprint == read_table(frame).fingerprint
    connection.close()
    with pytest.raises(auditor.InputError, match="The ibis table cannot be read"):
        read_table(ibis.table({"x": "int"}, name="unbound"))


def test_a_small_segment_at_the_end_of_a_sorted_file_is_found(tmp_path):
    scale.write_table(tmp_path / "sorted.parquet", 300_000, seed=0)
    result = auditor.audit(tmp_path / "sorted.parquet")
    result.write_segments(tmp_path / "segments.parquet")
    written = pd.read_parquet(tmp_path / "segments.parquet")
    assert np.array_equal(written["row"], np.arange(300_000) + 1)
    assert scale.overlap(written["segment"].to_numpy()) > 0.9
    assert result.metrics["segments.smallest_share"] == pytest.approx(0.03, abs=0.006)


def test_reading_imports_neither_spark_nor_ibis():
    code = "import sys, auditor.table; sys.exit(bool({'pyspark', 'ibis'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

"""Folders, patterns, lake tables and the types that Parquet holds."""

import datetime
import sys
import uuid

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from auditor.config import ReadOptions
from auditor.errors import InputError
from auditor.io import limits, open_source
from auditor.table import read_table

rng = np.random.default_rng(0)
FRAME = pd.DataFrame({"x": rng.normal(size=90).round(3), "region": ["n", "s", "w"] * 30})


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def column(source, name):
    return pd.concat(read_table(source).batches())[name]


@pytest.mark.parametrize("given", ["h", "h/*", "h/*/*", "h/**", "h/region=*/*.parquet", "h/**/*"])
def test_a_folder_and_its_patterns_hold_the_same_table(tmp_path, given):
    FRAME.to_parquet("h", partition_cols=["region"])
    for marker in "_SUCCESS", "region=n/_SUCCESS", "region=n/_committed_12", "region=s/part.crc":
        (tmp_path / "h" / marker).write_text("" if marker == "_SUCCESS" else "{}")
    pd.testing.assert_frame_equal(read_table(given).sample, read_table(FRAME).sample)


def test_parts_need_no_suffix_and_other_files_are_no_parts(tmp_path):
    (tmp_path / "p/_day=1").mkdir(parents=True)
    FRAME[:40].to_parquet("p/_day=1/000000_0")
    FRAME[40:].to_parquet("p/_day=1/part-1.snappy")
    (tmp_path / "p/README").write_text("About these files")
    assert column("p", "x").tolist() == FRAME["x"].tolist()


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_text_parts_have_partitions_and_may_be_short(tmp_path, suffix):
    for year, part in (2023, FRAME[:89]), (2024, FRAME[89:]), (2025, FRAME[:0]):
        (tmp_path / f"year={year}").mkdir()
        text = (
            part.to_csv(index=False)
            if suffix == "csv"
            else part.to_json(orient="records", lines=True)
        )
        (tmp_path / f"year={year}/a.{suffix}").write_text(text if len(part) else "")
    assert column(f"*/*.{suffix}", "year").tolist() == ["2023"] * 89 + ["2024"]


def test_json_keeps_its_own_columns_under_a_partition_folder(tmp_path):
    (tmp_path / "region=all").mkdir()
    frame = FRAME.assign(X=FRAME.x * 2, **{"a/b": 1, "": range(90)})
    for written in FRAME, frame:
        written.to_json("region=all/it's.jsonl", orient="records", lines=True)
        pd.testing.assert_frame_equal(
            read_table("region=all/it's.jsonl").sample, read_table(written).sample
        )


def test_json_with_ever_new_keys_is_refused(tmp_path):
    (tmp_path / "t.jsonl").write_text("".join(f'{{"k{n}": 1}}\n' for n in range(100_000)))
    with pytest.raises(InputError, match=r"at least 1\d,\d{3} columns, and the limit is 10,000"):
        read_table("t.jsonl")


def test_a_delta_table_gives_its_live_rows(monkeypatch):
    deltalake = pytest.importorskip("deltalake")
    deltalake.write_deltalake("lake/d", pa.table(FRAME), partition_by=["region"])
    table = deltalake.DeltaTable("lake/d")
    table.update({"x": "x + 100"}, predicate="region = 'n'")
    table.delete("region = 'w'")
    live = FRAME.assign(x=FRAME.x + 100 * (FRAME.region == "n")).query("region != 'w'")
    assert sorted(column("lake/d", "x")) == sorted(live["x"])
    for past_the_log in "lake", "lake/d/*/*.parquet", "lake/d/region=n":
        with pytest.raises(InputError, match="d is a Delta table, whose files also hold deleted"):
            read_table(past_the_log)
    monkeypatch.setitem(sys.modules, "deltalake", None)
    with pytest.raises(InputError, match=r"Delta table.*`delta` extra"):
        read_table("lake/d")


@pytest.mark.parametrize(
    ("marker", "kind"),
    [("metadata/v1.metadata.json", "Iceberg"), (".hoodie/hoodie.properties", "Hudi")],
)
def test_other_lake_tables_are_refused_by_name(tmp_path, marker, kind):
    for path in tmp_path / "t" / marker, tmp_path / "t/data/0.parquet":
        path.parent.mkdir(parents=True)
        FRAME.to_parquet(path)
    for given in "t", "t/data", "t/**/*.parquet":
        with pytest.raises(InputError, match=f"t is an? {kind} table"):
            read_table(given)


def test_the_last_day_and_infinity_are_blanks():
    days = [datetime.datetime(2020, 1, 1) + datetime.timedelta(day) for day in range(80)]
    table = pa.table({**FRAME, "until": days + [datetime.datetime(9999, 12, 31)] * 10})
    pq.write_table(table, "spark.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    for kind in "timestamp", "date", "timestamp_ns", "timestamptz":
        duckdb.sql(
            f"COPY (SELECT range % 7 AS x, if(range < 80, (date '2020-01-01' + range::int) || "
            f"' 00:00:00+00', ['infinity', '-infinity'][range % 2 + 1])::{kind} AS until "
            f"FROM range(90)) TO '{kind}.parquet'"
        )
    for name in "spark", "timestamp", "date", "timestamp_ns", "timestamptz":
        assert column(f"{name}.parquet", "until").tolist() == days + [pd.NaT] * 10, name


@pytest.mark.parametrize(
    "index",
    [
        pd.Index(rng.permutation(900)[:90]),
        pd.RangeIndex(5, 185, 2, name="number"),
        pd.Index(rng.normal(size=90), name="weight"),
        pd.period_range("2020-01", periods=90, freq="M", name="when"),
        pd.MultiIndex.from_product([range(9), [*"abcdefghij"]], names=["shop", "till"]),
    ],
)
def test_pandas_own_types_come_back_as_in_the_frame(index):
    months = pd.PeriodIndex(["2021-03", None, "2019-11"] * 30, freq="M")
    frame = FRAME.assign(
        month=months, band=pd.arrays.IntervalArray.from_breaks(range(4))[[0, 1, 2] * 30]
    )
    frame.set_axis(index).to_parquet("t.parquet")
    saved, direct = read_table("t.parquet"), read_table(frame.set_axis(index))
    pd.testing.assert_frame_equal(saved.sample, direct.sample)
    assert [c.name for c in saved.columns if c.used] == [*frame]
    assert column("t.parquet", "month")[0] == pd.Timestamp("2021-03-01")


def test_a_uuid_is_read_as_it_is_printed():
    keys = [uuid.UUID(int=int(number)) for number in rng.integers(2**62, size=90)]
    table = pa.table({**FRAME, "id": pa.array([key.bytes for key in keys], pa.uuid())})
    assert column(table, "id").tolist() == list(map(str, keys))


@pytest.mark.parametrize("repeats", [False, True])
def test_batches_of_long_texts_are_sized_by_bytes(monkeypatch, repeats):
    monkeypatch.setattr(limits, "BATCH_BYTES", 3_000_000)
    notes = [f"{0 if repeats else n} " + "x" * 1000 for n in range(20_000)]
    frame = pd.DataFrame({"n": range(20_000), "note": notes})
    frame.to_parquet("t.parquet")
    frame.to_json("t.jsonl", orient="records", lines=True)
    for source in frame, "t.parquet", "t.jsonl":
        sizes = [len(cells[0]) for cells in open_source(source, ReadOptions()).read()]
        assert sum(sizes) == 20_000
        assert 2000 < max(sizes) < 5000


def test_too_little_memory_is_not_blamed_on_the_file(monkeypatch):
    def exhausted(*arguments, **keywords):
        raise pa.ArrowMemoryError("malloc of size 1073741824 failed")

    FRAME.to_parquet("t.parquet")
    monkeypatch.setattr(pq.ParquetFile, "iter_batches", exhausted)
    with pytest.raises(InputError, match=r"too little memory to read t\.parquet"):
        read_table("t.parquet")

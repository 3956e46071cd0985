import os
import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import auditor
from auditor.config.reading import ReadOptions
from auditor.io.opening import open_source
from auditor.io.rows import Rows
from auditor.keeping.sql import case_expression
from auditor.rfm import customer_table
from auditor.table import read_table
from tests.keeping.awkward import CASES, RULES


def distributed(spark, frame):
    return spark.createDataFrame(pa.Table.from_pandas(frame, preserve_index=False))


def rows_of(source):
    return Rows.of(open_source(source, ReadOptions()))


@pytest.fixture(scope="module", autouse=True)
def short_batches(spark):
    """So that a small table spreads over the executors as a large one does."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("auditor.io.spark.batch_rows", lambda columns: 2000)
        yield


@pytest.fixture(scope="module")
def on_spark(spark, customers, contract, tmp_path_factory):
    folder = tmp_path_factory.mktemp("parts")
    # Spark reads the larger file first, which keeps the rows in the frame's order.
    customers[:6500].to_parquet(folder / "0.parquet")
    customers[6500:].to_parquet(folder / "1.parquet")
    frame = spark.read.parquet(str(folder))
    assert frame.rdd.getNumPartitions() == 2
    return auditor.audit(frame, schema=contract)


def test_spark_gives_the_result_of_pandas(on_spark, on_pandas, evidence):
    assert evidence(on_spark) == evidence(on_pandas)


def test_the_executors_label_every_row_without_torch(on_spark, on_pandas, spark, tmp_path):
    on_spark.write_segments(tmp_path / "spark.csv", slices=2)
    on_pandas.write_segments(tmp_path / "pandas.csv", slices=2)
    assert (tmp_path / "spark.csv").read_text() == (tmp_path / "pandas.csv").read_text()
    assert pd.read_csv(tmp_path / "spark.csv")["segment"].nunique() == 3


def test_no_more_than_the_sample_comes_back(spark, monkeypatch):
    from auditor.io import spark as engine

    sizes, fetched = [], engine._fetched

    def weighed(computed):
        for result in fetched(computed):
            sizes.append(len(pickle.dumps(result)))
            yield result

    monkeypatch.setattr(engine, "_fetched", weighed)
    monkeypatch.setattr(engine, "batch_rows", lambda columns: 50_000)
    frame = spark.range(200_000, numPartitions=2).selectExpr(
        "randn(1) + id % 2 * 9 AS x", "randn(2) + id % 2 * 9 AS y"
    )
    assert auditor.audit(frame).has_groups
    assert sum(sizes) < 4 * 200_000  # half of one number for each row


def test_labelling_ships_a_model_and_not_the_sample(on_spark):
    from pyspark import cloudpickle

    for model in on_spark.segmenter, on_spark.model_of(slices=2):
        assert len(cloudpickle.dumps(model)) < 100_000


def test_other_rows_are_assigned_on_the_executors(spark, on_pandas, customers):
    marked = on_pandas.assign_marked(distributed(spark, customers[::4]))
    assert marked.equals(on_pandas.assign_marked(customers[::4]).reset_index(drop=True))


def test_spark_runs_the_rules(spark):
    cases = spark.createDataFrame(CASES).selectExpr("expected", case_expression(RULES, "spark"))
    assert [found for _, found in cases.collect()] == CASES["expected"].to_pylist()


def test_a_shuffled_query_is_tallied_by_other_processes(spark):
    frame = spark.range(9000, numPartitions=3).selectExpr("id % 4000 AS n").repartition(2)
    rows = rows_of(frame)
    parts, workers = rows.tally(
        lambda batch: batch.cells[0].to_numpy().astype(np.uint64) << 52,
        lambda part: (part.keys[part.counts == 3] >> 52, part.last[part.counts == 3]),
        lambda batch: os.getpid(),
    )
    keys, last = map(np.concatenate, zip(*parts, strict=True))
    assert sorted(keys) == list(range(1, 1000))
    assert os.getpid() not in workers
    taken = pa.concat_arrays([batch.cells[0] for batch in rows.take(np.sort(last))])
    assert taken.to_pylist() == keys[np.argsort(last)].tolist()


def test_a_short_table_is_one_batch_and_a_long_one_refuses_whole_column_checks(spark):
    import pandera.pandas as pandera

    check = pandera.Check(lambda column: column.mean() < 1, name="low_mean")
    schema = pandera.DataFrameSchema({"x": pandera.Column(checks=check)})
    short, long = (spark.range(n, numPartitions=2).selectExpr("id % 7 AS x") for n in (50, 2500))
    assert list(rows_of(short).map(lambda batch: (batch.start, batch.size))) == [(0, 50)]
    with pytest.raises(auditor.InputError, match=r"^The check 'low_mean' may need whole columns"):
        read_table(long, schema=schema)


def test_rfm_on_spark_is_rfm_on_pandas(spark):
    rng = np.random.default_rng(0)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(300, size=3000), "D")
    log = pd.DataFrame(
        {
            "paid": rng.normal(30, 15, 3000).round(2),
            "note": "unused",
            "when": days,
            "who.is": rng.integers(200, size=3000),
        }
    )
    roles = {"customer": "who.is", "date": "when", "amount": "paid"}
    ours, theirs = customer_table(distributed(spark, log), **roles), customer_table(log, **roles)
    pd.testing.assert_frame_equal(ours.table, theirs.table)
    assert ours.lines == theirs.lines


def test_an_ibis_table_on_spark_stays_on_spark(spark):
    ibis = pytest.importorskip("ibis")
    spark.range(100).toDF("odd name;").createOrReplaceTempView("numbers")
    table = ibis.pyspark.connect(spark).table("numbers")
    rows = rows_of(table.filter(table["odd name;"] >= 90))
    [(worker, cells)] = rows.map(lambda batch: (os.getpid(), batch.cells[0].to_pylist()))
    assert cells == list(range(90, 100))
    assert worker != os.getpid()


def test_a_stream_and_a_frame_without_columns_are_refused(spark):
    with pytest.raises(auditor.InputError, match="streaming"):
        auditor.audit(spark.readStream.format("rate").load())
    with pytest.raises(auditor.InputError, match="no columns"):
        auditor.audit(spark.range(5).select())


def test_a_failed_query_keeps_its_connection_string_to_itself(spark):
    failure = "raise_error('No route to jdbc:postgresql://127.0.0.1/db?password=hunter2')"
    with pytest.raises(auditor.InputError, match=r"No route to \[address withheld\]") as caught:
        auditor.audit(spark.range(5).selectExpr("id", f"string({failure}) AS x"))
    assert "hunter2" not in str(caught.value)
    assert caught.value.__suppress_context__

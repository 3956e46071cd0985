"""A table in PostgreSQL is counted, checked and sampled there, with the answers of a file."""

import gc
import tempfile
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pandera.pandas as pandera
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pandera.pandas import Check, Column

import auditor
from auditor.config import ReadOptions
from auditor.io import Warehouse
from auditor.io import ibis as opening
from auditor.table import read_table, starter_schema
from auditor.table.warehouse import census, values
from tests.postgres import Meter, load

ibis = pytest.importorskip("ibis")

ROWS, SAMPLED = 3_000, 2_500


@pytest.fixture(autouse=True)
def short_sample(monkeypatch, request):
    """So that short tables stay in the database too."""
    if "customers" not in request.fixturenames:
        monkeypatch.setattr(census, "SAMPLE_ROWS", SAMPLED)
        monkeypatch.setattr(values, "MOST_VALUES", 500)


@pytest.fixture(scope="module")
def backend(postgres):
    connection = ibis.connect(postgres)
    yield connection
    connection.disconnect()


def some(rng, choices, rare=()):
    """Any of the choices, and each rare value in three rows."""
    cells = [choices[at] for at in rng.integers(len(choices), size=ROWS)]
    for at, value in zip(rng.permutation(ROWS), [*rare] * 3, strict=False):
        cells[at] = value
    return cells


@pytest.fixture(scope="module")
def messy(postgres, backend, tmp_path_factory):
    """The same rows in the database and in Parquet."""
    rng = np.random.default_rng(0)
    amounts = rng.integers(1000, 2000, ROWS).tolist()
    days = pd.date_range("2020-01-01", periods=400)
    columns = {
        "id": pa.array([f"C{n:05}" for n in range(ROWS - 2)] + ["C00003", "C00004"]),
        "age": some(rng, range(18, 80), [-999, 5000]),
        "visits": some(rng, range(30), [None]),
        "spend": some(rng, rng.normal(50, 5, ROWS), [None, np.nan, np.inf, 900.0, -0.0]),
        "share": pa.array(some(rng, [0.1, 0.2, 0.3, 0.7], [None]), pa.float32()),
        "price": pa.array(some(rng, [Decimal(n) / 10 for n in range(40)]), pa.decimal128(20, 2)),
        "plan": some(rng, ["basic", "Basic ", "pro", "50%_off", "it's \\"], [None, "N/A", "Ünï"]),
        "active": some(rng, [True, False], [None]),
        "joined": some(rng, days.date, [None, date(1900, 1, 1)]),
        "seen": some(rng, days.to_pydatetime(), [datetime.max]),
        "day": some(rng, days.strftime("%Y%m%d").astype(int).tolist(), [0]),
        "fee": some(rng, [f"${n:,}" for n in amounts[:90]], ["$90,000", "ask", "#DIV/0!"]),
        "weight": some(rng, [*map(str, rng.normal(70, 5, 9 * ROWS).round(5))], ["", "700"]),
        "note": some(rng, [f"a note on {n}" for n in range(9 * ROWS)], [" n/a ", "two\nlines"]),
        "country": ["NZ"] * ROWS,
        "nothing": pa.nulls(ROWS, pa.float64()),
        "vector": some(rng, rng.normal(size=(50, 3)).round(2).tolist(), [None, [1.0, np.nan, 2]]),
    }
    table = pa.table(columns)
    table = pa.concat_tables([table, table.slice(10, 7)])
    path = tmp_path_factory.mktemp("messy") / "messy.parquet"
    pq.write_table(table, path)
    load(postgres, "messy", [table])
    return backend.table("messy"), path


@pytest.fixture(scope="module")
def in_file(messy):
    return read_table(messy[1])


def streamed(table):
    return [finding.column for finding in table.findings if finding.code == "streamed"]


def counted(table):
    findings = [finding for finding in table.findings if finding.code != "streamed"]
    return table.rows, table.columns, findings, table.outlier_rows


def test_the_counts_are_those_of_the_file(messy, in_file):
    table = read_table(messy[0])
    assert counted(table) == counted(in_file)
    assert (len(table.sample), streamed(table)) == (SAMPLED, [])
    codes = {"duplicate_rows", "placeholder", "infinite", "outliers", "unreadable", "constant"}
    assert codes <= {finding.code for finding in table.findings}


def test_another_dialect_gives_the_same_counts(messy, in_file, monkeypatch):
    monkeypatch.setattr(opening, "EMBEDDED", ())
    duck = ibis.duckdb.connect()
    duck.con.read_parquet(str(messy[1])).create("messy")
    table = read_table(duck.table("messy"))
    duck.disconnect()
    assert counted(table) == counted(in_file)
    assert len(table.sample) == SAMPLED


IN_SQL = {
    "numbers": {
        "age": Column(int, [Check.ge(18), Check.in_range(20, 70.5, include_min=False)]),
        "visits": Column(int, [Check.notin([3, 4]), Check.ne(0), Check.lt(29)]),
        "spend": Column(float, [Check.le(60.1), Check.gt(0)], unique=True),
        "share": Column(checks=[Check.le(0.3), Check.eq(0.1)], nullable=True),
        "price": Column(checks=Check.gt(0.5)),
        "nothing": Column(float, Check.gt(0)),
        "absent": Column(int),
        "optional": Column(int, required=False),
    },
    "text": {
        "id": Column(str, [Check.str_matches(r"C00\d{3}$"), Check.str_length(6, 6)], unique=True),
        "plan": Column(
            str,
            [
                Check.isin(["basic", "it's \\", "'); DROP TABLE messy; --"]),
                Check.str_startswith("5_"),
                Check.str_endswith("%_off"),
                Check.str_matches("pro|as"),
                Check.str_contains("[^a-z]"),
                Check.str_length(max_value=3),
            ],
        ),
    },
    "dates": {
        "joined": Column(date, Check.ge(date(2020, 6, 1))),
        "seen": Column(checks=Check.lt(pd.Timestamp("2020-06-01 12:00"))),
        "active": Column(bool, Check.isin([True])),
        "vector": Column(),
    },
    "coerced": {
        "age": Column(str, Check.str_length(2, 2), coerce=True),
        "visits": Column("Int64", Check.gt(2), coerce=True),
        "price": Column(float, Check.ge(0.1), coerce=True),
        "share": Column(float, Check.le(0.3), coerce=True),
        "joined": Column("datetime64[ns]", Check.gt(pd.Timestamp("2020-02-01")), coerce=True),
    },
    "wrong types": {
        "age": Column(float, Check.gt(20)),
        "visits": Column(int, Check.gt(2), coerce=True),
        "spend": Column(str),
        "day": Column(str),
        "joined": Column("datetime64[ns]"),
    },
    "patterns": {"age|visits": Column(checks=Check.gt(20), regex=True), "z.*": Column(regex=True)},
}


@pytest.mark.parametrize("name", IN_SQL)
def test_built_in_checks_run_in_the_database(messy, in_file, name):
    joint = ["age", "plan"] if name == "text" else None
    schema = pandera.DataFrameSchema(IN_SQL[name], unique=joint, strict=name == "dates")
    table, expected = read_table(messy[0], schema=schema), in_file.check(schema)
    assert set(table.violations) == set(expected)
    assert len(expected) > len(IN_SQL[name])
    assert streamed(table) == []


def test_other_checks_stream_their_own_column_and_say_so(messy, in_file, monkeypatch):
    columns = {
        "age": Column(int, [Check(lambda x: x % 2 == 0, element_wise=True), Check.gt(20)]),
        "fee": Column(float),
        "spend": Column(checks=Check.gt("a"), nullable=True),
        "price": Column(checks=Check.ge(0.1)),
        "plan": Column(str, [Check.str_matches(r"\w+$"), Check.gt("b")], nullable=True),
        "note": Column(str, Check.str_contains(r"\bon\b")),
        "weight": Column(float, Check.lt(80), coerce=True, unique=True),
        "share": Column(checks=Check.lt(0.5), default=0.9),
    }
    widths, stream = set(), Warehouse.stream

    def recorded(warehouse, query):
        widths.add(len(set(query.columns) - {"copies"}))
        return stream(warehouse, query)

    monkeypatch.setattr(Warehouse, "stream", recorded)
    schema = pandera.DataFrameSchema(columns)
    table = read_table(messy[0], schema=schema)
    assert set(table.violations) == set(in_file.check(schema))
    assert (sorted(streamed(table)), widths) == (sorted(columns), {1})
    assert (
        "SQL cannot express the check str_contains here, so this column was streamed from the "
        "database."
    ) in [finding.message for finding in table.findings]


def test_a_check_on_whole_rows_streams_them(messy, in_file):
    check = Check(lambda row: row["age"] > row["spend"], element_wise=True, name="older")
    schema = pandera.DataFrameSchema(checks=check)
    table = read_table(messy[0], schema=schema)
    assert table.violations == in_file.check(schema) != ()
    assert streamed(table) == [None]


def test_the_starter_schema_is_the_files_and_holds(messy, in_file):
    assert starter_schema(read_table(messy[0])) == starter_schema(in_file)


def test_text_that_sql_cannot_read_is_streamed_unless_it_is_ignored(postgres, backend):
    rng = np.random.default_rng(0)
    fees = [f"${n:,}" for n in rng.integers(10_000, 90_000, ROWS)]
    table = pa.table({"fee": ["$9,000,000", "ask", *fees[2:]], "x": rng.normal(size=ROWS)})
    load(postgres, "fees", [table])
    found = read_table(backend.table("fees"))
    assert (counted(found), streamed(found)) == (counted(read_table(table)), ["fee"])
    assert streamed(read_table(backend.table("fees"), ignore=["fee"])) == []


def test_the_sample_follows_the_values_and_the_seed_and_not_the_order(messy):
    table = messy[0].select("age", "spend", "plan")
    first, again = read_table(table), read_table(table.order_by("spend"))
    assert first.sample.equals(again.sample)
    assert first.fingerprint == again.fingerprint
    assert not first.sample.equals(read_table(table, seed=1).sample)


def test_copies_of_a_row_are_drawn_each_by_itself(backend, monkeypatch):
    monkeypatch.setattr(census, "SAMPLE_ROWS", 1_000)
    backend.con.execute(
        "CREATE TABLE flags AS SELECT (n % 10 = 0)::int AS a, (n % 4 = 1)::int AS b "
        "FROM generate_series(1, 20000) n"
    )
    table = read_table(backend.table("flags"))
    assert table.findings[0].count == 20_000 - 3
    shares = table.sample.astype(int).mean()
    assert shares.tolist() == pytest.approx([0.1, 0.25], abs=0.04)


def test_types_that_only_postgresql_has(backend):
    backend.con.execute(
        """CREATE TYPE mood AS ENUM ('low', 'high');
        CREATE TABLE typed AS SELECT md5(n::text)::uuid AS id, (n % 97 / 8.0)::numeric AS amount,
          (1e20 + n)::numeric AS long_id, (ARRAY['low', 'high'])[n % 2 + 1]::mood AS mood,
          chr(97 + n % 3)::char(4) AS padded, jsonb_build_object('a', n % 3) AS document,
          CASE WHEN n > 5 THEN DATE '2020-01-01' + n ELSE 'infinity' END AS until,
          TIMESTAMPTZ '2020-01-01 00:00+02' + n * INTERVAL '1 hour' AS moment,
          TIME '08:00' + n % 50 * INTERVAL '1 minute' AS clock, n % 7 * INTERVAL '1 hour' AS took,
          ARRAY['a', (n % 3)::text] AS tags, (n % 3)::text::bytea AS raw
        FROM generate_series(1, 3000) n"""
    )
    columns = {
        "amount": Column(float, Check.lt(12)),
        "long_id": Column(unique=True),
        "mood": Column(str, Check.isin(["low", "unheard of"])),
        "padded": Column(str, Check.str_length(1, 1)),
        "moment": Column(checks=Check.gt(pd.Timestamp("2020-01-01 02:00+02:00"))),
    }
    table = read_table(backend.table("typed"), schema=pandera.DataFrameSchema(columns))
    found = {violation.column: violation.count for violation in table.violations}
    assert found == {
        "amount": 30,
        "mood": 1500,
        "moment": 2,
    }
    assert {c.name: c.blanks for c in table.columns if c.blanks} == {"until": 5}
    assert (table.find_key().name, streamed(table)) == ("id", [])


def test_a_key_is_checked_in_the_database(messy):
    for source in messy:
        with pytest.raises(auditor.InputError, match=r"18 rows share .* row 2999, 3000, 3001"):
            read_table(source, key="id")


def test_levels_are_checked_on_every_row(messy):
    with pytest.raises(auditor.InputError, match="has 3 cells outside the levels"):
        read_table(messy[0], ReadOptions(kinds={"age": [*map(str, range(18, 80)), "-999"]}))


def test_a_short_table_is_its_own_sample(messy, tmp_path, monkeypatch):
    monkeypatch.setattr(census, "SAMPLE_ROWS", 10_000)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    table, in_file = map(read_table, messy)
    assert table.sample.equals(in_file.sample)
    assert (table.fingerprint, [*tmp_path.iterdir()]) == (in_file.fingerprint, [])


def test_a_query_that_gives_other_rows_each_time_is_copied_and_says_so(messy):
    table = read_table(messy[0].select("age", luck=ibis.random()))
    assert sorted(table.sample["luck"]) == sorted(pd.concat(table.batches())["luck"])
    assert "other rows each time" in table.findings[0].message


def test_a_backend_without_the_functions_is_copied_and_says_so(monkeypatch):
    monkeypatch.setattr(opening, "EMBEDDED", ())
    backend = ibis.sqlite.connect()  # which has no hash
    backend.con.execute("CREATE TABLE t (x REAL)")
    backend.con.executemany("INSERT INTO t VALUES (?)", [(n / 7,) for n in range(ROWS)])
    table = read_table(backend.table("t"))
    backend.disconnect()
    assert (len(table.sample), streamed(table)) == (ROWS, [None])
    assert "lacks a function" in table.findings[0].message


def test_rows_written_during_the_audit_are_not_seen(postgres, backend, monkeypatch):
    load(postgres, "busy", [pa.table({"x": np.arange(ROWS) / 7})])
    writer, draw = ibis.connect(postgres), Warehouse.draw

    def interrupted(*arguments):
        writer.con.execute("UPDATE busy SET x = NULL WHERE x < 100")
        return draw(*arguments)

    monkeypatch.setattr(Warehouse, "draw", interrupted)
    table = read_table(backend.table("busy"))
    writer.disconnect()
    assert (table.rows, table.columns[0].blanks) == (ROWS, 0)


def test_a_refused_check_leaves_the_connection_usable(postgres, backend):
    backend.con.execute(
        "CREATE TABLE long AS SELECT n / 7.0::float8 AS x FROM generate_series(1, 270000) n"
    )
    schema = pandera.DataFrameSchema({"x": Column(checks=Check(lambda x: x.mean() > 0))})
    with pytest.raises(auditor.InputError, match="may need whole columns"):
        read_table(backend.table("long"), schema=schema)
    assert backend.con.info.transaction_status.name == "IDLE"


def test_the_verdict_and_violations_are_the_files_and_nothing_is_copied(
    postgres, customers, contract, on_pandas, tmp_path, monkeypatch
):
    name = 'a "b"; DROP TABLE messy; --'
    load(postgres, name, [pa.Table.from_pandas(customers)])
    monkeypatch.setenv("SHOP", postgres)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    result = auditor.audit(f"public.{name}", connection_env="SHOP", schema=contract)
    assert (result.verdict, result.has_groups) == (on_pandas.verdict, True)
    assert set(result.violations) == set(on_pandas.violations)
    assert counted_by_result(result) == counted_by_result(on_pandas)
    result.write(stored := tmp_path / "result.json")
    later = auditor.audit(name, connection_env="SHOP", baseline=stored)
    assert later.baseline.verdict_now == "pass"
    stored.unlink()
    assert [*tmp_path.iterdir()] == []
    # Labelling every row is the one thing that fetches them all.
    assert (result.segments == on_pandas.segments).mean() > 0.99
    del result
    gc.collect()
    assert [*tmp_path.iterdir()] == []


def counted_by_result(result):
    return {name: value for name, value in result.metrics.items() if name.startswith("quality.")}


def test_little_more_than_the_sample_crosses_the_connection(postgres, monkeypatch):
    monkeypatch.setattr(census, "SAMPLE_ROWS", 500)
    rng, rows = np.random.default_rng(0), 50_000
    numbers = {f"x{n}": rng.normal(size=rows) for n in range(6)}
    size = load(postgres, "metered", [pa.table({"id": np.arange(rows), **numbers})])
    schema = pandera.DataFrameSchema({"x0": Column(float, Check.gt(0)), "id": Column(unique=True)})
    with Meter(postgres) as meter:
        monkeypatch.setenv("SHOP", meter.url)
        table = read_table("metered", ReadOptions(connection_env="SHOP"), schema=schema, key="id")
    assert table.violations[0].count == sum(numbers["x0"] <= 0)
    assert 500 * 6 * 8 < meter.bytes < 0.04 * size

import json
import subprocess
import sys
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import auditor
from tests.keeping.awkward import NAME, TOWNS, shoppers

pytestmark = pytest.mark.usefixtures("workplace")

FRAME = shoppers()


def test_the_audited_table_gets_exactly_its_segments(audited, stored):
    assert audited.segments.nunique() == 3
    assert audited.segments.value_counts().tolist() == [s.rows for s in audited.profiles.segments]
    for result in audited, stored:
        pd.testing.assert_series_equal(result.assign(FRAME), audited.segments)
    assert stored.assign(FRAME).attrs["unseen_level"] == 0


def test_the_stored_numbers_are_the_very_same(audited, stored):
    for name in "axes", "centres":
        fresh, read = (getattr(r.segmenter.segmenter.prototypes, name) for r in (audited, stored))
        assert fresh.dtype == read.dtype and np.array_equal(fresh, read)


def test_one_row_is_read_as_the_audited_ones_were(audited, stored):
    # Alone, none of these rows shows that -999 is a blank or that the day comes first.
    doubtful = (FRAME.age == "-999") | FRAME.spend.isna() | FRAME.joined.str.startswith("02/")
    whole = stored.assign_marked(FRAME)
    for row in FRAME.index[doubtful][:12]:
        assert stored.assign_marked(FRAME.loc[[row]]).equals(whole.loc[[row]])
        FRAME.loc[[row]].to_csv("one.csv", index=False)
        assert stored.assign("one.csv", separator=",").tolist() == [audited.segments[row]]
    assert stored.assign(FRAME[:0]).empty


def test_other_sources_and_types_give_the_same_segments(audited, stored):
    typed = FRAME.assign(
        spend=FRAME.spend.str.replace(",", ".").astype(float),
        age=FRAME.age.astype(int),
        joined=pd.to_datetime(FRAME.joined, dayfirst=True),
        town=FRAME.town.str.upper(),
    ).iloc[:, ::-1]
    typed.rename(columns={"age": "AGE"}).assign(extra=1).to_parquet("typed.parquet")
    with duckdb.connect("shop.duckdb") as database:
        database.sql("CREATE TABLE shoppers AS FROM 'typed.parquet'")
    polars = pl.from_arrow(pa.table(typed))
    for source in typed, "typed.parquet", "shop.duckdb", pa.table(typed), polars, polars.lazy():
        assert stored.assign(source).tolist() == audited.segments.tolist()


def test_many_batches_join_back(monkeypatch, cli, stored_path, audited):
    monkeypatch.setattr("auditor.io.frames.batch_rows", lambda *size: 64)
    shuffled = FRAME.sample(frac=1, random_state=0)
    assert audited.assign(shuffled).equals(audited.segments[shuffled.index])
    shuffled.to_csv("new.csv", index=False)
    assert cli("assign", stored_path, "new.csv", "--out", "s.parquet").status == 0
    written = pd.read_parquet("s.parquet")
    assert written.customer_id.tolist() == shuffled.customer_id.tolist()
    assert written.segment.tolist() == audited.segments[shuffled.index].tolist()


def test_without_a_key_the_file_joins_on_the_row(cli, stored_path, write):
    header, *rows = FRAME[:4].drop(columns="customer_id").to_csv(index=False).splitlines()
    write("new.csv", "\n".join([header, *rows[:2], ",,,,,,", *rows[2:]]))
    cli("assign", stored_path, "new.csv", "--out", "s.csv")
    assert pd.read_csv("s.csv").row.tolist() == [1, 2, 4, 5]
    cli("assign", stored_path, "new.csv", "--out", "s.csv", "--key", "joined")
    assert list(pd.read_csv("s.csv")) == ["joined", "segment"]


def test_doubtful_rows_are_counted_and_can_be_marked(cli, stored, stored_path):
    new = FRAME[:40].copy()
    new.loc[0, NAME], new.loc[1, "age"], new.loc[2, "spend"] = "platinum", "old", "90000,00"
    new.loc[5, "age"] = "n/a"
    marked = stored.assign_marked(new)
    assert [marked.index[marked[mark]].tolist() for mark in marked.columns[1:]] == [[0], [1], [2]]
    assert set(stored.assign(new).attrs.values()) == {1}
    new.to_csv("new.csv", index=False)
    run = cli("assign", stored_path, "new.csv", "--out", "s.csv", "--mark")
    assert f"unseen level: 1 ({NAME}: 1)" in run.out and "unlike any segment: 1" in run.out
    assert pd.read_csv("s.csv").iloc[:, 1:].equals(marked)


def test_fresh_rows_are_seldom_unlike_their_segment(stored):
    assert stored.assign_marked(shoppers(2000, seed=1)).unlike_any_segment.mean() < 0.01


def test_a_missing_column_is_named(cli, stored, stored_path):
    with pytest.raises(auditor.InputError, match=r"lacks the column 'spend'.*Did you mean 'spent'"):
        stored.assign(FRAME.rename(columns={"spend": "spent"}))
    FRAME.drop(columns=["age", "spend"]).to_parquet("new.parquet")
    run = cli("assign", stored_path, "new.parquet", "--out", "s.csv")
    assert run.status == 2 and "'spend' and 'age'" in run.err and not Path("s.csv").exists()


def test_a_column_that_is_now_written_otherwise_is_refused_until_that_is_said(audited, stored):
    pointed = FRAME.assign(spend=FRAME.spend.str.replace(",", "."))
    with pytest.raises(auditor.InputError, match=r"cells of 'spend' cannot be read.*--decimal"):
        stored.assign(pointed)
    assert stored.assign(pointed, decimal=".").equals(audited.segments)


def test_the_json_holds_no_key_and_no_private_or_rare_level(stored, stored_path):
    text = Path(stored_path).read_text().lower()
    assert {"town", NAME} <= {plan.name for plan in stored.segmenter.plans}
    assert "senior" in text
    assert [word for word in ("k0-0", "secret", *map(str.lower, TOWNS)) if word in text] == []


def test_without_groups_every_row_is_in_segment_zero(failed):
    failed.write("failed.json")
    assert not auditor.load("failed.json").assign("customers.csv").any()
    assert failed.sql() == "0"


def test_slices_are_kept_in_the_same_way(cli, stored):
    result = auditor.audit("noise.csv", slices=4)
    result.write("sliced.json")
    for each in result, auditor.load("sliced.json"):
        assert each.assign("noise.csv", slices=4).equals(result.slices())
    cli("assign", "sliced.json", "noise.csv", "--out", "s.csv", "--slices", "auto")
    result.write_segments("own.csv", slices=4)
    assert Path("s.csv").read_text() == Path("own.csv").read_text()
    query = cli("sql", "sliced.json", "--slices", "4").out
    found = duckdb.sql(f"SELECT {query} FROM 'noise.csv'").fetchall()
    assert np.mean(np.ravel(found) == result.slices()) > 0.7
    assert "holds 4 slices" in cli("sql", "sliced.json", "--slices", "3").err
    with pytest.raises(auditor.InputError, match="holds no slices"):
        stored.sql(slices="auto")


def test_assigning_and_sql_load_no_torch(stored_path):
    FRAME.to_csv("new.csv", index=False)
    script = f"""
import sys
from auditor.cli import main
assert main(["assign", {stored_path!r}, "new.csv", "--out", "s.csv"]) == 0
assert main(["sql", {stored_path!r}]) == 0
assert not {{"torch", "sklearn", "igraph", "pandera"}} & set(sys.modules)
"""
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True).stderr.count(b"\n") == 1
    )


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda model: model.update(version=99), "newer release"),
        (lambda model: model["scales"].pop(), "not a whole result"),
        (lambda model: model["encoded"]["weight"].pop(), "not a whole result"),
        (lambda model: model["columns"].pop(), "not a whole result"),
        (lambda model: model["rules"]["list"].pop(), "not a whole result"),
        (lambda model: model["rules"]["list"][0].update(segment="1; --"), "not a whole result"),
    ],
)
def test_a_damaged_segmenter_is_refused(stored_path, write, damage, message):
    document = json.loads(Path(stored_path).read_text())
    damage(document["segmenter"])
    with pytest.raises(auditor.InputError, match=message):
        auditor.load(write("damaged.json", json.dumps(document)))

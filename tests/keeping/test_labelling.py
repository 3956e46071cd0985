"""The segments file joins back on its table, one to one."""

import os
import uuid
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import auditor
from auditor.io import text_file

pytestmark = pytest.mark.usefixtures("workplace")

SIDE = np.arange(200) % 2
FRAME = pd.DataFrame(
    np.random.default_rng(0).normal(50, 1, (200, 3)) + 10 * SIDE[:, None], columns=[*"xyz"]
).round(3)
NUMBERS = np.arange(200)


def segments(source, name="s.csv", **options):
    auditor.audit(source, **options).write_segments(name)
    return (
        pd.read_csv(name, dtype=str, keep_default_na=False)
        if name == "s.csv"
        else pd.read_parquet(name)
    )


def saved(frame):
    frame.to_csv("t.csv", index=False)
    return "t.csv"


@pytest.mark.parametrize(
    ("columns", "options", "joined_on"),
    [
        ({"store_id": NUMBERS % 5}, {}, "row"),
        ({"id": [*NUMBERS[:-1], 0]}, {}, "row"),
        ({"id": [*NUMBERS[:-1], None]}, {}, "row"),
        ({"order_id": [*NUMBERS[:-1], 0], "line_id": NUMBERS}, {}, "line_id"),
        ({"a_id": NUMBERS, "b_id": NUMBERS + 7}, {"ignore": ["a_id"]}, "b_id"),
        ({"a_id": NUMBERS, "b_id": NUMBERS + 7}, {"key": "B_ID"}, "b_id"),
        ({"email": [f"p{n}@example.org" for n in NUMBERS]}, {}, "row"),
        ({"email": [f"p{n}@example.org" for n in NUMBERS]}, {"key": "email"}, "email"),
    ],
)
def test_the_key_is_unique_and_may_be_published(columns, options, joined_on):
    assert [*segments(FRAME.assign(**columns), **options)] == [joined_on, "segment"]


@pytest.mark.parametrize(
    ("keys", "options", "message"),
    [
        ([*NUMBERS[:-1], 5], {}, "2 rows share their value with another, such as row 200"),
        ([*NUMBERS[:-1], None], {}, "blank in 1 of its rows"),
        (NUMBERS, {"ignore": ["k"]}, "--ignore keeps private"),
    ],
)
def test_a_named_key_that_cannot_join_is_refused(keys, options, message):
    with pytest.raises(auditor.InputError, match=message):
        auditor.audit(FRAME.assign(k=keys), key="k", **options)


@pytest.mark.parametrize(
    "style", ["{}E1", "{:,}", "{:06}", " C{} ", "{}.0", "+{}", "9{:020}", "{}.10"]
)
def test_keys_come_back_as_written_from_every_batch(monkeypatch, style):
    monkeypatch.setattr(text_file, "BLOCK_BYTES", 2000)
    keys = [style.format(900 + n) for n in NUMBERS]
    written = segments(saved(FRAME.assign(id=keys)), key="id" if style == "{}.10" else None)
    assert written["id"].tolist() == keys
    assert pd.crosstab(written["segment"], SIDE).to_numpy().max(axis=0).tolist() == [100, 100]


@pytest.mark.parametrize(
    "keys",
    [
        NUMBERS.astype("int32"),
        NUMBERS.astype(float),
        NUMBERS.astype(str),
        NUMBERS.astype("uint64") + np.uint64(2**63),
        [uuid.UUID(int=2**127 + 7919 * n).bytes for n in range(200)],
        pd.date_range("2024-01-01", periods=200, tz="Europe/Paris", unit="us"),
    ],
)
def test_parquet_keeps_the_keys_type(keys):
    frame = FRAME.assign(id=keys)
    frame.to_parquet("t.parquet")
    for source in frame, "t.parquet":
        pd.testing.assert_series_equal(segments(source, "s.parquet", key="id")["id"], frame["id"])


def test_keys_outlive_changes_to_the_frame():
    frame = pd.read_csv("customers.csv").assign(customer_id=np.arange(600))
    result = auditor.audit(frame)
    frame.loc[:9, "customer_id"] = -1
    result.write_segments("s.csv")
    assert pd.read_csv("s.csv")["customer_id"].tolist() == list(range(600))


def test_plain_integers_in_a_file_and_an_index_join_as_integers():
    frame = FRAME.assign(id=NUMBERS + 118_000_000_000)
    frame.to_excel("t.xlsx", index=False)
    for source in saved(frame), "t.xlsx", frame.set_index("id"):
        assert len(frame.merge(segments(source, "s.parquet"), on="id")) == 200


def test_a_guarded_key_brings_the_row_and_a_notice(cli):
    keys = ["=1+1", *(f"C{n}" for n in NUMBERS[1:])]
    run = cli("check", saved(FRAME.assign(id=keys)), "--segments", "s.csv")
    assert "leading apostrophe" in run.err and "Join on `row`" in run.err
    assert Path("s.csv").read_text().splitlines()[:2][0] == '"id","row","segment"'
    assert pd.read_csv("s.csv")["id"][0] == "'=1+1"
    assert segments("t.csv", "s.parquet").drop(columns="segment").to_dict("list") == {"id": keys}


@pytest.mark.parametrize("source", ["t.csv", "t.xlsx", "part*.csv"])
def test_blank_records_do_not_shift_the_rows(monkeypatch, source):
    monkeypatch.setattr(text_file, "BLOCK_BYTES", 1000)
    frame = FRAME.copy()
    frame.iloc[[0, 10, 11, 99, 100, 150]] = np.nan
    saved(frame)
    frame.to_excel("t.xlsx", index=False)
    frame[:100].to_csv("part1.csv", index=False)
    frame[100:].to_csv("part2.csv", index=False)
    assert segments(source)["row"].astype(int).tolist() == (frame.dropna().index + 1).tolist()


@pytest.mark.parametrize("name", ["t.csv", "t.parquet", "*.parquet"])
def test_a_file_that_was_rewritten_is_not_labelled(name):
    path = Path(name.replace("*", "t"))
    write = pd.DataFrame.to_csv if name == "t.csv" else pd.DataFrame.to_parquet
    write(FRAME, path, index=False)
    result, before = auditor.audit(name), path.stat()
    write(FRAME[["z", "y", "x"]], path, index=False)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    for label in lambda: result.write_segments("s.csv"), lambda: result.segments:
        with pytest.raises(auditor.InputError, match="has changed since its audit"):
            label()
    assert not Path("s.csv").exists()

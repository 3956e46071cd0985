"""Seconds of each feature and reader, through Python and as a command, at two lengths of table."""

import argparse
import runpy
import tempfile
import time
from contextlib import chdir
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

import auditor
from benchmarks.speed import measure

SETS = {"numbers": ["x*"], "categories": ["c*"]}
VECTOR_WIDTH = 128


def write_files(table):
    table.to_csv("t.csv", index=False)
    table.to_csv("t.csv.gz", index=False)
    table.to_parquet("t.parquet")
    table.to_json("t.jsonl", orient="records", lines=True)
    table.to_excel("t.xlsx", index=False)
    table.to_stata("t.dta", write_index=False)
    with duckdb.connect("rows.duckdb") as database:
        database.execute("CREATE TABLE t AS FROM 't.parquet'")
    numbers = table.select_dtypes("number").rank(pct=True).fillna(0.5).to_numpy()
    vectors = numbers @ np.random.default_rng(0).normal(size=(numbers.shape[1], VECTOR_WIDTH))
    pd.DataFrame({"embedding": list(vectors.astype(np.float32))}).to_parquet("vectors.parquet")
    lines = (f"{name} = {patterns}" for name, patterns in SETS.items())
    Path("sets.toml").write_text("\n".join(["[sets]", *lines]))
    auditor.audit("t.csv").write("r.json")


def features():
    """For each, the call and the words of the command."""
    files = ["t.csv", "t.csv.gz", "t.parquet", "t.jsonl", "t.xlsx", "t.dta"]
    readers = {
        name: (lambda name=name: auditor.audit(name), f"check {name}")
        for name in (*files, "rows.duckdb", "vectors.parquet")
    }
    return readers | {
        "baseline": (
            lambda: auditor.audit("t.csv", baseline="r.json"),
            "check t.csv --baseline r.json",
        ),
        "slices": (lambda: auditor.audit("t.csv", slices=5), "check t.csv --slices 5"),
        "two sets": (lambda: auditor.audit("t.csv", sets=SETS), "check t.csv --config sets.toml"),
        "assign": (
            lambda: auditor.load("r.json").assign("t.csv"),
            "assign r.json t.csv --out s.csv",
        ),
        "sql": (lambda: auditor.load("r.json").sql("duckdb"), "sql r.json"),
    }


def seconds(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder with bench/")
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000])
    options = parser.parse_args()
    make_table = runpy.run_path(str(options.shared / "bench" / "make_table.py"))["make_table"]
    for rows in options.rows:
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            write_files(make_table(rows, seed=1))
            for name, (call, words) in features().items():
                command = measure(["-m", "auditor", *words.split()], 1)[0]
                print(f"{rows:>9,} {name:16}{seconds(call):6.2f} s {command:6.2f} s", flush=True)

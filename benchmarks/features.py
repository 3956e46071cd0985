"""Seconds of each feature, reader and public table, through Python and as a command."""

import argparse
import runpy
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

import auditor
from benchmarks.real import entries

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


def report(name, call, *words):
    start = time.perf_counter()
    call()
    inside = time.perf_counter() - start
    ended = subprocess.run([sys.executable, "-m", "auditor", *words], capture_output=True)
    # A fail or an inconclusive verdict is a finished audit.
    assert ended.returncode in (0, 1, 4), ended.stderr
    print(f"{name:32}{inside:6.2f} s {time.perf_counter() - start - inside:6.2f} s", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder with bench/ and real/")
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--real", action="store_true", help="time the public tables instead")
    options = parser.parse_args()
    make_table = runpy.run_path(str(options.shared / "bench" / "make_table.py"))["make_table"]
    auditor.audit(make_table(500))
    for entry in entries(options.shared / "real") if options.real else ():
        path, ignore = options.shared / "real" / entry["file"], entry["classes"]
        call = partial(auditor.audit, path, ignore=[ignore] if ignore else [])
        report(entry["file"], call, "check", path, *(["--ignore", ignore] if ignore else []))
    for rows in () if options.real else options.rows:
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            write_files(make_table(rows, seed=1))
            for name, (call, words) in features().items():
                report(f"{rows:,} rows, {name}", call, *words.split())

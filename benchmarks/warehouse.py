"""Audits a long table in PostgreSQL and the same rows in Parquet, and compares the two.

python -m benchmarks.warehouse [--rows 5000000] [--seeds 10 --gap 3.5]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psycopg

import auditor
from benchmarks.scale import GAP, parts, write_table
from tests.postgres import Meter, load, server

#: Three of these checks fail, on a few rows or on many.
CONTRACT = """\
columns:
  number_0: {dtype: float64, greater_than: 0, less_than: 2000}
  number_1: {dtype: float64, in_range: {min_value: -5, max_value: 5}}
  number_2: {dtype: float64, greater_than_or_equal_to: -100}
  category_0: {isin: [a, b, c, d, e]}
  category_1: {str_matches: "^[a-e]$"}
  category_2: {str_length: {min_value: 1, max_value: 1}}
"""


def run(folder, words, **variables):
    """The command's result, and what it cost. Linux counts the bytes that a process writes."""
    result, scratch = folder / "result.json", Path(tempfile.mkdtemp(dir=folder))
    words = [*words, "--no-config", "--schema", folder / "schema.yaml", "--json", result]
    environment = os.environ | variables | {"TMPDIR": str(scratch), "PYTHONDONTWRITEBYTECODE": "1"}
    start = time.perf_counter()
    command = [sys.executable, "-m", "auditor", "check", *words]
    process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
    usage = os.wait4(process.pid, 0)[2]
    print(
        f"{words[0]}: {time.perf_counter() - start:.1f} s, of which "
        f"{usage.ru_utime + usage.ru_stime:.1f} s of this process's CPU; "
        f"{usage.ru_oublock * 512 / 1e6:.2f} MB written to disk, with the result"
    )
    return json.loads(result.read_text())


def measure(folder, url, rows):
    (folder / "schema.yaml").write_text(CONTRACT)
    write_table(folder / "t.parquet", rows, 0)
    size = load(url, "t", parts(rows, 0, GAP))
    with Meter(url) as meter:
        there = run(folder, ["t", "--connection-env", "WAREHOUSE_URL"], WAREHOUSE_URL=meter.url)
    here = run(folder, [folder / "t.parquet"])
    print(f"{meter.bytes / 1e6:.2f} of {size / 1e6:.0f} MB crossed: {meter.bytes / size:.2%}")
    with psycopg.connect(url) as connection:
        [spilled] = connection.execute("SELECT sum(temp_bytes) FROM pg_stat_database").fetchone()
    print(f"the server's sorts spilled {spilled / 10**6:.0f} MB")
    for result in there, here:
        print(result["verdict"], f"with {len(result['segments'])} segments")
    for key in "violations", "findings":
        differ = [each for each in there[key] if each not in here[key]]
        print(f"{key}: {len(there[key])} and {len(here[key])}; not in the file's: {differ}")


def compare_verdicts(folder, url, rows, seeds, gap):
    """The two draw different samples, as two seeds do, so the file is audited with both."""
    os.environ["WAREHOUSE_URL"], same = url, Counter()
    for seed in range(seeds):
        write_table(folder / "t.parquet", rows, seed, gap)
        load(url, f"t{seed}", parts(rows, seed, gap))
        there = auditor.audit(f"t{seed}", connection_env="WAREHOUSE_URL").verdict
        here, again = (auditor.audit(folder / "t.parquet", seed=n).verdict for n in (0, 1))
        same.update(
            {f"file {here}": 1, "database same": there == here, "seed 1 same": again == here}
        )
    print(f"{seeds} tables with a gap of {gap}: {dict(same)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--seeds", type=int, help="count how often the verdicts agree, untimed")
    parser.add_argument("--gap", type=float, nargs="+", default=[GAP], help="with --seeds")
    arguments = parser.parse_args()
    for gap in arguments.gap:
        with tempfile.TemporaryDirectory() as folder, server() as url:
            if arguments.seeds:
                compare_verdicts(Path(folder), url, arguments.rows, arguments.seeds, gap)
            else:
                measure(Path(folder), url, arguments.rows)


if __name__ == "__main__":
    main()

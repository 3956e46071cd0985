"""Times `auditor check --segments` on long Parquet files, and looks for a small segment in them.

python -m benchmarks.scale FOLDER [--rows 2000000 20000000] [--seeds 20] [--gap 6]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

import auditor

SHARES = (0.5, 0.3, 0.17, 0.03)
NUMBERS, CATEGORIES, LEVELS = 12, 8, 6
ROW_GROUP = 500_000
#: Standard deviations between any two groups' centres, along directions that involve every number.
GAP = 6.0
#: A segment is the planted one when they share this much of their union (Jaccard).
FOUND = 0.8


def groups(rows):
    """Each row's group, sorted, so that the small one fills the end of the file."""
    return np.searchsorted(np.cumsum(SHARES) * rows, np.arange(rows), "right").astype(np.int8)


def parts(rows, seed, gap):
    """Twelve numbers and eight categories. A third of the numbers are skewed."""
    rng, every = np.random.default_rng(seed), groups(rows)
    centres = np.linalg.qr(rng.normal(size=(NUMBERS, len(SHARES))))[0].T * gap / np.sqrt(2)
    favourites = rng.integers(LEVELS, size=(CATEGORIES, len(SHARES)))
    for start in range(0, rows, ROW_GROUP):
        group = every[start : start + ROW_GROUP]
        values = centres[group] + rng.normal(size=(len(group), NUMBERS))
        values[:, ::3] = np.exp(4 + values[:, ::3] / 2)
        part = pd.DataFrame(values.round(3)).add_prefix("number_")
        for column, favourite in enumerate(favourites):
            loyal = rng.random(len(group)) < 0.6 * (column % 2)
            codes = np.where(loyal, favourite[group], rng.integers(LEVELS, size=len(group)))
            part[f"category_{column}"] = pd.Categorical.from_codes(codes, [*"abcdef"])
        yield pa.Table.from_pandas(part)


def write_table(path, rows, seed, gap=GAP):
    tables = parts(rows, seed, gap)
    first = next(tables)
    with pq.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)


def overlap(segments):
    """The Jaccard similarity of the smallest planted group and the segment most like it."""
    planted = groups(len(segments)) == len(SHARES) - 1
    found = segments == np.bincount(segments[planted]).argmax()
    return (planted & found).sum() / (planted | found).sum()


def time_command(folder, rows):
    table, labels, result = (folder / name for name in ("t.parquet", "s.parquet", "r.json"))
    # In a process of its own, since Linux counts a parent's memory towards its child's peak.
    write = f"from benchmarks.scale import write_table; write_table({str(table)!r}, {rows}, 0)"
    subprocess.run([sys.executable, "-c", write], check=True)
    words = ["check", table, "--no-config", "--segments", labels, "--json", result]
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "auditor", *words], stdout=subprocess.DEVNULL)
    usage = os.wait4(process.pid, 0)[2]
    return {
        "rows": rows,
        "wall s": time.perf_counter() - start,
        "CPU s": usage.ru_utime + usage.ru_stime,
        "peak MB": usage.ru_maxrss * 1024 / 1e6,
        "verdict": json.loads(result.read_text())["verdict"],
        "overlap with the 3%": overlap(pq.read_table(labels)["segment"].to_numpy()),
    }


def count_found(folder, rows, seeds, gap):
    found = []
    for seed in range(seeds):
        write_table(folder / "t.parquet", rows, seed, gap)
        segments = auditor.audit(folder / "t.parquet", seed=seed).segments.to_numpy()
        found.append(overlap(segments) >= FOUND)
    return sum(found)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for scratch files: 40 MB a million rows")
    parser.add_argument("--rows", type=int, nargs="+", default=[2_000_000, 20_000_000])
    parser.add_argument("--seeds", type=int, help="count how often the 3%% is found, untimed")
    parser.add_argument("--gap", type=float, default=GAP, help="with --seeds: how far off it is")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
        if arguments.seeds:
            for rows in arguments.rows:
                found = count_found(Path(folder), rows, arguments.seeds, arguments.gap)
                print(f"{rows:,} rows: found in {found} of {arguments.seeds} tables")
            return
        runs = pd.DataFrame([time_command(Path(folder), rows) for rows in arguments.rows])
    print(runs.round(3).to_string(index=False))
    wall, cpu = (runs[name].iloc[-1] / runs[name].iloc[0] for name in ("wall s", "CPU s"))
    print(f"last over first: {wall:.1f} in wall time, {cpu:.1f} in CPU time")


if __name__ == "__main__":
    main()

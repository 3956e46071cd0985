"""Times `auditor assign` against reading the same CSV with pandas, and weighs it on a long one.

python -m benchmarks.assign FOLDER [--rows 1000000] [--long 20000000] [--repeats 3]
"""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

COMMAND = [sys.executable, "-m", "auditor"]
READ = "import sys, time, pandas; start = time.perf_counter(); pandas.read_csv(sys.argv[1]); "
TIMED_READ = READ + "print(time.perf_counter() - start)"


def write_csv(path, rows):
    """The scale benchmark's twelve numbers and eight categories."""
    import pyarrow.csv

    from benchmarks.scale import GAP, parts

    with path.open("wb") as file:
        for number, part in enumerate(parts(rows, 0, GAP)):
            options = pyarrow.csv.WriteOptions(include_header=not number, quoting_style="none")
            pyarrow.csv.write_csv(part, file, options)


def written(path, rows):
    # In a process of its own, since Linux counts a parent's memory towards its child's peak.
    process = multiprocessing.Process(target=write_csv, args=(path, rows))
    process.start()
    process.join()
    return path


def measured(*words):
    """Wall seconds, CPU seconds, peak MB and the output of a whole process."""
    start = time.perf_counter()
    process = subprocess.Popen(words, stdout=subprocess.PIPE, text=True)
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, words
    cpu, peak = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6
    return time.perf_counter() - start, cpu, peak, output


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for scratch files: 100 MB a million rows")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--long", type=int, default=20_000_000, help="0 leaves it out")
    parser.add_argument("--repeats", type=int, default=3, help="the quickest of them counts")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        table, result, out = (Path(folder, name) for name in ("t.csv", "r.json", "s.csv"))
        measured(*COMMAND, "check", written(table, 10_000), "--no-config", "--json", result)
        assign = [*COMMAND, "assign", result, table, "--out", out]
        written(table, options.rows)
        runs = [
            (measured(*assign), measured(sys.executable, "-c", TIMED_READ, table))
            for _ in range(options.repeats)
        ]
        ours, theirs = map(min, zip(*runs, strict=True))
        call = min(float(read[3]) for _, read in runs)
        for name, (wall, cpu, peak, _) in ("auditor assign", ours), ("pandas.read_csv", theirs):
            print(f"{name}, {options.rows:,} rows: {wall:.1f} s, {cpu:.1f} s of CPU, {peak:.0f} MB")
        print(
            f"ratio: {ours[0] / theirs[0]:.2f} as commands, {ours[0] / call:.2f} to the call alone"
        )
        if options.long:
            written(table, options.long)
            wall, cpu, peak, _ = measured(*assign)
            print(f"{options.long:,} rows: {wall:.0f} s, {cpu:.0f} s of CPU, {peak:.0f} MB")


if __name__ == "__main__":
    main()

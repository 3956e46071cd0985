"""Times a long CSV file: python -m benchmarks.reading FILE

Reading and typing are set against pandas.read_csv, and the whole command against itself on the
file's first 10,000 rows.
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import pandas as pd

from auditor.table import read_table

SHORT_ROWS = 10_000


def in_process(read, file):
    wall, cpu = time.perf_counter(), time.process_time()
    read(file)
    return time.perf_counter() - wall, time.process_time() - cpu


def command(file):
    start = time.perf_counter()
    words = [sys.executable, "-m", "auditor", "check", "--no-config", str(file)]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1, 4):
        sys.exit(f"auditor check gave no verdict on {file}.")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def compare(works, repeats, target):
    """Runs the two in turn, and sets the second one's best times against the first one's."""
    rounds = [[work() for work in works.values()] for _ in range(repeats)]
    best = []
    for name, runs in zip(works, zip(*rounds, strict=True), strict=True):
        walls, cpus, *peaks = zip(*runs, strict=True)
        best.append((min(walls), min(cpus)))
        memory = f", {max(peaks[0]):,.0f} MB" if peaks else ""
        print(f"{name}: {min(walls):.2f} s, {min(cpus):.2f} s of CPU{memory}")
    wall, cpu = (second / first for first, second in zip(*best, strict=True))
    print(f"ratio: {wall:.1f}, or {cpu:.1f} in CPU time (target {target})")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--separator", default=",", help="for pandas, which must be told")
    parser.add_argument("--decimal", default=".", help="likewise")
    arguments = parser.parse_args()
    file, repeats = arguments.file, arguments.repeats
    # The commands come first, since a child's peak memory starts from its parent's.
    with tempfile.TemporaryDirectory() as folder, file.open("rb") as lines:
        short = Path(folder, "short.csv")
        short.write_bytes(b"".join(itertools.islice(lines, SHORT_ROWS + 1)))
        files = {f"the command on {SHORT_ROWS:,} rows": short, "the command on all rows": file}
        compare({name: partial(command, path) for name, path in files.items()}, repeats, 2.5)
    read_csv = partial(pd.read_csv, sep=arguments.separator, decimal=arguments.decimal)
    readers = {"read_csv": read_csv, "read_table": read_table}
    compare({name: partial(in_process, read, file) for name, read in readers.items()}, repeats, 3)


if __name__ == "__main__":
    main()

"""Time and peak memory of an audit, in process and as a command, beside what each is held to."""

import argparse
import json
import os
import runpy
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.families import frame, planted, text_frame

IMPORTS = "import torch, pandas, pandera, sklearn.cluster, igraph"
#: Each prints the seconds of one call. The warm-up keeps first-call imports out of both.
IN_PROCESS = """
import sys, time, pandas, runpy
table = pandas.read_csv(sys.argv[1], sep=None, engine="python")
{setup}
audit(table.head(500))
start = time.perf_counter()
audit(table)
print(time.perf_counter() - start)
"""
OURS = IN_PROCESS.format(setup="from auditor import audit")
STRAIGHT = IN_PROCESS.format(setup='audit = runpy.run_path(sys.argv[2])["audit"]')


def shapes(make_table):
    """Tables with groups, by name: long, wide and awkward."""
    rng = np.random.default_rng(1)
    group = rng.integers(3, size=(10_000, 1))

    def loyal(width, levels):
        own = np.where(
            rng.random((len(group), width)) < 0.8, group, rng.integers(3, size=(len(group), width))
        )
        return text_frame(own * levels + rng.integers(levels, size=own.shape))

    def wide(width):
        return frame(planted(rng, 2000, width=width, gap=15)[0].round(3))

    def flags(width):
        chances = rng.beta(1, 4, (3, width))[group[:2000, 0]]
        return frame((rng.random(chances.shape) < chances).astype(int))

    mixed = make_table(10_000)
    return {
        "10,000 x 20": mixed,
        "1,000,000 x 20": make_table(1_000_000),
        "2,000 x 2,000": wide(2000),
        "2,000 x 300 flags": flags(300),
        "2,000 x 3,000 flags": flags(3000),
        "all categories": loyal(20, 1),
        "many levels": loyal(8, 60),
        "30% blanks": mixed.mask(rng.random(mixed.shape) < 0.3),
    }


def measure(arguments, runs, *, timed_inside=False):
    """The median seconds and the peak megabytes of a Python process."""
    seconds, peak = [], 0
    for _ in range(runs):
        start = time.perf_counter()
        command = [sys.executable, *map(str, arguments)]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as process:
            printed = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"{command} ended with status {os.waitstatus_to_exitcode(status)}")
        seconds.append(json.loads(printed) if timed_inside else time.perf_counter() - start)
        peak = max(peak, usage.ru_maxrss / 1024)
    return statistics.median(seconds), peak


def write_shapes(shared, folder):
    make_table = runpy.run_path(str(shared / "bench" / "make_table.py"))["make_table"]
    for name, table in shapes(make_table).items():
        table.to_csv(folder / f"{name}.csv", index=False)


def main(shared, folder, runs):
    # In a process of its own, because a child's peak memory starts from its parent's.
    subprocess.run([sys.executable, "-m", __spec__.name, shared, "--write", folder], check=True)
    marketing = shared / "data" / "marketing_campaign.csv"
    tables = {"marketing": marketing} | {path.stem: path for path in sorted(folder.glob("*.csv"))}
    times = {}

    def record(name, arguments, runs=runs, **how):
        times[name], peak = measure(arguments, runs, **how)
        print(f"{name:42}{times[name]:7.2f} s {peak:6.0f} MB", flush=True)

    def check(path, *flags):
        return ["-m", "auditor", "check", path, "--json", folder / "result.json", *flags]

    record("imports alone", ["-c", IMPORTS])
    for name, path in tables.items():
        if name in ("marketing", "10,000 x 20", "1,000,000 x 20"):
            record(f"command, {name}", check(path))
        if name != "1,000,000 x 20":
            repeats = runs if name in ("marketing", "10,000 x 20") else 1
            record(f"in process, {name}", ["-c", OURS, path], repeats, timed_inside=True)
    record("command, marketing, PDF", check(marketing, "--pdf", folder / "report.pdf"))
    record(
        "command, marketing, baseline",
        check(marketing, "--baseline", folder / "result.json", "--json", "-"),
    )
    record(
        "command, 1,000,000 x 20, segments",
        check(tables["1,000,000 x 20"], "--segments", folder / "s.parquet"),
    )
    record("command, marketing, paper", check(marketing, "--rules", "paper"), 1)
    recipe = shared / "bench" / "straight_recipe.py"
    for name, repeats in (("marketing", runs), ("10,000 x 20", 1)):
        record(
            f"straight, {name}", ["-c", STRAIGHT, tables[name], recipe], repeats, timed_inside=True
        )

    record("straight command, marketing", [recipe, marketing, "\t"], 1)

    for slower, faster, target in (
        ("straight, marketing", "in process, marketing", "at least 5"),
        ("straight, 10,000 x 20", "in process, 10,000 x 20", "at least 60"),
        ("command, marketing", "imports alone", "at most 1.15"),
        ("command, marketing, PDF", "imports alone", "at most 1.5"),
        ("command, marketing, paper", "straight command, marketing", "at most 2"),
        ("command, 1,000,000 x 20", "command, 10,000 x 20", "at most 2.5"),
        ("in process, 2,000 x 3,000 flags", "in process, 2,000 x 300 flags", "at most 10"),
    ):
        print(f"{slower} / {faster}: {times[slower] / times[faster]:.2f} ({target})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder with bench/ and data/")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--write", type=Path, help="only write the generated tables to this folder")
    options = parser.parse_args()
    if options.write:
        write_shapes(options.shared, options.write)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            main(options.shared, Path(scratch), options.runs)

"""The PDF's size and cost: on a real table, through the command, and as the rows grow.

python -m benchmarks.report marketing_campaign.csv [--runs 5]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

import auditor
from auditor.report.document import render_html, render_pdf
from auditor.report.style import Style

ROWS = (2_000, 20_000, 200_000, 1_000_000)


def planted(rows):
    """Four groups in twelve columns of numbers."""
    rng = np.random.default_rng(0)
    centres = rng.normal(scale=2, size=(4, 12))
    values = centres[rng.integers(4, size=rows)] + rng.normal(size=(rows, 12))
    return pd.DataFrame(values).add_prefix("x")


def rendering(name, source, runs):
    record, seconds = auditor.audit(source).record(), []
    for _ in range(runs):
        start = time.process_time()
        pdf = render_pdf(record, Style())
        seconds.append(time.process_time() - start)
    return {
        "table": name,
        "segments": len(record.profiles.segments),
        "PDF kB": len(pdf) // 1000,
        "HTML kB": len(render_html(record, Style()).encode()) // 1000,
        "PDF CPU s": round(median(seconds), 2),
    }


def command_seconds(table, *outputs):
    """The time on the clock and the CPU time, which other work on the machine sways less."""
    start = np.array(os.times())
    with tempfile.TemporaryDirectory() as folder:
        named = [word for kind in outputs for word in (f"--{kind}", f"{folder}/out.{kind}")]
        command = [sys.executable, "-m", "auditor", "check", table, *named]
        subprocess.run(command, check=True, capture_output=True)
    *_, user, system, elapsed = np.array(os.times()) - start
    return elapsed, user + system


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path, help="a table that passes")
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    table, runs = arguments.table, arguments.runs

    results = [rendering(table.name, table, runs)]
    results += [rendering(f"{rows:,} x 12", planted(rows), runs) for rows in ROWS]
    print(pd.DataFrame(results).to_string(index=False))

    # In turns, so that other work on the machine slows both alike.
    pairs = [
        (command_seconds(table, "json"), command_seconds(table, "json", "pdf")) for _ in range(runs)
    ]
    for clock, without, with_pdf in zip(("wall", "CPU"), *np.median(pairs, axis=0), strict=True):
        print(
            f"{clock}: {without:.1f} s, with the PDF {with_pdf:.1f} s ({with_pdf / without:.2f}x)"
        )


if __name__ == "__main__":
    main()

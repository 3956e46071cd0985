"""The share of passes as two equal groups in five columns move apart, beside the dip test's."""

import argparse

import numpy as np
from diptest import diptest
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

import auditor
from benchmarks.families import frame, planted
from benchmarks.tables import SEED, in_parallel

ROWS = (100, 1000, 10_000)
GAPS = (2, 2.5, 3, 3.5, 4, 5, 6)
COLOURS = ("#e69f00", "#0072b2", "#000000")


def run(job):
    rows, gap, index = job
    values, _ = planted(np.random.default_rng([SEED, rows, index]), rows, groups=2, gap=gap)
    first = PCA(1).fit_transform(scale(values))[:, 0]
    passed = auditor.audit(frame(values)).verdict == "pass"
    return {"rows": rows, "gap": gap, "passed": passed, "dip": diptest(first)[1] < 0.05}


def chart(shares):
    def x(gap):
        return 60 + 100 * (gap - GAPS[0])

    def y(share):
        return 220 - 200 * share

    parts = ['<rect width="600" height="270" fill="white"/>']
    for level in (0, 0.5, 1):
        parts.append(f'<path d="M60 {y(level)}H460" stroke="#ccc"/>')
        parts.append(f'<text x="50" y="{y(level) + 4}" text-anchor="end">{level:.0%}</text>')
    parts += [f'<text x="{x(gap)}" y="238" text-anchor="middle">{gap}</text>' for gap in GAPS]
    parts.append(
        '<text x="110" y="260">Passes, by distance between groups in standard deviations</text>'
    )
    for at, ((rows, passed), colour) in enumerate(zip(shares.iterrows(), COLOURS, strict=True)):
        points = " ".join(f"{x(gap):.0f},{y(share):.0f}" for gap, share in passed.items())
        parts.append(
            f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2.5"/>'
        )
        parts.append(f'<text x="480" y="{80 - 20 * at}" fill="{colour}">{rows:,} rows</text>')
    opening = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="600" height="270"'
        ' font-family="sans-serif" font-size="12">'
    )
    return "\n".join([opening, *parts, "</svg>\n"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--each", type=int, default=10)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument(
        "--chart", type=argparse.FileType("w"), help="where to draw the curve, as SVG"
    )
    parser.add_argument("--point", type=float, nargs=2, action="append", metavar=("ROWS", "GAP"))
    options = parser.parse_args()
    points = options.point or [(rows, gap) for rows in ROWS for gap in GAPS]
    jobs = [(int(rows), gap, index) for rows, gap in points for index in range(options.each)]
    runs = in_parallel(run, jobs, options.jobs)
    print(
        runs.groupby(["rows", "gap"]).mean().to_string(), runs[["passed", "dip"]].mean(), sep="\n"
    )
    shares = runs.pivot_table("passed", "rows", "gap")
    if options.chart:
        options.chart.write(chart(shares))

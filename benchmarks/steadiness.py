"""The verdicts on the public tables, seed after seed."""

import auditor
from benchmarks.tables import in_parallel, parser_for, public_tables, share


def run(job):
    (path, ignore, expected), seed = job
    result = auditor.audit(path, ignore=ignore, seed=seed)
    return {
        "table": path.name,
        "expected": expected,
        "verdict": str(result.verdict),
        "borderline": result.decision.borderline,
        "p": result.metrics["separation.p_value"],
        "segments": result.metrics["segments.count"],
    }


if __name__ == "__main__":
    options = parser_for(__doc__, each=10).parse_args()
    seeds = range(options.seed, options.seed + options.each)
    jobs = [(table, seed) for table in public_tables(options.shared) for seed in seeds]
    runs = in_parallel(run, jobs, options.jobs)
    tables = runs.groupby("table")
    summary = tables.agg(
        expected=("expected", "first"),
        verdicts=("verdict", lambda verdicts: verdicts.value_counts().to_dict()),
        borderline=("borderline", "sum"),
        lowest_p=("p", "min"),
        highest_p=("p", "max"),
        fewest=("segments", "min"),
        most=("segments", "max"),
    )
    print(summary.round(3).to_string())
    known = runs[runs.expected != ""]
    print("as expected", share((known.verdict == "pass") == (known.expected == "pass")))
    usual = tables.verdict.transform(lambda verdicts: verdicts.mode()[0])
    print("the table's usual verdict", share(runs.verdict == usual))

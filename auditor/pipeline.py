"""The audit from end to end: read the table, measure it, and put the evidence before the gate."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from typing import Any

from auditor.analysis import analyse
from auditor.baseline.stored import read_baseline
from auditor.files import StrPath
from auditor.judging import judge, record_of
from auditor.labelling import Labeller
from auditor.record import Provenance
from auditor.request import Request, is_path, prepare
from auditor.result import Audit
from auditor.source.names import find_column
from auditor.source.opening import is_query
from auditor.stopwatch import Stopwatch
from auditor.table import read_table
from auditor.versions import versions


def audit(
    source: Any,
    rules: StrPath = "default",
    schema: Any = None,
    ignore: Iterable[Hashable] = (),
    labels: Hashable | None = None,
    seed: int = 0,
    *,
    progress: Callable[[str], None] | None = None,
    **options: Any,
) -> Audit:
    """Tells whether a table holds distinct groups of rows.

    Args:
        source: A path, or a pandas, polars, Arrow, ibis or Spark table, which is never changed.
        rules: `default`, `strict`, `paper`, or the path of a rule pack.
        schema: A contract for every row: a pandera schema, a model or the path of a YAML file.
        ignore: Columns to leave out.
        labels: A column of known classes to compare the segments with. It is never an input.
        seed: The same table and seed give the same result.
        progress: Called with the name of each stage as it starts. Nothing is printed.
        options: Any other option of `auditor check` on the audit or on reading, by its config
            key, such as `entity`, `baseline`, `fail_on`, `separator` or `kinds`.

    Raises:
        InputError: The table, the rules or an option cannot be used. A table without groups is
            no error: its verdict is `fail`.
    """
    named = {"rules": rules, "schema": schema, "ignore": ignore, "labels": labels, "seed": seed}
    result = run(prepare(source, named | options), progress)
    if not (is_path(source) or is_query(source)):
        # The caller may change the frame before asking for its segments.
        result.labeller.series()
    return result


def run(request: Request, progress: Callable[[str], None] | None = None) -> Audit:
    watch = Stopwatch(progress)
    baseline = None if request.baseline is None else read_baseline(request.baseline)

    watch.start("reading the table")
    roles: dict[str, Any] = {"labels": request.labels, "entity": request.entity}
    table = read_table(
        request.source,
        request.reading,
        schema=request.schema,
        ignore=request.ignore,
        seed=request.seed,
        **roles,
    )
    names = [column.name for column in table.columns]
    roles = {role: name and find_column(name, names, table.name) for role, name in roles.items()}
    request = replace(request, **roles)
    analysis = analyse(table, request.settings, progress=watch.start, seed=request.seed, **roles)
    watch.start("applying the rules")
    judgement = judge(table, analysis, request, baseline)

    provenance = Provenance(
        fingerprint=table.fingerprint,
        seed=request.seed,
        settings=request.settings,
        pack=request.pack,
        fail_on=request.fail_on,
        versions=versions(),
        command=request.command,
        timings=watch.timings(),
    )
    labeller = Labeller(table, judgement.analysis.segments, judgement.numbers, analysis.slicer)
    record = record_of(table, judgement, provenance)
    return Audit(**vars(record), labeller=labeller, inputs=request.inputs)

"""The audit from end to end: read the table, measure it, and put the evidence before the gate."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from auditor._utils.files import StrPath
from auditor._utils.stopwatch import Stopwatch
from auditor._utils.threads import one_thread
from auditor.assembly import Stages, assemble
from auditor.baseline import Baseline, Changes, Succession, follow, read_baseline
from auditor.config import Request, is_path, prepare
from auditor.errors import InputError
from auditor.features import encode
from auditor.gate import Gate
from auditor.io import is_query
from auditor.result import Audit
from auditor.segments import (
    Shaping,
    describe_segments,
    find_segments,
)
from auditor.separation import find_valley
from auditor.structure import find_structure
from auditor.table import Table, read_table, restricted, table_measures

#: Starts a call, here or in another process, and gives a function that waits for its result.
Start = Callable[..., Callable[[], Any]]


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
            key, such as `columns`, `entity`, `baseline`, `fail_on`, `separator` or `kinds`.

    Raises:
        InputError: The table, the rules or an option cannot be used. A table without groups is
            no error: its verdict is `fail`.
    """
    named = {"rules": rules, "schema": schema, "ignore": ignore, "labels": labels, "seed": seed}
    result = run(prepare(source, named | options), progress)
    if not (is_path(source) or is_query(source)):
        # The caller may change the frame before asking for its segments.
        for each in (result, *result.sets.values()):
            each.labeller.series()
    return result


def run(
    request: Request,
    progress: Callable[[str], None] | None = None,
    start: Start = partial,
) -> Audit:
    watch = Stopwatch(progress)
    baseline = None if request.baseline is None else read_baseline(request.baseline)
    watch.start("reading the table")
    table = read_table(
        request.source, request.reading, schema=request.schema, seed=request.seed, **request.roles
    )
    parts = {name: restricted(table, name, patterns) for name, patterns in request.sets.items()}
    # Names and a baseline are those of the whole audit's segments.
    unnamed, sets = replace(request, names={}), dict[str, Audit]()
    with one_thread():
        for name, part in parts.items():
            try:
                stages = _examine(part, unnamed, None, watch, start)
                sets[name] = assemble(stages, unnamed, {}, watch)
            except InputError as error:
                raise InputError(f"Cannot audit the set {name!r}. {error}") from error
        return assemble(_examine(table, request, baseline, watch, start), request, sets, watch)


def _examine(
    table: Table, request: Request, baseline: Baseline | None, watch: Stopwatch, start: Start
) -> Stages:
    settings, seed = request.settings, request.seed
    gate = Gate(request.pack.rules, request.fail_on, has_baseline=baseline is not None)

    watch.start("encoding the columns")
    features = encode(table)
    offered = table.sample[[column.name for column in table.columns if column.used]]
    clustering = start(find_structure, offered, features, settings, seed)

    watch.start("testing for a valley between groups")
    valley = find_valley(table, features, settings.smallest_segment, seed)

    watch.start("embedding and clustering the rows")
    structure = clustering()
    gate = gate.given(table_measures(table), valley.measures, structure.measures)

    watch.start("finding the segments")
    shaping = Shaping(valley.features)
    found = find_segments(shaping, structure, settings, accepted=gate.accepts_groups)
    succession = follow(baseline, table, valley, found, settings.max_segments)
    segments = describe_segments(table, shaping, structure, succession.segmentation, settings)

    watch.start("applying the rules")
    gate, changes = _decided(gate.given(segments.measures), succession)
    return Stages(table, valley, structure, succession, segments, gate, changes)


def _decided(gate: Gate, succession: Succession) -> tuple[Gate, Changes | None]:
    """The rules on a baseline come last, since one of its metrics is the verdict without them."""
    gate = gate.with_groups_granted() if succession.kept else gate
    changes = succession.changes(gate.decision.verdict)
    return gate.given(changes.measures if changes else {}).closed(), changes

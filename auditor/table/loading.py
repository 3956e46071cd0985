"""Reads a source into a table, in a few passes that each run a batch at a time."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from auditor._utils.imports import contained
from auditor._utils.names import find_column, find_name, is_nameless
from auditor._utils.text import quoted_listing
from auditor.config import ReadOptions
from auditor.errors import InputError
from auditor.io import Batch, Rows, Source, open_source
from auditor.table import quality
from auditor.table.conversion import Conversion, choose_conversions, convert
from auditor.table.frames import to_frame, unaltered
from auditor.table.hints import Hint, name_hint
from auditor.table.kinds import Plan, plan_column
from auditor.table.parsing import parse_batch
from auditor.table.records import CYCLE, RFM_PREFIX, Column, Kind, Table, Violation
from auditor.table.sampling import draw, shuffled
from auditor.table.survey import Survey, survey_batch, survey_parsed


def read_table(
    source: object,
    options: ReadOptions = ReadOptions(),  # noqa: B008 (it is frozen)
    *,
    schema: object = None,
    ignore: Iterable[str] = (),
    labels: str | None = None,
    entity: str | None = None,
    seed: int = 0,
) -> Table:
    """Types, samples and checks a path, "-" (standard input), a frame or an Arrow table.

    `schema` is the path of a pandera YAML file, a DataFrameSchema or a DataFrameModel.
    """
    check_contract = _contract(schema)
    opened = open_source(source, options)
    declared, orders = _declared(opened, options)
    kinds = {name: Kind.NUMBER if said == CYCLE else Kind(said) for name, said in declared.items()}
    unused = _derived(opened, kinds) | _unused(opened, ignore, labels, entity)
    entity = entity and _column_name(opened, entity)
    raw = Rows.of(opened)
    parsed = Rows.of(replace(opened, parsed=False)).transform(parse_batch) if opened.parsed else raw

    total, surveys = _survey(opened, parsed)
    conversions = choose_conversions(surveys, options, opened.separator, kinds, unused)
    for place, name in enumerate(surveys):
        if "na" in map(str.lower, orders.get(name, ())):
            conversions[place] = replace(conversions[place], keeps_na=True)
    if any(map(_needs_spellings, surveys.values(), conversions)):
        parsed.release()
        parsed = raw
    # A margin, or a separator at the end of each line, is no column.
    kept = {
        place: conversion
        for place, (name, conversion) in enumerate(zip(surveys, conversions, strict=True))
        if surveys[name].counts["filled"] or not is_nameless(name)
    }
    names = [opened.columns[place] for place in kept]
    rows = parsed.transform(partial(_convert_batch, kept))
    sample, digest = draw(rows, seed)
    if not sample:
        raise InputError(f"Every cell of {opened.name} is blank.")
    plans = [
        plan_column(name, cells, conversion, total, kinds.get(name), orders.get(name))
        for name, cells, conversion in zip(names, sample, kept.values(), strict=True)
    ]
    plans = [replace(plan, reason=unused.get(plan.name, plan.reason)) for plan in plans]
    counts = quality.count(rows, plans)
    _check_usable(opened.name, plans, counts)
    sources = dict(zip(names, kept.items(), strict=True))
    violations = check_contract(raw, sources, total)
    raw.release()
    parsed.release()

    used = [cells for cells, plan in zip(sample, plans, strict=True) if plan.reason is None]
    order = shuffled(sample, used, seed)

    def batches() -> Iterator[pd.DataFrame]:
        return rows.map(partial(_typed_frame, plans))

    return Table(
        name=opened.name,
        rows=total,
        columns=tuple(
            Column(
                plan.name,
                plan.kind,
                plan.reason is None,
                plan.reason,
                int(blanks),
                declared.get(plan.name),
                described=plan.name != entity,
            )
            for plan, blanks in zip(plans, counts.blanks, strict=True)
        ),
        sample=to_frame(plans, [cells.take(order) for cells in sample]),
        batches=batches,
        index=opened.index,
        key=_best_key(plans),
        labels=labels and _column_name(opened, labels),
        entity=entity,
        violations=violations,
        findings=tuple(quality.findings(plans, counts, total, opened.set_aside)),
        fingerprint=hashlib.sha256(repr((names, total, digest)).encode()).hexdigest()[:16],
        outlier_rows=counts.outlier_rows,
        unaltered=lambda: raw.map(partial(_unaltered_frame, sources)),
    )


def _column_name(source: Source, wanted: object) -> str:
    return find_column(wanted, source.columns, source.name)


def _derived(source: Source, kinds: Mapping[str, Kind]) -> dict[str, str]:
    names = (name for name in source.columns if name.startswith(RFM_PREFIX) and name not in kinds)
    return dict.fromkeys(names, "derived by auditor rfm")


def _unused(
    source: Source, ignore: Iterable[str], labels: str | None, entity: str | None
) -> dict[str, str]:
    named = [(name, "ignored") for name in ([ignore] if isinstance(ignore, str) else ignore)]
    named += [(labels, "holds the labels")] if labels is not None else []
    named += [(entity, "names the entity")] if entity is not None else []
    return {_column_name(source, name): reason for name, reason in named}


def _declared(source: Source, options: ReadOptions) -> tuple[dict[str, str], dict[str, list[str]]]:
    kinds, orders = {}, {}
    for column, given in options.kinds.items():
        name = _column_name(source, column)
        if isinstance(given, str):
            kinds[name] = find_name(given, [*map(str, Kind), CYCLE], "kind", "--kind")
            continue
        kinds[name], orders[name] = Kind.ORDERED, [str(level).strip() for level in given]
        if len({level.lower() for level in orders[name]}) < max(len(given), 2):
            raise InputError(f"The levels of {name!r} must be two or more, each listed once.")
    return kinds, orders


def _survey(source: Source, rows: Rows) -> tuple[int, dict[str, Survey]]:
    total, surveys = 0, {name: Survey() for name in source.columns}
    for size, parts in rows.map(survey_parsed if source.parsed else survey_batch):
        total += size
        for survey, part in zip(surveys.values(), parts, strict=True):
            survey.merge(part)
    if total < 2:
        held = "only one row" if total else "column names but no rows" if surveys else "no columns"
        raise InputError(f"{source.name} has {held}, so there is nothing to compare.")
    return total, surveys


def _needs_spellings(survey: Survey, conversion: Conversion) -> bool:
    """Whether batches were parsed as values that the column as a whole turned out not to hold."""
    return bool(survey.counts["parsed"] and (conversion.form == "text" or conversion.strays))


def _convert_batch(conversions: dict[int, Conversion], batch: Batch) -> Batch:
    if not conversions:
        raise InputError("Every cell of the table is blank.")
    return Batch(
        batch.start, [convert(batch.cells[i], conversion) for i, conversion in conversions.items()]
    )


def _typed_frame(plans: Sequence[Plan], batch: Batch) -> pd.DataFrame:
    frame = to_frame(plans, batch.cells)
    frame.index = pd.RangeIndex(batch.start, batch.start + batch.size)
    return frame


def _unaltered_frame(sources: dict[str, tuple[int, Conversion]], batch: Batch) -> pd.DataFrame:
    return pd.DataFrame(
        {name: unaltered(batch.cells[i], how) for name, (i, how) in sources.items()}
    )


def _contract(schema: object) -> Callable[..., tuple[Violation, ...]]:
    if schema is None:
        return lambda *rows: ()
    # pandera takes a quarter of a second to import, which only a contract should cost.
    with contained():
        from auditor.table.contract import check_contract
        from auditor.table.schemas import load_schema
    return partial(check_contract, load_schema(schema))


def _check_usable(name: str, plans: Sequence[Plan], counts: quality.Counts) -> None:
    for plan, unlisted in zip(plans, counts.unlisted, strict=True):
        if plan.listed and unlisted:
            raise InputError(
                f"Column {plan.name!r} has {unlisted:,} cells outside the levels that --kind "
                f"lists: {quoted_listing(plan.levels)}."
            )
    if all(plan.distinct < 2 for plan in plans):
        raise InputError(f"All rows of {name} are alike, so there are no groups to look for.")
    if all(plan.reason for plan in plans):
        shown = "; ".join(f"{plan.name[:60]!r}: {plan.reason}" for plan in plans[:8])
        raise InputError(
            f"{name} has no usable column ({shown}{'; ...' if len(plans) > 8 else ''}). "
            "If a column was misread, give --kind COLUMN=KIND or --separator."
        )


def _best_key(plans: Sequence[Plan]) -> str | None:
    """The key with the most values; among equals a named identifier, then the first."""
    keys = [plan for plan in plans if plan.kind is Kind.KEY]
    if not keys:
        return None
    most = max(plan.distinct for plan in keys)
    return max(
        (plan for plan in keys if plan.distinct >= 0.99 * most),
        key=lambda plan: name_hint(plan.name) in (Hint.CERTAIN, Hint.LIKELY),
    ).name

"""Reads a source into a table, in a few passes that each run a batch at a time."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, Unpack

import pandas as pd

from auditor._utils.names import is_nameless
from auditor._utils.text import quoted_listing
from auditor.config import ReadOptions, Roles
from auditor.errors import InputError
from auditor.io import Batch, Cells, Rows, Source, open_source
from auditor.table import quality
from auditor.table.census import Census, contracts
from auditor.table.conversion import Conversion, choose_conversions, convert_batch
from auditor.table.extracts import Extract, Origin, untidy_columns
from auditor.table.flags import with_flags
from auditor.table.frames import to_frame
from auditor.table.keys import first_unique, key_candidates, named_key
from auditor.table.kinds import LEVELLED, Plan, plan_column
from auditor.table.parsing import parse_batch, shorten_batch
from auditor.table.records import IGNORED, PROFILED, UNCHOSEN, Column, Kind, Table
from auditor.table.roles import Instructions, instructions
from auditor.table.sampling import draw, shuffled
from auditor.table.survey import Survey, survey_batch, survey_parsed
from auditor.table.warehouse import census_of

#: A column with more levels than this may list people or small places, so none is published.
#: The states of the USA and the countries of Europe stay below it.
MOST_PUBLISHED_LEVELS = 60


def read_table(
    source: object,
    options: ReadOptions = ReadOptions(),  # noqa: B008 (it is frozen)
    *,
    schema: object = None,
    seed: int = 0,
    **roles: Unpack[Roles],
) -> Table:
    """Types, samples and checks a path, "-" (standard input), a frame, an array or a query.

    `schema` is the path of a pandera YAML file, a DataFrameSchema or a DataFrameModel.
    """
    contract = None if schema is None else contracts().load_contract(schema)
    opened = open_source(source, options)
    told = instructions(opened, options.kinds, roles)
    ignored = {name for name, reason in told.unused.items() if reason == IGNORED}
    with census_of(opened, ignored, seed) as census:
        return _read(census, options, told, contract, seed)


def _read(
    census: Census, options: ReadOptions, told: Instructions, contract: Any, seed: int
) -> Table:
    opened, stored = census.source, census.stored
    raw = parsed = census.at_hand.plain(opened.columns).view(shorten_batch)
    if opened.parsed:
        unkept = Rows.of(replace(opened, parsed=False)).plain(opened.columns)
        parsed = unkept.view(shorten_batch).transform(parse_batch)

    surveyed, surveys = _survey(opened, parsed)
    choose = partial(_conversions, opened, options=options, told=told)
    census.complete(surveyed, surveys, choose)
    total, conversions = census.total, choose(surveys)
    if any(_needs_spellings(surveys[name], how) for name, how in conversions.items()):
        parsed.release()
        parsed = raw
    places = {opened.columns.index(name): how for name, how in conversions.items()}
    converted = parsed.transform(partial(convert_batch, places))
    drawn, positions, digest = draw(converted, seed)
    if not drawn:
        raise InputError(f"Every cell of {opened.name} is blank.")
    plans = _plans(conversions, drawn, total, told)
    # Several flags may be read from one column.
    place_of = {name: place for place, name in enumerate(conversions)}
    for_plans = partial(_selected, [place_of[plan.source] for plan in plans])
    rows, sample = converted.view(for_plans), for_plans(Batch(0, drawn)).cells
    counts = census.count(rows, plans)
    if census.at_hand is not stored:
        every = stored.plain(opened.columns).view(shorten_batch)
        rows = every.transform(partial(convert_batch, places)).view(for_plans)
    _check_usable(opened.name, plans, counts)
    blanks = counts.blanks.tolist()
    columns = tuple(_column(plan, blank, told) for plan, blank in zip(plans, blanks, strict=True))

    violations = census.check(contract, plans, columns) if contract else ()
    named = told.key and named_key(
        opened, stored, told.key, next(c.blanks for c in columns if c.name == told.key)
    )
    candidates = key_candidates(plans, blanks, len(drawn[0]))
    stored.release()
    parsed.release()

    used = [cells for cells, plan in zip(sample, plans, strict=True) if plan.reason is None]
    order = shuffled(sample, used, seed)
    frame = to_frame(plans, [cells.take(order) for cells in sample])
    if told.labels and _is_private(next(plan for plan in plans if plan.name == told.labels)):
        frame[told.labels] = _numbered_classes(frame[told.labels])
    errors = {name: survey.counts["errors"] for name, survey in surveys.items()}
    findings = quality.findings(plans, counts, total, opened.set_aside.counts, errors)
    content = [*conversions], total, digest, *census.digest
    return Table(
        name=opened.name,
        rows=total,
        columns=columns,
        sample=frame,
        batches=lambda: rows.map(partial(_typed_frame, plans)),
        index=None if opened.frame is None else opened.frame.index,
        row_numbers=opened.set_aside.row_numbers,
        find_key=cache(lambda: named or first_unique(opened, stored, candidates)),
        require_unchanged=opened.require_unchanged,
        labels=told.labels,
        entity=told.entity,
        violations=violations,
        findings=(*census.findings, *findings),
        fingerprint=hashlib.sha256(repr(content).encode()).hexdigest()[:16],
        outlier_rows=counts.outlier_rows,
        check=lambda schema: census.check(contracts().load_contract(schema), plans, columns),
        origin=Origin(
            Extract(opened, stored, options),
            Extract(opened, census.at_hand, options),
            positions[order],
            {plan.name: plan for plan in plans},
            (told.key,) if told.key else tuple(candidates),
            untidy_columns(plans, sample, surveys),
        ),
    )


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


def _conversions(
    source: Source, surveys: Mapping[str, Survey], options: ReadOptions, told: Instructions
) -> dict[str, Conversion]:
    # An entity's keys, like any others, are told apart as they are written.
    kinds = {**({told.entity: Kind.KEY} if told.entity else {}), **told.kinds}
    chosen = choose_conversions(surveys, options, source.separator, kinds, told.unused)
    conversions = {
        name: conversion
        for name, conversion in zip(surveys, chosen, strict=True)
        # A margin, or a separator at the end of each line, is no column.
        if surveys[name].counts["filled"]
        or not is_nameless(name)
        or name in (told.key, told.labels)
    }
    for name in conversions.keys() & told.orders:
        conversions[name] = replace(
            conversions[name], keeps=tuple(map(str.lower, told.orders[name]))
        )
    return conversions


def _needs_spellings(survey: Survey, conversion: Conversion) -> bool:
    """Whether batches were parsed as values that the column as a whole turned out not to hold."""
    return bool(survey.counts["parsed"] and (conversion.form == "text" or conversion.strays))


def _plans(
    conversions: Mapping[str, Conversion], sample: Cells, rows: int, told: Instructions
) -> list[Plan]:
    plans = [
        plan_column(name, cells, conversion, rows, told.kinds.get(name), told.orders.get(name))
        for cells, (name, conversion) in zip(sample, conversions.items(), strict=True)
    ]
    whole = {name for name, reason in told.unused.items() if reason != PROFILED}
    return [
        replace(plan, reason=told.unused.get(plan.source, plan.reason))
        for plan in with_flags(plans, sample, told.kinds, whole)
    ]


def _selected(places: Sequence[int], batch: Batch) -> Batch:
    return Batch(batch.start, [batch.cells[place] for place in places])


def _column(plan: Plan, blanks: int, told: Instructions) -> Column:
    is_withheld = (
        plan.reason in (IGNORED, UNCHOSEN) or plan.name == told.entity or _is_private(plan)
    )
    return Column(
        plan.name,
        plan.kind,
        used=plan.reason is None,
        reason=plan.reason,
        blanks=blanks,
        declared=told.declared.get(plan.name),
        described=not is_withheld,
        split_from=plan.answer.column if plan.answer else None,
    )


def _is_private(plan: Plan) -> bool:
    """Whether the column's values could name someone."""
    has_levels = plan.kind in LEVELLED or plan.conversion.form == "text"
    return plan.personal or (has_levels and plan.distinct > MOST_PUBLISHED_LEVELS)


def _numbered_classes(labels: "pd.Series[Any]") -> Any:
    """The same classes under names that give nothing away."""
    codes, classes = pd.factorize(labels)
    return pd.Categorical.from_codes(
        codes, pd.Index([f"class {n + 1}" for n in range(len(classes))])
    )


def _typed_frame(plans: Sequence[Plan], batch: Batch) -> pd.DataFrame:
    frame = to_frame(plans, batch.cells)
    frame.index = pd.RangeIndex(batch.start, batch.start + batch.size)
    return frame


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

"""Audit one or more tables."""

import argparse
import sys
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from auditor._utils.files import STREAM, replacing
from auditor._utils.text import printable
from auditor.cli import console
from auditor.cli.arguments import add_config, add_options, configured, given
from auditor.cli.console import Exit
from auditor.cli.jobs import NAME, Job, plan
from auditor.cli.worker import second_process
from auditor.config import AUDIT, OUTPUTS, READING, STYLE, flag
from auditor.errors import InputError
from auditor.report import FORMATS, Unaudited, aligned, render_text

if TYPE_CHECKING:
    from auditor.pipeline import Start
    from auditor.report import AuditRecord
    from auditor.result import Audit


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [TABLE ...] [options]"
    parser.add_argument(
        "tables",
        nargs="*",
        metavar="TABLE",
        help="a file, a folder of Parquet, a quoted glob, or - for standard input "
        "(default: the tables in the settings file)",
    )
    add_config(parser)
    add_options(parser, "the audit", AUDIT)
    add_options(parser, "reading the table", READING)
    paths = f"{NAME} in a path is the table's name, and - is standard output."
    add_options(parser, "outputs", OUTPUTS, f"Written whatever the verdict. {paths}")
    add_options(parser, "the look of the PDF and HTML", STYLE)


def run(arguments: argparse.Namespace) -> int:
    flags = given(arguments)
    with second_process() as start:
        return _run(plan(configured(arguments), arguments.tables, flags), flags, start)


def _run(jobs: list[Job], flags: Mapping[str, Any], start: "Start") -> int:
    formats = {FORMATS[option] for job in jobs for option in job.targets if option in FORMATS}
    for output in formats:
        output.require(*{job.style for job in jobs if output in map(FORMATS.get, job.targets)})
    if not any(output.styled for output in formats):
        for key in sorted(flags.keys() & STYLE):
            console.notify(f"{flag(key)} has no effect without --pdf or --html.")

    several = len(jobs) > 1
    stream = sys.stderr if any(STREAM in job.targets.values() for job in jobs) else sys.stdout
    statuses: list[Exit] = []
    entries: list[AuditRecord | Unaudited] = []
    for job in jobs:
        source = job.request.source
        entry: AuditRecord | Unaudited | None = None
        try:
            with console.Progress(source) as progress:
                result = _audit(job, progress, start)
            entry = result.record()
            text = render_text(
                result, colour=console.has_colour(stream), width=console.width(stream)
            )
            printed = _print(text + "\n" * several, stream)
            _write(job, result)
            statuses.append(Exit[result.verdict.name] if printed else Exit.BAD_INPUT)
        except Exception as error:
            # One bad table must not hide the verdicts on the others.
            statuses.append(console.report_error(error, source if several else None))
            entry = entry or Unaudited(source, str(error) or type(error).__name__)
        entries.append(entry)
    if several:
        rows = zip(statuses, jobs, strict=True)
        table = aligned([(s.name.replace("_", " "), job.request.source) for s, job in rows])
        if not _print("\n".join([f"{len(jobs)} tables", *table]), stream):
            statuses.append(Exit.BAD_INPUT)
    if several or not isinstance(entries[0], Unaudited):
        _write_combined(jobs, entries)
    return min(statuses, key=list(Exit).index)


def _print(summary: str, stream: TextIO) -> bool:
    """Whether the summary could be printed. The files are written either way."""
    try:
        console.emit(summary, stream)
    except InputError as error:
        console.report_error(error)
        return False
    return True


def _audit(job: Job, progress: console.Progress, start: "Start") -> "Audit":
    progress("starting")
    from auditor import pipeline

    progress.restart()
    return pipeline.run(job.request, progress, start)


def _write(job: Job, result: "Audit") -> None:
    """Writes the outputs that hold one table, the quick ones first."""
    for option, output in FORMATS.items():
        if (target := job.targets.get(option)) and not output.combiner:
            with console.Progress(target) as progress:
                progress("writing")
                content = output.render(result, job.style)
            _save(content, target)
    if target := job.targets.get("segments"):
        with console.Progress(target) as progress:
            progress("labelling every row")
            result.write_segments(target, slices=job.request.slices)
        remarks, key = ["."], result.labeller.table.find_key()
        if key is None:
            remarks.append(" It joins on `row`, the row's number. --key names a column instead.")
        elif key.needs_guard and Path(target).suffix.lower() != ".parquet":
            remarks.append(
                f" Some values of {key.name!r} have a leading apostrophe, so that no spreadsheet "
                "runs them. Join on `row`, or write Parquet."
            )
        if not result.has_groups:
            remarks.append(" No groups were found, so every row is in segment 0.")
        if job.request.slices and result.slicing:
            count = len(result.slicing.profiles.segments)
            remarks.append(f" Its {count} slices are arbitrary: no gap marks their borders.")
        console.notify(f"Wrote {target}{''.join(remarks)}")


def _write_combined(jobs: Sequence[Job], entries: Sequence["AuditRecord | Unaudited"]) -> None:
    gathered = defaultdict(list)
    uses = Counter(entry.name for entry in entries)
    for job, entry in zip(jobs, entries, strict=True):
        if uses[entry.name] > 1 and not isinstance(entry, Unaudited):
            # Files in different folders, or the sheets of one workbook.
            parts = job.request.source, job.request.reading.sheet, job.request.reading.table
            entry = replace(entry, name=printable(": ".join(filter(None, parts))))
        for option, target in job.targets.items():
            if option in FORMATS and FORMATS[option].combiner:
                gathered[option, target].append(entry)
    for (option, target), group in gathered.items():
        _save(FORMATS[option].combine(group), target)


def _save(content: bytes, target: str) -> None:
    if target == STREAM:
        console.emit(content, sys.stdout)
        return
    with replacing(target) as draft:
        draft.write_bytes(content)
    console.notify(f"Wrote {target}.")

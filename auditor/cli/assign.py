"""Put the rows of any table in the segments of a stored result."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from auditor._utils.files import replacing
from auditor._utils.text import counted, listing, percent, printable
from auditor.cli import console
from auditor.cli.arguments import add_options, add_stored_slices, given
from auditor.cli.jobs import require_creatable
from auditor.config import READING
from auditor.errors import InputError

if TYPE_CHECKING:
    from auditor.keeping import Tally


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s RESULT.json TABLE --out FILE [options]"
    parser.add_argument("result", metavar="RESULT.json", help="from auditor check --json")
    parser.add_argument("source", metavar="TABLE", help="anything that auditor check reads")
    parser.add_argument(
        "--out", required=True, type=Path, metavar="FILE", help="a .csv, .tsv or .parquet file"
    )
    parser.add_argument(
        "--key",
        dest="join_on",
        metavar="COLUMN",
        help="the unique column that the file joins on (default: the audited table's key)",
    )
    parser.add_argument(
        "--mark",
        action="store_true",
        help="add columns that mark unseen levels, unreadable cells and rows unlike any segment",
    )
    add_stored_slices(parser, "add the slices that the result holds")
    # The kinds are those of the audit.
    add_options(parser, "reading the table", {k: o for k, o in READING.items() if k != "kinds"})


def run(arguments: argparse.Namespace) -> int:
    source, out = arguments.source, arguments.out
    require_creatable(out, [source, arguments.result])
    with console.Progress(source) as progress:
        progress("labelling every row")
        from auditor.io import SUFFIXES, is_text_file, write_rows
        from auditor.keeping import Tally, assigned_batches, open_extract
        from auditor.stored import load

        if out.suffix.lower() not in SUFFIXES:
            raise InputError(f"--out must end in one of {', '.join(SUFFIXES)}, and {out} does not.")
        result, tally = load(arguments.result), Tally()
        model, asked = result.model_of(), arguments.stored_slices
        batches = assigned_batches(
            model,
            None if asked is None else result.model_of(asked),
            open_extract(source, given(arguments)),
            tally,
            key=arguments.join_on,
            mark=arguments.mark,
            as_text=is_text_file(out.suffix),
        )
        with replacing(out) as draft:
            write_rows(batches, draft, out.suffix)
    lines = [f"Wrote {out}: {counted(tally.segments.total(), 'row')}.", *_counts(tally)]
    if model.count == 1:
        lines.append("The audit found no groups, so every row is in segment 0.")
    if asked is not None:
        lines.append("The slices are arbitrary: no gap marks their borders.")
    if tally.marked.total() and not arguments.mark:
        lines.append("--mark adds columns that say which rows these are.")
    console.emit("\n".join(map(printable, lines)), sys.stdout)
    return 0


def _counts(tally: "Tally") -> Iterator[str]:
    from auditor.keeping import UNLIKE_ANY, UNREADABLE, UNSEEN

    def where(cells: Counter[str]) -> str:
        named = [f"{name}: {count:,}" for name, count in cells.most_common() if count]
        return f" ({listing(named)})" if named else ""

    for number, rows in sorted(tally.segments.items()):
        yield f"  segment {number}: {rows:,} ({percent(rows / tally.segments.total())})"
    yield f"Rows with an unseen level: {tally.marked[UNSEEN]:,}{where(tally.unseen)}"
    yield f"Rows with an unreadable cell: {tally.marked[UNREADABLE]:,}{where(tally.unreadable)}"
    yield f"Rows unlike any segment: {tally.marked[UNLIKE_ANY]:,}"

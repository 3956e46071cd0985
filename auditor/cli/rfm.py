"""Turn a transaction log into a customer table that `auditor check` takes as it is."""

import argparse
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from auditor._utils.addresses import refuse_address
from auditor._utils.files import replacing
from auditor._utils.text import number, printable
from auditor.cli import console
from auditor.cli.arguments import add_options, given
from auditor.cli.jobs import require_creatable
from auditor.config import READING
from auditor.errors import InputError

if TYPE_CHECKING:
    from auditor.rfm import Customers

REQUIRED = {
    "customer": "who bought",
    "date": "when",
    "amount": "the value of the line or, with --quantity, the price of one unit",
}
OPTIONAL = {
    "quantity": "how many units; a negative quantity or amount is a return",
    "order": "the order number (default: a customer's lines with one date and time are one order)",
    "product": "what was bought, which adds a few columns of tastes",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s TRANSACTIONS --customer C --date C --amount C --out FILE [options]"
    parser.add_argument("source", metavar="TRANSACTIONS", help="a log with a row for each line")
    parser.add_argument(
        "--out", required=True, type=Path, metavar="FILE", help="a .csv, .tsv or .parquet file"
    )
    parser.add_argument(
        "--as-of",
        metavar="YYYY-MM-DD",
        help="the day that recency counts back from (default: the log's last date)",
    )
    columns = parser.add_argument_group("the columns of the log")
    for role, meaning in (REQUIRED | OPTIONAL).items():
        columns.add_argument(f"--{role}", required=role in REQUIRED, metavar="C", help=meaning)
    add_options(parser, "reading the log", READING)


def run(arguments: argparse.Namespace) -> int:
    source, out = arguments.source, arguments.out
    refuse_address(source, "The log")
    require_creatable(out, [source])
    with console.Progress(source) as progress:
        progress("adding up the log")
        from auditor.io import SUFFIXES
        from auditor.rfm import customer_table

        if out.suffix.lower() not in SUFFIXES:
            raise InputError(f"--out must end in one of {', '.join(SUFFIXES)}, and {out} does not.")
        roles = {role: getattr(arguments, role) for role in REQUIRED | OPTIONAL}
        customers = customer_table(source, as_of=arguments.as_of, **roles, **given(arguments))
        remarks = _write(customers, out)
    lines = [
        f"Wrote {out}: {len(customers.table):,} customers as of {customers.as_of}.",
        *remarks,
        *_lines(customers),
        *_scores(customers),
        "",
        "Ranks, tiers and groups slice any log. To see whether it holds distinct groups, run:",
        f"  {shlex.join(['auditor', 'check', str(out)])}",
    ]
    console.emit("\n".join(map(printable, lines)), sys.stdout)
    return 0


def _write(customers: "Customers", out: Path) -> list[str]:
    """Writes the table so that it joins back on the log, or says why it may not."""
    import pyarrow as pa

    from auditor.io import are_plain_integers, is_text_file, needs_guard, write_rows
    from auditor.rfm import KEY

    table, keys = customers.table, pa.array(customers.table[KEY].tolist())
    if customers.has_numeric_keys and are_plain_integers(keys):
        table = table.astype({KEY: "int64"})
    with replacing(out) as draft:
        write_rows([table], draft, out.suffix)
    remark = "Some keys have a leading apostrophe against spreadsheets. Parquet keeps them bare."
    return [remark] * (is_text_file(out.suffix) and needs_guard(keys))


def _lines(customers: "Customers") -> Iterator[str]:
    from auditor.rfm import Fate

    labels = {Fate.PURCHASE: "purchases", Fate.RETURN: "returns, taken off money"}
    yield ""
    yield f"{'':48}{'lines':>12}{'customers':>11}{'value':>18}"
    for fate, tally in customers.lines.items():
        if tally.lines or fate in labels:
            label, who = labels.get(fate, f"left out: {fate}"), tally.customers
            yield f"{label:48}{tally.lines:12,}{who:11,}{tally.value:18,.2f}"
    yield f"{'all lines':48}{sum(tally.lines for tally in customers.lines.values()):12,}"
    for cause, count in customers.set_aside.items():
        if count:
            yield f"{f'not read as lines: {cause}':48}{count:12,}"


def _scores(customers: "Customers") -> Iterator[str]:
    from auditor.rfm import MEASURES, TIERS

    table, factors = customers.table, customers.factors
    tiers = table["rfm_tier"].value_counts()
    yield ""
    yield f"{'':12}{'rank':>6}{'customers':>11}{'median':>14}"
    for measure in MEASURES:
        values = table[measure if measure in table else f"rfm_{measure}"]
        for rank, own in values.groupby(table[f"rfm_{measure}_rank"]):
            middle = number(float(own.median()))
            yield f"{measure if rank == 0 else '':12}{rank!s:>6}{len(own):11,}{middle:>14}"
    yield ""
    yield f"Tiers: {', '.join(f'{tier} {tiers.get(tier, 0):,}' for tier in reversed(TIERS))}"
    if len(factors.weights):
        yield f"Factors, with {factors.explained:.0%} of the ten indicators' variance:"
    for name, loadings in factors.loadings.items():
        leading = ", ".join(loadings.abs().nlargest(3).index)
        yield f"  rfm_{name}, weight {factors.weights.loc[str(name)]:.2f}: {leading}"
    if chance := [name for name in table.columns if name.startswith("rfm_taste_")]:
        yield f"No stronger than chance, so no audit reads them: {', '.join(chance)}"

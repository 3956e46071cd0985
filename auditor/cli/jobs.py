"""Plans the audits of one command, and refuses whatever would go wrong after the long work."""

import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from auditor._utils.files import STREAM, StrPath, require_writable
from auditor.config import (
    AUDIT,
    OUTPUTS,
    READING,
    STYLE,
    Config,
    Request,
    chosen,
    flag,
    prepare,
)
from auditor.errors import InputError
from auditor.report import FORMATS, Style

#: In a path, this stands for the table's file name without its suffixes.
NAME = "{name}"
COMPRESSED = (".gz", ".bz2", ".xz", ".zst", ".zip")
STREAMABLE = ("json", "junit", "markdown")


@dataclass(frozen=True)
class Job:
    request: Request
    #: The path of each output, by its option.
    targets: Mapping[str, str]
    style: Style


def plan(config: Config, named: list[str], flags: Mapping[str, Any]) -> list[Job]:
    jobs = [_job(source, values) for source, values in config.resolve(named, flags)]
    if not jobs:
        raise InputError('Name a table, or list some in auditor.toml: tables = ["data.csv"]')
    if sum(job.request.source == STREAM for job in jobs) > 1:
        raise InputError("Standard input can be read only once.")
    inputs = [path for job in jobs for path in job.request.inputs]
    inputs += filter(None, [config.path, *(job.style.logo for job in jobs)])
    claims = defaultdict(list)
    for job in jobs:
        for option, target in job.targets.items():
            if target != STREAM:
                require_creatable(target, inputs)
            claims[target if target == STREAM else Path(target).resolve()].append((option, target))
    for claim in claims.values():
        _require_shareable(claim)
    return jobs


def require_creatable(target: StrPath, inputs: Iterable[StrPath]) -> None:
    """Also tries a file like the draft, as permissions do not tell what a file system takes."""
    require_writable(target, inputs)
    path = Path(target)
    try:
        tempfile.NamedTemporaryFile(
            prefix=".", suffix=f".{path.name}", dir=path.resolve().parent
        ).close()
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror}.") from error


def _job(source: str, values: dict[str, Any]) -> Job:
    for key in values.keys() & {*OUTPUTS, "schema", "baseline"}:
        values[key] = values[key].replace(NAME, short_name(source, values))
    if "segments" in values:
        _require_row_format(values["segments"])
    request = prepare(source, chosen(values, AUDIT | READING))
    return Job(request, chosen(values, OUTPUTS), Style.of(**chosen(values, STYLE)))


def _require_row_format(target: str) -> None:
    from auditor.io import SUFFIXES

    if Path(target).suffix.lower() not in SUFFIXES:
        raise InputError(f"--segments needs a name that ends in {', '.join(SUFFIXES)}: {target}")


def short_name(source: str, values: Mapping[str, Any]) -> str:
    path = Path("stdin" if source == STREAM else source)
    stem = (path.with_suffix("") if path.suffix in COMPRESSED else path).stem
    stem = source if "connection_env" in values else stem
    # One workbook or database may be listed once for each of its tables.
    name = "-".join(filter(None, [stem, values.get("sheet"), values.get("table")]))
    return "".join("_" if character in r'\/:*?"<>|' else character for character in name)


def _require_shareable(claims: Sequence[tuple[str, str]]) -> None:
    """Several tables may share a target only in a format that can hold them all."""
    option, target = claims[0]
    place = "standard output" if target == STREAM else target
    if other := next((key for key, _ in claims if key != option), None):
        raise InputError(f"{flag(option)} and {flag(other)} would both write to {place}.")
    if target == STREAM:
        if sys.__stdout__ is None:
            raise InputError(f"{flag(option)} cannot go to {place}, which is closed.")
        if option not in STREAMABLE:
            raise InputError(f"{flag(option)} needs a file name; it cannot go to {place}.")
    elif len(claims) > 1 and not (option in FORMATS and FORMATS[option].combiner):
        raise InputError(
            f"{len(claims)} tables would write to {target}. Give each its own file: "
            f"{NAME} stands for the table's name, as in {flag(option)} "
            f"'{NAME}{''.join(Path(target).suffixes)}'."
        )

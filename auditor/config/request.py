"""What was asked for, checked before any long work starts. Nothing heavy is imported."""

import os
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypedDict, TypeGuard, cast

from auditor._utils.addresses import refuse_address
from auditor._utils.files import STREAM, StrPath
from auditor._utils.names import tidy_name
from auditor.config.checking import require_known, require_shape
from auditor.config.options import AUDIT, OPTIONS, READING, ROLES, SHAPE, chosen, flag
from auditor.config.packs import Pack, load_pack
from auditor.config.reading import ReadOptions
from auditor.config.rules import Severity
from auditor.config.settings import AUTO, MOST_SLICES, Settings
from auditor.errors import InputError

#: The libraries underneath take seeds of 32 bits, some of them signed.
LARGEST_SEED = 2**31 - 1


class Roles(TypedDict, total=False):
    """The columns that the user has given a part to play, as the keywords of `read_table`."""

    columns: Sequence[str]
    ignore: Sequence[str]
    profile: Sequence[str]
    key: str
    labels: str
    entity: str


@dataclass(frozen=True)
class Request:
    source: Any
    reading: ReadOptions
    schema: Any
    roles: Roles
    baseline: StrPath | None
    pack: Pack
    settings: Settings
    fail_on: Severity
    seed: int
    #: The shell command or the Python call that gives the same result again.
    command: str
    #: A number of slices to describe, or `auto`, whatever the verdict.
    slices: int | str | None
    #: The user's names, by a segment's number or built name.
    names: Mapping[str, str]
    #: The names and patterns of the columns in each set.
    sets: Mapping[str, Sequence[str]]

    @property
    def inputs(self) -> tuple[StrPath, ...]:
        """The paths that the audit reads, which no output may replace."""
        named = (self.source, self.schema, self.baseline, *self.pack.files)
        paths = filter(is_path, named)
        return tuple(path if path == STREAM else Path(path).absolute() for path in paths)


def is_path(value: object) -> TypeGuard[StrPath]:
    return isinstance(value, str | os.PathLike)


def prepare(source: Any, options: Mapping[str, Any]) -> Request:
    for key in options:
        require_known(key, AUDIT | READING, "option", "audit")
    named = {flag(key): options.get(key) for key in ("rules", "schema", "baseline")}
    for what, value in {"The table": source, **named}.items():
        if is_path(value):
            refuse_address(os.fspath(value), what)
    values: dict[str, Any] = {"rules": "default", "seed": 0, **chosen(options, AUDIT | READING)}
    schema = values.pop("schema", None)
    values = {key: _as_in_config(key, value) for key, value in values.items()}
    require_shape(values, SHAPE, "audit")
    seed, fail_on = values["seed"], values.get("fail_on", Severity.ERROR)
    if not 0 <= seed <= LARGEST_SEED:
        raise InputError(f"The seed must be from 0 to {LARGEST_SEED}, not {seed}.")
    require_known(fail_on, map(str, Severity), "severity", "fail_on")
    _require_usable(values)
    pack = load_pack(values["rules"])
    return Request(
        source=source,
        reading=ReadOptions(**chosen(values, READING)),
        schema=schema,
        roles=cast(Roles, chosen(values, ROLES)),
        baseline=values.get("baseline"),
        pack=pack,
        settings=replace(
            pack.settings,
            cutoffs=tuple(map(float, values.get("cutoffs", pack.settings.cutoffs))),
            smallest_segment=float(values.get("smallest_segment", pack.settings.smallest_segment)),
            max_segments=values.get("max_segments"),
        ),
        fail_on=Severity(fail_on),
        seed=seed,
        command=_command(source, chosen(values | {"schema": schema}, AUDIT | READING)),
        slices=values.get("slices"),
        names={key: tidy_name(name) for key, name in values.get("names", {}).items()},
        sets=values.get("sets", {}),
    )


def _require_usable(values: Mapping[str, Any]) -> None:
    """Refuses slices, names and sets that have the right type and still make no sense."""
    if values.get("slices", AUTO) not in (AUTO, *range(2, MOST_SLICES + 1)):
        raise InputError(
            f"--slices must be from 2 to {MOST_SLICES}, or {AUTO}, not {values['slices']}."
        )
    names = [tidy_name(name) for name in values.get("names", {}).values()]
    if not all(names) or len(set(names)) < len(names):
        raise InputError("Each segment's name must be some text that no other segment has.")
    for name, patterns in values.get("sets", {}).items():
        if not patterns:
            raise InputError(f"The set {name!r} lists no column.")


def _as_in_config(key: str, value: Any) -> Any:
    """A value from Python in the types that a config file would give it."""
    if key in ("key", "labels", "entity"):
        return tidy_name(value)
    if key in ("columns", "ignore", "profile"):
        one = isinstance(value, str) or not isinstance(value, Iterable)
        return [tidy_name(column) for column in ([value] if one else value)]
    return _plain(value)


def _plain(value: Any) -> Any:
    if is_path(value):
        return str(os.fspath(value))
    if isinstance(value, Mapping):
        return {tidy_name(column): _plain(entry) for column, entry in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(entry) for entry in value]
    return value.tolist() if hasattr(value, "tolist") else value


def _command(source: Any, values: Mapping[str, Any]) -> str:
    if is_path(source) and is_path(values.get("schema", "")):
        flags = [word for key, value in values.items() for word in _flags(key, value)]
        return shlex.join(["auditor", "check", os.fspath(source), "--no-config", *flags])

    def literal(name: str, value: Any) -> str:
        if is_path(value):
            return repr(str(value))
        return name if name in ("frame", "schema") else repr(value)

    keywords = (f"{key}={literal(key, value)}" for key, value in values.items() if value != [])
    return f"auditor.audit({', '.join([literal('frame', source), *keywords])})"


def _flags(key: str, value: Any) -> Iterator[str]:
    if isinstance(value, Mapping):
        value = [
            f"{column}={kind if isinstance(kind, str) else ','.join(map(str, kind))}"
            for column, kind in value.items()
        ]
    for entry in map(str, value if OPTIONS[key].singular else [value]):
        yield from [f"{flag(key)}={entry}"] if entry.startswith("-") else [flag(key), entry]

"""Checks on what users write in config files, rule packs and arguments."""

import tomllib
from collections.abc import Iterable, Mapping
from importlib.resources.abc import Traversable
from types import UnionType
from typing import Any, get_args, get_origin

from auditor._utils.names import suggestion
from auditor.errors import InputError

TYPE_NAMES = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    dict: "a table",
    list: "a list",
}


def read_toml(file: Traversable) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from error
    except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{file} is not valid TOML: {error}.") from error


def require_known(name: str, known: Iterable[str], what: str, where: str) -> None:
    names = list(known)
    if name not in names:
        raise InputError(f"{where}: unknown {what} {name!r}. {suggestion(name, names)}")


def require_shape(values: Mapping[str, Any], shape: Mapping[str, Any], where: str) -> None:
    """Refuses a key that `shape` lacks, or a value of another type than it gives."""
    for key, value in values.items():
        require_known(key, shape, "key", where)
        if not _fits(value, shape[key]):
            raise InputError(f"{where}: {key} must be {_named(shape[key])}, not {value!r}.")


def _fits(value: Any, expected: Any) -> bool:
    origin, parts = get_origin(expected), get_args(expected)
    if origin is UnionType:
        return any(_fits(value, part) for part in parts)
    if origin is list:
        return isinstance(value, list) and all(_fits(item, parts[0]) for item in value)
    if origin is dict:
        return isinstance(value, dict) and all(_fits(item, parts[1]) for item in value.values())
    # Comparing exact types keeps true from passing as the number 1.
    return type(value) is expected or (expected is float and type(value) is int)


def _named(expected: Any) -> str:
    origin, parts = get_origin(expected), get_args(expected)
    if origin is UnionType:
        return " or ".join(map(_named, parts))
    if origin:
        return f"{TYPE_NAMES[origin]} (each entry {_named(parts[-1])})"
    return TYPE_NAMES[expected]

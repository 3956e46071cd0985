"""Reads `auditor.toml`, or `[tool.auditor]` in pyproject.toml, and lays flags over it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from auditor._utils.files import STREAM
from auditor.config.checking import read_toml, require_shape
from auditor.config.options import OPTIONS, SHAPE
from auditor.config.packs import shipped_packs
from auditor.errors import InputError

CONFIG = Path("auditor.toml")
PYPROJECT = Path("pyproject.toml")

#: In a file these are relative to its folder, so that it means the same from anywhere.
PATH_METAVARS = ("FILE", "FOLDER", "RESULT.json")


@dataclass(frozen=True)
class Config:
    path: Path | None = None
    shared: Mapping[str, Any] = field(default_factory=dict)
    #: The tables to audit when none is named, each with the options that are its own.
    tables: tuple[tuple[str, Mapping[str, Any]], ...] = ()

    def resolve(
        self, named: list[str], flags: Mapping[str, Any]
    ) -> list[tuple[str, dict[str, Any]]]:
        """Each table to audit with its options: flags over its own keys over the shared ones."""
        tables = [entry for source in named for entry in self._entries(source)] or self.tables
        return [(source, merged(self.shared, own, flags)) for source, own in tables]

    def _entries(self, source: str) -> list[tuple[str, Mapping[str, Any]]]:
        same = (own for path, own in self.tables if Path(path).resolve() == Path(source).resolve())
        return [(source, own) for own in same] or [(source, {})]


def merged(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Later layers replace earlier ones key by key, and `kinds` column by column."""
    values = {key: value for layer in layers for key, value in layer.items()}
    if "kinds" in values:
        values["kinds"] = {c: k for layer in layers for c, k in layer.get("kinds", {}).items()}
    return values


def find_configs() -> list[Path]:
    """The files in the working folder that hold settings."""
    found = [CONFIG] if CONFIG.exists() else []
    if PYPROJECT.exists() and _section(PYPROJECT) is not None:
        found.append(PYPROJECT)
    return found


def load_config(path: Path | None = None) -> Config:
    if path is None:
        found = find_configs()
        if not found:
            return Config()
        if len(found) > 1:
            raise InputError(
                f"Both {CONFIG} and {PYPROJECT} hold settings. Keep one, or choose with --config."
            )
        path = found[0]
    content = _section(path)
    if not isinstance(content, dict):
        raise InputError(f"{path} has no [tool.auditor] table.")
    require_shape(content, SHAPE | {"tables": list[str | dict]}, str(path))  # type: ignore[type-arg]
    tables = tuple(_table(entry, path, content) for entry in content.pop("tables", []))
    return Config(path, _anchored(content, path.parent), tables)


def _section(path: Path) -> Any:
    content = read_toml(path)
    return content.get("tool", {}).get("auditor") if path.name == PYPROJECT.name else content


def _table(
    entry: str | dict[str, Any], config: Path, shared: Mapping[str, Any]
) -> tuple[str, Mapping[str, Any]]:
    keys = {"path": entry} if isinstance(entry, str) else entry
    require_shape(keys, SHAPE | {"path": str}, f"{config}, [[tables]]")
    if "path" not in keys:
        raise InputError(f"{config}: every [[tables]] entry needs a path.")
    source, is_file = keys.pop("path"), "connection_env" not in {*keys, *shared}
    return _within(config.parent, source) if is_file else source, _anchored(keys, config.parent)


def _anchored(values: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    def is_file(key: str, value: Any) -> bool:
        if key == "rules":
            return value not in shipped_packs()
        return OPTIONS[key].metavar in PATH_METAVARS

    return {k: _within(folder, v) if is_file(k, v) else v for k, v in values.items()}


def _within(folder: Path, path: str) -> str:
    return path if path == STREAM or folder == Path() else os.fspath(folder / path)

"""Reads rule packs: TOML files that hold rules and settings of the method, and no code."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from auditor._utils.files import StrPath
from auditor.config.checking import read_toml, require_known, require_shape
from auditor.config.rules import OPERATORS, Rule, Severity
from auditor.config.settings import Settings
from auditor.errors import InputError
from auditor.metrics import METRICS

PACK_KEYS = {
    "extends": str,
    "description": str,
    "notice": str,
    "remove": list[str],
    "method": dict,
    "rules": dict[str, dict],  # type: ignore[type-arg]
}
METHOD_KEYS = {"recipe": str, "cutoffs": list[float], "smallest_segment": float}
RULE_KEYS = {
    "metric": str,
    "operator": str,
    "threshold": float,
    "severity": str,
    "description": str,
    "borderline": list[float],
    "only_with_baseline": bool,
}


@dataclass(frozen=True)
class Pack:
    name: str
    description: str | None = None
    #: A caution that every output repeats, as do those of packs that extend this one.
    notice: str | None = None
    rules: tuple[Rule, ...] = ()
    settings: Settings = field(default_factory=Settings)
    #: The user's files that it was read from.
    files: tuple[Path, ...] = ()


def shipped_packs() -> dict[str, Traversable]:
    found = sorted((files("auditor") / "rules").iterdir(), key=lambda file: file.name)
    return {file.name.removesuffix(".toml"): file for file in found if file.name.endswith(".toml")}


def load_pack(reference: StrPath) -> Pack:
    """Loads a shipped pack by name, or a file by path."""
    pack = _load(str(reference), Path(), ())
    if not pack.rules:
        raise InputError(f'{reference} has no rules. Add one, or add: extends = "default"')
    return pack


def _load(reference: str, folder: Path, descendants: tuple[Path, ...]) -> Pack:
    shipped = shipped_packs()
    path = folder / reference
    if not path.suffix and not path.is_file():
        require_known(reference, shipped, "rule pack", "rules")
    own = () if reference in shipped else (path.resolve(),)
    if own and own[0] in descendants:
        raise InputError(f"{path} extends itself, directly or through another pack.")
    where = str(path) if own else reference
    content = read_toml(shipped.get(reference, path))
    require_shape(content, PACK_KEYS, where)
    parent = Pack(where)
    if "extends" in content:
        parent = _load(content["extends"], path.parent, descendants + own)
    return Pack(
        name=reference,
        description=content.get("description"),
        notice=" ".join(filter(None, [parent.notice, content.get("notice")])) or None,
        rules=_rules(content, parent, where),
        settings=_settings(content.get("method", {}), parent.settings, f"{where}, [method]"),
        files=parent.files + own,
    )


def _settings(method: dict[str, Any], inherited: Settings, where: str) -> Settings:
    require_shape(method, METHOD_KEYS, where)
    try:
        cutoffs = tuple(method.pop("cutoffs", inherited.cutoffs))
        return replace(inherited, cutoffs=cutoffs, **method)
    except InputError as error:
        raise InputError(f"{where}: {error}") from error


def _rules(content: Mapping[str, Any], parent: Pack, where: str) -> tuple[Rule, ...]:
    rules = {rule.name: rule for rule in parent.rules}
    for name in content.get("remove", []):
        require_known(name, rules, "rule", f"{where}, remove")
        del rules[name]
    for name, keys in content.get("rules", {}).items():
        place = f"{where}, [rules.{name}]"
        require_shape(keys, RULE_KEYS, place)
        if rules and "metric" not in keys:
            require_known(name, rules, "rule", f"{place} names no metric, so it changes a rule")
        rules[name] = _rule({"name": name} | _inherited(rules.get(name), keys) | keys, place)
    return tuple(rules.values())


def _inherited(rule: Rule | None, changes: Mapping[str, Any]) -> dict[str, Any]:
    """What a changed rule keeps: its band belongs to one threshold, its words to one metric."""
    if rule is None:
        return {}
    kept = asdict(rule)
    if changes.get("metric", rule.metric) != rule.metric:
        return kept | {"borderline": None, "description": None}
    if changes.get("threshold", rule.threshold) != rule.threshold:
        return kept | {"borderline": None}
    return kept


def _rule(keys: dict[str, Any], where: str) -> Rule:
    if missing := [key for key in ("metric", "operator", "threshold") if key not in keys]:
        raise InputError(f"{where}: a new rule needs {' and '.join(missing)}.")
    require_known(keys["metric"], METRICS, "metric", where)
    if keys["operator"] not in OPERATORS:
        allowed = " ".join(OPERATORS)
        raise InputError(f"{where}: operator must be one of {allowed}, not {keys['operator']!r}.")
    severity = keys.pop("severity", Severity.ERROR)
    require_known(severity, map(str, Severity), "severity", where)
    threshold, band = keys["threshold"], keys.pop("borderline", None)
    if not all(map(math.isfinite, [threshold, *(band or ())])):
        raise InputError(f"{where}: threshold and borderline must be finite numbers.")
    if band and not (len(band) == 2 and band[0] <= threshold <= band[1]):
        raise InputError(f"{where}: borderline must be [low, high] around {threshold}, not {band}.")
    return Rule(
        **keys, severity=Severity(severity), borderline=(band[0], band[1]) if band else None
    )

"""What the user says of the columns: their kinds, and the parts that some of them play."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from auditor._utils.names import find_column, find_name
from auditor.config import Roles
from auditor.errors import InputError
from auditor.io import Source
from auditor.table.choosing import matching
from auditor.table.records import CYCLE, IGNORED, PROFILED, RFM_PREFIX, UNCHOSEN, Kind


@dataclass(frozen=True)
class Instructions:
    """Every column is spelt as the table spells it."""

    #: What --kind says: a kind, or `cycle`.
    declared: Mapping[str, str]
    #: The kinds that are settled, by --kind, by --key or by the source itself.
    kinds: Mapping[str, Kind]
    #: The levels of the ordered columns, from lowest to highest.
    orders: Mapping[str, list[str]]
    #: The columns to leave out, with the reason.
    unused: Mapping[str, str]
    key: str | None
    labels: str | None
    entity: str | None


def instructions(
    source: Source, said: Mapping[str, str | Iterable[str]], roles: Roles
) -> Instructions:
    """`said` is what --kind says. A name that the source lacks is an InputError."""

    def find(name: object) -> str:
        return find_column(name, source.columns, source.name)

    def found(names: Iterable[str]) -> list[str]:
        return list(map(find, [names] if isinstance(names, str) else names))

    given = (roles.get("key"), roles.get("labels"), roles.get("entity"))
    key, labels, entity = (None if name is None else find(name) for name in given)
    own = {find(name): kind for name, kind in said.items()}
    words, orders = {}, {}
    for name, kind in {**source.kinds, **own, **({key: "key"} if key else {})}.items():
        if isinstance(kind, str):
            words[name] = find_name(kind, [*map(str, Kind), CYCLE], "kind", "--kind")
            continue
        words[name], orders[name] = Kind.ORDERED, [str(level).strip() for level in kind]
        if len({level.lower() for level in orders[name]}) < max(len(orders[name]), 2):
            raise InputError(f"The levels of {name!r} must be two or more, each listed once.")

    derived = (name for name in source.columns if name.startswith(RFM_PREFIX) and name not in own)
    unused = dict.fromkeys(derived, "derived by auditor rfm")
    if patterns := roles.get("columns"):
        chosen = matching(patterns, source.columns, source.name)
        # A derived column that is named in full is meant, as one that --kind names is.
        unused = {name: why for name, why in unused.items() if name not in patterns}
        unused |= {name: UNCHOSEN for name in source.columns if name not in chosen and name != key}
    unused |= dict.fromkeys(found(roles.get("ignore", ())), IGNORED)
    if unused.get(key or "") == IGNORED:
        raise InputError(f"--key would publish {key!r}, which --ignore keeps private. Drop one.")
    unused |= dict.fromkeys(found(roles.get("profile", ())), PROFILED)
    parts = (labels, "holds the labels"), (entity, "names the entity")
    unused |= {name: reason for name, reason in parts if name}
    kinds = {name: Kind.NUMBER if word == CYCLE else Kind(word) for name, word in words.items()}
    declared = {name: words[name] for name in own}
    return Instructions(declared, kinds, orders, unused, key, labels, entity)

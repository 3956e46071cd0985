"""A model as plain data, and back.

Stored models must open in every later release, so each key is spelt out here: renaming a field of
a record cannot change the format.
"""

import math
from collections.abc import Iterable, Mapping
from typing import Any, get_args

import numpy as np

from auditor._utils.arrays import Floats
from auditor.errors import InputError
from auditor.features import Cycle, Design, Encoder, NumberScale, Variable
from auditor.keeping.model import Model
from auditor.keeping.rules import Condition, Form, Operator, Rule, Rules
from auditor.segments import Prototypes, Segmenter
from auditor.table import Answer, Conversion, Kind, Plan

#: Raised whenever an older release would label rows otherwise than the one that stored the model.
VERSION = 1

Document = dict[str, Any]
Stored = Mapping[str, Any]


def model_document(model: Model) -> Document:
    encoder, prototypes = model.segmenter.encoder, model.segmenter.prototypes
    return {
        "version": VERSION,
        "salt": model.salt,
        "keys": model.keys,
        "columns": [_plan_document(plan) for plan in model.plans],
        "variables": [
            _fields(v, "columns kind levels zero_is_blank axis") for v in encoder.variables
        ],
        "scales": [_fields(s, "cycle log_from knots centre spread step") for s in encoder.scales],
        "encoded": {
            "variable": encoder.design.variable,
            "level": encoder.codes,
            "step": _short(encoder.design.steps),
            "share": _short(encoder.design.shares),
            "weight": _short(model.weights),
        },
        "axes": [_short(axis) for axis in prototypes.axes.T],
        "prototypes": [
            {"segment": owner, "reach": reach, "centre": _short(centre)}
            for owner, reach, centre in zip(
                prototypes.owners, _short(model.reach), prototypes.centres, strict=True
            )
        ],
        "rules": model.rules and _rules_document(model.rules),
    }


def read_model(stored: Stored) -> Model:
    """A malformed document raises LookupError, TypeError or ValueError."""
    if stored["version"] > VERSION:
        raise InputError("The stored segmenter comes from a newer release. Upgrade auditor.")
    encoded, prototypes = stored["encoded"], stored["prototypes"]
    scales = tuple(map(_scale, stored["scales"]))
    variable, codes = (np.array(encoded[key], int) for key in ("variable", "level"))
    design = Design(variable, len(scales), _floats(encoded["step"]), _floats(encoded["share"]))
    model = Model(
        plans=tuple(map(_plan, stored["columns"])),
        salt=str(stored["salt"]),
        keys=_texts(stored["keys"]),
        segmenter=Segmenter(
            Encoder(tuple(map(_variable, stored["variables"])), scales, codes, design),
            Prototypes(
                np.ascontiguousarray(_floats(stored["axes"]).T),
                _floats([prototype["centre"] for prototype in prototypes]),
                np.array([prototype["segment"] for prototype in prototypes], int),
            ),
        ),
        weights=_floats(encoded["weight"]),
        reach=_floats([prototype["reach"] for prototype in prototypes]),
        rules=stored["rules"] and _rules(stored["rules"]),
    )
    _require_coherent(model)
    return model


def _require_coherent(model: Model) -> None:
    """A file that was edited or badly merged must fail now, and not halfway through a table."""
    encoder, prototypes = model.segmenter.encoder, model.segmenter.prototypes
    design = encoder.design
    lists = design.variable, design.steps, design.shares, encoder.codes, model.weights
    widths = {*map(len, lists), len(prototypes.axes), prototypes.centres.shape[1]}
    needed = {name for variable in encoder.variables for name in variable.columns}
    if (
        len(widths) > 1
        or len(design.starts) != len(encoder.variables)
        or design.numbers != sum(variable.is_number for variable in encoder.variables)
        or needed != {plan.name for plan in model.plans}
    ):
        raise ValueError("the parts of the segmenter do not fit together")


def _fields(record: object, names: str) -> Document:
    return {name: getattr(record, name) for name in names.split()}


def _short(values: Floats) -> list[float]:
    """The fewest digits that give the same single-precision numbers again."""
    return [float(digits) for digits in values.astype(np.float32).astype(str)]


def _floats(values: object) -> Floats:
    array = np.array(values, np.float32)
    if not np.isfinite(array).all():
        raise ValueError("a number is missing")
    return array


def _texts(values: Iterable[object]) -> tuple[str, ...]:
    return tuple(map(str, values))


def _plan_document(plan: Plan) -> Document:
    return {
        **_fields(plan, "name kind levels placeholders tick_box"),
        **_fields(plan.conversion, "form style keeps length digits strays known_units_only"),
        "answer": plan.answer and _fields(plan.answer, "column separator text"),
    }


def _plan(stored: Stored) -> Plan:
    conversion = Conversion(
        stored["form"],
        str(stored["style"]),
        keeps=_texts(stored["keeps"]),
        length=int(stored["length"]),
        digits=bool(stored["digits"]),
        strays=int(stored["strays"]),
        known_units_only=bool(stored["known_units_only"]),
    )
    answer = stored["answer"]
    return Plan(
        str(stored["name"]),
        conversion,
        Kind(stored["kind"]),
        levels=_texts(stored["levels"]),
        placeholders=tuple(map(float, stored["placeholders"])),
        tick_box=bool(stored["tick_box"]),
        answer=answer and Answer(*(str(answer[key]) for key in ("column", "separator", "text"))),
    )


def _variable(stored: Stored) -> Variable:
    return Variable(
        _texts(stored["columns"]),
        Kind(stored["kind"]),
        _texts(stored["levels"]),
        zero_is_blank=bool(stored["zero_is_blank"]),
        axis=tuple(map(float, stored["axis"])),
    )


def _scale(stored: Stored) -> NumberScale:
    return NumberScale(
        cycle=stored["cycle"] and Cycle(*map(float, stored["cycle"])),
        log_from=stored["log_from"] and float(stored["log_from"]),
        knots=tuple(map(float, stored["knots"])),
        centre=float(stored["centre"]),
        spread=float(stored["spread"]),
        step=float(stored["step"]),
    )


def _rules_document(rules: Rules) -> Document:
    keys = "column form operator values or_blank codes"
    listed = [
        {"segment": rule.segment, "conditions": [_fields(each, keys) for each in rule.conditions]}
        for rule in rules.rules
    ]
    return {"list": listed, **_fields(rules, "held_out agreeing")}


def _rules(stored: Stored) -> Rules:
    rules = tuple(
        Rule(int(rule["segment"]), tuple(map(_condition, rule["conditions"])))
        for rule in stored["list"]
    )
    if rules[-1].conditions or not all(rule.conditions for rule in rules[:-1]):
        raise ValueError("the last rule, and no other, takes every row")
    return Rules(rules, int(stored["held_out"]), int(stored["agreeing"]))


def _condition(stored: Stored) -> Condition:
    form, operator, values = stored["form"], stored["operator"], _texts(stored["values"])
    codes = tuple(map(float, stored["codes"]))
    found = Condition(
        str(stored["column"]), form, operator, values, bool(stored["or_blank"]), codes
    )
    numbers = [*codes, *(map(float, values) if found.is_numeric else ())]
    known = form in get_args(Form) and operator in get_args(Operator)
    if not (known and values and all(map(math.isfinite, numbers))):
        raise ValueError("a condition of an unknown kind")
    return found

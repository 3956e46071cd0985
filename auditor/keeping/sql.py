"""The rules as one CASE expression. Names and levels only ever enter it as quoted nodes."""

from functools import reduce

from sqlglot import exp
from sqlglot.dialects import DIALECT_MODULE_NAMES

from auditor._utils.names import find_name
from auditor.keeping.rules import Condition, Rules

#: What the makers call the dialects that sqlglot knows by other names.
ALIASES = {"postgresql": "postgres", "sqlserver": "tsql", "mssql": "tsql", "mariadb": "mysql"}


def case_expression(rules: Rules, dialect: str) -> str:
    """A line for each rule. With one segment it is just that segment's number."""
    known = sorted({*DIALECT_MODULE_NAMES, *ALIASES})
    dialect = find_name(str(dialect).lower(), known, "dialect", "SQL")
    *tested, last = rules.rules
    if not tested:
        return str(last.segment)
    # sqlglot's own layout gives every condition a line, which hides the list.
    lines = [
        f"  WHEN {exp.and_(*map(_condition, rule.conditions)).sql(ALIASES.get(dialect, dialect))}"
        f" THEN {rule.segment}"
        for rule in tested
    ]
    return "\n".join(["CASE", *lines, f"  ELSE {last.segment}", "END"])


def _condition(condition: Condition) -> exp.Condition:
    column: exp.Condition = exp.Column(this=exp.Identifier(this=condition.column, quoted=True))
    if condition.form == "digits":
        column = exp.TryCast(this=column, to=exp.DataType.build("double"))
    column = reduce(
        lambda cell, code: exp.Nullif(this=cell, expression=_number(code)), condition.codes, column
    )
    if condition.form == "folded":
        column = exp.Lower(this=exp.Trim(this=exp.cast(column, "text")))
    first, *others = (_literal(condition, value) for value in condition.values)
    if others:
        test: exp.Condition = column.isin(first, *others)
    else:
        compare = {"<": exp.LT, ">=": exp.GTE, "in": exp.EQ}[condition.operator]
        test = compare(this=column, expression=first)
    return exp.or_(test, column.is_(exp.Null())) if condition.or_blank else test


def _literal(condition: Condition, value: str) -> exp.Condition:
    if condition.is_numeric:
        return _number(float(value))
    text = exp.Literal.string(value.lower() if condition.form == "folded" else value)
    return exp.cast(text, "date") if condition.form == "date" else text


def _number(value: float) -> exp.Condition:
    return exp.Literal.number(repr(value).removesuffix(".0"))

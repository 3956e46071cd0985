"""A short list of rules on the table's own columns, which comes close to the segmenter."""

from dataclasses import dataclass
from typing import Literal

Operator = Literal["<", ">=", "in"]
#: What a column's cells are compared as. `digits` are numbers that the source holds as text, and
#: `folded` is text without its case and outer spaces.
Form = Literal["number", "digits", "date", "text", "folded"]


@dataclass(frozen=True)
class Condition:
    #: As the source spells it.
    column: str
    form: Form
    operator: Operator
    #: The levels, or the one limit. Dates are written as 2024-01-31.
    values: tuple[str, ...]
    #: Whether a blank meets it too.
    or_blank: bool = False
    #: Numbers such as -999 that stand for a blank in this column.
    codes: tuple[float, ...] = ()

    @property
    def is_numeric(self) -> bool:
        return self.form in ("number", "digits")


@dataclass(frozen=True)
class Rule:
    segment: int
    #: All must hold. The last rule has none.
    conditions: tuple[Condition, ...]


@dataclass(frozen=True)
class Rules:
    #: The first that fits a row gives its segment.
    rules: tuple[Rule, ...]
    #: The rows that had no part in choosing the rules, and those that they label as the segmenter.
    held_out: int
    agreeing: int

"""The rules in words, for those who read no SQL."""

from auditor._utils.text import counted, listing
from auditor.keeping.model import Model
from auditor.keeping.rules import Condition

OF_NUMBERS = {"<": "is under {}", ">=": "is at least {}"}
OF_DATES = {"<": "is before {}", ">=": "is {} or later"}


def rules_in_words(model: Model) -> list[tuple[str, int]]:
    """What a row must be like, and its segment. The first that fits counts."""
    return [
        (", and ".join(map(_words, rule.conditions)) or "any other row", rule.segment)
        for rule in (model.rules.rules if model.rules else ())
    ]


def fidelity_sentence(model: Model) -> str:
    """How closely the rules, which the model must have, follow its segmenter."""
    assert model.rules
    agreeing, held_out = model.rules.agreeing, model.rules.held_out
    # Rounded down, so that 100% means all.
    sentence = (
        f"The rules label {agreeing:,} of {counted(held_out, 'held-out row')} "
        f"({100 * agreeing // max(held_out, 1)}%) as the segmenter does."
    )
    if missed := sorted({*model.numbers} - {rule.segment for rule in model.rules.rules}):
        sentence += f" No rule gives number {listing(missed)}."
    return sentence


def _words(condition: Condition) -> str:
    values = [_value(condition, value) for value in condition.values]
    if condition.operator == "in":
        test = "is " + " or ".join(filter(None, [", ".join(values[:-1]), values[-1]]))
    else:
        test = (OF_NUMBERS if condition.is_numeric else OF_DATES)[condition.operator].format(
            values[0]
        )
    return f"{condition.column} {test}{' or blank' * condition.or_blank}"


def _value(condition: Condition, value: str) -> str:
    if condition.is_numeric:
        # Years have four digits, and no separator.
        return f"{float(value):,.15g}" if abs(float(value)) >= 10_000 else value
    return value if condition.form == "date" else f"“{value}”"

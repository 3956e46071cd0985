"""Turns the tick boxes of a survey into flags, whether each has a column or they share a cell."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from auditor._utils.names import unique_names
from auditor.io import Cells
from auditor.table.kinds import Answer, Plan
from auditor.table.people import is_contact
from auditor.table.records import Kind
from auditor.table.ticks import FEWEST_TICKS, find_answers

UNTICKED, TICKED = "not ticked", "ticked"
#: With fewer blanks, one value is a constant that a few rows happen to lack.
FEWEST_UNTICKED = 0.05
#: Surveys store a tick as 1, or as the answer's number. A larger number is a year or an amount.
LARGEST_CODE = 100


def with_flags(
    plans: Sequence[Plan], sample: Cells, declared: Container[str], whole: Container[str]
) -> list[Plan]:
    """The plans, with tick boxes as flags and a further flag for each answer in a list.

    The user has given the kind of the `declared` columns, and the `whole` ones are not split.
    """
    blanks = [np.asarray(cells.is_null(nan_is_null=True)) for cells in sample]
    patterns = Counter(blank.tobytes() for blank in blanks)
    result: list[Plan] = []
    for plan, cells, blank in zip(plans, sample, blanks, strict=True):
        # A unit or a currency is blank just where its amount is, and says nothing of its own.
        is_own = blank.mean() >= FEWEST_UNTICKED and patterns[blank.tobytes()] == 1
        is_own &= np.count_nonzero(~blank) >= FEWEST_TICKS
        if plan.distinct == 1 and (plan.kind is Kind.FLAG or (is_own and _may_be_a_tick(plan))):
            is_box = blank.any() and (plan.name not in declared or plan.kind is Kind.FLAG)
            result.append(_tick_box(plan) if is_box else plan)
        elif plan.name in declared or plan.name in whole:
            result.append(plan)
        else:
            result += _split(plan, cells)
    own = [plan.name for plan in plans]
    added = iter(unique_names([*own, *(plan.name for plan in result if plan.answer)])[len(own) :])
    return [replace(plan, name=next(added)) if plan.answer else plan for plan in result]


def _may_be_a_tick(plan: Plan) -> bool:
    if plan.kind is not Kind.CONSTANT:
        return False
    if plan.conversion.form == "number":
        return plan.levels[0].isdigit() and int(plan.levels[0]) < LARGEST_CODE
    return plan.conversion.form == "text"


def _tick_box(plan: Plan) -> Plan:
    levels = (TICKED if plan.levels[0].lower() == UNTICKED else UNTICKED, plan.levels[0])
    return replace(plan, kind=Kind.FLAG, reason=None, levels=levels, distinct=2, tick_box=True)


def _split(plan: Plan, cells: pa.Array) -> Iterator[Plan]:
    may_list = plan.conversion.form == "text" and not plan.personal and plan.distinct > 2
    found = find_answers(cells) if may_list else None
    if found is None:
        yield plan
        return
    separator, answers = found
    yield replace(plan, kind=Kind.TEXT, levels=(), reason="is read as a flag for each answer")
    for text in answers:
        if not is_contact(text):
            answer, levels = Answer(plan.name, separator, text), (UNTICKED, TICKED)
            name = f"{plan.name}: {text}"
            yield Plan(name, plan.conversion, Kind.FLAG, None, levels, distinct=2, answer=answer)

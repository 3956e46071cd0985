"""Pieces of ibis expressions that give the same answer on every backend."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

#: An ibis expression. ibis publishes no types, and only its users should pay for importing it.
Expr = Any


def cast(value: Expr, kind: str) -> Expr:
    """A cast that is always written. ibis drops one from an enum, which it takes for text."""
    from ibis.expr.operations import Cast

    return Cast(value, to=kind).to_expr()


def only_if(condition: Expr, value: Expr) -> Expr:
    return condition.ifelse(value, None)


def without_nan(value: Expr) -> Expr:
    """To pandas NaN is a blank, and to PostgreSQL it is the largest number."""
    return only_if(~value.isnan(), value) if value.type().is_floating() else value


def any_of(conditions: Sequence[Expr]) -> Expr:
    """True or false, and never null."""
    return _folded(operator.or_, conditions).fill_null(False)


def is_among(key: Expr, keys: list[int]) -> Expr:
    """As `isin`, which takes ibis seconds to compile for thousands of numbers."""
    import ibis

    listed = ibis.literal(keys, "array<int64>").unnest().name("key").as_table()
    # Bare, it would be planned as a join, which may go through the list for every row.
    return key.isin(listed.key).fill_null(False)


def row_key(values: Sequence[Expr]) -> Expr:
    """A hash of 64 bits of the values and their places; 0 for a row of nulls."""

    def term(place: int, value: Expr) -> Expr:
        hashed = (value if value.type().is_float64() else value.cast("string")).hash()
        # Without its place, (a, b) would equal (b, a). The 1 is for 0, whose hash may be 0.
        return ((hashed.cast("float64") + 1) * (place + 1.5)).hash().fill_null(0)

    return _folded(operator.xor, [term(place, value) for place, value in enumerate(values)])


def scrambled(number: Expr) -> Expr:
    # As a float, since PostgreSQL folds an integer to 32 bits before it hashes it.
    return number.cast("float64").hash()


def _folded(join: Callable[[Expr, Expr], Expr], parts: Sequence[Expr]) -> Expr:
    """Joined by halves, since a chain of a thousand columns is too deep to compile."""
    if len(parts) == 1:
        return parts[0]
    half = len(parts) // 2
    return join(_folded(join, parts[:half]), _folded(join, parts[half:]))

"""Codes such as -999 that stand for a blank."""

import numpy as np

from auditor.arrays import Floats, Ints

_NINES = [10.0**digits - 1 for digits in range(2, 11)]
_POSITIVE = [*_NINES, 97, 98, 997, 998, 9997, 9998, 99998, 999.9, 999.99, 9999.9, 9999.99, 99999.99]
_NEGATIVE = [-1, -7, -8, -9, -77, -88, -99.9, -99.99, -777, -888, -32768, -(2**31)]
CODES = np.array([*_POSITIVE, *(-code for code in _POSITIVE), *_NEGATIVE, 9, 2**31 - 1])
#: The first and last days of databases and spreadsheets.
DAY_CODES = np.array(
    ["1753-01-01", "1899-12-30", "1899-12-31", "1900-01-01", "1970-01-01", "2099-12-31"],
    "datetime64[us]",
).astype(np.float64)
_EARLIEST, _LATEST = np.array(["1000-01-01", "2900-01-01"], "datetime64[us]").astype(np.float64)
#: A spike has this many times the rows of the commonest of its neighbours.
SPIKE = 5


def number_codes(distinct: Floats, counts: Ints) -> tuple[float, ...]:
    """The conventional codes that stand apart from a column's other sorted, distinct values."""
    suspect = np.isin(distinct, CODES)
    body, weights = distinct[~suspect], counts[~suspect]
    if not suspect.any() or len(body) < 2:
        return ()
    pairs = zip(distinct[suspect].tolist(), counts[suspect].tolist(), strict=True)
    return tuple(
        code
        for code, count in pairs
        if _is_spike(code, count, body, weights)
        or (_is_below if code < 0 else _is_above)(code, count, body, weights)
    )


def _is_below(code: float, count: int, body: Floats, weights: Ints) -> bool:
    if body[0] < 0:
        return bool(code <= -77 and body[0] - code > body[-1] / 2 - body[0] / 2)
    if code != -1 or body[0] > 0:
        return True
    # -1 is real on a scale from -1 to 1, and at the end of a tail that thins out through zero.
    thinning = count <= weights[0] < weights.max() / 2 and body[1] == 1
    return not (body[-1] <= 1 and len(body) == 2) and not thinning


def _is_above(code: float, count: int, body: Floats, weights: Ints) -> bool:
    with np.errstate(over="ignore"):
        gap, span = code - body[-1], body[-1] - body[0]
    if gap < span or gap < code / 4 or _are_prices(body):
        return False
    is_scale = len(body) > span and bool((body % 1 == 0).all())
    if code == 9:
        return is_scale and count >= 5 and len(body) > 2 and weights[-1] >= 5
    # One 99 in a long tail is chance, and so is the dearest of a few price plans.
    return bool(code > 10 * body[-1] or (count > 1 and (is_scale or len(body) >= 10)))


def _is_spike(code: float, count: int, body: Floats, weights: Ints) -> bool:
    """Many rows on a long code, where a tail reaches near it or past it."""
    beyond = code >= 999 and code > body[-1]
    if not (code <= -99 or code >= 9999 or beyond) or len(body) < 20 or _are_prices(body):
        return False
    place = int(np.searchsorted(body, code))
    return bool(count >= SPIKE * weights[max(place - 5, 0) : place + 5].max())


def _are_prices(body: Floats) -> bool:
    return bool(np.mean((body % 10 == 9) | np.isclose(body % 1, 0.99)) >= 0.5)


def date_codes(distinct: Floats) -> tuple[float, ...]:
    absurd = (distinct < _EARLIEST) | (distinct > _LATEST)
    suspect = np.isin(distinct, DAY_CODES)
    body = distinct[~suspect & ~absurd]
    if not len(body):
        return ()
    gap = np.maximum(body[0] - distinct, distinct - body[-1])
    return tuple(distinct[absurd | (suspect & (gap > (body[-1] - body[0]) / 4))].tolist())

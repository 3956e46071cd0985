"""Codes such as -999 that stand for a blank."""

import re

import numpy as np

from auditor._utils.arrays import Floats, Ints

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
#: Past this a number counts as infinite, as the largest float does where programs use it as one.
LARGEST = 1e300
#: A spike has this many times the rows of the commonest of its neighbours.
SPIKE = 5
#: With this many values a column is a measurement, where one exact value seldom repeats.
MEASURED = 20
#: A gap of this many central 80% ranges is one that no tail leaps with several equal rows.
FAR = 3


def number_codes(distinct: Floats, counts: Ints) -> tuple[float, ...]:
    """The codes that stand apart from a column's other sorted, distinct values."""
    codes = _conventional(distinct, counts)
    rest = ~np.isin(distinct, codes)
    return (*codes, *_converted(distinct[rest], counts[rest]))


def _converted(distinct: Floats, counts: Ints) -> tuple[float, ...]:
    """Codes that went through a change of units with their column, as -999 °F to -572.8 °C."""
    if len(distinct) <= MEASURED:
        return ()
    ranks = np.cumsum(counts[1:-1])
    low, high = distinct[1:-1][np.searchsorted(ranks, ranks[-1] * np.array([0.1, 0.9]))].tolist()
    reach = FAR * (high - low)
    (least, above), (below, most) = distinct[:2].tolist(), distinct[-2:].tolist()
    lone = above >= 0 and counts[0] >= SPIKE * counts[1:6].max()
    is_low = least < 0 and (lone or above - least > reach > 0)
    # A high value that many rows share may be a flat price, unless its digits give it away.
    is_high = most > 10 * abs(below) and re.fullmatch(r"9\.99+0*e.*", f"{most:.9e}") is not None
    ends = (least, counts[0], is_low), (most, counts[-1], is_high)
    return tuple(code for code, count, is_code in ends if is_code and count >= SPIKE)


def _conventional(distinct: Floats, counts: Ints) -> tuple[float, ...]:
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
    if not (code <= -99 or code >= 9999 or beyond) or len(body) < MEASURED or _are_prices(body):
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

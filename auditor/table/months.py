"""The names of the months, in English and the other main European languages."""

import unicodedata
from collections import defaultdict
from functools import cache

import numpy as np
import pyarrow as pa

from auditor._utils.arrays import Floats

#: Croatian is missing because its names are other months in Polish and Czech.
LANGUAGES = "de de_AT fr es it pt nl pl cs sv da nb fi ro hu tr el ru uk"

_IN_ENGLISH = (
    "january february march april may june july august september october november december"
)
_ENGLISH = {
    name[:length]: number
    for number, name in enumerate(_IN_ENGLISH.split(), 1)
    for length in (3, 4, len(name))
}


def month_numbers(names: pa.Array) -> Floats:
    """The month of each name in lower case, from 1; 0 for any other word."""
    coded = names.dictionary_encode()
    words = coded.dictionary.to_pylist()
    numbers = [_ENGLISH.get(word) or _foreign().get(_unaccented(word), 0) for word in words]
    return np.asarray(np.take(numbers, np.asarray(coded.indices, int)), float)


@cache
def _foreign() -> dict[str, int]:
    """Each name that means one month in all the languages that have it."""
    from babel.dates import get_month_names  # 0.1 s that English dates need not cost

    months = defaultdict(set)
    for language in LANGUAGES.split():
        for names in (
            get_month_names("wide", "format", language),
            get_month_names("wide", "stand-alone", language),
            get_month_names("abbreviated", "format", language),
        ):
            for number, name in names.items():
                months[_unaccented(name.lower().rstrip("."))].add(number)
    months["mrz"].add(3)  # how Windows and Excel shorten März
    return {name: numbers.pop() for name, numbers in months.items() if len(numbers) == 1}


def _unaccented(word: str) -> str:
    letters = unicodedata.normalize("NFKD", word.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))

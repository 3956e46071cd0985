"""Cells that list the answers which someone ticked, such as `Email;Phone` or `1,2,5`."""

from collections import Counter, defaultdict
from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from auditor._utils.arrays import Ints
from auditor.table.text import folded, mask, matches, spellings

#: In order of preference, since an answer may itself hold a comma.
SEPARATORS = (";", "|", "\n", ",")
CODE_LIST = r"^[1-9]\d?(, ?[1-9]\d?)*$"
#: A question has no more answers than this. Longer lists are tags or prose.
MOST_ANSWERS = 60
#: An answer that fewer rows give is a write-in, and its words could identify the writer.
FEWEST_TICKS = 5
#: The share of all ticks that the listed answers make up, beside write-ins.
LISTED_SHARE = 0.8
#: The share of cells with several answers. Fewer may be one level that has a comma.
SEVERAL_SHARE = 0.05
#: So many different decimals such as 1,2 all rise by chance about once in 250 columns.
RISING_PAIRS = 8


def are_code_lists(cells: Collection[str], decimal: str | None) -> bool:
    """Whether cells such as 1,2 list codes, where other columns show this decimal mark."""
    lists = [[int(code) for code in cell.split(",")] for cell in cells]
    if any(len(codes) > 2 for codes in lists):
        return True
    # Nobody ticks an answer twice, and ratings such as 3,5 and 4,5 all end alike.
    if any(first == second for first, second in lists) or len({c[1] for c in lists}) < 2:
        return False
    rising = len(lists) >= RISING_PAIRS and all(first < second for first, second in lists)
    return decimal == "." or (rising and decimal is None)


def find_answers(cells: pa.Array) -> tuple[str, list[str]] | None:
    """The separator and the answers, if the cells of a sample list several.

    An answer must turn up at different places in the lists. In `Paris, France` none does.
    """
    words, places = spellings(cells)
    weights = np.bincount(places, minlength=len(words) + 1)[:-1]
    if not matches(words, f"[{''.join(SEPARATORS)}]").any():
        return None
    for separator in SEPARATORS:
        several = mask(pc.match_substring(words, separator))
        if weights[several].sum() <= SEVERAL_SHARE * weights.sum():
            continue
        answers, owners = _split(words, separator)
        keys = folded(answers)
        common = pc.value_counts(keys).field("counts").to_numpy()
        if len(common) > MOST_ANSWERS + weights.sum() / 2:
            continue  # prose, which is too long to go through
        ticks, spelling, seats = Counter[str](), dict[str, str](), defaultdict(set)
        seat = np.arange(len(owners)) - np.searchsorted(owners, owners)
        for at, (key, answer) in enumerate(zip(keys.to_pylist(), answers.to_pylist(), strict=True)):
            if key and weights[owners[at]]:
                ticks[key] += int(weights[owners[at]])
                spelling[key] = min(answer, spelling.get(key, answer))
                seats[key].add(seat[at])
        listed = sorted(key for key, count in ticks.items() if count >= FEWEST_TICKS)
        if (
            2 <= len(listed) <= MOST_ANSWERS
            and sum(ticks[key] for key in listed) >= LISTED_SHARE * ticks.total()
            and 2 * sum(len(seats[key]) > 1 for key in listed) >= len(listed)
        ):
            return separator, [spelling[key] for key in listed]
    return None


def has_answer(cells: pa.Array, separator: str, answer: str) -> Ints:
    """1 where a cell lists the answer, 0 where it does not, and -1 for a blank."""
    words, places = spellings(cells)
    answers, owners = _split(words, separator)
    found = np.append(np.zeros(len(words), np.int64), -1)
    found[owners[mask(pc.equal(folded(answers), folded(pa.array([answer]))[0]))]] = 1
    return found[places]


def _split(words: pa.Array, separator: str) -> tuple[pa.Array, Ints]:
    """Every answer in the words, and which word it is in. Lists may be written as in JSON."""
    lists = pc.split_pattern(words, separator)
    answers = pc.utf8_trim(lists.flatten(), " \r\t[]{}\"'")
    return answers, pc.list_parent_indices(lists).to_numpy()

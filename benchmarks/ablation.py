"""Switches off each special case of the method in turn, and names the tables that then go wrong."""

from unittest.mock import patch

import numpy as np

from auditor.config import Settings
from auditor.features import copies, encode, encoding, entities, independence, multiples, scales
from auditor.features.artefacts import labels, rules, screening
from auditor.separation import find_valley, holdout, trials
from auditor.table import read_table
from benchmarks.tables import BATTERIES, cases, in_parallel, parser_for


def nothing(*arguments, **keywords):
    return None


def none_found(*arguments):
    return {}


def all_rows(values, *arguments):
    return np.arange(len(values))


#: What is replaced, and by what. Those of the features come first.
OF_FEATURES = {
    "copies of a row": (copies, "kinds_of_row", all_rows),
    "near copies": (encoding, "without_near_copies", all_rows),
    "entities": (independence, "find_entities", nothing),
    "series": (independence, "thin_series", nothing),
    "determined columns": (encoding, "find_determined", none_found),
    "repeats": (encoding, "find_repeats", none_found),
    "shared zeros": (encoding, "find_shared_zeros", lambda *arguments: np.zeros(0, int)),
    "cycles": (scales, "find_cycle", nothing),
    "panels": (entities, "_is_panel", nothing),
    "levels drawn from numbers": (screening, "judge_levels", none_found),
    "an amount computed from a count": (rules, "result_of_formula", none_found),
    "a multiple of a count": (multiples, "LUMPY", np.inf),
    "a rule behind a gap": (screening, "rule_behind", nothing),
    "a gap only in a label": (screening, "label_only", nothing),
    "codes that name things": (labels, "names_things", nothing),
}
OF_THE_TEST = {
    "ridges": (trials, "has_ridge", lambda *arguments: False),
    "dip": (holdout, "dip_trial", nothing),
}


def tested(table, features):
    return find_valley(table, features, Settings().smallest_segment, 0)


def passes(valley):
    return valley.separation.p_value < 0.1 and valley.separation.depth >= 0.2


def run(case):
    table = read_table(case.make()[0])
    features = encode(table)
    valley = tested(table, features)
    usual, flipped = passes(valley), []
    for name, switch in (OF_FEATURES | OF_THE_TEST).items():
        # Without ridges a table can only pass more, and without the dip only less.
        if name == ("ridges" if usual else "dip"):
            continue
        with patch.object(*switch):
            other = encode(table) if name in OF_FEATURES else features
            # The cut is examined again, after the encoding.
            examined = (
                switch[0] in (screening, labels) and features.derived != valley.features.derived
            )
            same = np.array_equal(*(f.matrix[f.independent] for f in (features, other)), True)
            if (name in OF_THE_TEST or examined or not same) and passes(
                tested(table, other)
            ) != usual:
                flipped.append(name)
    return {"family": case.family, "right": usual == case.grouped, "flipped": flipped}


if __name__ == "__main__":
    parser = parser_for(__doc__, each=1)
    parser.add_argument("--battery", choices=BATTERIES, nargs="+", default=BATTERIES)
    options = parser.parse_args()
    every = [
        case
        for battery in options.battery
        for case in cases(options.shared, battery, options.each, options.seed)
    ]
    runs = in_parallel(run, every, options.jobs)
    print(len(runs), "tables; wrong as it is:", *runs.family[~runs.right])
    for name in OF_FEATURES | OF_THE_TEST:
        hit = runs[[name in flipped for flipped in runs.flipped]]
        print(f"{name}: {hit.right.sum()} go wrong, {(~hit.right).sum()} right:", *hit.family)

"""No output, message or starter file holds a value of a column that is private."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import auditor
from auditor.table import read_table

FIRST = ["Anselm", "Benedita", "Cosimo", "Dagny", "Evander", "Femke"]
LAST = ["Ruiz", "Stonehouse", "Trautmann", "Udoka", "Vossberg"]
NAMES = [f"{first} {last}" for first in FIRST for last in LAST]


def card(number):
    """With Luhn's check digit, worked out here by the table of doubled digits."""
    digits = [int(digit) for digit in str(number)][::-1]
    total = sum([0, 2, 4, 6, 8, 1, 3, 5, 7, 9][d] for d in digits[::2]) + sum(digits[1::2])
    return number * 10 + -total % 10


PRIVATE = [
    ("contact", [f"{name.replace(' ', '.').lower()}@example.org" for name in NAMES]),
    ("to", [f"{name} <p{n}@example.org>" for n, name in enumerate(NAMES[:2])]),
    ("reach", [f"+44 20 7946 {1000 + 37 * n}" for n in range(30)]),
    ("reach", [f"(212) 555-{1000 + 37 * n}" for n in range(4)]),
    ("reach", [f"0171{2345678 + 371 * n}" for n in range(30)]),
    ("Mobile No", [2125551000 + 371 * n for n in range(12)]),
    ("paid_with", [f"4111 1111 {1000 + n} {2000 + 7 * n}" for n in range(30)]),
    ("paid_with", [card(411111111100000 + 7919 * n) for n in range(12)]),
    ("refund_to", [f"DE89370400440532{130000 + n}" for n in range(9)]),
    ("from", [f"192.0.2.{100 + n}" for n in range(30)]),
    ("deliver_to", [f"{101 + n} {LAST[n % 5]} Street, Leeds" for n in range(30)]),
    ("Customer Name", NAMES),
    ("firstName", FIRST),
    ("SURNAME", LAST[:2]),
    ("Sales Rep", NAMES[:4]),
    ("name", [name.lower() for name in NAMES]),
    ("approved_by", [f"{last}, {first}" for first in FIRST for last in LAST]),
    ("village", [f"{a}{b}ton" for a in FIRST + LAST for b in LAST + FIRST][:70]),
]
PUBLIC = [
    ("contact", ["cellular", "telephone", "unknown"]),
    ("customer", ["New Customer", "Returning Customer", "Lapsed Customer"]),
    ("paid_by", ["Credit Card", "Bank Transfer", "Apple Pay"]),
    ("Phone", ["Galaxy S21", "iPhone 13", "Pixel 7"]),
    ("product name", NAMES),
    ("has first name", ["yes", "no"]),
    ("income", ["10000-19999", "20000-29999", "30000-39999"]),
    ("season", ["2019-2020", "2020-2021", "2021-2022"]),
    ("email", list(range(9))),
    ("revenue", [2125551000 + 371 * n**3 for n in range(30)]),
]


def customers(name, values, seed=0):
    """Two groups, and a column that follows them, so that every report would want to show it."""
    rng = np.random.default_rng(seed)
    side = np.arange(560) % 2
    frame = pd.DataFrame(rng.normal(50, 1, (560, 3)) + 9 * side[:, None], columns=[*"xyz"]).round(3)
    return frame.assign(**{name: np.array(values)[np.arange(560) % len(values)]})


@pytest.mark.parametrize(("name", "values"), PRIVATE + PUBLIC)
def test_which_columns_may_be_described(name, values):
    column = read_table(customers(name, values)).columns[-1]
    is_public = (name, values) in PUBLIC
    assert (column.described, column.used) == (is_public, is_public or name == "village")


def everything_written(cli, frame, *flags):
    frame.to_csv("t.csv", index=False)
    outputs = "--json o.json --html o.html --markdown o.md --junit o.xml --segments o.csv"
    runs = [cli("init", "t.csv", "--force", *flags), cli("check", *outputs.split())]
    assert [run.status for run in runs] == [0, 0], runs
    files = [*Path().glob("o.*"), Path("auditor.toml"), Path("t.schema.yaml")]
    return "".join([*(run.out + run.err for run in runs), *(file.read_text() for file in files)])


@pytest.mark.usefixtures("workplace")
@pytest.mark.parametrize("seed", range(len(PRIVATE)))
def test_no_private_value_is_published_in_any_role(cli, seed):
    name, values = PRIVATE[seed]
    roles = [[], ["--profile", name], ["--labels", name], ["--kind", f"{name}=category"]]
    text = everything_written(cli, customers(name, values, seed), *roles[seed % len(roles)])
    assert name in text
    assert [value for value in values if str(value) in text] == []


@pytest.mark.usefixtures("workplace")
@pytest.mark.parametrize(
    "values", [["asthma", "diabetes"], [73_519.25, 88_142.75, -99_999] + [81_000.5] * 7]
)
def test_an_ignored_column_is_only_named_and_a_profiled_one_is_described(cli, values):
    frame = customers("outcome", values)
    text = everything_written(cli, frame, "--ignore", "outcome")
    assert [value for value in values if str(value) in text] == []
    assert '"column": "outcome"' not in text
    assert '"name": "outcome",\n      "kind": null' in text
    assert str(values[-1]) in everything_written(cli, frame, "--profile", "outcome")


def test_a_stray_address_among_levels_and_a_contracts_list_stay_private(tmp_path):
    import pandera.pandas as pandera

    frame = customers("source", ["search", "advert", "friend", "ana@example.org"])
    frame["who"] = np.resize([f"p{n}@example.org" for n in range(3)], len(frame))
    schema = pandera.DataFrameSchema(
        {"who": pandera.Column(checks=pandera.Check.isin(["p0@example.org"]))}
    )
    auditor.audit(frame, schema=schema).write(tmp_path / "o.json")
    text = (tmp_path / "o.json").read_text()
    assert '"advert"' in text and '"check": "isin"' in text and "@example" not in text

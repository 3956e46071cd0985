import numpy as np
import pandas as pd
import pytest

from auditor.errors import InputError
from auditor.table import read_table, restricted

NAMES = ["spend_wine", "Spend_Meat", "age", "weight [kg]", "rfm_money"]


@pytest.fixture
def frame():
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 5)), columns=NAMES)
    return values.assign(customer_id=[f"C{n}" for n in range(50)])


def used(table):
    return [column.name for column in table.columns if column.used]


@pytest.mark.parametrize(
    ("patterns", "expected"),
    [
        (["spend_*"], NAMES[:2]),
        (["AGE", "weight [kg]"], NAMES[2:4]),
        (["*"], NAMES[:4]),
        (["age", "rfm_money"], ["age", "rfm_money"]),
    ],
)
def test_names_and_patterns(frame, patterns, expected):
    assert used(read_table(frame, columns=patterns)) == expected


def test_other_roles_hold_and_the_rest_is_not_described(frame):
    table = read_table(frame, columns=["spend_*"], ignore=["spend_wine"], profile=["age"])
    assert used(table) == ["Spend_Meat"]
    assert [column.name for column in table.columns if column.described] == ["Spend_Meat", "age"]
    assert table.find_key().name == "customer_id"


@pytest.mark.parametrize(
    ("pattern", "message"), [("agee", "Did you mean 'age'"), ("visits_*", "No column .* matches")]
)
def test_a_miss_is_refused(frame, pattern, message):
    with pytest.raises(InputError, match=message):
        read_table(frame, columns=[pattern])


def test_a_set_chooses_among_the_used_columns(frame):
    table = read_table(frame, profile=["age"])
    assert used(restricted(table, "mine", ["spend_*", "age"])) == NAMES[:2]
    with pytest.raises(InputError, match=r"set 'mine' has no usable column .*only profiled"):
        restricted(table, "mine", ["age"])

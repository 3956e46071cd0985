"""Tick boxes, in a column each or several to a cell."""

import json

import numpy as np
import pandas as pd
import pytest

from auditor.table import read_table

rng = np.random.default_rng(0)
ANSWERS = np.array(["Email", "Phone call", "Post", "SMS", "Web chat"])
TICKS = rng.random((200, 5)) < [0.6, 0.5, 0.3, 0.4, 0.1]
TICKS[~TICKS.any(axis=1), 0] = True
OTHER = pd.DataFrame({"age": rng.normal(40, 9, 200).round(1)})


def read(tmp_path, frame, **roles):
    frame.to_csv(tmp_path / "t.csv", index=False)
    table = read_table(tmp_path / "t.csv", **roles)
    return {c.name: c for c in table.columns}, pd.concat(table.batches())


@pytest.mark.parametrize("mark", [ANSWERS, "x", "1", "True", [*"12345"]])
def test_a_label_or_a_blank_is_a_flag(tmp_path, mark):
    boxes = pd.DataFrame(np.where(TICKS, mark, ""), columns=ANSWERS)
    columns, rows = read(tmp_path, OTHER.join(boxes))
    assert {(columns[n].kind, columns[n].used, columns[n].blanks) for n in ANSWERS} == {
        ("flag", True, 0)
    }
    assert (rows[ANSWERS] != "not ticked").to_numpy().tolist() == TICKS.tolist()


def test_a_constant_with_blanks_is_no_tick_box(tmp_path):
    weight = OTHER.age.where(TICKS[:, 0])
    frame = OTHER.assign(
        weight=weight,
        unit=np.where(TICKS[:, 0], "kg", ""),
        country=["", "", *["DE"] * 198],
        year=np.where(TICKS[:, 1], "2024", ""),
    )
    columns = read(tmp_path, frame)[0]
    assert {columns[name].kind for name in ("unit", "country", "year")} == {"constant"}


@pytest.mark.parametrize(
    "write",
    [
        ";".join,
        ", ".join,
        " | ".join,
        "\n".join,
        json.dumps,
        lambda t: ";".join(rng.permutation(t)),
    ],
)
def test_several_ticks_in_a_cell_become_flags(tmp_path, write):
    cells = [write(ANSWERS[ticks].tolist()) for ticks in TICKS]
    columns, rows = read(tmp_path, OTHER.assign(by=cells))
    flags = [f"by: {answer}" for answer in ANSWERS]
    assert [name for name in columns if columns[name].used] == ["age", *flags]
    assert (rows[flags] == "ticked").to_numpy().tolist() == TICKS.tolist()


def test_lists_in_a_frame_a_skipped_question_and_a_write_in():
    cells = [None, ["Post", "ask my sister Ana"], *(ANSWERS[t].tolist() for t in TICKS[2:])]
    rows = pd.concat(read_table(OTHER.assign(by=cells)).batches()).filter(like="by: ")
    assert rows.shape == (200, 5)
    assert rows.iloc[0].isna().all()
    assert (rows.iloc[1] == "ticked").tolist() == [False, False, True, False, False]


@pytest.mark.parametrize("most", [2, 5])
@pytest.mark.parametrize("beside", [OTHER, OTHER.round().astype(int)])
def test_lists_of_codes_are_no_decimals(tmp_path, most, beside):
    codes = [np.flatnonzero(ticks)[-most:] + 1 for ticks in TICKS]
    rows = read(tmp_path, beside.assign(Q5=[",".join(map(str, each)) for each in codes]))[1]
    assert (rows["Q5: 4"] == "ticked").tolist() == [4 in each for each in codes]


@pytest.mark.parametrize(
    "cells",
    [["3,5", "4", "4,5", "2,5", "1,5"], [f"{a},{b}" for a in range(1, 9) for b in range(1, 9)]],
)
def test_decimal_commas_are_no_lists(tmp_path, cells):
    cells = np.resize(cells, 200)
    assert read(tmp_path, OTHER.assign(x=cells))[1]["x"].tolist() == [
        float(c.replace(",", ".")) for c in cells
    ]


@pytest.mark.parametrize(
    "levels",
    [
        ["Paris, France", "Lyon, France", "Bonn, Germany", "Kiel, Germany"],
        ["Yes, always", "Yes, sometimes", "No"],
        ["Home|Kitchen|Pans", "Home|Garden", "Toys|Dolls", "Toys"],
        ["under $10,000", "$10,000 to $20,000", "$20,000 to $30,000", "over $30,000"],
        ["Agree", "Disagree", "Agree, mostly", "Disagree, mostly"],
    ],
)
def test_levels_with_commas_stay_whole(tmp_path, levels):
    assert read(tmp_path, OTHER.assign(x=np.resize(levels, 200)))[0]["x"].kind == "category"


def test_a_role_covers_the_answers_too(tmp_path):
    frame = OTHER.assign(by=[";".join(ANSWERS[ticks]) for ticks in TICKS])
    assert [*read(tmp_path, frame, ignore=["by"])[0]] == ["age", "by"]
    flag = read(tmp_path, frame, profile=["by"])[0]["by: Post"]
    assert (flag.used, flag.described) == (False, True)

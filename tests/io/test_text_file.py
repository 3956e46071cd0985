"""Every line of a text file is read or set aside, or the file is refused with the line's number."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest

from auditor.errors import InputError
from auditor.io import lines, text_file
from auditor.table import read_table


def rows(count=400):
    rng = np.random.default_rng(0)
    return [[f"{x:.2f}", f"{y:.2f}", "ok"] for x, y in rng.normal(50, 9, (count, 2))]


def saved(tmp_path, body, end="\n"):
    text = "".join(",".join(row) + end for row in [["x", "y", "note"], *body])
    (tmp_path / "t.csv").write_bytes(text.encode())
    return tmp_path / "t.csv"


@pytest.mark.parametrize("block", [2000, 1 << 20])
@pytest.mark.parametrize("column", [0, 1, 2])
@pytest.mark.parametrize("later", [None, '"rush', '12"', '"ok"'])
@pytest.mark.parametrize(("row", "end"), [(3, "\n"), (250, "\r\n"), (397, "\r")])
def test_a_quote_left_open_is_refused_with_its_line(
    tmp_path, monkeypatch, block, column, later, row, end
):
    monkeypatch.setattr(text_file, "BLOCK_BYTES", block)
    body = rows()
    body[row][column] = '"' + body[row][column]
    body[row + 2][2] = later or "ok"
    with pytest.raises(InputError, match=f"Line {row + 2} of t.csv has a quote that is not closed"):
        read_table(saved(tmp_path, body, end))


@pytest.mark.parametrize(
    "note",
    [
        '"Hello, you\nfine, thanks, and you?"',
        '"a ""b"",\n\nc, d, e"',
        '5" nail',
        f'"{"lorem, " * 30_000}"',
    ],
    ids=range(4),
)
@pytest.mark.parametrize("row", [0, 300, 399])
def test_quotes_that_are_closed_lose_nothing(tmp_path, note, row):
    body = rows()
    body[row][2] = note
    assert read_table(saved(tmp_path, body)).rows == 400


def test_records_are_split_as_the_csv_module_splits_them():
    rng = np.random.default_rng(0)
    for _ in range(500):
        text = "".join(rng.choice([*'aa,,"" \n'], 25))
        found = lines.records(io.StringIO(text), ",", 1000)
        expected = list(csv.reader(io.StringIO(text)))
        assert [record.cells for record in found][:-1] == expected[:-1], text


def test_records_and_lines_set_aside_add_up_to_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(text_file, "BLOCK_BYTES", 2000)
    rng, refused = np.random.default_rng(0), 0
    damage = [
        ["", "", ""],
        ["x", "y", "note"],
        ["Source: a shop"],
        ["1", "2"],
        ["1", "2", '"a'],
        [""] * 2,
    ]
    for _ in range(60):
        body = rows(300)
        for place in rng.choice([0, 1, 150, 299, 300, 301], 2):
            body.insert(place, damage[rng.integers(len(damage))])
        try:
            table = read_table(saved(tmp_path, body))
        except InputError as error:
            refused += 1
            assert str(error).startswith("Line ") or "starts in row" in str(error)
            continue
        aside = sum(found.count for found in table.findings if found.code == "rows_set_aside")
        assert table.rows + aside == len(body)
        assert {float(row[0]) for row in rows(300)} <= set(pd.concat(table.batches())["x"])
    assert 10 < refused < 50


def test_a_last_line_that_is_cut_short_is_no_note(tmp_path):
    with pytest.raises(InputError, match=r"Line 402 of t\.csv has 1 cell where the header has 3"):
        read_table(saved(tmp_path, [*rows(), ["48.1"]]))


@pytest.mark.parametrize("start", [b"", b"a,b\n1,2\n3,"])
def test_an_endless_line_is_refused(tmp_path, start):
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(start) + gzip.compress(b"x" * 10**7) * 8)
    with pytest.raises(InputError, match="past the limits"):
        read_table(tmp_path / "t.csv.gz")

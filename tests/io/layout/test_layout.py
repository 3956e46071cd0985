"""Where a table starts and ends. Each layout is tried as a text file and as a sheet."""

import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from auditor.config import ReadOptions
from auditor.errors import InputError
from auditor.io import text_file
from auditor.table import read_table

rng = np.random.default_rng(0)
ROWS = 60
FRAME = pd.DataFrame(
    {
        "who": ["".join(rng.choice([*"aeioulmnrt"], 7)).title() for _ in range(ROWS)],
        "age": rng.integers(18, 80, ROWS),
        "spend": rng.normal(200, 30, ROWS).round(2),
        "town": rng.choice(["Bonn", "Lyon", "Pisa"], ROWS),
    }
)
HEAD, BODY = FRAME.to_csv(index=False).split("\n", 1)
CSV = f"{HEAD}\n{BODY}"
SUMS = f"{FRAME.age.sum()},{FRAME.spend.sum():.2f}"
OTHER = "".join(f"P{n},{n * 1.5},{n % 7},{n + 3}\n" for n in range(2, 30))


@pytest.fixture(params=["csv", "xlsx"])
def read(request, tmp_path):
    def from_text(text, **options):
        path = tmp_path / f"t.{request.param}"
        if request.param == "csv":
            path.write_text(text, "utf-8")
        else:
            book = openpyxl.Workbook()
            for row in csv.reader(io.StringIO(text)):
                book.active.append([as_cell(cell) for cell in row])
            book.save(path)
        return read_table(path, ReadOptions(**options))

    return from_text


def as_cell(text):
    try:
        return float(text) if text.strip("-").replace(".", "").isdigit() else text or None
    except ValueError:
        return text


def names(table):
    return [column.name for column in table.columns]


def set_aside(table):
    return sum(finding.count for finding in table.findings if finding.code == "rows_set_aside")


AROUND = {
    "title with commas": (f"Export,made on Monday, January 6,by Ana, Sales\n{CSV}", 1),
    "title as wide as the table": (f"Export of Monday, January 6, for Bonn, Lyon\n{CSV}", 1),
    "wide title and a gap": (f"Report,Sales,Europe,Draft\n\n{CSV}", 1),
    "pairs above": (f"Account,1234\nFrom,2024-01-01\nTo,2024-06-30\nRows,60\n\n{CSV}", 4),
    "comments": (f"# ----\n# My shop, Bonn\n# ----\n\n{CSV}", 3),
    "questions": (f"{HEAD}\nYour name?,Your age?,What you spend?,Where?\n{BODY}", 1),
    "total above": (f"{HEAD}\nAll customers,{SUMS},\n{BODY}", 1),
    "total above, label last": (f"{HEAD}\n,{SUMS},,Grand total\n{BODY}", 1),
    "total": (f"{CSV}Total,{SUMS},\n", 1),
    "total with a noun": (f"{CSV}Total customers,{SUMS},Bonn\n", 1),
    "total in any language": (f"{CSV}Yhteensä,{SUMS},\n", 1),
    "total without a label": (f"{CSV},{SUMS},\n", 1),
    "total of one column": (f"{CSV}Total,,{FRAME.spend.sum():.0f},\n", 1),
    "total with a sign": (f'{CSV}Sum,{FRAME.age.sum()},"${FRAME.spend.sum():,.2f}",\n', 1),
    "total and mean": (
        f"{CSV}Total,{SUMS},\nAverage,{FRAME.age.mean():.1f},{FRAME.spend.mean():.2f},\n",
        2,
    ),
    "total and notes": (f"{CSV}Total,{SUMS},\n\nSource: the shop\nConfidential\n", 3),
    "one word below a gap": (f"{CSV}\nConfidential\n", 1),
    "notes with commas": (f"{CSV}\nMade by Ana, Ben, Cai, and Dev\nExample Ltd\nPage,1\n", 3),
    "many notes": (CSV + "\n" + "".join(f"({n}) A remark on it\n" for n in range(30)), 30),
    "a note on two lines": (f'{CSV}\n"Source: the shop\nand its till"\n', 1),
    "page header": (
        f"{HEAD}\n{BODY}".replace(
            "\n" + BODY.split("\n")[30], f"\n{HEAD}\n" + BODY.split("\n")[30]
        ),
        1,
    ),
}


@pytest.mark.parametrize("layout", AROUND)
def test_what_stands_around_a_table_is_set_aside_and_counted(read, layout):
    text, count = AROUND[layout]
    table = read(text)
    assert (names(table), table.rows) == ([*FRAME], ROWS)
    assert pd.concat(table.batches())["spend"].tolist() == FRAME["spend"].tolist()
    # A sheet has a row for each blank line below the header.
    assert set_aside(table) - count in (0, text.partition(HEAD)[2].count("\n\n"))


def test_subtotals_are_set_aside_and_later_rows_keep_their_numbers(read):
    parts = [
        part.to_csv(index=False, header=False)
        + f"{town} Total,{part.age.sum()},{part.spend.sum():.2f},\n"
        for town, part in FRAME.groupby("town")
    ]
    table = read(f"{HEAD}\n{''.join(parts)}Grand Total,{SUMS},\n")
    assert (table.rows, set_aside(table)) == (ROWS, 4)
    assert table.row_numbers(np.array([0, ROWS - 1])).tolist() == [1, ROWS + 2]


@pytest.mark.parametrize(
    "last",
    [
        *(f"{name},41,203.5,Lyon" for name in ("Suma", "Total", "Mean", "Total Wine & More")),
        "Whale,45,90000,Pisa",
        "Bob,,,",
        "Bob,NA,n/a,",
        "Bob,refused,,Bonn",
    ],
)
@pytest.mark.parametrize("at_top", [False, True])
def test_a_record_that_does_not_add_up_is_kept(read, last, at_top):
    table = read(f"{HEAD}\n{last}\n{BODY}" if at_top else f"{CSV}{last}\n")
    assert (names(table), table.rows) == ([*FRAME], ROWS + 1)


def test_a_large_total_that_does_not_add_up_is_asked_about(read):
    text = f"{CSV}Total,9000,50000,Bonn\n"
    with pytest.raises(InputError, match=r"Row 62 .* do not add up.* --footer-rows 1 to set it"):
        read(text)
    assert [read(text, footer_rows=n).rows for n in (0, 1)] == [ROWS + 1, ROWS]


def test_totals_add_up_over_many_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(text_file, "BLOCK_BYTES", 3000)
    long = pd.concat([FRAME] * 30)
    sums = f"World,{long.age.sum()},{long.spend.sum():.2f},\n"
    body = long.to_csv(index=False, header=False)
    for text in f"{HEAD}\n{sums}{body}", f"{HEAD}\n{body}{sums}\nSource: the shop\n":
        (tmp_path / "t.csv").write_text(text)
        assert read_table(tmp_path / "t.csv").rows == len(long)


@pytest.mark.parametrize(
    "first",
    [
        ["who", "age", "spend", "town"],
        ["email", "town"],
        ["email", "spend"],
        ["code", "who"],
        ["day", "gappy"],
        ["who", "age"],
        ["town", "spend"],
        ["year", "born", "spend"],
    ],
)
def test_a_first_record_is_not_taken_for_names(read, first):
    frame = FRAME.assign(
        email=FRAME.who + "@example.org",
        code=[f"C-{n}" for n in range(ROWS)],
        day=pd.date_range("2024-01-01", periods=ROWS).strftime("%Y-%m-%d"),
        gappy=["NaN", "NaN", *FRAME.spend[2:]],
        year=rng.integers(2015, 2024, ROWS),
        born=rng.integers(1950, 2000, ROWS),
    )
    last = frame[first].assign(side=rng.choice(["l", "r"], ROWS))
    table = read(last.to_csv(index=False, header=False))
    assert (table.rows, names(table)[0]) == (ROWS, "Unnamed: 0")


@pytest.mark.parametrize(
    "header",
    [
        *("who,2019,2020,town", "0,1,2,3", "who,400.5,x,town", "who,1,2,town", ",age,spend,town"),
        *("who,1/22/20,1/23/20,town", "Q1,Q2,Q3,Q4", "# of who,age,spend,town"),
    ],
)
def test_names_with_digits_are_names(read, header):
    table = read(f"{header}\n{BODY}")
    assert (table.rows, names(table)[1]) == (ROWS, header.split(",")[1])


def test_a_first_row_in_real_doubt_is_asked_about(read):
    text = f"Bob,refused,201.5,Bonn\n{BODY}"
    with pytest.raises(InputError, match="--header-row 1 for names, or --header-row 0"):
        read(text)
    assert read(text, header_row=0).rows == ROWS + 1


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("Who,About you,,Town\n,Age,Spend,", ["Who", "About you Age", "About you Spend", "Town"]),
        ("Who,Sales,,Town\n,2023,2024,", ["Who", "Sales 2023", "Sales 2024", "Town"]),
        ("a,a,b,b\nmin,max,min,max", ["a min", "a max", "b min", "b max"]),
        (
            "Person,,Trade,\nwho,age,spend,town",
            ["Person who", "Person age", "Trade spend", "Trade town"],
        ),
        ("Sales report,,,\nwho,age,spend,town", [*FRAME]),
        (",Sales report,,\nwho,age,spend,town", [*FRAME]),
    ],
)
def test_names_over_two_rows_are_joined(read, header, expected):
    table = read(f"{header}\n{BODY}")
    assert (names(table), table.rows) == (expected, ROWS)


def test_the_second_row_of_a_survey_may_repeat_its_answers(read):
    ticks = np.where(rng.random((ROWS, 2)) < 0.5, ["Email", "Post"], "")
    body = "".join(f"{10**9 + 17 * n},{n % 9},{a},{b}\n" for n, (a, b) in enumerate(ticks))
    table = read(f"Respondent ID,Score,Reach me by,\n,Response,Email,Post\n{body}")
    assert (names(table)[2:], table.rows) == (["Reach me by Email", "Reach me by Post"], ROWS)


STACKED = {
    "as wide": f"{CSV}\nproduct,price,stock,sold\n{OTHER}",
    "without a gap": f"{CSV}product,price,stock,sold\n{OTHER}",
    "with a title": f"{CSV}\nProducts\nproduct,price,stock,sold\n{OTHER}",
    "the same names": f"Men\n{CSV}\nWomen\n{CSV}",
    "narrower": f"{CSV}\nproduct,price\n" + "".join(f"P{n},{n}.5\n" for n in range(20)),
    "narrower and long": f"{CSV}\nproduct,price\n" + "".join(f"P{n},{n}.5\n" for n in range(1500)),
    "wider": f"{CSV}\nproduct,price,stock,sold,a\n" + OTHER.replace("\n", ",4\n"),
    "a short one first": f"month,sales,costs\nJan,1,2\nFeb,3,4\nMar,5,6\n\n{CSV}",
    "far down": f"{CSV}{BODY * 5}\nproduct,price,stock,sold\n{OTHER}",
    "one column of numbers": FRAME[["town", "age"]].to_csv(index=False) * 1
    + "\ncountry,people\n"
    + "".join(f"{who},{n}\n" for n, who in enumerate(FRAME.who)),
    "side by side": "".join(
        f"{left},,{right}\n"
        for left, right in zip(
            CSV.splitlines(), ["month,sales", "Jan,1", "Feb,2", "Mar,3"] + [","] * 57, strict=True
        )
    ),
}


@pytest.mark.parametrize("layout", STACKED)
def test_several_tables_are_refused_by_name(read, layout):
    with pytest.raises(InputError, match="holds several tables"):
        read(STACKED[layout])

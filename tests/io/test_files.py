import io
import sys
import unicodedata
import zipfile

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import polars
import pytest

from auditor.config.reading import ReadOptions
from auditor.errors import InputError
from auditor.io import rows, spans, text_file
from auditor.table import read_table

rng = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "code": [f"{i:04}" for i in range(60)],
        "spend": rng.lognormal(7, 1, 60).round(2),
        "town": rng.choice(["Köln", "München", "Düsseldorf"], 60),
        "day": pd.date_range("2024-01-01", periods=60, freq="3D"),
        "member": rng.random(60) < 0.5,
    }
)
CSV = FRAME.to_csv(index=False)
WRITERS = {
    "plain.csv.gz": lambda p: FRAME.to_csv(p, index=False),
    "german.csv": lambda p: FRAME.to_csv(
        p, index=False, sep=";", decimal=",", encoding="cp1252", date_format="%d.%m.%Y"
    ),
    "wide.txt": lambda p: FRAME.to_csv(
        p, index=False, sep="\t", encoding="utf-16", date_format="%m/%d/%Y"
    ),
    "report.csv": lambda p: p.write_text(f"Sales report\n\n{CSV},,,,\nTotal,9,,,\n", "utf-8-sig"),
    "units.csv": lambda p: p.write_text(CSV.replace("\n", "\nno.,EUR,,,\n", 1), "utf-8"),
    "unit.csv": lambda p: p.write_text(CSV.replace("\n", "\n,-,,,\n", 1), "utf-8"),
    "mac.csv": lambda p: p.write_text(unicodedata.normalize("NFD", CSV), "utf-8"),
    "padded.csv": lambda p: p.write_text(CSV.replace("Köln", "Köln\0"), "utf-8"),
    "t.parquet": lambda p: FRAME.to_parquet(p, partition_cols=["member"]),
    "t.xlsx": lambda p: FRAME.to_excel(p, index=False, startrow=2, startcol=1),
    "marked.json": lambda p: p.write_text(
        FRAME.to_json(orient="records", date_format="iso"), "utf-8-sig"
    ),
    "t.jsonl": lambda p: FRAME.to_json(p, orient="records", lines=True, date_format="iso"),
}


def assert_same(table):
    pd.testing.assert_frame_equal(table.sample, read_table(FRAME).sample)
    assert sum(map(len, table.batches())) == table.rows == 60


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_frames_sample(tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert_same(read_table(tmp_path / name))


def test_databases_globs_polars_and_standard_input(tmp_path, monkeypatch):
    with duckdb.connect(tmp_path / "it's.duckdb") as connection:
        connection.from_df(FRAME).create("sales")
    assert_same(read_table(tmp_path / "it's.duckdb"))
    FRAME[:30].to_csv(tmp_path / "a.csv", index=False)
    FRAME[30:].to_csv(tmp_path / "b.csv", index=False)
    assert_same(read_table(tmp_path / "*.csv"))
    assert_same(read_table(polars.from_pandas(FRAME)))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CSV.encode())))
    assert_same(read_table("-"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"a,b\n", "no rows"),
        (b"a,b\n1,2\n", "only one row"),
        (b"a,b\n1,2\n1,2\n", "alike"),
        (b"a,b\n1,2\n3,4\n5,6,7\n8,9\n1,5\n", "Line 4 "),
        (b"a,b\n01/02/2024,1\n03/04/2024,2\n", "--date-order"),
        (b"a;b\n1.234;1\n950;2\n", "--decimal"),
        (b"price\n12,5\n7,25\n3\n", "--separator ';'"),
        (b"PAR1\0\0\0", "Parquet"),
        (bytes(range(256)) * 9, "binary"),
    ],
)
def test_bad_input_names_its_cause(tmp_path, content, message):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / "t.csv")


@pytest.mark.parametrize("limit", [1, 100])
def test_keys_are_tallied_alike_in_memory_and_on_disk(monkeypatch, limit):
    monkeypatch.setattr(rows, "SORTED_KEYS", limit)
    parts = rows.tally(iter(np.array([[7, 0, 2], [7, 7, 0]], np.uint64)))
    assert {row for part in parts for row in zip(*part, strict=True)} == {(7, 3, 4), (2, 1, 2)}


@pytest.mark.parametrize(
    ("early", "late", "expected"),
    [
        (["1.10", "1.1", "2.5"], ["1.1b", "x 1", "2.5c", "v3"], ["1.10", "1.1", "2.5"]),
        (["1", "2", "NA"], ["2.6"], [1, 2, np.nan]),
        (["1", "2", "3"], ["2,6"], [1, 2, 3]),
        (["10", "20", "30"], ["007"], ["10", "20", "30"]),
        (["1,5", "NA", "-2,250"], ["1.250,5"], [1.5, np.nan, -2.25]),
        (["1,250", "2,500", "950"], ["2,5"], [1.25, 2.5, 950]),
        (["1,250", "2,500", "950"], ["2.5"], [1250, 2500, 950]),
        (["1.250", "2.500", "950"], ["1.250,5"], [1250, 2500, 950]),
    ],
)
def test_a_late_batch_decides_how_the_early_ones_are_read(
    tmp_path, monkeypatch, early, late, expected
):
    monkeypatch.setattr(text_file, "BLOCK_BYTES", 1000)
    cells = early * 200 + late * 100
    pd.DataFrame({"x": cells, "y": np.arange(len(cells)) % 7}).to_csv(tmp_path / "t", index=False)
    first = next(read_table(tmp_path / "t").batches())
    np.testing.assert_equal(first["x"][:3].tolist(), expected)


@pytest.mark.parametrize("width", [2, 350])
@pytest.mark.parametrize("separator", [";", "\t", "|"])
def test_decimal_commas_in_every_cell_are_no_separator(tmp_path, separator, width):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, width)).round(2)).add_prefix("x")
    frame.to_csv(tmp_path / "t.csv", sep=separator, decimal=",", index=False)
    pd.testing.assert_frame_equal(next(read_table(tmp_path / "t.csv").batches()), frame)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: ("x," * 20_000 + "x\n") * 3, "20,001 columns, and the limit is 10,000"),
        (lambda: f"a,b\n1,2\n3,{'x' * 2_000_000}\n4,5\n", "2,000,000 bytes, and the limit"),
        (lambda: f"a,b\n1,{'x' * 20_000_000}\n4,5\n", "past the limits"),
    ],
)
def test_past_a_limit_the_message_states_it(tmp_path, content, message):
    (tmp_path / "t.csv").write_text(content())
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / "t.csv")


def test_json_lines_past_the_limit_are_refused_on_their_first_record(tmp_path):
    record = ", ".join(f'"k{number}": 1' for number in range(10_001))
    (tmp_path / "t.jsonl").write_text(f"{{{record}}}\n" * 2)
    with pytest.raises(InputError, match="at least 10,001 columns, and the limit is 10,000"):
        read_table(tmp_path / "t.jsonl")


def test_a_json_array_needs_no_suffix_and_one_object_is_told_what_to_be(tmp_path):
    FRAME.to_json(tmp_path / "t", orient="records", date_format="iso", indent=1)
    assert_same(read_table(tmp_path / "t"))
    FRAME.to_json(tmp_path / "t.json", date_format="iso")
    with pytest.raises(InputError, match=r"single record.*array of records"):
        read_table(tmp_path / "t.json")


def test_a_first_record_without_numbers_is_no_row_of_units(tmp_path):
    for first in ",NA,Bonn,,", "0001,NA,,,":
        (tmp_path / "t.csv").write_text(CSV.replace("\n", f"\n{first}\n", 1), "utf-8")
        assert read_table(tmp_path / "t.csv").rows == 61


def test_a_merged_label_holds_for_its_rows_and_a_merged_number_does_not(tmp_path):
    frame = FRAME.sort_values("town").assign(
        total=lambda f: f.groupby("town").spend.transform("sum")
    )
    frame.set_index(["town", "total", "code"]).to_excel(tmp_path / "t.xlsx", startrow=2, startcol=1)
    for header_row in None, 3:
        table = read_table(tmp_path / "t.xlsx", ReadOptions(header_row=header_row))
        read = next(table.batches())
        assert read["town"].tolist() == frame["town"].tolist()
        assert read["total"].count() == 3


@pytest.fixture
def book(tmp_path):
    FRAME.to_excel(tmp_path / "t.xlsx", index=False, sheet_name="sales")
    return openpyxl.load_workbook(tmp_path / "t.xlsx")


@pytest.mark.parametrize("chunk", [77, 1 << 20])
def test_a_sheet_past_the_limit_is_refused_before_it_is_loaded(tmp_path, monkeypatch, book, chunk):
    monkeypatch.setattr(spans, "CHUNK_BYTES", chunk)
    vast = book.copy_worksheet(book["sales"])
    # So far past it that the library, if it were asked, would refuse in words of its own.
    vast["ALL30"] = vast["B1000000"] = "stray"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="at least 1,000,000,000 cells, and the limit is 30,000,"):
        read_table(tmp_path / "t.xlsx", ReadOptions(sheet=vast.title))
    assert_same(read_table(tmp_path / "t.xlsx", ReadOptions(sheet="sales")))


def test_empty_cells_with_a_format_do_not_count_towards_the_limit(tmp_path, book):
    book["sales"]["ALL1000000"].number_format = "0.00"
    book.save(tmp_path / "t.xlsx")
    assert_same(read_table(tmp_path / "t.xlsx"))


def test_an_open_document_sheet_is_measured_before_it_is_loaded(tmp_path, monkeypatch):
    def row(*values, skip=0):
        cells = (
            f'<table:table-cell office:value-type="float" office:value="{v}"/>' for v in values
        )
        gap = f'<table:table-cell table:number-columns-repeated="{skip}"/>' * bool(skip)
        return f"<table:table-row>{gap}{''.join(cells)}</table:table-row>"

    def saved(*rows):
        spaces = " ".join(
            f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"'
            for n in ("office", "table")
        )
        sheet = f'<table:table table:name="s">{"".join(rows)}</table:table>'
        with zipfile.ZipFile(tmp_path / "t.ods", "w") as archive:
            archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            archive.writestr("META-INF/manifest.xml", "<manifest/>")
            archive.writestr(
                "content.xml",
                f"<office:document-content {spaces}>{sheet}</office:document-content>",
            )
        return tmp_path / "t.ods"

    table = [row(n * 1.5, n % 4 + 0.25) for n in range(1, 31)]
    empty = (
        '<table:table-row table:number-rows-repeated="999969"><table:table-cell/></table:table-row>'
    )
    assert read_table(saved(*table, empty)).rows == 30
    monkeypatch.delattr("auditor.io.workbooks.CalamineWorkbook")
    with pytest.raises(InputError, match="at least 90,000,000 cells, and the limit is 30,000,000"):
        read_table(saved(*table, empty, row(1, skip=89)))


def test_a_spreadsheets_errors_are_blanks_that_are_counted(tmp_path, book):
    book["sales"]["B5"], book["sales"]["B6"], book["sales"]["C7"] = "#DIV/0!", "#N/A", "#REF!"
    book.save(tmp_path / "t.xlsx")
    table = read_table(tmp_path / "t.xlsx")
    errors = {f.column: f.count for f in table.findings if f.code == "spreadsheet_errors"}
    assert errors == {"spend": 2, "town": 1}
    assert [column.kind for column in table.columns[1:3]] == ["number", "category"]

import pandas as pd
import pytest

from auditor.errors import InputError
from auditor.io.writing import write_rows

KEYS = ["0001", "=1+1", "-5", 'a\t"b",\nc', "@me"]
TIMES = pd.to_datetime(["2024-01-31 08:00:00"] * 5)


def batches():
    """The levels differ from one batch to the next, and the first has only blank notes."""
    for rows, note in (slice(0, 2), None), (slice(2, 5), "seen"):
        levels = pd.Categorical(KEYS[rows])
        yield pd.DataFrame({"=key": levels, "note": note, "at": TIMES[rows], "share": -0.5})


@pytest.mark.parametrize(("suffix", "separator"), [(".csv", ","), (".TSV", "\t")])
def test_text_stays_text_in_a_spreadsheet(tmp_path, suffix, separator):
    write_rows(batches(), tmp_path / "out", suffix)
    written = pd.read_csv(tmp_path / "out", sep=separator, dtype=str, keep_default_na=False)
    assert written.to_dict("list") == {
        "'=key": ["0001", "'=1+1", "-5", KEYS[3], "'@me"],
        "note": ["", "", "seen", "seen", "seen"],
        "at": ["2024-01-31 08:00:00"] * 5,
        "share": ["-0.5"] * 5,
    }


def test_parquet_keeps_every_value_as_it_is(tmp_path):
    write_rows(batches(), tmp_path / "out", ".parquet")
    assert pd.read_parquet(tmp_path / "out").fillna({"note": ""}).to_dict("list") == {
        "=key": KEYS,
        "note": ["", "", "seen", "seen", "seen"],
        "at": list(TIMES),
        "share": [-0.5] * 5,
    }


def test_another_format_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(InputError, match=r"not as '\.xlsx'"):
        write_rows(batches(), tmp_path / "out", ".xlsx")
    assert not list(tmp_path.iterdir())

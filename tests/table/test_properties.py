"""Generated frames: none crashes the audit, and no format changes what is read."""

import numpy as np
import pandas as pd
import polars
import pytest

import auditor
from auditor.errors import InputError
from auditor.table import read_table

WORDS = ["basic", "Plus ", "plus", "Köln", "a, b", 'say "no"', "x;y", "two\nlines", "東京", "NA"]
START = pd.Timestamp("2020-02-28")
#: Columns that every format can hold.
COLUMNS = [
    lambda rng, n: rng.normal(size=n).round(rng.integers(6)),
    lambda rng, n: rng.lognormal(8, 2, n).round(2),
    lambda rng, n: np.where(rng.random(n) < 0.1, -999, rng.integers(90, size=n)),
    lambda rng, n: rng.integers(rng.integers(1, 7), size=n),
    lambda rng, n: rng.permutation(n),
    lambda rng, n: rng.random(n) < 0.3,
    lambda rng, n: rng.choice(rng.choice(WORDS, 4), n),
    lambda rng, n: [f"{code:04}" for code in rng.integers(rng.choice([5, 900]), size=n)],
    lambda rng, n: [f"${amount:,.2f}" for amount in rng.normal(900, 700, n)],
    lambda rng, n: START + pd.to_timedelta(rng.integers(900, size=n), "D"),
    lambda rng, n: START + pd.to_timedelta(rng.integers(10**8, size=n), "s"),
    lambda rng, n: 202_000 + 100 * rng.integers(4, size=n) + rng.integers(1, 13, n),
]
AWKWARD = [
    lambda rng, n: rng.choice([np.inf, -np.inf, 1e308, -1e308, 5e-324, 0], n),
    lambda rng, n: rng.normal(size=n) * 10.0 ** rng.integers(-300, 300),
    lambda rng, n: rng.integers(-(2**63), 2**63 - 1, n),
    lambda rng, n: rng.choice(np.array([1, "a", 2.5, None, (1,), START, b"\xff"], object), n),
    lambda rng, n: pd.cut(rng.normal(size=n), [-1, 0, 1]),
    lambda rng, n: pd.array(rng.integers(5, size=n), "int8[pyarrow]"),
    lambda rng, n: pd.date_range(START, periods=n, freq="7h", tz="Europe/Paris"),
    lambda rng, n: pd.to_timedelta(rng.integers(10**6, size=n), "s"),
    lambda rng, n: [None] * n,
]
WRITERS = {
    "t.csv": lambda frame, path: frame.to_csv(path, index=False),
    "t.tsv.gz": lambda frame, path: frame.to_csv(path, index=False, sep="\t"),
    "t.txt": lambda frame, path: frame.to_csv(
        path, index=False, sep=";", decimal=",", encoding="utf-16", lineterminator="\r\n"
    ),
    "t.parquet": lambda frame, path: frame.to_parquet(path),
    "t.xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "t.jsonl": lambda frame, path: frame.to_json(
        path, orient="records", lines=True, date_format="iso"
    ),
}


def generated(rng, makers, rows):
    columns = {}
    for place, make in enumerate(rng.choice(makers, rng.integers(1, 7))):
        blank = rng.random(rows) < rng.choice([0, 0, 0.1, 0.6])
        columns[f"column {place}"] = pd.Series(make(rng, rows)).mask(blank)
    return pd.DataFrame(columns)


def portable(seed):
    rng = np.random.default_rng(seed)
    # The full column keeps any row from being empty, which a file cannot tell from a gap.
    return generated(rng, COLUMNS, 70).assign(full=rng.normal(size=70).round(2))


@pytest.mark.parametrize("seed", range(20))
def test_every_format_is_read_alike(tmp_path, seed):
    frame = portable(seed)
    expected = read_table(frame)
    for name, write in WRITERS.items():
        write(frame, tmp_path / name)
    for source in [*tmp_path.iterdir(), polars.read_parquet(tmp_path / "t.parquet")]:
        table = read_table(source)
        assert (table.columns, table.findings) == (expected.columns, expected.findings), source
        pd.testing.assert_frame_equal(table.sample, expected.sample, check_exact=True)


def test_every_format_gives_the_same_audit(tmp_path):
    frame = portable(0)
    expected = auditor.audit(frame)
    for name, write in WRITERS.items():
        write(frame, tmp_path / name)
        result = auditor.audit(tmp_path / name)
        assert (result.verdict, result.metrics) == (expected.verdict, expected.metrics), name


@pytest.mark.parametrize("seed", range(25))
def test_any_frame_gives_a_result_or_an_input_error_and_is_not_changed(seed):
    rng = np.random.default_rng(seed)
    frame = generated(rng, COLUMNS + AWKWARD, rng.choice([1, 2, 5, 40, 150]))
    frame.index = rng.integers(9, size=len(frame))
    frame.columns = rng.choice(np.array([0, "a", "a ", "", None, 2.5], object), frame.shape[1])
    before = frame.copy()
    try:
        result = auditor.audit(frame)
    except InputError as error:
        assert any(cause in str(error) for cause in ("one row", "alike", "no usable", "blank"))
    else:
        assert result.metrics["table.rows"] == len(frame)
        assert result.segments.index.equals(frame.index)
    pd.testing.assert_frame_equal(frame, before)

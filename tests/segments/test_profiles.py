import numpy as np
import pandas as pd
import pytest

from auditor.segments.profiles import profile_segments
from auditor.table.records import Column, Kind

KINDS = {"spend": Kind.NUMBER, "joined": Kind.DATE, "city": Kind.CATEGORY, "id": Kind.KEY}
COLUMNS = [Column(name, kind, True, None, 0) for name, kind in KINDS.items()]
LABELS = np.repeat([0, 1, 2], [300, 196, 4])


@pytest.fixture
def sample():
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "spend": np.r_[1e12, np.nan, random.normal(100 + 50 * LABELS[2:], 10)],
            "joined": pd.to_datetime(np.where(LABELS, "1970-01-11", "1971-01-01")),
            "city": pd.Categorical(["Tiny"] * 4 + list(random.choice(["Oslo", "Rome"], 496))),
            "id": [f"C{number}" for number in range(500)],
        }
    )


def test_profiles_are_in_the_tables_own_units(sample):
    first, second, _ = profile_segments(sample, COLUMNS, LABELS, [0.9, 0.8, 0.7]).segments
    rows = sample[LABELS == 1]
    assert (second.rows, second.share, second.stability) == (196, 196 / 500, 0.8)
    assert second.columns["spend"].quartiles == pytest.approx(
        rows.spend.quantile([0.25, 0.5, 0.75])
    )
    assert second.columns["city"].shares["Oslo"] == pytest.approx((rows.city == "Oslo").mean())
    assert (first.columns["joined"].mean, second.columns["joined"].mean) == pytest.approx((365, 10))
    assert first.columns["spend"].mean == pytest.approx(100, abs=2), "one stray value moved it"


def test_profiles_as_a_frame(sample):
    frame = profile_segments(sample, COLUMNS, LABELS, [0.9, 0.8, 0.7]).to_frame()
    assert " ".join(frame) == "name rows share stability spend joined city: Oslo city: Rome"
    assert frame["rows"].to_dict() == {0: 300, 1: 196, 2: 4}
    assert frame.loc[1, "city: Oslo"] == pytest.approx((sample.city[LABELS == 1] == "Oslo").mean())
    assert frame.loc[1, "joined"] == pd.Timestamp("1970-01-11")
    assert frame.loc[2, "spend":].isna().all()


def test_a_column_called_name_does_not_hide_the_segments_names(sample):
    columns = [Column("name", Kind.NUMBER, True, None, 0)]
    profiles = profile_segments(sample.assign(name=1.0), columns, 0 * LABELS, [1])
    assert profiles.to_frame().loc[0, ["name", "name.1"]].tolist() == ["all rows", 1]


def test_profiles_give_away_no_key_rare_level_or_tiny_segment(sample):
    profiles = profile_segments(sample, COLUMNS, LABELS, [0.9, 0.8, 0.7])
    assert list(profiles.overall) == ["spend", "joined", "city"]
    assert "Tiny" not in repr(profiles)
    assert profiles.segments[2].columns == {}

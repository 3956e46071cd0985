"""The files beside this one were written when the format was new. Never write them again."""

from pathlib import Path

import pytest

import auditor

pytestmark = pytest.mark.usefixtures("workplace")

STORED = Path(__file__).with_name("format_2.json")


def test_its_segmenter_gives_the_labels_that_it_gave_then():
    # One population, so many of its rows lie near the borders, where any change would show.
    labels = STORED.with_name("format_2_noise_labels.txt").read_text().strip()
    result = auditor.load(STORED)
    assert "".join(map(str, result.assign("noise.csv"))) == labels
    assert '"basket_value" >= 65 THEN 0' in result.sql()


def test_its_own_table_has_not_changed():
    result = auditor.audit("customers.csv", "strict", baseline=STORED)
    assert (result.verdict, result.baseline.segmenter_kept) == ("pass", True)

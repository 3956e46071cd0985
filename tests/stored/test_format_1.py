"""The files beside this one were written by the first release. Never write them again."""

import json
from pathlib import Path

import pandas as pd
import pytest

import auditor
from examples.make_tables import customers

pytestmark = pytest.mark.usefixtures("workplace")

HERE = Path(__file__).parent
GROUPED = [HERE / "format_1.json", HERE / "format_1_compared.json"]
FAILED = HERE / "format_1_failed.json"


@pytest.mark.parametrize("path", [*GROUPED, FAILED], ids=lambda path: path.stem)
def test_it_opens_whole(path):
    old, result = json.loads(path.read_text()), auditor.load(path)
    assert (old["format_version"], result.document["format_version"]) == (1, 2)
    assert (result.verdict, result.reasons[0]) == (old["verdict"], old["summary"])
    redefined = {"agreement.nmi": None, "agreement.fmi": None}
    assert (old["metrics"] | redefined).items() <= result.metrics.items()
    assert "format 1" in result.document["undefined"]["agreement.nmi"]
    for then, now in zip(old["segments"], result.profiles.segments, strict=True):
        assert (now.number, now.rows, now.share) == (then["number"], then["rows"], then["share"])
        assert now.columns["visits_per_month"].mean == then["profile"]["visits_per_month"]["mean"]
    changed = {"format_version", "metrics", "undefined", "segments", "drivers"}
    assert all(result.document[key] == old[key] for key in old.keys() - changed)


@pytest.mark.parametrize("path", GROUPED, ids=lambda path: path.stem)
def test_it_serves_as_a_baseline(path):
    result = auditor.audit(customers(seed=1), "strict", baseline=path)
    assert result.verdict == "pass"
    assert None not in [v for name, v in result.metrics.items() if name.startswith("baseline.")]
    ages = {s.number: s.columns["age"].mean for s in auditor.load(path).profiles.segments}
    found = {s.number: s.columns["age"].mean for s in result.profiles.segments}
    assert found == pytest.approx(ages, abs=1)


def test_it_still_turns_the_build_red():
    options = {"rules": "strict", "baseline": GROUPED[0]}
    gone = auditor.audit(customers(seed=2, groups=("students", "retirees")), **options)
    assert (gone.verdict, gone.baseline.lost) == ("fail", [0])
    frame = pd.read_csv("customers.csv")
    cents = auditor.audit(frame.assign(basket_value=frame.basket_value * 100), **options)
    assert "basket_value is about 100 times what it was" in cents.reasons[0]
    noise = auditor.audit("noise.csv", **options)
    assert noise.verdict == "fail" and noise.baseline.lost


def test_one_without_groups_has_none_to_lose():
    result = auditor.audit("customers.csv", baseline=FAILED)
    assert (result.baseline.lost, result.baseline.new) == ([], [0, 1, 2])
    assert result.metrics["baseline.verdict_changed"] == 1


def test_it_has_no_segmenter_and_says_how_to_get_one(passed):
    with pytest.raises(auditor.InputError, match="again with it as --baseline"):
        auditor.load(GROUPED[0]).assign("customers.csv")
    auditor.audit("customers.csv", baseline=GROUPED[0]).write("upgraded.json")
    assert auditor.load("upgraded.json").assign("customers.csv").equals(passed.segments)

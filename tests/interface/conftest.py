import shutil
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pytest

import auditor
from auditor import pipeline
from auditor.analysis import analyse
from auditor.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples"

_analyses = {}


def _remembered(table, settings, *, progress, **roles):
    key = (table.fingerprint, table.columns, settings, *roles.items())
    if key not in _analyses:
        _analyses[key] = analyse(table, settings, progress=progress, **roles)
    return _analyses[key]


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    """An empty project with the example tables, in which each table is really analysed once."""
    for table in EXAMPLES.glob("*.csv"):
        shutil.copy(table, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pipeline, "analyse", _remembered)


@pytest.fixture
def afresh(monkeypatch):
    monkeypatch.setattr(pipeline, "analyse", analyse)


@pytest.fixture
def evidence(monkeypatch):
    """Overrides metrics, to reach outcomes that no small table gives reliably."""

    def override(measures):
        def altered(*arguments, **keywords):
            analysis = _remembered(*arguments, **keywords)
            return replace(analysis, measures={**analysis.measures, **measures})

        monkeypatch.setattr(pipeline, "analyse", altered)

    return override


@pytest.fixture
def passed():
    return auditor.audit("customers.csv")


@pytest.fixture
def failed():
    return auditor.audit("noise.csv")


@pytest.fixture
def write():
    def to_file(name, text):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
        return name

    return to_file


class Run(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capfd):
    def run(*words):
        return Run(main(words), *capfd.readouterr())

    return run

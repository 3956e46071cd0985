import shutil
from pathlib import Path
from typing import NamedTuple

import cffi
import pytest
import torch  # noqa: F401  Once it is loaded, the command starts no second process.

import auditor
from auditor import pipeline
from auditor.cli import main
from auditor.config import Settings
from auditor.gate import Gate
from auditor.segments import Segmentation, Shaping
from auditor.table import Table, read_table
from tests.postgres import postgres  # noqa: F401 (a fixture)

EXAMPLES = Path(__file__).parents[1] / "examples"
SLOW_STAGES = ("encode", "find_valley", "find_structure", "find_segments", "describe_segments")

_results = {}


def pytest_addoption(parser):
    parser.addoption(
        "--without-libraries",
        default="",
        help="system libraries to treat as not installed, such as harfbuzz-subset,pango",
    )


def pytest_configure(config):
    absent = list(filter(None, config.getoption("--without-libraries").split(",")))
    dlopen = cffi.FFI.dlopen

    def selective(ffi, name, *flags):
        if any(library in str(name) for library in absent):
            raise OSError(f"cannot load library {name!r}")
        return dlopen(ffi, name, *flags)

    # WeasyPrint loads them all through cffi.
    cffi.FFI.dlopen = selective


@pytest.fixture
def workplace(tmp_path, monkeypatch):
    """An empty project with the example tables, in which each table is really analysed once."""
    for table in EXAMPLES.glob("*.csv"):
        shutil.copy(table, tmp_path)
    monkeypatch.chdir(tmp_path)
    audited = []

    def reading(*arguments, **keywords):
        table = read_table(*arguments, **keywords)
        audited[:] = table.fingerprint, table.columns, table.entity, table.labels, keywords["seed"]
        return table

    def remembering(name, stage):
        def remembered(*arguments, **keywords):
            plain = (*arguments, *keywords.values())
            key = (name, *audited, *(a for a in plain if isinstance(a, Settings | float | int)))
            key += tuple(
                (a.labels.tobytes(), a.numbers, a.names)
                for a in plain
                if isinstance(a, Segmentation)
            )
            # A set of columns is audited on a table that was not read anew.
            key += tuple(a.columns for a in plain if isinstance(a, Table))
            key += tuple(a.features.encoder.variables for a in plain if isinstance(a, Shaping))
            if key not in _results:
                _results[key] = stage(*arguments, **keywords)
            return _results[key]

        remembered.__wrapped__ = stage
        return remembered

    monkeypatch.setattr(pipeline, "read_table", reading)
    for name in SLOW_STAGES:
        monkeypatch.setattr(pipeline, name, remembering(name, getattr(pipeline, name)))


@pytest.fixture
def afresh(workplace, monkeypatch):
    for name in SLOW_STAGES:
        monkeypatch.setattr(pipeline, name, getattr(pipeline, name).__wrapped__)


@pytest.fixture
def forge(monkeypatch):
    """Overrides metrics, to reach outcomes that no small table gives reliably."""
    given = Gate.given

    def override(forged):
        def altered(gate, *stages):
            return given(gate, *({n: forged.get(n, v) for n, v in s.items()} for s in stages))

        monkeypatch.setattr(Gate, "given", altered)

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

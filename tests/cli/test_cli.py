import json
import os
import shlex
import signal
import subprocess
import sys
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest

import auditor
from auditor import pipeline
from auditor.metrics.catalogue import METRICS
from examples.make_tables import customers

pytestmark = pytest.mark.usefixtures("workplace")

ROOT = Path(__file__).parents[2]


def python(*words, **keywords):
    environment = os.environ | {"PYTHONPATH": str(ROOT)} | keywords.pop("env", {})
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, *words], env=environment, **streams, **keywords)


@pytest.fixture
def tiny():
    pd.read_csv("noise.csv").head(8).to_csv("tiny.csv", index=False)


def test_a_pass_prints_a_plain_summary(cli):
    status, out, _ = cli("check", "customers.csv")
    assert status == 0
    assert out.startswith("PASS  customers.csv: Distinct groups found\n")
    assert "\x1b" not in out and "\r" not in out


def test_outputs_are_written_on_a_fail(cli):
    run = cli("check", "noise.csv", "--json", "a.json", "--junit", "a.xml", "--markdown", "a.md")
    assert run.status == 1
    assert "Rule separation failed" in run.out
    assert json.loads(Path("a.json").read_text())["verdict"] == "fail"
    assert int(ElementTree.parse("a.xml").getroot().get("failures")) > 0
    assert "No distinct groups found" in Path("a.md").read_text(encoding="utf-8")


def test_the_report_takes_its_title_from_the_config(cli, write):
    write("auditor.toml", 'title = "Spring review"\nhtml = "report.html"')
    assert cli("check", "customers.csv").status == 0
    assert "Spring review" in Path("report.html").read_text(encoding="utf-8")


def test_a_pdf_that_cannot_be_made_is_refused_before_the_table_is_read(cli, monkeypatch):
    def missing():
        raise auditor.InputError("Install pango.")

    monkeypatch.setattr("auditor.report.document.require_pdf", missing)
    assert cli("check", "absent.csv", "--pdf", "report.pdf") == (2, "", "error: Install pango.\n")


def test_too_few_rows_are_inconclusive_and_the_json_stands_alone(cli, tiny):
    status, out, err = cli("check", "tiny.csv", "--json", "-")
    assert status == 4
    assert f"needs {json.loads(out)['metrics']['separation.rows_needed']} to show" in " ".join(
        err.split()
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "Name a table"),
        ("absent.csv", "absent.csv"),
        ("empty.csv", "empty"),
        ("noise.csv --ignore agee", "Did you mean 'age'?"),
        ("noise.csv --entity customer_di", "Did you mean 'customer_id'?"),
        ("noise.csv --jsno a.json", "Did you mean '--json'?"),
        ("noise.csv --rules absent.toml", "Cannot read absent.toml"),
        ("noise.csv --config absent.toml", "Cannot read absent.toml"),
        ("noise.csv --baseline absent.json", "Cannot read the baseline"),
        ("noise.csv --logo absent.png", "Cannot read the logo"),
        ("noise.csv --kind age", "COLUMN=KIND"),
        ("noise.csv --cutoff 2", "from 0 to 1"),
        ("noise.csv --slices some", "or auto, not some"),
        ("noise.csv --name 0", "--name takes SEGMENT=NAME"),
        ("noise.csv --name 0=A --name 1=A", "no other segment has"),
        ("noise.csv --set a", "--set takes NAME=PATTERN"),
        ("noise.csv --slices 1 --segments s.csv", "from 2 to"),
        ("noise.csv --segments s.docx", "ends in .csv"),
        ("noise.csv --segments noise.csv", "the audit reads it"),
        ("noise.csv customers.csv --junit customers.csv", "the audit reads it"),
        ("noise.csv --baseline empty.csv --json empty.csv", "the audit reads it"),
        ("noise.csv --json no/a.json", "no folder"),
        ("noise.csv --json a --junit ./a", "would both write"),
        ("noise.csv --json - --markdown -", "would both write"),
        ("noise.csv customers.csv --json a.json", "'{name}.json'"),
    ],
)
def test_bad_usage_gets_one_message_before_any_analysis(cli, write, monkeypatch, words, message):
    write("empty.csv", "")
    monkeypatch.setattr(pipeline, "encode", None)
    before = {file: file.read_bytes() for file in Path().iterdir()}
    status, out, err = cli("check", *words.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert {file: file.read_bytes() for file in Path().iterdir()} == before


def test_a_crash_exits_3(cli, monkeypatch):
    monkeypatch.setattr(pipeline, "encode", lambda *_, **__: 1 / 0)
    status, _, err = cli("check", "absent.csv", "noise.csv")
    assert status == 3
    assert "ZeroDivisionError" in err and "fault in auditor" in err


@pytest.mark.parametrize(
    ("tables", "status"),
    [("customers tiny", 4), ("tiny noise customers", 1), ("absent noise", 2)],
)
def test_several_tables_exit_with_the_worst_status(cli, tiny, tables, status):
    first, *rest = files = [f"{name}.csv" for name in tables.split()]
    run = cli("check", first, "--json", "{name}.json", *rest, "--junit", "all.xml")
    assert run.status == status
    assert [suite.get("name") for suite in ElementTree.parse("all.xml").getroot()] == files
    assert {file.stem for file in Path().glob("*.json")} == set(tables.split()) - {"absent"}


def test_warnings_fail_the_build_only_on_request(cli, write):
    rule = 'metric = "table.rows", operator = ">", threshold = 9000, severity = "warning"'
    write("mine.toml", f'extends = "default"\nrules.rows = {{ {rule} }}')
    write("auditor.toml", 'rules = "mine.toml"\nfail_on = "warning"')
    assert cli("check", "customers.csv").status == 1
    run = cli("check", "customers.csv", "--fail-on", "error")
    assert run.status == 0
    assert "Rule rows warns: table.rows is 600 and must be > 9000" in run.out


def test_segments_are_written_beside_the_key(cli, passed):
    assert cli("check", "customers.csv", "--segments", "out.csv").status == 0
    expected = pd.read_csv("customers.csv")[["customer_id"]].assign(segment=passed.segments)
    pd.testing.assert_frame_equal(pd.read_csv("out.csv"), expected)


def test_slices_are_labelled_arbitrary_and_rows_without_a_key_are_numbered(cli):
    pd.read_csv("noise.csv").drop(columns="customer_id").to_csv("bare.csv", index=False)
    run = cli("check", "bare.csv", "--segments", "out.parquet", "--slices", "4")
    assert run.status == 1
    assert "slices are arbitrary" in run.err
    written = pd.read_parquet("out.parquet")
    assert written.nunique().to_dict() == {"row": 600, "segment": 1, "arbitrary_slice": 4}
    assert written.row.tolist() == list(range(1, 601))


def test_the_recorded_command_reproduces_the_result(cli, write):
    text = """
        tables = ["customers.csv"]
        ignore = ["income"]
        cutoffs = [0.6]
        smallest_segment = 0.05
        seed = 3
        kinds = { channel = ["app", "web", "store"] }
    """
    write("auditor.toml", text)
    first = json.loads(cli("check", "--json", "-").out)
    assert first["metrics"]["graph.cutoff"] == 0.6
    write("auditor.toml", 'rules = "paper"')
    second = json.loads(cli(*shlex.split(first["provenance"]["command"])[1:], "--json", "-").out)
    assert first | {"timings": None} == second | {"timings": None}


def test_rules_shows_the_pack_in_force_and_every_metric(cli, write):
    write("auditor.toml", 'rules = "strict"')
    status, out, _ = cli("rules")
    assert status == 0
    assert "baseline.segments_lost == 0" in out
    assert all(name in out and metric.meaning in out for name, metric in METRICS.items())
    assert "agreement.raw_nmi >=" in cli("rules", "paper").out


def test_init_then_a_green_run_then_a_red_one(cli):
    assert cli("init", "customers.csv").status == 0
    assert cli("check").status == 0
    customers(seed=1).to_csv("customers.csv", index=False)
    assert cli("check").status == 0
    customers(seed=1).rename(columns={"age": "years"}).to_csv("customers.csv", index=False)
    run = cli("check")
    assert run.status == 1
    assert "failed  contract.violations" in run.out
    assert "Column age breaks the contract: column is missing." in run.out


def test_init_keeps_its_options_and_the_users_files(cli):
    odd = 'a "b" \\ = é😀'
    pd.read_csv("noise.csv").rename(columns={"age": odd}).to_csv("odd.csv", index=False, sep=";")
    words = ["init", "odd.csv", "--ignore", odd, "--separator", ";", "--kind", "channel=text"]
    assert cli(*words).status == 0
    config = tomllib.loads(Path("auditor.toml").read_text(encoding="utf-8"))
    assert [config[key] for key in ("ignore", "separator", "kinds")] == [
        [odd],
        ";",
        {"channel": "text"},
    ]
    assert "--force" in cli(*words).err
    assert cli(*words, "--force").status == 0


@pytest.mark.parametrize("words", ["--help", "--version", "check --help", "rules"])
def test_help_imports_nothing_heavy(words):
    with python("-X", "importtime", "-m", "auditor", *words.split()) as process:
        out, err = process.communicate()
    imported = {line.rpartition("|")[2].strip() for line in err.splitlines()}
    assert (process.returncode, "auditor.cli" in imported) == (0, True)
    assert not imported & {"torch", "pandas", "sklearn", "numpy"}
    assert words != "--version" or out == f"auditor {auditor.__version__}\n"


HALF_WRITTEN = """
import tempfile, time
from auditor.cli.console import stopping_cleanly
from auditor._utils.files import replacing

with stopping_cleanly(), replacing("out/result.json") as draft:
    draft.write_text("half")
    tempfile.mkstemp()
    print("writing", flush=True)
    for _ in range(300):
        try:
            time.sleep(0.1)
        except BaseException:
            pass
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_cannot_be_swallowed_and_leaves_no_file(number):
    Path("out").mkdir()
    with python("-c", HALF_WRITTEN, env={"TMPDIR": str(Path("out").absolute())}) as process:
        process.stdout.readline()
        assert len(list(Path("out").rglob("*"))) == 3
        process.send_signal(number)
        assert process.communicate()[1].strip() == "Interrupted."
    assert (process.returncode, list(Path("out").iterdir())) == (128 + number, [])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("logo.svg", "words", "Cannot use the logo"),
        ("data.html", "\n{% if %}", "data.html, line 2"),
        ("labels.html", "{{ title|shout }}", "No filter named 'shout'"),
        ("record.html", "{% include 'foot.html' %}", "foot.html"),
        ("custom.css", "{{ them.brand }}", "'them' is undefined in custom.css"),
        ("theme.toml", "brnad = 'red'", "Did you mean 'brand'"),
        ("schema.yaml", "colums: {}", "Did you mean 'columns'"),
    ],
)
def test_a_fault_in_any_other_file_shows_before_the_table_is_read(
    cli, write, name, content, message
):
    write("own/logo.svg", "<svg/>")
    write("own/schema.yaml", "strict: false")
    write("own/data.html", "{% include 'shipped/data.html' %}{{ firm|default(title) }}")
    write("own/unused.txt", "{% if %}")
    words = "--html a.html --logo own/logo.svg --templates own --schema own/schema.yaml"
    assert "absent.csv does not exist" in cli("check", "absent.csv", *words.split()).err
    write(f"own/{name}", content)
    status, _, err = cli("check", "absent.csv", *words.split())
    assert status == 2
    assert message in err


def test_a_name_that_the_file_system_refuses_shows_before_the_table_is_read(cli):
    assert "Cannot write" in cli("check", "absent.csv", "--json", "a" * 250).err


def test_a_contract_leaves_the_environment_of_a_fresh_process_alone(write):
    write("schema.yaml", "columns: {age: {dtype: float64, greater_than: 0}}")
    script = (
        "import os; from auditor.table import read_table; before = dict(os.environ); "
        "read_table('noise.csv', schema='schema.yaml'); print(dict(os.environ) == before)"
    )
    # This process may have them from its own import of pandera.
    unset = (
        "import os; [os.environ.pop(n, 0) for n in ('SPARK_LOCAL_IP', 'PYARROW_IGNORE_TIMEZONE')]"
    )
    assert python("-c", f"{unset}; {script}").communicate() == ("True\n", "")

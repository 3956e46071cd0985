import pandas as pd
import pytest

import auditor
from auditor.cli import main
from auditor.rfm import customer_table
from benchmarks.rfm import ONE_POPULATION, SIMULATED, TWO_POPULATIONS, simulate

FLAGS = [f"--{role}={column}" for role, column in SIMULATED.items()]


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "log.csv"
    path.write_text(
        "customer,date,amount,order\n"
        "=1+1,2024-01-01,10.5,1\n=1+1,2024-01-03,-2,2\nann,2024-01-09,4,3\n,2024-01-11,1200,4\n"
    )
    return path


def test_the_table_is_written_and_the_lines_are_counted(log, capsys):
    out = log.with_name("customers.csv")
    assert main(["rfm", str(log), *FLAGS, "--out", str(out)]) == 0
    written = pd.read_csv(out).iloc[:, :5].to_numpy().tolist()
    assert written == [["'=1+1", 10, 1, 10.5, 8.5], ["ann", 2, 1, 4, 4]]
    printed = " ".join(capsys.readouterr().out.split())
    assert "2 customers as of 2024-01-11" in printed
    assert "returns, taken off money 1 1 -2.00 left out: no customer 1 0 1,200.00" in printed


@pytest.mark.parametrize(
    ("out", "message"), [("log.csv", "Will not write"), ("out.xlsx", "--out must end in one of")]
)
def test_a_bad_target_is_refused_and_nothing_changes(log, capsys, out, message):
    before = log.read_bytes()
    assert main(["rfm", str(log), *FLAGS, "--out", str(log.with_name(out))]) == 2
    assert message in capsys.readouterr().err
    assert [path.read_bytes() for path in log.parent.iterdir()] == [before]


def audit_of(options):
    return auditor.audit(customer_table(simulate(0, customers=700, **options), **SIMULATED).table)


@pytest.mark.parametrize("kind", ["steady", "mostly one order", "nearly one price"])
def test_a_log_of_one_population_does_not_pass(kind):
    result = audit_of(ONE_POPULATION[kind])
    assert result.verdict == "fail"
    assert result.metrics["table.columns_used"] == 3


def test_a_shop_that_closed_for_weeks_has_no_groups_for_that():
    log = simulate(0, customers=700)
    log = log[~log["date"].between("2024-10-20", "2024-12-01")]
    assert auditor.audit(customer_table(log, **SIMULATED).table).verdict == "fail"


def test_a_log_of_two_populations_passes():
    assert audit_of(TWO_POPULATIONS["trade buyers"]).verdict == "pass"
